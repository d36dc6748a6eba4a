// One whole descent, judged as core/learning.py judges it.

const MOST_STEPS = 10_000;
const PLAINLY_DIVERGED = 1e6; // times the distance at the start

class Run {
  constructor(bowl, start, rate, standards) {
    const firstDistance = bowl.distance(start);
    const tolerance = convergedWithin(bowl, firstDistance, standards);
    bowl.fastest = bowl.fastestRate(tolerance, start); // it moves with the start
    const diverges = rate >= bowl.limit && !(firstDistance <= tolerance);
    const bound = diverges ? PLAINLY_DIVERGED * firstDistance : Infinity;
    const path = [start];
    let distance = firstDistance;
    while (path.length <= MOST_STEPS && (diverges || distance > tolerance)) {
      const theta = bowl.step(path.at(-1), rate);
      const next = bowl.distance(theta);
      const firstLeap = path.length === 1 && Number.isFinite(next * next); // shown however far it goes
      if (!Number.isFinite(next) || (next > bound && !firstLeap)) break;
      path.push(theta);
      distance = next;
    }
    Object.assign(this, { bowl, start, rate, path, tolerance, steps: path.length - 1 });
    this.outcome = diverges ? "diverged" : distance <= tolerance ? "converged" : "unfinished";
    this.drawnSteps = stepsWorthDrawing(this.steps);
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
