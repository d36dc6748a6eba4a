// J seen from above, with the run's path across it.

const CONTOURS = 14;

class ContourView {
  constructor(canvas, explorer) {
    Object.assign(this, { explorer, sheet: new Sheet(canvas) });
    const startAt = (theta) => explorer.startAt(theta, { keepFrame: true });
    this.sheet.onPointer((pixel) => startAt(this.axes.valueAt(pixel)));
    this.sheet.onArrows((direction, { shiftKey }) => {
      const moved = (value, j) => value + direction[j] * explorer.frame.half[j] * (shiftKey ? 0.005 : 0.05);
      startAt(explorer.theta.map((value, j) => clamp(moved(value, j), ...this.axes.box[j])));
    });
  }

  draw(position) {
    const { sheet } = this;
    const { run, frame, bowl } = this.explorer;
    sheet.begin([frame, run], () => this.#drawMap());
    const { axes } = this;
    const trail = run.trail(position, (theta) => theta);
    sheet.route(this.#route(trail), { taken: true });
    if (isWithin(bowl.best, axes.box)) sheet.cross(axes.place(bowl.best));
    if (isWithin(trail.at(-1), axes.box)) sheet.ball(axes.place(trail.at(-1)));
    else axes.remark("The run has left the chart", { atTop: true });
  }

  // Once a run has left for good, its leaps across the chart would only paint over it.
  #route(trail) {
    const last = trail.findLastIndex((theta) => isWithin(theta, this.axes.box));
    return this.axes.visible(trail.slice(0, last + 3));
  }

  #drawMap() {
    const { sheet } = this;
    const { run, frame, symbols } = this.explorer;
    const axis = (j, reach) => ({
      range: [-reach, reach].map((end) => frame.centre[j] + end * frame.half[j]),
      title: symbols[j],
      ticks: numberTicks,
    });
    // A wide sheet shows more of θ0 rather than stretching it, so that a round bowl looks round.
    const axes = (this.axes = new Axes(sheet, (aspect) => axis(0, aspect), axis(1, 1)));
    axes.clipped(() => this.#drawContours());
    axes.draw({ grid: false });
    sheet.route(this.#route(run.trail(run.steps, (theta) => theta)), { taken: false });
  }

  #drawContours() {
    const { sheet, axes } = this;
    const { frame, bowl } = this.explorer;
    const corners = axes.box[0].flatMap((theta0) => axes.box[1].map((theta1) => [theta0, theta1]));
    const furthest = largest(corners.map((corner) => bowl.distance(corner)));
    const nearest = Math.abs(clamp(bowl.best[1], ...axes.box[1]) - bowl.best[1]) * bowl.sdX;
    const [centre, scale] = [axes.place(frame.centre), (axes.bottom - axes.top) / 2];
    const place = ([across, up]) => [centre[0] + scale * across, centre[1] - scale * up];
    sheet.pen.fillStyle = sheet.depthColour(1);
    sheet.pen.fillRect(0, 0, sheet.width, sheet.height);
    for (let level = CONTOURS - 1; level > 0; level--) {
      // Closer together near the bottom, where the run spends its time.
      const distance = between(nearest, furthest, (level / CONTOURS) ** 1.7);
      const outline = frame.contour(distance).map(place);
      sheet.fill([outline], sheet.depthColour((level - 1) / (CONTOURS - 1)));
      sheet.stroke([outline], "contour", { opacity: 0.5 });
    }
  }
}
