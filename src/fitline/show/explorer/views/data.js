// The training set, with the current line and its errors.

const MOST_ERRORS_DRAWN = 250; // more would merge into a block of colour

class TrainingView {
  constructor(canvas, explorer) {
    const { facts, bowls } = explorer;
    const { meanY, sdY, start } = bowls.scaled;
    Object.assign(this, { explorer, sheet: new Sheet(canvas) });
    this.points = facts.x.map((x, i) => [x, facts.y[i]]);
    const stride = Math.ceil(this.points.length / MOST_ERRORS_DRAWN);
    this.pointsWithErrors = this.points.filter((_, i) => i % stride === 0);

    const extent = (values, mean, sd) => {
      const all = values.length > 1 ? values : [...values, mean - 2 * sd, mean + 2 * sd];
      return [smallest(all), largest(all)];
    };
    this.xRange = padded(extent(facts.x, facts.meanX, facts.sdX), 0.05);
    const [low, high] = extent(facts.y, meanY, sdY);
    // The opening line is brought into view, unless that would squash the data.
    const withLine = [Math.min(low, start[0]), Math.max(high, start[0])];
    const fits = withLine[1] - withLine[0] < 2.5 * (high - low);
    const aroundFlat = [-1, 1].map((side) => low + side * Math.abs(start[0] - low));
    this.yRange = padded(low === high ? aroundFlat : fits ? withLine : [low, high], 0.08);
  }

  draw(position) {
    const { sheet, explorer } = this;
    sheet.begin([], () => this.#drawData());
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
  }

  #drawData() {
    const { sheet, points } = this;
    const { facts, bowls } = this.explorer;
    this.axes = new Axes(
      sheet,
      { range: this.xRange, title: facts.xName, ticks: facts.dated ? dateTicks : numberTicks },
      { range: this.yRange, title: facts.yName, ticks: numberTicks },
    );
    this.axes.draw({ grid: true });
    const crowding = clamp(Math.log10(points.length / 40) / 2, 0, 1);
    sheet.dots(points.map(this.axes.place), "data", between(4, 1.6, crowding), between(0.9, 0.35, crowding));
    const best = this.#visible(bowls.scaled.best).lines;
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
