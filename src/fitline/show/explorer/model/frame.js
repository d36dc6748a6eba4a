// The part of the (θ0, θ1) plane that a view shows, mapped onto the square from −1 to 1.
//
// θ1 is stretched by the RMS of x. That is 1 for scaled x, whose contours therefore stay circles.

const FRAME_MARGIN = 1.35;
const FRAMED_DIVERGENCE = 3; // a run is left to go off the chart at this many times its first distance

class Frame {
  constructor(bowl, centre, size) {
    const resolution = 1e-12 * Math.max(Math.abs(centre[0]), Math.abs(centre[1]) * stretchOf(bowl));
    const half = [1, stretchOf(bowl)].map((by) => clamp(Math.max(size, resolution) / by, 1e-305, 1e306));
    Object.assign(this, { bowl, centre, half });
  }

  // Centred on the minimum. It keeps the size that suits the page's opening line until a run needs more.
  static whole(run) {
    const { bowl } = run;
    const reach = (thetas) => reachOf(bowl, bowl.best, thetas);
    const usual = FRAME_MARGIN * (Math.max(reach([bowl.start]), bowl.sdY) || Math.abs(bowl.meanY) || 1);
    return new Frame(bowl, bowl.best, Math.max(usual, 1.1 * reach(framedPart(run))));
  }

  static closeUp(run) {
    const thetas = framedPart(run);
    const along = (j) => thetas.map((theta) => theta[j]);
    const centre = [0, 1].map((j) => between(smallest(along(j)), largest(along(j)), 0.5));
    const reach = Math.max(reachOf(run.bowl, centre, thetas), 1e-6 * run.bowl.distance(run.start));
    return reach ? new Frame(run.bowl, centre, FRAME_MARGIN * reach) : Frame.whole(run);
  }

  toUnit(theta) {
    return theta.map((value, j) => (value - this.centre[j]) / this.half[j]);
  }

  fromUnit(point) {
    return point.map((value, j) => this.centre[j] + value * this.half[j]);
  }

  // The contour at `distance` from the best line, as slices [left, right, level] between levels ±`reach`.
  // Slicing only what is in view keeps a valley a million times longer than the frame as exact as a circle.
  slices(distance, count, reach = 1) {
    const { bowl } = this;
    const [height, rise] = bowl.gaps(this.centre);
    const [heightPerLevel, risePerLevel] = [this.half[1] * bowl.meanX, this.half[1] * bowl.sdX];
    const low = Math.max(-reach, (-distance - rise) / risePerLevel);
    const high = Math.min(reach, (distance - rise) / risePerLevel);
    if (!(low < high)) return [];
    return sequence(count + 1, (i) => {
      const level = between(low, high, (1 - Math.cos((Math.PI * i) / count)) / 2);
      const share = (rise + level * risePerLevel) / distance;
      const width = (distance / this.half[0]) * Math.sqrt(Math.max(1 - share * share, 0));
      const floor = -(height + level * heightPerLevel) / this.half[0];
      return [floor - width, floor + width, level];
    });
  }

  // The same contour as a closed outline. Where it is cut short, the cut is out of sight.
  contour(distance) {
    const slices = this.slices(distance, 60, 1.5);
    const side = (j) => slices.map((slice) => [slice[j], slice[2]]);
    return [...side(0), ...side(1).reverse()];
  }
}

const stretchOf = (bowl) => Math.hypot(bowl.meanX, bowl.sdX);

function reachOf(bowl, centre, thetas) {
  return largest(thetas.map(([a, b]) => Math.hypot(a - centre[0], (b - centre[1]) * stretchOf(bowl))));
}

function framedPart({ bowl, start, path, drawnSteps }) {
  const furthest = FRAMED_DIVERGENCE * bowl.distance(start);
  return drawnSteps.map((step) => path[step]).filter((theta) => bowl.distance(theta) <= furthest);
}
