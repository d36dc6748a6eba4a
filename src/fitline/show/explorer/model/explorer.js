// The state that all the views share, and everything that a reader can do to it.
//
// θ is always in the units that the descent works in: "raw" for x as given, "scaled" for standardised x,
// and "slope" for x as given with θ0 held at 0.

const FIRST_STEPS_PER_SECOND = 2.5;
const ACCELERATION = 0.75; // steps per second, for each step taken: ten thousand play in about twelve seconds

class Explorer {
  constructor(facts, onChange) {
    Object.assign(this, { onChange, editing: false, history: [], dataNote: "" });
    this.#adopt(facts);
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

  // The current line's height at one row, and how far that is above the row's y.
  errorAt(row) {
    const { x, y, meanX, sdX } = this.facts;
    const [atMean, rise] = this.standardised(this.theta);
    const climb = rise * ((x[row] - meanX) / sdX);
    return { height: net(atMean, climb), error: net(atMean, climb, -y[row]) };
  }

  // Open afresh on other data. If they will not do, it throws a DataError and changes nothing.
  load({ x, y, xName, yName, skipped }) {
    const opening = { units: "raw", rate: null };
    const facts = factsOf(x, y, [0, 0], { ...this.facts, xName, yName, time: null, opening });
    this.history.push({ facts: this.facts, edited: false });
    this.dataNote = skipped ? `Left out ${counted(skipped, "row")} with a missing value.` : "";
    this.#openOn(facts);
  }

  toggleEditing() {
    const allHeld = this.facts.x.length === this.facts.rows;
    this.editing = allHeld && !this.editing;
    this.dataNote = allHeld ? "" : "The page does not hold every row, so its points cannot be edited.";
    this.onChange();
  }

  // `before` is the facts as the gesture began, so that a whole drag is undone at once.
  editPoints(points, before) {
    const [x, y] = [0, 1].map((j) => points.map((point) => point[j]));
    try {
      const facts = factsOf(x, y, before.bowls.raw?.start ?? [0, 0], before);
      if (this.facts === before) this.history.push({ facts: before, edited: true });
      this.dataNote = "";
      this.#keepLineOn(facts);
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      this.dataNote = error.message;
      this.onChange();
    }
  }

  undo() {
    if (!this.history.length) return;
    const { facts, edited } = this.history.pop();
    this.dataNote = "";
    if (edited) this.#keepLineOn(facts);
    else this.#openOn(facts);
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

  #adopt(facts) {
    Object.assign(this, { facts, bowls: {} });
    for (const [units, numbers] of Object.entries(facts.bowls)) {
      if (numbers) this.bowls[units] = new Bowl(numbers);
    }
  }

  #openOn(facts) {
    this.editing = false;
    this.#adopt(facts);
    this.startOver();
  }

  // The line stays where it is, so that a reader sees what the change does to its cost.
  #keepLineOn(facts) {
    const { units, theta, scaled, rate } = this;
    if (!facts.bowls[units]) return this.#openOn(facts);
    const { meanX, sdX } = this.facts;
    const rescaled = [theta[0] + theta[1] * ((facts.meanX - meanX) / sdX), theta[1] * (facts.sdX / sdX)];
    this.#adopt(facts);
    for (const [name, bowl] of Object.entries(this.bowls)) this.rates[name] = bowl.watchableRate;
    if (!this.startAt(scaled ? rescaled : theta)) return this.startOver();
    if (this.rate !== rate) this.rateNote = "α changed to suit these data.";
    this.onChange();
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
