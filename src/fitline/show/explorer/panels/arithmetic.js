// One step, worked out: the next one, or at the end of a run the last.

function showArithmetic({ run, bowl, rate, step, symbols }) {
  const ended = step === run.steps && step > 0;
  const from = ended ? step - 1 : step;
  const old = run.path[from];
  const [gradient, next] = [bowl.gradient(old), bowl.step(old, rate)];
  say("arithmetic-title", `${ended ? "The last" : "The next"} step: ${plain(from, 9)} → ${plain(from + 1, 9)}`);
  say("rate-used", `α = ${writtenRate(rate, 6)}`);
  for (const j of [0, 1]) {
    say(`column-${j}`, symbols[j]);
    say(`old-${j}`, written(old[j], 5));
    say(`gradient-${j}`, written(gradient[j], 5));
    say(`change-${j}`, written(rate * gradient[j], 5));
    say(`new-${j}`, written(next[j], 5));
  }
  const [before, after] = [old, next].map((theta) => writtenCost(bowl.error(theta), 5));
  const verb = bowl.error(next) < bowl.error(old) ? "falls" : "rises";
  say("cost-change", before === after ? `J stays near ${before}.` : `J ${verb} from ${before} to ${after}.`);
}
