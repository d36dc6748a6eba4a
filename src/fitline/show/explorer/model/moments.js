// The facts of rows that a reader brings: what facts.py tells the page of those that it opens with.
// The sums are whole numbers, rounded once as in moments/exact.py, so the steps are still the library's.

class DataError extends Error {}

const MOST_ROWS = 3000;

// `earlier` gives the rest of the facts. `start` is the opening line, in the data's own units.
function factsOf(x, y, start, earlier) {
  if (x.length > MOST_ROWS) throw new DataError(`The page holds up to ${whole(MOST_ROWS)} rows.`);
  if (x.length < 2) throw new DataError("A line needs at least two rows.");
  if (x.every((value) => value === x[0])) throw new DataError("A line needs two different values of x.");
  const [centred, aboutOrigin] = momentsOf(x, y);
  const { meanX, sdX, rise } = centred;
  const standard = { ...centred, meanX: 0, varX: 1, sdX: 1, cov: rise };
  const bowls = {
    raw: landscape(centred, start),
    scaled: landscape(standard, [start[0] + start[1] * meanX, start[1] * sdX]),
    slope: landscape(aboutOrigin, [0, start[1]], [aboutOrigin.varX, aboutOrigin.varX]),
  };
  if (!bowls.scaled || !sdX) throw new DataError("These numbers are too extreme to draw. Use other units.");
  const opening = bowls.raw ? earlier.opening : { units: "scaled", rate: null };
  return { ...earlier, rows: x.length, meanX, sdX, x, y, bowls, opening };
}

function landscape(moments, start, [flattest, steepest] = curvaturesOf(moments)) {
  const numbers = { ...moments, flattest, steepest, limit: 2 / steepest };
  const bowl = new Bowl(numbers);
  const all = [...Object.values(numbers), ...bowl.best, bowl.sdY / bowl.sdX, bowl.distance(start)];
  return all.every(Number.isFinite) ? { ...numbers, start } : null;
}

// The eigenvalues of J's Hessian. Their product is var(x).
function curvaturesOf({ meanX, varX }) {
  const meanSquare = meanX * meanX + varX;
  const steepest = (1 + meanSquare) / 2 + Math.hypot((1 - meanSquare) / 2, meanX);
  return [varX / steepest, steepest];
}

// About the means, and about (0, 0) for the line that has no θ0.
function momentsOf(xs, ys) {
  const fractions = [...xs, ...ys].map(asFraction);
  const unit = fractions.reduce((most, [, denominator]) => (denominator > most ? denominator : most), 1n);
  const integers = fractions.map(([numerator, denominator]) => numerator * (unit / denominator));
  const [x, y] = [integers.slice(0, xs.length), integers.slice(xs.length)];
  const sum = (values) => values.reduce((a, b) => a + b);
  const rows = BigInt(xs.length);
  const scale = rows * unit;
  const products = [[x, x], [x, y], [y, y]].map(([a, b]) => rows * sum(a.map((value, i) => value * b[i])));

  function about(centreX, centreY) {
    const [xx, xy, yy] = [centreX ** 2n, centreX * centreY, centreY ** 2n].map((part, i) => products[i] - part);
    return {
      meanX: ratio(centreX, scale),
      meanY: ratio(centreY, scale),
      varX: ratio(xx, scale ** 2n),
      cov: ratio(xy, scale ** 2n),
      sdX: root(xx, scale ** 2n),
      sdY: root(yy, scale ** 2n),
      rise: root(xy ** 2n, xx * scale ** 2n) * (xy < 0n ? -1 : 1),
      leastError: root(xx * yy - xy ** 2n, xx * scale ** 2n),
    };
  }
  return [about(sum(x), sum(y)), about(0n, 0n)];
}

// Every float is a whole number over a power of two.
function asFraction(value) {
  let doublings = 0n;
  for (; !Number.isInteger(value); value *= 2) doublings++;
  return [BigInt(value), 1n << doublings];
}

const bitsOf = (integer) => integer.toString(2).length;
const timesTwoTo = (value, power) => value * 2 ** Math.floor(power / 2) * 2 ** Math.ceil(power / 2);

// The float nearest to numerator / denominator × 2^power. The quotient's last bit stands for any remainder.
function ratio(numerator, denominator, power = 0) {
  if (numerator < 0n) return -ratio(-numerator, denominator, power);
  if (!numerator) return 0;
  const shift = 64 + bitsOf(denominator) - bitsOf(numerator);
  const top = numerator << BigInt(Math.max(shift, 0));
  const bottom = denominator << BigInt(Math.max(-shift, 0));
  return timesTwoTo(Number((top / bottom) | (top % bottom ? 1n : 0n)), power - shift);
}

// The square root of a ratio, even where the ratio itself is beyond a float's range.
function root(numerator, denominator) {
  const half = Math.floor((bitsOf(numerator) - bitsOf(denominator)) / 2);
  return timesTwoTo(Math.sqrt(ratio(numerator, denominator, -2 * half)), half);
}
