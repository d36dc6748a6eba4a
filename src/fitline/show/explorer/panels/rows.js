// Each row's error under the current line, and how their squares make J.

const ROWS_TO_A_PAGE = 50;

class RowsPanel {
  constructor(explorer) {
    Object.assign(this, { explorer, page: 0, open: false });
    element("earlier-rows").addEventListener("click", () => this.#turnPage(-1));
    element("later-rows").addEventListener("click", () => this.#turnPage(1));
    element("show-rows").addEventListener("click", () => {
      this.open = !this.open;
      explorer.onChange();
      element("row-errors").scrollIntoView({ block: "nearest" });
    });
  }

  show() {
    document.body.classList.toggle("showing-rows", this.open);
    element("show-rows").setAttribute("aria-pressed", this.open);
    if (!this.open) return;
    const { facts, bowl, theta } = this.explorer;
    const held = facts.x.length;
    this.page = clamp(this.page, 0, Math.max(Math.ceil(held / ROWS_TO_A_PAGE) - 1, 0));
    const first = this.page * ROWS_TO_A_PAGE;
    const count = Math.min(ROWS_TO_A_PAGE, held - first);
    element("row-pages").hidden = held <= ROWS_TO_A_PAGE;
    say("row-range", `${whole(first + 1)}–${whole(first + count)}`);
    element("row-cells").replaceChildren(...sequence(count, (i) => this.#row(first + i)));
    const error = bowl.error(theta);
    const sum = written(facts.rows * error ** 2, 5);
    const rows = whole(facts.rows);
    const cost = `J = ${sum} / (2 × ${rows}) = ${writtenCost(error, 5)}`;
    say("row-sum", `All ${rows} squares add up to ${sum}, so ${cost}.`);
  }

  #turnPage(by) {
    this.page += by;
    this.show();
  }

  #row(i) {
    const { facts } = this.explorer;
    const [x, y] = [facts.x[i], facts.y[i]];
    const { height, error } = this.explorer.errorAt(i);
    const shownX = facts.time && inCalendar(x) ? writtenMoment(x) : written(x, 10);
    const row = document.createElement("tr");
    for (const text of [shownX, written(y, 10), ...[height, error, error ** 2].map((value) => toFit(value))]) {
      row.insertCell().textContent = text;
    }
    return row;
  }
}
