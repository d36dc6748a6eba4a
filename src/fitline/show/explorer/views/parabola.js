// J against θ1 while θ0 is held at 0, with the tangent whose slope is the gradient.

const PARABOLA_POINTS = 120;

class ParabolaView {
  constructor(canvas, explorer) {
    Object.assign(this, { explorer, sheet: new Sheet(canvas) });
    const startAt = (slope) => explorer.startAt([0, clamp(slope, ...this.axes.box[0])], { keepFrame: true });
    this.sheet.onPointer((pixel) => startAt(this.axes.valueAt(pixel)[0]));
    this.sheet.onArrows(([across, up], { shiftKey }) => {
      startAt(explorer.theta[1] + (across + up) * explorer.frame.half[1] * (shiftKey ? 0.005 : 0.05));
    });
  }

  draw(position) {
    const { sheet } = this;
    const { run, frame, bowl } = this.explorer;
    sheet.begin([frame, run], () => this.#drawCurve());
    const { axes } = this;
    const trail = run.trail(position, this.#point);
    const here = trail.at(-1);
    sheet.route(axes.visible(trail), { taken: true });
    if (isWithin(this.#point(bowl.best), axes.box)) sheet.cross(axes.place(this.#point(bowl.best)));
    if (!isWithin(here, axes.box)) return axes.remark("The run has left the chart", { atTop: true });
    if (Number.isInteger(position)) sheet.stroke(axes.visible(this.#tangent(here)).lines, "ink", { width: 1.4 });
    sheet.ball(axes.place(here));
  }

  #point = (theta) => [theta[1], (this.explorer.bowl.error(theta) / this.unit) ** 2 / 2];

  #tangent([slope, height]) {
    const { bowl, frame } = this.explorer;
    const reach = 0.3 * frame.half[1];
    const rise = (bowl.gaps([0, slope])[1] / this.unit) * ((reach * bowl.sdX) / this.unit);
    return [-1, 1].map((side) => [slope + side * reach, height + side * rise]);
  }

  #drawCurve() {
    const { sheet } = this;
    const { run, frame, bowl } = this.explorer;
    const slopeAt = (share) => frame.centre[1] + (2 * share - 1) * frame.half[1];
    const thetas = sequence(PARABOLA_POINTS + 1, (i) => [0, slopeAt(i / PARABOLA_POINTS)]);
    const most = largest(thetas.map((theta) => bowl.error(theta)));
    const beyondFloats = most > 0 && Math.abs(logCost(most)) > 290;
    this.unit = beyondFloats ? most / Math.SQRT2 : 1;
    const curve = thetas.map(this.#point);
    const top = largest(curve.map(([, height]) => height)) || 1;
    const title = beyondFloats ? "J / highest J" : "cost J";
    const axes = (this.axes = new Axes(
      sheet,
      { range: [curve[0][0], curve.at(-1)[0]], title: "θ₁", ticks: numberTicks },
      { range: [-0.05 * top, 1.03 * top], title, ticks: numberTicks },
    ));
    axes.draw({ grid: true });
    sheet.stroke([curve.map(axes.place)], "data", { width: 2.5 });
    sheet.route(axes.visible(run.trail(run.steps, this.#point)), { taken: false });
  }
}
