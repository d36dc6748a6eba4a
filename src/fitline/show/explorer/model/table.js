// Two columns of numbers, from text that was pasted or dropped. What is ambiguous is asked, never guessed.

const MOST_CHARACTERS = 2_000_000;
const MISSING = /^(|na|nan|null|#?n\/a)$/i;
const SUMMARY = /^(grand )?(total|sum|mean|average)s?:?$/i;

// By decimal mark: a number's form, and the marks that may group its thousands.
const NUMBER_STYLES = {
  point: { form: /^[-+]?(([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i, thousands: "," },
  comma: { form: /^[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)(e[-+]?\d+)?$/i, thousands: "." },
};

function numberIn(cell, mark) {
  const { form, thousands } = NUMBER_STYLES[mark];
  const text = cell.replaceAll("−", "-");
  return form.test(text) ? Number(text.replaceAll(thousands, "").replace(",", ".")) : NaN;
}

const isNumber = (cell) => ["point", "comma"].some((mark) => Number.isFinite(numberIn(cell, mark)));
const quoted = (cell) => `“${cell.length > 40 ? `${cell.slice(0, 40)}…` : cell}”`;

// An error that the reader settles with one of the page's choices: "columns" or "mark".
const question = (about, message) => Object.assign(new DataError(message), { about });

// The rows, as { line, cells }, without blank lines or the comments at the top.
function tableIn(text) {
  if (text.length > MOST_CHARACTERS) throw new DataError("This is over 2 MB. Bring fewer rows or columns.");
  if (text.includes("\0")) throw new DataError("This is not plain text. Save it as CSV (UTF-8).");
  const numbered = text.split(/\r\n?|\n/).map((text, i) => ({ text, line: i + 1 }));
  const filled = numbered.filter(({ text }) => text.trim());
  const first = filled.findIndex(({ text }) => !/^#\s/.test(text));
  if (first < 0) throw new DataError("There are no rows here. Paste two columns: x, then y.");
  const lines = filled.slice(first);
  const separator = separatorOf((lines[1] ?? lines[0]).text);
  const rows = lines.map(({ text, line }) => ({ line, cells: cellsIn(text, separator, line) }));
  const width = rows[0].cells.length;
  const odd = rows.find(({ cells }) => cells.length !== width);
  if (odd) {
    const widths = `${counted(odd.cells.length, "cell")}, but line ${rows[0].line} has ${width}`;
    throw new DataError(`Line ${odd.line} has ${widths}. Give every line as many, and quote any with a comma.`);
  }
  if (width < 2) throw new DataError("There is only one column. Paste two, side by side: x, then y.");
  return { rows, separator };
}

function separatorOf(line) {
  const unquoted = line.replace(/"[^"]*"/g, "").trim();
  const spacedNumbers = /^[^\s,]+(,\d[^\s,]*)*( +[^\s,]+(,\d[^\s,]*)*)+$/.test(unquoted);
  if (line.includes("\t")) return "\t";
  if (unquoted.includes(";")) return ";";
  const commas = unquoted.includes(",") && !(spacedNumbers && unquoted.split(/ +/).every(isNumber));
  return commas ? "," : " ";
}

function cellsIn(text, separator, line) {
  const cells = [""];
  let inQuotes = false;
  for (const [part] of (separator === " " ? text.trim() : text).matchAll(/ +|./gs)) {
    if (part === '"' && (inQuotes || /^\s*("|$)/.test(cells.at(-1)))) inQuotes = !inQuotes;
    if (part[0] === separator && !inQuotes) cells.push("");
    else cells[cells.length - 1] += part;
  }
  if (inQuotes) throw new DataError(`Line ${line} opens a quotation mark, and does not close it.`);
  const unescaped = (_, inside) => inside.replaceAll('""', '"').trim();
  return cells.map((cell) => cell.trim().replace(/^"(.*)"$/, unescaped));
}

// `chosen` holds the places of x and y in a row, and `mark` the decimal mark, where the reader has said.
function columnsIn({ rows, separator }, chosen, mark) {
  const width = rows[0].cells.length;
  if (!chosen && width > 2) throw question("columns", `There are ${width} columns. Choose x and y.`);
  const places = chosen ?? [0, 1];
  if (places[0] === places[1]) throw question("columns", "Choose different columns for x and y.");
  const last = rows.at(-1);
  if (last.cells.some((cell) => SUMMARY.test(cell))) {
    throw new DataError(`Line ${last.line} looks like a total, not a row of data. Delete it.`);
  }
  const pairs = rows.map(({ line, cells }) => ({ line, cells: places.map((j) => cells[j]) }));
  const header = headerOf(pairs[0]);
  const body = pairs.slice(header ? 1 : 0);
  const complete = body.filter(({ cells }) => !cells.some((cell) => MISSING.test(cell)));
  mark ||= decimalMarkOf(complete.flatMap(({ cells }) => cells), separator);
  const [x, y] = [0, 1].map((j) => complete.map(({ line, cells }) => checkedNumber(cells[j], mark, line)));
  return { xName: header?.[0] || "x", yName: header?.[1] || "y", x, y, skipped: body.length - complete.length };
}

function headerOf({ line, cells }) {
  const name = cells.find((cell) => !isNumber(cell) && !MISSING.test(cell));
  if (name === undefined) return null;
  if (!cells.some(isNumber) && cells.some((cell) => /\p{L}/u.test(cell))) return cells;
  const advice = "Correct it, or name both columns in words.";
  throw new DataError(`Line ${line}: ${quoted(name)} is not a number. ${advice}`);
}

// The mark by which more of the cells are numbers.
function decimalMarkOf(cells, separator) {
  const readBy = (mark) => cells.filter((cell) => Number.isFinite(numberIn(cell, mark))).length;
  const [point, comma] = [readBy("point"), readBy("comma")];
  if (point !== comma) return point > comma ? "point" : "comma";
  // Semicolons are used where the decimal mark is a comma, so there 1.250 may be a thousand and more.
  const doubtful = cells.find((cell) => isNumber(cell) && (separator === ";" ? /[,.]/ : /,/).test(cell));
  if (doubtful === undefined) return "point";
  throw question("mark", `${quoted(doubtful)} can be read in two ways. Choose the decimal mark.`);
}

function checkedNumber(cell, mark, line) {
  const value = numberIn(cell, mark);
  if (Number.isFinite(value)) return value;
  const fault = isNumber(cell) ? `does not use a decimal ${mark}` : "is not a number";
  throw new DataError(`Line ${line}: ${quoted(cell)} ${fault}. Correct it, or delete the line.`);
}
