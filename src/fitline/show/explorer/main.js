// Join the state, the views and the controls, and keep time while a run plays.

const explorer = new Explorer(JSON.parse(element("facts").textContent), show);
const views = {
  data: new TrainingView(element("data"), explorer),
  contours: new ContourView(element("contours"), explorer),
  parabola: new ParabolaView(element("parabola"), explorer),
  surface: new SurfaceView(element("surface"), explorer),
  costs: new CostView(element("costs"), explorer),
};
const rowsPanel = new RowsPanel(explorer);
const calm = matchMedia("(prefers-reduced-motion: reduce)");
let awaitingFrame = false;

function show() {
  introduce(explorer);
  showControls(explorer);
  showCaptions(explorer);
  showVerdict(explorer);
  showArithmetic(explorer);
  rowsPanel.show();
  const shown = Object.values(views).filter(({ sheet }) => sheet.canvas.offsetParent);
  for (const view of shown) view.draw(calm.matches ? explorer.step : explorer.position);
  if (explorer.playing && !awaitingFrame) playFrom(document.timeline.currentTime);
}

function playFrom(then) {
  awaitingFrame = true;
  requestAnimationFrame((now) => {
    awaitingFrame = false;
    // A tab in the background gets no frames; on its return the run goes on from where it was.
    if (explorer.playing) explorer.advance(clamp((now - then) / 1000, 0, 0.1));
  });
}

connectControls(explorer);
connectKeys(explorer);
connectEntry(explorer);
connectPoints(views.data, explorer);
show();
const resizes = new ResizeObserver(show);
for (const { sheet } of Object.values(views)) resizes.observe(sheet.canvas);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
