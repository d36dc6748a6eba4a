// One whole descent, judged as learn/judge.py judges it.

const STEPS_AT_A_TIME = 10_000;
const PLAINLY_DIVERGED = 1e6; // times the distance at the start

class Run {
  // It goes on at `rate` from the steps already `taken`, which keep the rates that they were taken at.
  constructor(bowl, taken, rate, lastStep, standards) {
    const path = [...taken.path];
    const [start, resumed] = [path[0], path.length - 1];
    const firstDistance = bowl.distance(start);
    const tolerance = convergedWithin(bowl, firstDistance, standards);
    const diverges = rate >= bowl.limit && !(firstDistance <= tolerance);
    const bound = diverges ? PLAINLY_DIVERGED * firstDistance : Infinity;
    let distance = bowl.distance(path[resumed]);
    while (path.length <= lastStep && (diverges || distance > tolerance)) {
      const theta = bowl.step(path.at(-1), rate);
      const next = bowl.distance(theta);
      const firstLeap = path.length === resumed + 1 && Number.isFinite(next * next); // shown, however far
      if (!Number.isFinite(next) || (next > bound && !firstLeap)) break;
      path.push(theta);
      distance = next;
    }
    Object.assign(this, { bowl, start, resumed, rate, path, tolerance, steps: path.length - 1 });
    this.rates = sequence(this.steps + 1, (step) => taken.rates[step] ?? rate); // of the step from each θ
    this.fastest = bowl.fastestRate(tolerance, path[resumed]);
    this.outcome = diverges ? "diverged" : distance <= tolerance ? "converged" : "unfinished";
    this.canGoOn = this.steps === lastStep && this.outcome !== "converged";
    this.drawnSteps = stepsWorthDrawing(this.steps);
  }

  // Past the limit J can fall for a long time: the overshoot across the valley grows from almost nothing,
  // while the run still gains along it.
  get lastFall() {
    const distanceAt = (step) => this.bowl.distance(this.path[step]);
    let step = this.resumed;
    while (step < this.steps && distanceAt(step + 1) < distanceAt(step)) step++;
    return step;
  }

  upTo(step) {
    return { path: this.path.slice(0, step + 1), rates: this.rates.slice(0, step) };
  }

  shownAt(step) {
    return step ? this.bowl.working(this.path[step - 1], this.rates[step - 1]).next : this.start;
  }

  // The steps that the whole run would take, had it gone on at this rate.
  stepsAt(rate) {
    return this.resumed + this.bowl.stepsToReach(this.tolerance, this.path[this.resumed], rate);
  }

  get stepsNeeded() {
    return this.bowl.stepsToReach(this.tolerance, this.path.at(-1), this.rate);
  }

  // What `place` makes of each step up to `position`, which may lie part of the way through a step.
  trail(position, place) {
    const step = Math.floor(position);
    const at = (i) => place(this.path[i], i);
    const trail = [...this.drawnSteps.filter((i) => i < step), step].map(at);
    if (position > step) trail.push(pointBetween(at(step), at(step + 1), position - step));
    return trail;
  }
}

function convergedWithin(bowl, firstDistance, { converged, rounding }) {
  if (!bowl.sdY) return 1e-12 * (Math.abs(bowl.meanY) || firstDistance);
  const noise = rounding * Math.abs(bowl.meanY) + rounding * Math.abs(bowl.rise * (bowl.meanX / bowl.sdX));
  return Math.max(converged * bowl.sdY, noise);
}

// Late steps are too close to tell apart. The strides are odd so that a zigzag keeps both its sides.
function stepsWorthDrawing(last) {
  const steps = [];
  for (let step = 0; step < last; step += 1 + 2 * Math.floor(step / 100)) steps.push(step);
  return [...steps, last];
}
