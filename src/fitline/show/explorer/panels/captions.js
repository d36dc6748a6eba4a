// What the page says about the data, and above each view.

function introduce({ facts, editing, dataNote }) {
  const drawn = facts.x.length;
  const rows = counted(facts.rows, "row");
  document.title = `Gradient descent: ${facts.yName} against ${facts.xName}`;
  say("x-name", facts.xName);
  say("y-name", facts.yName);
  const shown = drawn ? `A sample of ${whole(drawn)} is drawn` : "No points are drawn";
  say("rows", drawn < facts.rows ? `${shown}; every step uses all ${rows}.` : `Every step uses all ${rows}.`);
  const howTo = editing ? "Click to add a point. Drag one to move it, or click it to remove it." : "";
  say("data-note", dataNote || howTo);
  element("errors-key").hidden = !drawn;
  say("errors-key", drawn > MOST_ERRORS_DRAWN ? "some errors" : "errors");
}

function showCaptions(explorer) {
  const { run, bowl, theta, facts, step } = explorer;
  const [line, cost] = [equation(explorer), `J = ${writtenCost(bowl.error(theta), 5)}`];
  say("equation", line);
  say("shape", shapeOf(bowl));
  for (const id of ["cost-now", "cost-by-line", "cost-by-playback"]) say(id, cost);
  say("least-cost", `minimum J = ${writtenCost(bowl.leastError, 5)}`);
  say("rim-cost", `Rim at J = ${writtenCost(Math.hypot(bowl.leastError, rimOf(run)), 3)}`);
  say("scaling-note", scalingNote(facts, explorer));
  say("update-rule", `θ := θ − α · gradient of J${explorer.slopeOnly ? "" : ", both at once"}`);
  if (!explorer.playing) say("announcement", `Step ${step}. ${line}. ${cost}.`);
}

// In the data's own units. Far from x = 0 it counts from a nearby x, or rounding would make it useless.
function equation(explorer) {
  const { xName, yName, time, meanX, sdX } = explorer.facts;
  const [height, rise] = explorer.standardised(explorer.theta);
  const slope = rise / sdX;
  let [origin, unit, term] = [0, 1, xName];
  if (time && inCalendar(meanX)) {
    [origin, unit] = [time.first, time.days];
    term = `${time.unit}s since ${writtenMoment(origin)}`;
  } else if (Math.abs(meanX) > 1e4 * sdX && !explorer.slopeOnly) {
    origin = originFor(...padded([meanX - 2 * sdX, meanX + 2 * sdX], 0));
    if (origin) term = `(${xName} ${minusOrigin(origin)})`;
  }
  const intercept = explorer.scaled || origin ? net(height, slope * (origin - meanX)) : explorer.theta[0];
  const digits = digitsFor(meanX - origin, sdX);
  const rest = `${written(Math.abs(slope * unit), digits)} × ${term}`;
  if (explorer.slopeOnly && !origin) return `${yName} = ${slope < 0 ? "−" : ""}${rest}`;
  return `${yName} = ${written(intercept, digits)} ${slope < 0 ? "−" : "+"} ${rest}`;
}

// The further the data lie from 0, the more digits cancel.
const digitsFor = (mean, sd) => clamp(4 + Math.floor(Math.log10(Math.abs(mean) / sd)), 4, 16);

function shapeOf({ elongation }) {
  if (elongation < 1.05) return "A round bowl: steps aim at the minimum.";
  if (!Number.isFinite(elongation)) return "A valley, all but endless.";
  return `A valley: at true scale, ${writtenCount(Number(elongation.toPrecision(2)))} times as long as wide.`;
}

function scalingNote({ xName, time, meanX, sdX, bowls }, { scaled, slopeOnly }) {
  const units = time ? "in days since 1970" : "as given";
  if (!scaled) return `h = ${slopeOnly ? "" : "θ₀ + "}θ₁ · ${xName}, ${units}`;
  const centred =
    time && inCalendar(meanX)
      ? `${xName} − ${isoParts(meanX).join(" ").slice(0, sdX > 50 ? 10 : 19)}`
      : `${xName} ${meanX < 0 ? "+" : "−"} ${written(Math.abs(meanX), digitsFor(meanX, sdX))}`;
  const spread = time ? `${written(sdX / time.days)} ${time.unit}s` : written(sdX);
  const note = `h = θ₀′ + θ₁′ · z, where\nz = (${centred}) / ${spread}`;
  return bowls.raw ? note : `${note}\nUnscaled, the numbers would overflow.`;
}
