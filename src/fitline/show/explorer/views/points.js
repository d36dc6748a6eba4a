// Adding, dragging and removing points on the picture of the data, and pointing at one to see its error.

const GRIP = { mouse: 9, pen: 12, touch: 20 }; // pixels from a point within which a press takes hold of it
const DRAG_SLOP = 4; // pixels that a pointer may stray and still be clicking

function connectPoints(view, explorer) {
  const { sheet } = view;
  const on = (event, listener) => sheet.canvas.addEventListener(event, listener);
  const pixelOf = (event) => [event.offsetX / sheet.zoom, event.offsetY / sheet.zoom];
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  let held = null;

  function rowUnder(event) {
    const gaps = view.points.map((point) => apart(view.axes.place(point), pixelOf(event)));
    const least = smallest(gaps);
    return least <= (GRIP[event.pointerType] ?? GRIP.mouse) ? gaps.indexOf(least) : null;
  }

  // With no more digits than a pixel can tell.
  function pointAt(event) {
    return view.axes.valueAt(pixelOf(event)).map((value, j) => {
      const [low, high] = view.axes.box[j];
      const power = Math.floor(Math.log10((high - low) / 200));
      return clamp(Number(`${BigInt(Math.round(value / 10 ** power))}e${power}`), low, high);
    });
  }

  function pointTo(row) {
    if (row === view.pointedAt) return;
    view.pointedAt = row;
    explorer.onChange();
  }

  on("pointerdown", (event) => {
    if (!explorer.editing) return pointTo(rowUnder(event));
    if (event.button || !event.isPrimary) return;
    sheet.canvas.setPointerCapture(event.pointerId);
    held = { row: rowUnder(event), from: pixelOf(event), dragged: false, before: explorer.facts };
  });
  on("pointermove", (event) => {
    if (!held) return pointTo(rowUnder(event));
    held.dragged ||= apart(held.from, pixelOf(event)) > DRAG_SLOP;
    if (!held.dragged || held.row === null || !event.isPrimary) return;
    explorer.editPoints(view.points.with(held.row, pointAt(event)), held.before);
  });
  on("pointerup", (event) => {
    if (held && !held.dragged) {
      const points = held.row === null ? [...view.points, pointAt(event)] : view.points.toSpliced(held.row, 1);
      view.pointedAt = null;
      explorer.editPoints(points, held.before);
    }
    held = null;
  });
  on("pointercancel", () => (held = null));
  on("pointerleave", (event) => event.pointerType !== "touch" && pointTo(null));
}
