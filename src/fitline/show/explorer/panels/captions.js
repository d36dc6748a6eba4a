// What the page says about the data, and above each view.

function introduce(facts) {
  const drawn = facts.x.length;
  const rows = counted(facts.rows, "row");
  say("x-name", facts.xName);
  say("y-name", facts.yName);
  const shown = drawn ? `A sample of ${plain(drawn, 9)} is drawn` : "No points are drawn";
  say("rows", drawn < facts.rows ? `${shown}; every step uses all ${rows}.` : `Every step uses all ${rows}.`);
  element("errors-key").hidden = !drawn;
  say("errors-key", drawn > MOST_ERRORS_DRAWN ? "some errors" : "errors");
}

function showCaptions(explorer) {
  const { run, bowl, theta, facts, scaled, step } = explorer;
  const [line, cost] = [equation(explorer), `J = ${writtenCost(bowl.error(theta), 5)}`];
  say("equation", line);
  say("shape", shapeOf(bowl));
  say("cost-now", cost);
  say("least-cost", `minimum J = ${writtenCost(bowl.leastError, 5)}`);
  say("rim-cost", `Rim at J = ${writtenCost(Math.hypot(bowl.leastError, rimOf(run)), 3)}`);
  say("scaling-note", scalingNote(facts, scaled));
  if (!explorer.playing) say("announcement", `Step ${step}. ${line}. ${cost}.`);
}

// In the data's own units. Far from x = 0 it counts from a nearby x, or rounding would make it useless.
function equation(explorer) {
  const { xName, yName, dated, meanX, sdX, x } = explorer.facts;
  const [height, rise] = explorer.standardised(explorer.theta);
  const slope = rise / sdX;
  let [origin, term] = [0, xName];
  if (dated && inCalendar(meanX)) {
    origin = Math.floor(Math.min(smallest(x), meanX));
    term = `days since ${writtenDate(origin)}`;
  } else if (Math.abs(meanX) > 1e4 * sdX) {
    origin = originFor(...padded([meanX - 2 * sdX, meanX + 2 * sdX], 0));
    if (origin) term = `(${xName} ${minusOrigin(origin)})`;
  }
  const intercept = explorer.scaled || origin ? height + slope * (origin - meanX) : explorer.theta[0];
  return `${yName} = ${written(intercept)} ${slope < 0 ? "−" : "+"} ${written(Math.abs(slope))} × ${term}`;
}

function shapeOf({ elongation }) {
  if (elongation < 1.05) return "A round bowl: steps aim at the minimum.";
  if (!Number.isFinite(elongation)) return "A valley, all but endless.";
  return `A valley: at true scale, ${writtenCount(Number(elongation.toPrecision(2)))} times as long as wide.`;
}

function scalingNote({ xName, dated, meanX, sdX, bowls }, scaled) {
  if (!scaled) return `h = θ₀ + θ₁ · ${xName},\n${dated ? "in days since 1970" : "in its own units"}`;
  const digits = clamp(4 + Math.floor(Math.log10(Math.abs(meanX) / sdX)), 4, 16);
  const centred =
    dated && inCalendar(meanX)
      ? `${xName} − ${isoParts(meanX).join(" ").slice(0, sdX > 50 ? 10 : 19)}`
      : `${xName} ${meanX < 0 ? "+" : "−"} ${written(Math.abs(meanX), digits)}`;
  const note = `h = θ₀′ + θ₁′ · z, where\nz = (${centred}) / ${written(sdX)}${dated ? " days" : ""}`;
  return bowls.raw ? note : `${note}\nUnscaled, the numbers would overflow.`;
}
