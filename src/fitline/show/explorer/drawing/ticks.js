// Where an axis is marked. Each function takes the range and the most intervals that there is room for,
// and gives marks [value, label], with a note for the axis's title if the labels need one.

function roundStep(atLeast) {
  const power = Number(`1e${Math.floor(Math.log10(atLeast))}`);
  return power * ([1, 2, 5].find((factor) => factor * power >= atLeast) ?? 10);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const count = clamp(Math.floor(high / step) - first + 1, 0, 50) || 0;
  return sequence(count, (i) => (first + i) * step);
}

// A round number to count from, where the values differ only in their late digits; otherwise 0.
function originFor(low, high) {
  if (Math.abs(low) < 1e4 * (high - low)) return 0;
  const unit = 10 ** Math.ceil(Math.log10(high - low));
  return Number((Math.trunc(between(low, high, 0.5) / unit) * unit).toPrecision(15));
}

const minusOrigin = (origin) => `${origin > 0 ? "−" : "+"} ${written(Math.abs(origin), 15)}`;

function numberTicks(low, high, most) {
  const origin = originFor(low, high);
  const step = roundStep(high / most - low / most);
  const values = multiples(step, low - origin, high - origin);
  const size = largest(values.map(Math.abs));
  const write = size >= 1e7 || size < 1e-3 ? scientific : plain;
  return {
    marks: values.map((value) => [origin + value, value ? write(value, 8) : "0"]),
    note: origin ? minusOrigin(origin) : "",
  };
}

function wholeTicks(low, high, most) {
  return numberTicks(low, high, Math.min(most, high - low));
}

// For an axis whose values are logarithms.
function powerTicks(low, high, most) {
  const powers = multiples(Math.max(1, roundStep((high - low) / most)), low, high);
  const label = (power) => (!power || (low > -3 && high < 6) ? plain(10 ** power, 1) : `10${superscript(power)}`);
  return { marks: powers.map((power) => [power, label(power)]), note: "(log scale)" };
}

const CLOCK_STEPS = [1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200]; // seconds
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

// For days since 1970.
function dateTicks(low, high, most) {
  const days = (high - low) / most;
  const seconds = days * 86400;
  if (!inCalendar(low) || !inCalendar(high) || seconds < 0.001) {
    const { marks, note } = numberTicks(low, high, most);
    return { marks, note: `(days since 1970) ${note}` };
  }
  if (days > 14) return monthTicks(low, high, days / 30.44);
  if (days > 0.5) {
    const step = [1, 2, 4, 7, 14].find((length) => length >= days);
    return { marks: multiples(step, low, high).map((day) => [day, writtenDate(day)]), note: "" };
  }
  const step = seconds <= 0.5 ? roundStep(seconds) : CLOCK_STEPS.find((length) => length >= seconds);
  const marks = multiples(step / 86400, low, high).map((day) => {
    const [date, time] = isoParts(day);
    return [day, time === "00:00:00.000" ? date : time.slice(0, step < 1 ? 12 : step < 60 ? 8 : 5)];
  });
  return { marks, note: Math.floor(low) === Math.floor(high) ? `(on ${writtenDate(low)})` : "" };
}

function monthTicks(low, high, months) {
  const step = [1, 2, 3, 6, 12].find((length) => length >= months) ?? 12 * roundStep(months / 12);
  const monthOf = (days) => {
    const date = new Date(days * MS_PER_DAY);
    return 12 * date.getUTCFullYear() + date.getUTCMonth();
  };
  const marks = multiples(step, monthOf(low), monthOf(high)).map((count) => {
    const year = Math.floor(count / 12);
    const month = count - 12 * year;
    const day = new Date(0).setUTCFullYear(year, month) / MS_PER_DAY;
    return [day, step < 12 ? `${MONTHS[month]} ${year}` : String(year)];
  });
  return { marks: marks.filter(([day]) => day >= low), note: "" };
}
