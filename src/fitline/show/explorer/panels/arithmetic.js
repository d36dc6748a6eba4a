// One step, worked out: the next one, or at the end of a run the last.

function showArithmetic({ run, bowl, rate, step, symbols }) {
  const ended = step === run.steps && step > 0;
  const from = ended ? step - 1 : step;
  const old = run.path[from];
  const [gradient, next] = [bowl.gradient(old), bowl.step(old, rate)];
  say("arithmetic-title", `The ${ended ? "last" : "next"} step: ${plain(from, 9)} → ${plain(from + 1, 9)}`);
  for (const j of [0, 1]) {
    say(`column-${j}`, symbols[j]);
    say(`old-${j}`, toFit(old[j]));
    say(`gradient-${j}`, toFit(gradient[j]));
    say(`rate-${j}`, toFit(rate, writtenRate));
    say(`change-${j}`, toFit(rate * gradient[j]));
    say(`new-${j}`, toFit(next[j]));
  }
  const [before, after] = [old, next].map((theta) => writtenCost(bowl.error(theta), 5));
  const verb = bowl.error(next) < bowl.error(old) ? "falls" : "rises";
  say("cost-change", before === after ? `J stays near ${before}.` : `J ${verb} from ${before} to ${after}.`);
}

// Five digits, or as many as a cell has room for beside a long exponent.
function toFit(value, write = written) {
  return [5, 4, 3, 2].map((digits) => write(value, digits)).find((text) => text.length <= 11);
}
