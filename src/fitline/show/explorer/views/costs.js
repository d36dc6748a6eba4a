// The cost after each step.

const MOST_EVEN_STEPS = 200; // in longer runs the first steps, where the most happens, are given more room
const MOST_EVEN_COSTS = 200; // as the ratio of the highest cost to the lowest

class CostView {
  constructor(canvas, explorer) {
    Object.assign(this, { explorer, sheet: new Sheet(canvas) });
    this.sheet.onPointer((pixel) => {
      const [across] = this.axes.valueAt(pixel);
      explorer.goTo(Math.round(this.long ? Math.expm1(across) : across));
    });
  }

  draw(position) {
    const { sheet } = this;
    const { run } = this.explorer;
    sheet.begin([run], () => this.#drawCurve());
    const trail = run.trail(position, this.#point);
    sheet.route(this.#route(trail), { taken: true });
    sheet.ball(this.axes.place(trail.at(-1)));
  }

  #route(trail) {
    const stops = trail.map(this.axes.place);
    return { lines: [stops], stops: stops.slice(0, this.long ? 11 : this.explorer.run.steps > 60 ? 1 : 61) };
  }

  #height = (error) => (this.steep ? Math.max(logCost(error), this.lowestPower) : error ** 2 / 2);

  #point = (theta, step) => [
    this.long ? Math.log1p(step) : step,
    this.#height(this.explorer.bowl.error(theta)),
  ];

  #drawCurve() {
    const { sheet } = this;
    const { run, bowl } = this.explorer;
    const errors = run.drawnSteps.map((step) => bowl.error(run.path[step]));
    const [least, most] = [smallest(errors), largest(errors)];
    const beyondFloats = most > 0 && Math.abs(logCost(most)) > 290;
    this.long = run.steps > MOST_EVEN_STEPS;
    // A perfect fit costs 0, which has no place on a log scale.
    const perfect = bowl.leastError <= 1e-6 * bowl.error(run.start);
    const fallsShort = run.outcome === "unfinished" && hidesGap(bowl, least, most);
    const wide = fallsShort || (most / least) ** 2 > MOST_EVEN_COSTS;
    this.steep = beyondFloats || (wide && (!perfect || run.outcome === "diverged"));
    const floorShows = !this.steep || !perfect;
    this.lowestPower = logCost((floorShows ? bowl.leastError : least) || most / 1e6);
    const top = this.#height(most);
    const powers = [this.lowestPower, Math.max(top, this.lowestPower + 2)];
    const [, yHigh] = padded([0, top || 1], 0.07);
    const axes = (this.axes = new Axes(
      sheet,
      this.long
        ? { range: padded([0, Math.log1p(run.steps)], 0.04), title: "step", ticks: stepTicks }
        : { range: padded([0, Math.max(run.steps, 1)], 0.04), title: "step", ticks: wholeTicks },
      this.steep
        ? { range: padded(powers, 0.07), title: "cost J", ticks: powerTicks }
        : { range: [-0.04 * yHigh, yHigh], title: "cost J", ticks: numberTicks },
    ));
    axes.draw({ grid: true });
    if (floorShows) {
      const floor = axes.box[0].map((across) => axes.place([across, this.#height(bowl.leastError)]));
      sheet.stroke([floor], "ink", { width: 1.4, dash: [5, 6] });
    }
    sheet.route(this.#route(run.trail(run.steps, this.#point)), { taken: false });
  }
}

// Whether an even scale would lay a cost that is well above the minimum on the minimum's line.
function hidesGap({ leastError }, least, most) {
  const evenShare = (least / most) ** 2 - (leastError / most) ** 2;
  const logShare = Math.log10(least / leastError) / Math.max(Math.log10(most / leastError), 1);
  return evenShare < 0.05 && logShare > 2 * evenShare;
}

// For an axis of ln(1 + step).
function stepTicks(_, high, most) {
  const steps = most > 4 ? [0, 1, 10, 100, 1000, 10_000] : [0, 100, 10_000];
  const marks = steps.map((step) => [Math.log1p(step), whole(step)]);
  return { marks: marks.filter(([value]) => value <= high), note: "(log scale)" };
}
