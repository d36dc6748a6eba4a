// The state that all the views share, and everything that a reader can do to it.
//
// θ is always in the units that the descent works in: "raw" for x as given, "scaled" for standardised x,
// and "slope" for x as given with θ0 held at 0.

const FIRST_STEPS_PER_SECOND = 2.5;
const ACCELERATION = 0.75; // steps per second, for each step taken: ten thousand play in about twelve seconds

class Explorer {
  constructor(facts, onChange) {
    Object.assign(this, { facts, onChange, bowls: {} });
    for (const [units, numbers] of Object.entries(facts.bowls)) {
      if (numbers) this.bowls[units] = new Bowl(numbers);
    }
    this.#open();
  }

  get scaled() {
    return this.units === "scaled";
  }

  get slopeOnly() {
    return this.units === "slope";
  }

  get bowl() {
    return this.bowls[this.units];
  }

  get rate() {
    return this.typedRate ?? this.rates[this.units];
  }

  get step() {
    return Math.floor(this.position);
  }

  get theta() {
    return this.run.shownAt(this.step);
  }

  get over() {
    return this.step > 0 && this.step === this.run.steps && !this.run.canGoOn;
  }

  get symbols() {
    return this.scaled ? ["θ₀′", "θ₁′"] : ["θ₀", "θ₁"];
  }

  // A line as its height at mean x and its rise over one SD of x, which are also its scaled parameters.
  standardised([theta0, theta1]) {
    const { meanX, sdX } = this.facts;
    return this.scaled ? [theta0, theta1] : [theta0 + theta1 * meanX, theta1 * sdX];
  }

  // Begin a new run here. Dragging keeps the frame, which would otherwise slide from under the pointer.
  startAt(theta, { keepFrame = false } = {}) {
    const [height, rise] = this.standardised(theta);
    const slope = rise / this.facts.sdX;
    const intercept = net(height, -slope * this.facts.meanX);
    const starts = { scaled: [height, rise], raw: [intercept, slope], slope: [0, slope] };
    starts[this.units] = theta;
    const drawable = ([units, bowl]) => Number.isFinite(bowl.distance(starts[units]));
    if (!Object.entries(this.bowls).every(drawable)) return false;
    this.starts = starts;
    this.#descend();
    if (!keepFrame) this.#reframe();
    this.goTo(0);
    return true;
  }

  // The steps taken so far stand, unless their run is over.
  setRate(rate, { typed = false } = {}) {
    const { over } = this;
    this.rates[this.units] = rate;
    this.typedRate = typed ? rate : null;
    this.position = over ? 0 : this.step;
    this.#descend(this.step);
    this.#reframe();
    if (over) this.rateNote = "That run was over, so a new one begins.";
    this.onChange();
  }

  toggleScaling() {
    if (this.bowls.raw) this.#useUnits(this.scaled ? "raw" : "scaled");
  }

  toggleSlopeOnly() {
    if (this.bowls.raw && this.bowls.slope) this.#useUnits(this.slopeOnly ? "raw" : "slope");
  }

  startOver() {
    this.#open();
    this.onChange();
  }

  toggleCloseUp() {
    this.closeUp = !this.closeUp;
    this.#reframe();
    this.onChange();
  }

  // Moving along a run never changes it: each step keeps the rate that it was taken at.
  goTo(step) {
    this.playing = false;
    this.position = clamp(step, 0, this.run.steps);
    this.onChange();
  }

  stepForward() {
    this.#goOnIfAtEnd();
    this.goTo(this.step + 1);
  }

  // Back to the start, with the rate that is shown for every step.
  reset() {
    if (this.run.resumed) {
      this.#descend();
      this.#reframe();
      this.rateNote = "A new run, with this α from the start.";
    }
    this.goTo(0);
  }

  togglePlaying() {
    if (this.playing) return this.goTo(this.step);
    this.#goOnIfAtEnd();
    if (this.over) this.position = 0;
    this.playing = true;
    this.onChange();
  }

  advance(seconds) {
    this.position += seconds * Math.max(FIRST_STEPS_PER_SECOND, ACCELERATION * this.position);
    if (this.position >= this.run.steps) this.goTo(this.run.steps);
    else this.onChange();
  }

  #open() {
    const { units, rate } = this.facts.opening;
    Object.assign(this, { units, typedRate: rate, starts: {}, rates: {} });
    for (const [name, bowl] of Object.entries(this.bowls)) {
      this.starts[name] = bowl.start;
      this.rates[name] = bowl.watchableRate;
    }
    this.position = 0; // in steps; a fraction while one is being animated
    this.playing = this.closeUp = false;
    this.#descend();
    this.#reframe();
  }

  // A typed rate stays. Any other was picked for one bowl, and is often absurd for the next.
  #useUnits(units) {
    const before = this.rate;
    this.units = units;
    this.#descend();
    this.#reframe();
    if (this.rate !== before) this.rateNote = `α changed from ${written(before)} to suit this bowl.`;
    this.goTo(0);
  }

  #goOnIfAtEnd() {
    const { run, step } = this;
    if (step < run.steps || !run.canGoOn) return;
    this.#descend(run.resumed, step + STEPS_AT_A_TIME);
    this.#reframe();
  }

  #descend(stepsKept = 0, lastStep = stepsKept - (stepsKept % STEPS_AT_A_TIME) + STEPS_AT_A_TIME) {
    const taken = stepsKept ? this.run.upTo(stepsKept) : { path: [this.starts[this.units]], rates: [] };
    this.run = new Run(this.bowl, taken, this.rate, lastStep, this.facts);
    this.rateNote = stepsKept ? `This α applies from step ${whole(stepsKept)} on.` : "";
  }

  #reframe() {
    this.frame = this.closeUp ? Frame.closeUp(this.run) : Frame.whole(this.run);
  }
}
