// The buttons, sliders and fields: what they do, and what they show.

// The rate grows as the cube of the slider's notch. That spans a millionfold, yet is fine near the limit.
const LIMIT_NOTCH = 72;
const LAST_NOTCH = 100;
const rateAt = (notch, bowl) => roundedDown(bowl.limit * (notch / LIMIT_NOTCH) ** 3);
const notchOf = (rate, bowl) => LIMIT_NOTCH * Math.cbrt(rate / bowl.limit);

function nudgeRate(explorer, notches) {
  const { rate, bowl } = explorer;
  explorer.setRate(rateAt(clamp(Math.round(notchOf(rate, bowl)) + notches, 1, LAST_NOTCH), bowl));
}

function connectControls(explorer) {
  const on = (id, event, act) => element(id).addEventListener(event, act);
  on("play", "click", () => explorer.togglePlaying());
  on("forward", "click", () => explorer.stepForward());
  on("back", "click", () => explorer.goTo(explorer.step - 1));
  on("reset", "click", () => explorer.reset());
  on("start-over", "click", () => explorer.startOver());
  on("edit-points", "click", () => explorer.toggleEditing());
  on("undo", "click", () => explorer.undo());
  on("slope-only", "change", () => explorer.toggleSlopeOnly());
  on("scaling", "change", () => explorer.toggleScaling());
  on("close-up", "click", () => explorer.toggleCloseUp());
  connectSlider("step", (step) => explorer.goTo(step));
  connectSlider("rate-slider", (notch) => explorer.setRate(rateAt(notch, explorer.bowl)));
  on("fastest", "click", () => explorer.setRate(roundedDown(explorer.run.fastest)));
  connectField("rate", "Type a number above 0, such as 0.01 or 1e-7.", (rate) => {
    if (rate > 0) explorer.setRate(rate, { typed: true });
    return rate > 0;
  });
  for (const j of [0, 1]) {
    const withValue = (value) => explorer.theta.map((old, i) => (i === j ? value : old));
    connectSlider(`theta-slider-${j}`, (share) => {
      explorer.startAt(withValue(explorer.frame.fromUnit([share, share])[j]), { keepFrame: true });
    });
    connectField(`theta-${j}`, "Type a number, such as -2.5.", (value) => explorer.startAt(withValue(value)));
  }
  // The run waits for what is being typed.
  for (const id of ["rate", "theta-0", "theta-1"]) on(id, "focus", () => explorer.goTo(explorer.step));
}

function showControls(explorer) {
  const { run, bowl, rate, step, theta, frame, symbols, playing, scaled, slopeOnly, closeUp } = explorer;
  const progress = `Step ${whole(step)} of ${whole(run.steps)}`;
  const atEnd = step === run.steps;
  say("play", playing ? "Pause" : explorer.over ? "Replay" : atEnd && run.canGoOn ? "Go on" : "Play");
  element("play").classList.toggle("playing", playing);
  say("progress", progress);
  element("step").max = run.steps;
  element("step").style.setProperty("--done", step / (run.steps || 1));
  showSlider("step", step, progress);
  // Not `disabled`, which would take the keyboard's focus away from a button as it is used.
  element("forward").setAttribute("aria-disabled", atEnd && !run.canGoOn);
  element("back").setAttribute("aria-disabled", step === 0);
  element("reset").setAttribute("aria-disabled", step === 0 && !run.resumed);

  const shownRate = roundedDown(rate, 6);
  showField("rate", shownRate);
  const earlier = `Now ${writtenRate(run.rates[step])}; this α from step ${whole(run.resumed)}.`;
  say("rate-note", step < run.resumed ? earlier : explorer.rateNote);
  showSlider("rate-slider", Math.round(notchOf(rate, bowl)), `${typed(shownRate)}, ${run.outcome}`);
  for (const [mark, marked] of Object.entries({ fastest: run.fastest, limit: bowl.limit })) {
    say(`${mark}-rate`, writtenRate(marked));
    element("rate-scale").style.setProperty(`--${mark}`, (notchOf(marked, bowl) - 1) / (LAST_NOTCH - 1));
  }
  say("fastest-name", roundedDown(run.fastest) < roundedDown(bowl.limit) ? "fastest" : "fastest ≈ limit");

  element("scaling").disabled = !explorer.bowls.raw;
  element("slope-only").disabled = !explorer.bowls.raw || !explorer.bowls.slope;
  element("scaling").checked = scaled;
  element("slope-only").checked = slopeOnly;
  document.body.classList.toggle("slope-only", slopeOnly);
  document.body.classList.toggle("editing", explorer.editing);
  element("edit-points").setAttribute("aria-pressed", explorer.editing);
  element("undo").hidden = !explorer.history.length;
  element("close-up").setAttribute("aria-pressed", closeUp);
  for (const j of [0, 1]) {
    const value = Number(theta[j].toPrecision(6));
    say(`symbol-${j}`, symbols[j]);
    showField(`theta-${j}`, value);
    showSlider(`theta-slider-${j}`, clamp(frame.toUnit(theta)[j], -1, 1), typed(value));
  }
}
