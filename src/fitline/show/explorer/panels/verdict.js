// How the whole run ends, and why, in words.

function showVerdict({ run, scaled }) {
  const [headline, reason] = { converged, unfinished, diverged }[run.outcome](run, scaled);
  element("verdict").dataset.outcome = run.outcome;
  say("headline", headline);
  say("reason", reason);
}

function converged(run) {
  if (!run.steps) return ["Converged already", "This is the best line. Move it to see a descent."];
  const headline = `Converges in ${counted(run.steps, "step")}`;
  if (run.steps === 1) return [headline, "This α lands on the minimum at once."];
  const manner =
    run.rate * run.bowl.steepest > 1
      ? "It overshoots, but by less each time."
      : "The steps shrink as the slope flattens, though α stays the same.";
  const fewest = stepsAtFastest(run);
  const better = fewest < 0.8 * run.steps ? ` The fastest rate takes ${counted(fewest, "step")}.` : "";
  return [headline, manner + better];
}

function unfinished(run, scaled) {
  const headline = `Unfinished after ${counted(run.steps, "step")}`;
  if (run.bowl.stepsToReach(run.tolerance, run.start, run.rate) < run.steps) {
    return [headline, "It should have arrived, but its steps became too small to survive rounding."];
  }
  if (run.steps < MOST_STEPS) return [headline, "The next step would overflow. Try feature scaling."];
  const needed = run.stepsNeeded;
  const more = Number.isFinite(needed)
    ? `It needs ${needed < 1e6 ? "" : "about "}${writtenCount(needed)} more.`
    : "It needs more than can be counted.";
  const fewest = stepsAtFastest(run);
  const cause = run.rate > run.bowl.fastest ? "α is too near the limit" : "α is too small";
  const advice =
    scaled || fewest <= MOST_STEPS
      ? `${cause}: the fastest rate takes ${counted(fewest, "step")}.`
      : "A rate that is safe across this valley crawls along it. Try feature scaling.";
  return [headline, `${more} ${advice}`];
}

function diverged({ rate, bowl }) {
  const reason =
    rate === bowl.limit
      ? "α is exactly the limit, so each step overshoots by as much as it corrects, for ever."
      : "α is past the limit, so each step overshoots by more than it corrects, and the cost keeps growing.";
  return ["Diverges", reason];
}

function stepsAtFastest({ bowl, tolerance, start }) {
  return bowl.stepsToReach(tolerance, start, roundedDown(bowl.fastest));
}
