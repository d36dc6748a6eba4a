// A canvas to draw on in the colours that the style sheet names. Its pixels grow with the page's text.

class Sheet {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.saved = document.createElement("canvas");
  }

  // Start a picture on its backdrop, which is painted afresh only when what it `dependsOn` has changed.
  begin(dependsOn, paintBackdrop) {
    const { canvas, pen, saved } = this;
    const style = getComputedStyle(canvas);
    const zoom = (this.zoom = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16);
    this.width = Math.max(canvas.clientWidth / zoom, 160);
    this.height = Math.max(canvas.clientHeight / zoom, 120);
    const key = [this.width, this.height, zoom * devicePixelRatio, style.color, ...dependsOn];
    if (this.key?.every((part, i) => part === key[i])) {
      pen.clearRect(0, 0, this.width, this.height);
      pen.drawImage(saved, 0, 0, this.width, this.height);
      return;
    }
    Object.assign(this, { key, style, colours: {} });
    saved.width = canvas.width = Math.round(this.width * zoom * devicePixelRatio);
    saved.height = canvas.height = Math.round(this.height * zoom * devicePixelRatio);
    pen.scale(canvas.width / this.width, canvas.height / this.height);
    pen.lineJoin = pen.lineCap = "round";
    paintBackdrop();
    saved.getContext("2d").drawImage(canvas, 0, 0);
  }

  colour(name) {
    return (this.colours[name] ??= this.style.getPropertyValue(`--${name}`).trim());
  }

  // From the bottom of the bowl, at 0, to its rim, at 1.
  depthColour(share) {
    const channels = (name) => [1, 3, 5].map((i) => parseInt(this.colour(name).slice(i, i + 2), 16));
    const [from, to, part] = share < 0.5 ? ["deep", "middle", 2 * share] : ["middle", "high", 2 * share - 1];
    return `rgb(${pointBetween(channels(from), channels(to), clamp(part, 0, 1)).map(Math.round)})`;
  }

  trace(lines) {
    const { pen } = this;
    pen.beginPath();
    for (const line of lines) line.forEach(([x, y], i) => (i ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  }

  stroke(lines, colour, { width = 1, opacity = 1, dash = [] } = {}) {
    this.trace(lines);
    Object.assign(this.pen, { strokeStyle: this.colour(colour), lineWidth: width, globalAlpha: opacity });
    this.pen.setLineDash(dash);
    this.pen.stroke();
    this.pen.setLineDash([]);
    this.pen.globalAlpha = 1;
  }

  fill(outlines, paint, opacity = 1) {
    this.trace(outlines);
    Object.assign(this.pen, { fillStyle: paint, globalAlpha: opacity });
    this.pen.fill();
    this.pen.globalAlpha = 1;
  }

  dots(points, colour, radius, opacity = 1) {
    Object.assign(this.pen, { fillStyle: this.colour(colour), globalAlpha: opacity });
    for (const [x, y] of points) {
      this.pen.beginPath();
      this.pen.arc(x, y, radius, 0, 2 * Math.PI);
      this.pen.fill();
    }
    this.pen.globalAlpha = 1;
  }

  // The same three marks mean the same in every view: the current line, the best one, and the run.
  ball(point) {
    this.dots([point], "run", 12, 0.22);
    this.dots([point], "card", 7.5);
    this.dots([point], "run", 5.5);
  }

  cross([x, y]) {
    const arms = [-4.5, 4.5].map((arm) => [[x - 4.5, y - arm], [x + 4.5, y + arm]]);
    this.stroke(arms, "card", { width: 5 });
    this.stroke(arms, "ink", { width: 2 });
  }

  route({ lines, stops }, { taken }) {
    this.stroke(lines, "card", { width: taken ? 4.5 : 3.5, opacity: 0.7 });
    this.stroke(lines, "run", { width: taken ? 2.2 : 1.4, opacity: taken ? 1 : 0.55 });
    const apart = [];
    for (const [x, y] of stops.slice(0, 100)) {
      if (apart.every((other) => Math.hypot(x - other[0], y - other[1]) > 7)) apart.push([x, y]);
    }
    this.dots(apart, "run", taken ? 3 : 2.3, taken ? 1 : 0.6);
  }

  textWidth(text, font = "tick-font") {
    this.pen.font = this.colour(font);
    return this.pen.measureText(text).width;
  }

  text(text, [x, y], { align = "center", colour = "faint", font = "tick-font", turned = false } = {}) {
    const { pen } = this;
    pen.save();
    Object.assign(pen, { font: this.colour(font), fillStyle: this.colour(colour) });
    Object.assign(pen, { textAlign: align, textBaseline: "middle" });
    pen.translate(x, y);
    if (turned) pen.rotate(-Math.PI / 2);
    pen.fillText(text, 0, 0);
    pen.restore();
  }

  // A remark on a patch of its own, readable over whatever is drawn there.
  remark(text, [near, y]) {
    const width = this.textWidth(text, "title-font") + 20;
    const x = Math.min(near, this.width - width / 2 - 1);
    const { pen } = this;
    pen.beginPath();
    pen.roundRect(x - width / 2, y - 12, width, 24, 12);
    Object.assign(pen, { fillStyle: this.colour("card"), strokeStyle: this.colour("run"), lineWidth: 1 });
    pen.fill();
    pen.stroke();
    this.text(text, [x, y + 0.5], { colour: "ink", font: "title-font" });
  }

  // Call back as the pointer presses or drags. A finger must tap or move sideways, so it can still scroll.
  onPointer(callback) {
    const { canvas } = this;
    const report = (event) => callback([event.offsetX / this.zoom, event.offsetY / this.zoom], event);
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.pressed = [event.offsetX, event.offsetY];
      if (event.pointerType !== "touch") report(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      if (event.pointerType !== "touch" || Math.abs(event.offsetX - this.pressed[0]) > 16) report(event);
    });
    canvas.addEventListener("pointerup", (event) => event.pointerType === "touch" && report(event));
  }

  onArrows(callback) {
    const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
    this.canvas.addEventListener("keydown", (event) => {
      if (!arrows[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      callback(arrows[event.key], event);
    });
  }
}

const isWithin = (point, box) => point.every((value, i) => value >= box[i][0] && value <= box[i][1]);

// The parts of a path inside a box, [low, high] in each dimension, and where `place` puts them on the sheet.
// A diverging run leaves the chart by more pixels than a canvas can count.
function visible(path, box, place) {
  const lines = [];
  for (let i = 1; i < path.length; i++) {
    const [from, to] = [path[i - 1], path[i]];
    let [enter, leave] = [0, 1];
    box.forEach((limits, j) => {
      const shares = limits.map((limit) => (limit - from[j]) / (to[j] - from[j]));
      [enter, leave] = [Math.max(enter, Math.min(...shares)), Math.min(leave, Math.max(...shares))];
    });
    if (enter < leave) lines.push([enter, leave].map((share) => place(pointBetween(from, to, share))));
  }
  return { lines, stops: path.filter((point) => isWithin(point, box)).map(place) };
}
