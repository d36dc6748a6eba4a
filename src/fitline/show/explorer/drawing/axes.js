// A pair of axes on a sheet. Each is described by { range: [low, high], title, ticks }.

class Axes {
  // `x` may be a function of the plot's width over its height, which is known only once y is labelled.
  constructor(sheet, x, y) {
    [this.top, this.bottom] = [8, sheet.height - 42];
    const yTicks = y.ticks(...y.range, Math.max(4, Math.floor((this.bottom - this.top) / 30)));
    this.left = 32 + Math.max(12, ...yTicks.marks.map(([, label]) => sheet.textWidth(label)));
    this.right = sheet.width - 8;
    if (typeof x === "function") x = x((this.right - this.left) / (this.bottom - this.top));
    Object.assign(this, { sheet, x, y, box: [x.range, y.range], yTicks });
    this.xTicks = this.#roomyTicks();
  }

  place = ([x, y]) => {
    const share = (value, [low, high]) => (value - low) / (high - low);
    return [
      between(this.left, this.right, share(x, this.x.range)),
      between(this.bottom, this.top, share(y, this.y.range)),
    ];
  };

  valueAt([x, y]) {
    const share = (value, from, to) => clamp((value - from) / (to - from), 0, 1);
    return [
      between(...this.x.range, share(x, this.left, this.right)),
      between(...this.y.range, share(y, this.bottom, this.top)),
    ];
  }

  visible(path) {
    return visible(path, this.box, this.place);
  }

  clipped(draw) {
    const { pen } = this.sheet;
    pen.save();
    pen.beginPath();
    pen.roundRect(this.left, this.top, this.right - this.left, this.bottom - this.top, 6);
    pen.clip();
    draw();
    pen.restore();
  }

  remark(text, { atTop }) {
    this.sheet.remark(text, [(this.left + this.right) / 2, atTop ? this.top + 18 : this.bottom - 18]);
  }

  draw({ grid }) {
    const { sheet, left, right, top, bottom } = this;
    for (const [value, label] of this.xTicks.marks) {
      const [x] = this.place([value, this.y.range[0]]);
      sheet.stroke([[[x, grid ? top : bottom], [x, bottom + 4]]], grid ? "grid" : "rule");
      sheet.text(label, [this.#labelCentre(value, label), bottom + 14]);
    }
    for (const [value, label] of this.yTicks.marks) {
      const [, y] = this.place([this.x.range[0], value]);
      sheet.stroke([[[left - 4, y], [grid ? right : left, y]]], grid ? "grid" : "rule");
      sheet.text(label, [left - 8, y], { align: "right" });
    }
    if (grid) sheet.stroke([[[left, top], [left, bottom], [right, bottom]]], "rule");
    const look = { colour: "ink", font: "title-font" };
    sheet.text(this.#title(this.x, this.xTicks, right - left), [(left + right) / 2, bottom + 33], look);
    const yTitle = this.#title(this.y, this.yTicks, bottom - top);
    const middle = Math.max(top + bottom, sheet.textWidth(yTitle, look.font)) / 2;
    sheet.text(yTitle, [9, middle], { ...look, turned: true });
  }

  #labelCentre(value, label) {
    const [x] = this.place([value, this.y.range[0]]);
    return Math.min(x, this.sheet.width - this.sheet.textWidth(label) / 2 - 1);
  }

  // As many as fit without their labels touching.
  #roomyTicks() {
    const edge = (mark, side) => this.#labelCentre(...mark) + (side * this.sheet.textWidth(mark[1])) / 2;
    for (let most = Math.min(12, Math.floor((this.right - this.left) / 40)); ; most--) {
      const ticks = this.x.ticks(...this.x.range, Math.max(most, 1));
      const apart = ticks.marks.every((mark, i) => !i || edge(mark, -1) - edge(ticks.marks[i - 1], 1) > 12);
      if (apart || most <= 1) return ticks;
    }
  }

  // A long name is cut short here; the page's heading has it in full.
  #title({ title }, { note }, room) {
    const letters = [...title];
    const cut = (kept) => `${letters.slice(0, kept).join("")}${kept < letters.length ? "…" : ""} ${note}`;
    let length = Math.min(letters.length, 200);
    while (length > 1 && this.sheet.textWidth(cut(length), "title-font") > room) length--;
    return cut(length).trimEnd();
  }
}

// A range with a margin on both sides, and some width even if its ends are equal.
function padded([low, high], share) {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const margin = Math.max(share * high - share * low, 1e-15 * size);
  return low < high ? [low - margin, high + margin] : [low - (size / 2 || 1), high + (size / 2 || 1)];
}
