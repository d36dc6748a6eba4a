// One step, worked out: the one just taken, or before any the first.

function showArithmetic({ run, bowl, step, symbols }) {
  const from = Math.max(step - 1, 0);
  const [old, rate] = [run.shownAt(from), run.rates[from]];
  const { gradient, next } = bowl.working(run.path[from], rate);
  say("arithmetic-title", `The step ${step ? "just taken" : "to come"}: ${whole(from)} → ${whole(from + 1)}`);
  for (const j of [0, 1]) {
    say(`column-${j}`, symbols[j]);
    say(`old-${j}`, toFit(old[j]));
    say(`gradient-${j}`, toFit(gradient[j]));
    say(`rate-${j}`, toFit(rate, writtenRate));
    say(`change-${j}`, toFit(rate * gradient[j]));
    say(`new-${j}`, toFit(next[j]));
  }
  const [before, after] = [old, next].map((theta) => writtenCost(bowl.error(theta), 5));
  const [stays, falls, rises] = step ? ["stayed", "fell", "rose"] : ["will stay", "will fall", "will rise"];
  const verb = bowl.error(next) < bowl.error(old) ? falls : rises;
  const change = before === after ? `${stays} near ${before}` : `${verb} from ${before} to ${after}`;
  say("cost-change", `J ${change}.`);
}

// Five digits, or as many as a cell has room for beside a long exponent.
function toFit(value, write = written) {
  return [5, 4, 3, 2].map((digits) => write(value, digits)).find((text) => text.length <= 11);
}
