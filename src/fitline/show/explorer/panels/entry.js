// Bringing data: by pasting, by dropping a file, or in the form. Text that cannot be used stays in the form.

function connectEntry(explorer) {
  const on = (id, event, act) => element(id).addEventListener(event, act);
  const [form, box] = [element("entry"), element("entry-text")];

  function complain({ message, about }) {
    say("entry-advice", message);
    if (about) element(`ask-${about}`).hidden = false;
    if (!form.open) form.showModal();
  }

  function use() {
    const answer = (id) => (element(id).closest("[hidden]") ? "" : element(id).value);
    const chosen = answer("column-x") ? [answer("column-x"), answer("column-y")].map(Number) : null;
    try {
      const table = tableIn(box.value);
      if (!chosen) offerColumns(table.rows[0].cells);
      explorer.load(columnsIn(table, chosen, answer("mark")));
      say("entry-advice", "");
      form.close();
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      complain(error);
    }
  }

  // Answers about one text say nothing of another.
  function forgetAnswers() {
    element("ask-columns").hidden = element("ask-mark").hidden = true;
    element("mark").value = "";
  }

  function take(text) {
    box.value = text;
    forgetAnswers();
    use();
  }

  async function takeFiles([file, ...others]) {
    if (others.length) return complain({ message: "Bring one file at a time." });
    const tooLarge = `${quoted(file.name)} is over 2 MB. Bring fewer rows or columns.`;
    if (file.size > MOST_CHARACTERS) return complain({ message: tooLarge });
    await file.text().then(take, () => complain({ message: `${quoted(file.name)} could not be read.` }));
  }

  on("bring", "click", () => {
    explorer.goTo(explorer.step);
    form.showModal();
    box.select();
  });
  on("entry-use", "click", use);
  on("entry-close", "click", () => form.close());
  on("entry-text", "input", forgetAnswers);
  on("entry-file", "change", ({ target }) => {
    if (target.files.length) takeFiles(target.files).then(() => (target.value = ""));
  });
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (!text || form.open || event.target.matches("[type=text]")) return;
    event.preventDefault();
    take(text);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault(); // or the browser would leave the page for the file
    takeFiles(event.dataTransfer.files);
  });
}

function offerColumns(firstRow) {
  ["column-x", "column-y"].forEach((id, usual) => {
    element(id).replaceChildren();
    firstRow.forEach((cell, j) => element(id).add(new Option(`${j + 1}: ${quoted(cell)}`, j)));
    element(id).value = usual;
  });
}
