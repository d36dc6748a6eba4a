// The cost J, from the moments. This is learn/bowl.py's Bowl, operation for operation, so that the page's
// steps are the library's to the last digit.

class Bowl {
  constructor(numbers) {
    Object.assign(this, numbers);
    const slope = this.rise / this.sdX;
    this.best = [this.meanY - slope * this.meanX, slope];
  }

  gradient([theta0, theta1]) {
    const e = theta0 + theta1 * this.meanX - this.meanY;
    return [e, e * this.meanX + theta1 * this.varX - this.cov];
  }

  // Both parameters move at once, by the gradient at the old θ.
  step(theta, rate) {
    const gradient = this.gradient(theta);
    return [theta[0] - rate * gradient[0], theta[1] - rate * gradient[1]];
  }

  // How far a line is from the best one: in height at mean x, and in rise over one SD of x.
  gaps([theta0, theta1]) {
    return [theta0 + theta1 * this.meanX - this.meanY, theta1 * this.sdX - this.rise];
  }

  distance(theta) {
    return Math.hypot(...this.gaps(theta));
  }

  // The root-mean-square error of a line: J is half its square.
  error([theta0, theta1]) {
    const gaps = [net(theta0, theta1 * this.meanX, -this.meanY), net(theta1 * this.sdX, -this.rise)];
    return Math.hypot(this.leastError, ...gaps);
  }

  // A step as a reader would work it out, with no rounding left where the answer is 0.
  working(theta, rate) {
    const e = net(theta[0], theta[1] * this.meanX, -this.meanY);
    const gradient = [e, net(e * this.meanX, theta[1] * this.varX, -this.cov)];
    return { gradient, next: theta.map((value, j) => net(value, -rate * gradient[j])) };
  }

  // The distance from the best line, in two parts: along the valley, and across it.
  gapsAlongAxes(theta) {
    const [height, rise] = this.gaps(theta);
    const { meanX: mean, sdX: sd } = this;
    const angle = Math.atan2(2 * mean * sd, 1 + mean * mean - sd * sd) / 2;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return [rise * cos - height * sin, rise * sin + height * cos];
  }

  // The rate that comes within `distance` in the fewest steps: see fastest_rate in learn/judge.py.
  fastestRate(distance, start) {
    const { flattest, steepest } = this;
    const [along, across] = this.gapsAlongAxes(start).map((gap) => Math.log(Math.abs(gap) || 1e-300));
    const logRatio = 2 * (along - across) + Math.log(flattest) - Math.log(steepest);
    const ceiling = (1 - 1e-5) * this.limit;
    let rate = Math.min(2 / (flattest + steepest), ceiling);
    let steps = this.stepsToReach(distance, start, rate);
    while (steps > 1 && steps < Infinity) {
      const r = Math.exp(Math.min(logRatio / (2 * (steps - 1) - 1), 40));
      const trial = Math.min((1 + r) / (steepest + r * flattest), ceiling);
      const fewer = this.stepsToReach(distance, start, trial);
      if (!(fewer < steps)) break;
      [rate, steps] = [trial, fewer];
    }
    return rate;
  }

  // Along each of the Hessian's two axes, a step multiplies the gap by 1 − α·λ.
  stepsToReach(distance, theta, rate) {
    if (this.distance(theta) <= distance) return 0;
    const gaps = this.gapsAlongAxes(theta);
    const shrinks = [this.flattest, this.steepest].map((curve) => Math.min(rate * curve, 2 - rate * curve));
    if (!(Math.min(...shrinks) > 0) || gaps.some(Number.isNaN)) return Infinity;
    const decays = shrinks.map((shrink) => (shrink < 1 ? Math.log1p(-shrink) : -Infinity));
    const gapsAfter = (steps) => gaps.map((gap, i) => gap * Math.exp(decays[i] * steps));
    const tooFew = (steps) => Math.hypot(...gapsAfter(steps)) > distance;

    let [few, enough] = [0, 1];
    while (tooFew(enough)) {
      [few, enough] = [enough, enough * 2];
      if (enough > 1e300) return Infinity;
    }
    while (enough - few > Math.max(1, enough * Number.EPSILON)) {
      const middle = Math.floor((few + enough) / 2);
      [few, enough] = tooFew(middle) ? [middle, enough] : [few, middle];
    }
    return enough;
  }

  // In a round bowl, slow enough to follow; in a valley, near enough to the limit to zigzag along it.
  get watchableRate() {
    return roundedDown(Math.min(0.3 / this.flattest, 0.85 * this.limit), 2);
  }

  // Length over width of every contour, on axes of equal scale.
  get elongation() {
    return this.steepest / this.sdX;
  }
}
