// How the run will end, or has ended, and why, in words.

function showVerdict({ run, scaled, step }) {
  const ended = step === run.steps;
  const [headline, reason] = { converged, unfinished, diverged }[run.outcome](run, { ended, scaled, step });
  element("verdict").dataset.outcome = run.outcome;
  element("verdict").classList.toggle("ahead", !ended);
  say("headline", headline);
  say("reason", reason);
}

function converged(run, { ended }) {
  if (!run.steps) return ["Converged already", "This is the best line. Move it to see a descent."];
  const headline = `${ended ? "Converged" : "Will converge"} in ${counted(run.steps, "step")}`;
  if (run.steps === run.resumed + 1) return [headline, "This α lands on the minimum at once."];
  const manner =
    run.rate * run.bowl.steepest > 1
      ? "It overshoots, but by less each time."
      : "The steps shrink as the slope flattens, though α stays the same.";
  const fewest = stepsAtFastest(run);
  const better = fewest < 0.8 * run.steps ? ` The fastest rate takes ${counted(fewest, "step")}.` : "";
  return [headline, manner + better];
}

function unfinished(run, { ended, scaled }) {
  const headline = `${ended ? "Unfinished after" : "Will not arrive in"} ${counted(run.steps, "step")}`;
  if (run.stepsAt(run.rate) < run.steps) {
    return [headline, "It should have arrived, but its steps became too small to survive rounding."];
  }
  if (run.steps < MOST_STEPS) return [headline, "The next step would overflow. Try feature scaling."];
  const needed = run.stepsNeeded;
  const more = Number.isFinite(needed)
    ? `It needs ${needed < 1e6 ? "" : "about "}${writtenCount(needed)} more.`
    : "It needs more than can be counted.";
  const fewest = stepsAtFastest(run);
  const cause = run.rate > run.fastest ? "α is too near the limit" : "α is too small";
  const advice =
    scaled || fewest <= MOST_STEPS
      ? `${cause}: the fastest rate takes ${counted(fewest, "step")}.`
      : "A rate that is safe across this valley crawls along it. Try feature scaling, with a larger α.";
  return [headline, `${more} ${advice}`];
}

function diverged({ rate, bowl, resumed }, { ended, step }) {
  const reason =
    rate === bowl.limit
      ? "α is exactly the limit, so each step overshoots by as much as it corrects, for ever."
      : "α is past the limit, so each step overshoots by more than it corrects, and the cost keeps growing.";
  return [ended ? "Diverged" : step > resumed ? "Diverging" : "Will diverge", reason];
}

const stepsAtFastest = (run) => run.stepsAt(roundedDown(run.fastest));
