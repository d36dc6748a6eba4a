// J in three dimensions: a glass bowl, from −1 to 1 in θ0 and θ1, and from 0 to 1 in height.

const MESH = 36;
const RINGS = 8;
const BOWL_HEIGHT = 1.4;
const SURFACE_BOX = [[-1, 1], [-1, 1], [-1, 1.15]];

class SurfaceView {
  constructor(canvas, explorer) {
    Object.assign(this, { explorer, sheet: new Sheet(canvas) });
    this.turn = explorer.facts.meanX < 0 ? 0.66 : -0.66; // nearly along the unscaled valley
    this.tilt = 0.45;
    this.sheet.onArrows(([across, up]) => this.#rotate(0.12 * across, -0.08 * up));
    canvas.addEventListener("pointerdown", () => (this.grip = null));
    this.sheet.onPointer((pixel) => {
      if (this.grip) this.#rotate((pixel[0] - this.grip[0]) / 100, (pixel[1] - this.grip[1]) / 150);
      this.grip = pixel;
    });
  }

  draw(position) {
    const { sheet } = this;
    const { run } = this.explorer;
    [this.frame, this.rim] = [Frame.whole(run), rimOf(run)];
    sheet.begin([run.bowl, this.frame.half[0], this.rim, this.turn, this.tilt], () => this.#drawBowl());
    sheet.route(visible(run.trail(run.steps, this.#lift), SURFACE_BOX, this.#project), { taken: false });
    const trail = run.trail(position, this.#lift);
    sheet.route(visible(trail, SURFACE_BOX, this.#project), { taken: true });
    sheet.cross(this.#project([0, 0, 0]));
    const here = trail.at(-1);
    if (isWithin(here, SURFACE_BOX)) {
      const shadow = this.#project([here[0], here[1], 0]);
      sheet.stroke([[shadow, this.#project(here)]], "run", { dash: [2, 4] });
      sheet.dots([shadow], "run", 2.5, 0.6);
      sheet.ball(this.#project(here));
    } else {
      sheet.remark("The run has left the bowl", [sheet.width / 2, 14]);
    }
  }

  #rotate(turn, tilt) {
    this.turn += turn;
    this.tilt = clamp(this.tilt + tilt, 0.25, 1.1);
    this.explorer.onChange();
  }

  #lift = (theta) => [...this.frame.toUnit(theta), (this.frame.bowl.distance(theta) / this.rim) ** 2];

  #project = ([a, b, height]) => {
    const [cos, sin] = [Math.cos(this.turn), Math.sin(this.turn)];
    const up = (a * sin + b * cos) * Math.sin(this.tilt) + height * BOWL_HEIGHT * Math.cos(this.tilt);
    return [this.origin[0] + this.scale[0] * (a * cos - b * sin), this.origin[1] - this.scale[1] * up];
  };

  #drawBowl() {
    const { sheet } = this;
    const [depth, wall] = [Math.SQRT2 * Math.sin(this.tilt), BOWL_HEIGHT * Math.cos(this.tilt)];
    const [wide, tall] = [(sheet.width - 44) / (2 * Math.SQRT2), (sheet.height - 12) / (2 * depth + wall)];
    this.scale = [Math.min(wide, 1.5 * tall), Math.min(tall, 1.1 * wide)];
    this.origin = [sheet.width / 2, sheet.height / 2 + (this.scale[1] * wall) / 2];

    const rings = sequence(RINGS, (i) => (i + 1) / RINGS).map((share) => ({
      outline: this.frame.contour(share * this.rim),
      height: share ** 2,
    }));
    const ringLines = (heightOf) =>
      rings.flatMap((ring) => {
        const path = ring.outline.map((point) => [...point, heightOf(ring)]);
        return visible(path, SURFACE_BOX, this.#project).lines;
      });
    this.#drawFloor();
    sheet.stroke(ringLines(() => 0), "rule", { opacity: 0.55 });
    this.#drawGlass();
    sheet.stroke(ringLines((ring) => ring.height), "glass", { opacity: 0.45 });
    this.#drawLabels();
  }

  #drawFloor() {
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]];
    const floor = corners.map((corner) => this.#project([...corner, 0]));
    this.sheet.fill([floor], this.sheet.colour("grid"), 0.5);
    this.sheet.stroke([floor], "rule");
  }

  // A line of sight meets a convex bowl at most twice: outside, then inside. So nothing needs sorting.
  #drawGlass() {
    const { sheet, frame } = this;
    const rows = frame.slices(this.rim, MESH).map(([left, right, level]) =>
      sequence(MESH + 1, (i) => {
        const across = between(clamp(left, -1, 1), clamp(right, -1, 1), i / MESH);
        const point = this.#lift(frame.fromUnit([across, level]));
        return { pixel: this.#project(point), height: point[2] };
      }),
    );
    const outside = [];
    for (let row = 1; row < rows.length; row++) {
      for (let i = 1; i <= MESH; i++) {
        const corners = [rows[row - 1][i - 1], rows[row - 1][i], rows[row][i], rows[row][i - 1]];
        const [a, b, c, d] = corners.map((corner) => corner.pixel);
        if ((c[0] - a[0]) * (d[1] - b[1]) > (c[1] - a[1]) * (d[0] - b[0])) {
          outside.push([a, b, c, d]);
          continue;
        }
        const height = corners.reduce((sum, corner) => sum + corner.height / 4, 0);
        sheet.fill([[a, b, c, d, a]], sheet.depthColour(0.85 * height ** 0.4));
        Object.assign(sheet.pen, { strokeStyle: sheet.pen.fillStyle, lineWidth: 0.8 });
        sheet.pen.stroke(); // closes the hairline gaps between cells
      }
    }
    sheet.fill(outside, sheet.colour("middle"), 0.4);
  }

  // Each θ is named along its nearer edge of the floor, and J stands on the leftmost corner.
  #drawLabels() {
    const { sheet } = this;
    const look = { colour: "ink", font: "title-font" };
    const [cos, sin] = [Math.cos(this.turn), Math.sin(this.turn)].map((value) => (value < 0 ? -1 : 1));
    const [theta0, theta1] = this.explorer.symbols;
    const name = (text, edge) => {
      const [x, y] = this.#project([...edge, 0]);
      sheet.text(text, [x + Math.sign(x - this.origin[0]) * 12, y + 12], look);
    };
    name(theta0, [0, -cos]);
    name(theta1, [-sin, 0]);
    const post = [0, 1].map((height) => this.#project([-cos, sin, height]));
    sheet.stroke([post], "rule");
    sheet.text("J", [post[1][0] - 10, post[1][1] + 4], look);
  }
}

// How far the bowl's rim is from the best line: a little above the opening line, and above the run,
// but never so low that a valley would look like a blade.
function rimOf(run) {
  const { bowl } = run;
  const [size] = Frame.whole(run).half;
  const usual = 1.3 * Math.max(bowl.distance(bowl.start), bowl.sdY);
  const furthest = largest(framedPart(run).map((theta) => bowl.distance(theta)));
  return Math.max(clamp(usual, 0.5 * size, 0.98 * size), 1.05 * furthest);
}
