// How the run will end, or has ended, and why, in words.

function showVerdict({ run, step }) {
  const ended = step === run.steps;
  const [headline, reason] = { converged, unfinished, diverged }[run.outcome](run, { ended, step });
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

function unfinished(run, { ended }) {
  const headline = `${ended ? "Unfinished after" : "Will not arrive in"} ${counted(run.steps, "step")}`;
  if (run.stepsAt(run.rate) < run.steps) {
    return [headline, "It should have arrived, but its steps became too small to survive rounding."];
  }
  if (!run.canGoOn) return [headline, "The next step would overflow. Try feature scaling."];
  const needed = run.stepsNeeded;
  const more = Number.isFinite(needed)
    ? `It needs ${needed < 1e6 ? "" : "about "}${writtenCount(needed)} more.`
    : "It needs more than can be counted.";
  return [headline, `${more} ${adviceFor(run)}`];
}

// The valley is blamed only where no rate would do, and going on once would not finish the run.
function adviceFor(run) {
  const fewest = stepsAtFastest(run);
  const goOn = `“Go on” takes up to ${whole(STEPS_AT_A_TIME)} more.`;
  const nearlyThere = run.stepsNeeded <= STEPS_AT_A_TIME;
  if (fewest - run.resumed > STEPS_AT_A_TIME) {
    if (nearlyThere) return goOn;
    return "Even the fastest rate crawls along this valley. Try feature scaling, with a larger α.";
  }
  const cause = run.rate > run.fastest ? "α is too near the limit" : "α is too small";
  return fewest < run.steps ? `${cause}: the fastest rate takes ${counted(fewest, "step")}.` : goOn;
}

function diverged({ rate, bowl, resumed, steps, lastFall, canGoOn }, { ended, step }) {
  const headline = ended ? "Diverged" : step > lastFall ? "Diverging" : "Will diverge";
  if (rate === bowl.limit) {
    const reason = "α is exactly the limit, so each step overshoots by as much as it corrects, for ever.";
    return [headline, reason];
  }
  if (lastFall > resumed && step <= lastFall && (canGoOn || !ended)) {
    const until = lastFall < steps ? `until step ${whole(lastFall)}` : "for now";
    const reason = `α is past the limit. J still falls ${until}, but a zigzag is growing, and will take over.`;
    return ["Will diverge", reason];
  }
  const cost = step < resumed ? `from step ${whole(resumed)} the cost will grow` : "the cost keeps growing";
  return [headline, `α is past the limit, so each step overshoots by more than it corrects, and ${cost}.`];
}

const stepsAtFastest = (run) => run.stepsAt(roundedDown(run.fastest));
