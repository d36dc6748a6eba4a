// Numbers: a few small operations, and how they are written for a reader.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const between = (from, to, share) => from * (1 - share) + to * share;
const pointBetween = (from, to, share) => from.map((value, i) => between(value, to[i], share));
const sequence = (length, item) => Array.from({ length }, (_, i) => item(i));
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);

// A sum to show: 0 where its terms cancel and leave nothing but their rounding.
function net(...terms) {
  const sum = terms.reduce((a, b) => a + b);
  return Math.abs(sum) < 4 * Number.EPSILON * largest(terms.map(Math.abs)) ? 0 : sum;
}

function superscript(exponent) {
  return String(exponent).replace(/./g, (char) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[char] ?? "⁻");
}

function timesTenTo(mantissa, exponent) {
  return `${String(mantissa).replace("-", "−")}×10${superscript(exponent)}`;
}

function scientific(value, digits) {
  return timesTenTo(...value.toExponential(digits - 1).split("e").map(Number));
}

// Four digits take no comma, as they may be a year.
function plain(value, digits) {
  const style = { maximumSignificantDigits: digits, useGrouping: Math.abs(value) >= 1e4 };
  return (value || 0).toLocaleString("en-US", style).replace("-", "−");
}

const whole = (count) => count.toLocaleString("en-US");

function written(value, digits = 4) {
  if (!Number.isFinite(value)) return "too large";
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 10 ** Math.max(7, digits))) return scientific(value, digits);
  return plain(value, Math.max(digits, Math.ceil(Math.log10(size))));
}

// J is half the square of the RMS error. Going by logarithms, it can be written even where no float holds it.
const logCost = (error) => 2 * Math.log10(error) - Math.log10(2);

function writtenCost(error, digits = 4) {
  const power = logCost(error);
  if (!Number.isFinite(power) || Math.abs(power) < 300) return written(error ** 2 / 2, digits);
  const [mantissa, carry] = (10 ** (power - Math.floor(power))).toExponential(digits - 1).split("e");
  return timesTenTo(Number(mantissa), Math.floor(power) + Number(carry));
}

// A rate rounded up could be past the limit.
function roundedDown(rate, digits = 3) {
  const [mantissa, exponent] = rate.toExponential().split("e");
  return Number(`${mantissa.slice(0, digits + 1)}e${exponent}`);
}

const writtenRate = (rate, digits = 3) => written(roundedDown(rate, digits), digits);

// As it would be typed into a field.
function typed(value) {
  const size = Math.abs(value);
  return size && (size < 1e-4 || size >= 1e7) ? value.toExponential().replace("+", "") : String(value);
}

function writtenCount(count) {
  const power = Math.floor(Math.log10(count) / 3);
  const word = { 2: "million", 3: "billion", 4: "trillion" }[power];
  return word ? `${plain(count / 1000 ** power, 3)} ${word}` : count < 1e6 ? whole(count) : written(count, 2);
}

const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

const MS_PER_DAY = 86_400_000;
const inCalendar = (days) => Math.abs(days) < 1e8;
const isoParts = (days) => new Date(Math.round(days * MS_PER_DAY)).toISOString().slice(0, -1).split("T");
const writtenDate = (days) => isoParts(days)[0];
const writtenMoment = (days) => isoParts(days).join(" ").replace(/( 00:00)?(:00)?\.000$/, "");
