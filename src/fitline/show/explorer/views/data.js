// The training set, with the current line and its errors.

const MOST_ERRORS_DRAWN = 250; // more would merge into a block of colour

class TrainingView {
  constructor(canvas, explorer) {
    Object.assign(this, { explorer, sheet: new Sheet(canvas), pointedAt: null });
  }

  draw(position) {
    const { sheet, explorer } = this;
    sheet.begin([explorer.facts, explorer.slopeOnly, explorer.editing], () => this.#drawData());
    const { axes } = this;
    const line = explorer.run.trail(position, (theta) => explorer.standardised(theta)).at(-1);
    const errors = this.pointsWithErrors.map(([x, y]) =>
      [y, clamp(this.#height(line, x), ...this.yRange)].map((height) => axes.place([x, height])),
    );
    sheet.stroke(errors, "run", { opacity: errors.length > 120 ? 0.2 : 0.38 });
    const { lines } = this.#visible(line);
    sheet.stroke(lines, "card", { width: 5.5, opacity: 0.7 });
    sheet.stroke(lines, "run", { width: 3 });
    if (!lines.length) {
      const atTop = line[0] > this.yRange[1];
      axes.remark(atTop ? "↑ The line is above the chart" : "↓ The line is below the chart", { atTop });
    }
    if (this.points[this.pointedAt] && !explorer.playing) this.#pointOut(this.pointedAt);
  }

  #pointOut(row) {
    const { axes, sheet } = this;
    const { error } = this.explorer.errorAt(row);
    const place = axes.place(this.points[row]);
    sheet.dots([place], "data", 9, 0.3);
    const atTop = place[1] > (axes.top + axes.bottom) / 2;
    axes.remark(`error ${written(error)}, squared ${written(error ** 2)}`, { atTop });
  }

  #chooseRanges() {
    const { facts, bowls, slopeOnly } = this.explorer;
    const { meanY, sdY, start } = bowls.scaled;
    const extent = (values, mean, sd) => {
      const all = values.length > 1 ? values : [...values, mean - 2 * sd, mean + 2 * sd];
      return [smallest(all), largest(all)];
    };
    // The opening line, or the origin that it turns on, is brought into view unless that squashes the data.
    const reaching = (value, [low, high]) => {
      const wider = [Math.min(low, value), Math.max(high, value)];
      return wider[1] - wider[0] < 2.5 * (high - low) ? wider : [low, high];
    };
    const across = extent(facts.x, facts.meanX, facts.sdX);
    this.xRange = padded(slopeOnly ? reaching(0, across) : across, 0.05);
    const [low, high] = extent(facts.y, meanY, sdY);
    const aroundFlat = [-1, 1].map((side) => low + side * Math.abs(start[0] - low));
    this.yRange = padded(low === high ? aroundFlat : reaching(slopeOnly ? 0 : start[0], [low, high]), 0.08);
  }

  #drawData() {
    const { sheet, explorer } = this;
    const { facts, bowls, slopeOnly, editing } = explorer;
    const points = (this.points = facts.x.map((x, i) => [x, facts.y[i]]));
    const stride = Math.ceil(points.length / MOST_ERRORS_DRAWN);
    this.pointsWithErrors = points.filter((_, i) => i % stride === 0);
    // While points are edited the axes hold still, or they would slide from under the pointer.
    if (!editing || !points.every((point) => isWithin(point, this.axes.box))) this.#chooseRanges();
    this.axes = new Axes(
      sheet,
      { range: this.xRange, title: facts.xName, ticks: facts.time ? dateTicks : numberTicks },
      { range: this.yRange, title: facts.yName, ticks: numberTicks },
    );
    this.axes.draw({ grid: true });
    const crowding = clamp(Math.log10(points.length / 40) / 2, 0, 1);
    sheet.dots(points.map(this.axes.place), "data", between(4, 1.6, crowding), between(0.9, 0.35, crowding));
    const best = this.#visible(slopeOnly ? explorer.standardised(bowls.slope.best) : bowls.scaled.best).lines;
    sheet.stroke(best, "card", { width: 4, opacity: 0.7 * crowding });
    sheet.stroke(best, "ink", { width: 1.4, dash: [5, 6] });
  }

  #height([atMean, rise], x) {
    const { meanX, sdX } = this.explorer.facts;
    return atMean + rise * ((x - meanX) / sdX);
  }

  #visible(line) {
    return this.axes.visible(this.xRange.map((x) => [x, this.#height(line, x)]));
  }
}
