// The state that all the views share, and everything that a reader can do to it.
//
// θ is always in the units that the descent works in: "raw" for x as given, "scaled" for standardised x.

const FIRST_STEPS_PER_SECOND = 2.5;
const ACCELERATION = 0.75; // steps per second, for each step taken: ten thousand play in about twelve seconds

class Explorer {
  constructor(facts, onChange) {
    Object.assign(this, { facts, onChange, bowls: {}, starts: {}, rates: {} });
    for (const [units, numbers] of Object.entries(facts.bowls)) {
      if (!numbers) continue;
      const bowl = (this.bowls[units] = new Bowl(numbers));
      this.starts[units] = bowl.start;
      this.rates[units] = bowl.watchableRate;
    }
    this.units = facts.opening.units;
    this.rates[this.units] = facts.opening.rate ?? this.rate;
    this.position = 0; // in steps; a fraction while one is being animated
    this.playing = false;
    this.closeUp = false;
    this.#descend();
    this.#reframe();
  }

  get scaled() {
    return this.units === "scaled";
  }

  get bowl() {
    return this.bowls[this.units];
  }

  get rate() {
    return this.rates[this.units];
  }

  get step() {
    return Math.floor(this.position);
  }

  get theta() {
    return this.run.path[this.step];
  }

  get symbols() {
    return this.scaled ? ["θ₀′", "θ₁′"] : ["θ₀", "θ₁"];
  }

  // A line as its height at mean x and its rise over one SD of x, which are also its scaled parameters.
  standardised([theta0, theta1]) {
    return [theta0 + theta1 * this.bowl.meanX, theta1 * this.bowl.sdX];
  }

  // Begin a new run here. Dragging keeps the frame, which would otherwise slide from under the pointer.
  startAt(theta, { keepFrame = false } = {}) {
    const [height, rise] = this.standardised(theta);
    const slope = rise / this.facts.sdX;
    const starts = { scaled: [height, rise], raw: [height - slope * this.facts.meanX, slope] };
    starts[this.units] = theta;
    const drawable = ([units, bowl]) => Number.isFinite(bowl.distance(starts[units]));
    if (!Object.entries(this.bowls).every(drawable)) return false;
    this.starts = starts;
    this.#descend();
    if (!keepFrame) this.#reframe();
    this.goTo(0);
    return true;
  }

  setRate(rate) {
    this.rates[this.units] = rate;
    this.#descend();
    this.#reframe();
    this.position = Math.min(this.position, this.run.steps);
    this.onChange();
  }

  // Each bowl keeps a rate of its own, as one that suits either is often absurd for the other.
  toggleScaling() {
    if (!this.bowls.raw) return;
    this.units = this.scaled ? "raw" : "scaled";
    this.#descend();
    this.#reframe();
    this.goTo(0);
  }

  toggleCloseUp() {
    this.closeUp = !this.closeUp;
    this.#reframe();
    this.onChange();
  }

  goTo(step) {
    this.playing = false;
    this.position = clamp(step, 0, this.run.steps);
    this.onChange();
  }

  togglePlaying() {
    if (this.playing) return this.goTo(this.step);
    if (this.step === this.run.steps) this.position = 0;
    this.playing = true;
    this.onChange();
  }

  advance(seconds) {
    this.position += seconds * Math.max(FIRST_STEPS_PER_SECOND, ACCELERATION * this.position);
    if (this.position >= this.run.steps) this.goTo(this.run.steps);
    else this.onChange();
  }

  #descend() {
    this.run = new Run(this.bowl, this.starts[this.units], this.rate, this.facts);
  }

  #reframe() {
    this.frame = this.closeUp ? Frame.closeUp(this.run) : Frame.whole(this.run);
  }
}
