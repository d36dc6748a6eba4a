// Runs before the page does. It complains of anything drawn at no real place, and keeps each canvas's labels.
{
  const pen = CanvasRenderingContext2D.prototype;
  for (const name of ["moveTo", "lineTo", "arc", "translate"]) {
    const original = pen[name];
    pen[name] = function (x, y, ...rest) {
      if (!Number.isFinite(x + y)) throw new Error(`${name}(${x}, ${y}) on #${this.canvas.id}`);
      original.call(this, x, y, ...rest);
    };
  }

  const { scale, fillText } = pen;
  pen.scale = function (...factors) {
    this.canvas.labels = new Map(); // the picture is being painted afresh
    scale.apply(this, factors);
  };
  pen.fillText = function (text, ...at) {
    const ink = this.measureText(text);
    const [a, b] = [
      { x: -ink.actualBoundingBoxLeft, y: -ink.actualBoundingBoxAscent },
      { x: ink.actualBoundingBoxRight, y: ink.actualBoundingBoxDescent },
    ].map((corner) => this.getTransform().transformPoint(corner));
    const box = [Math.min(a.x, b.x), Math.min(a.y, b.y), Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const isRemark = /^(. )?The /.test(text); // those come and go, one at a time, on a patch of their own
    this.canvas.labels.set(isRemark ? "remark" : String(box), { text, box });
    fillText.call(this, text, ...at);
  };
}
