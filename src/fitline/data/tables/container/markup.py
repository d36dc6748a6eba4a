"""What calamine does not tell of a sheet, from the XML of an xlsx or ods file. All places count from 0."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

Place = tuple[int, int]  # row and column

_PERCENT_FORMATS = {"9", "10"}  # those that are built in
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\b(?=[^>]*\shidden=["'][1t])[^>]*\sr=["']([0-9]+)""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_ODS_MARKS = re.compile(rb"""rows-spanned=["'](?!1["'])|visibility=|["'](?:percentage|error)["']|>#|>Err:""")
_ERROR = re.compile(r"#[^\W\d]\S*|Err:[0-9]+")  # such as #DIV/0!, in any language
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


@dataclass
class Markup:
    hidden: list[range] = field(default_factory=list)  # rows
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # first and last cell
    uncalculated: set[Place] = field(default_factory=set)
    errors: list[tuple[range, range, str]] = field(default_factory=list)  # rows, columns and text
    percentages: set[int] | None = None  # columns with numbers shown as such; None if the format hides that


def of_xlsx(archive: ZipFile, sheet: str, with_percentages: bool) -> Markup:
    book_path = next(path for kind, path in _links(archive, "").values() if kind == "officeDocument")
    if not book_path.endswith(".xml"):
        return Markup()
    book, links = ElementTree.fromstring(archive.read(book_path)), _links(archive, book_path)
    entry = next(entry for entry in book.iterfind("{*}sheets/*") if entry.get("name") == sheet)
    _, path = links[next(value for key, value in entry.items() if key.endswith("}id"))]
    xml = archive.read(path)
    hidden = map(int, _HIDDEN_ROW.findall(xml)) if b"hidden=" in xml else ()
    markup = Markup([range(line - 1, line) for line in hidden], percentages=set())
    # Only a program that does not calculate asks for it to be done on opening.
    asks = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in book.iterfind("{*}calcPr"))
    if asks and _FORMULA.search(xml):
        markup.uncalculated = _uncalculated(_cells(archive, path))
    for kind, styles_path in links.values():
        if with_percentages and kind == "styles":
            styles = _percent_styles(ElementTree.fromstring(archive.read(styles_path)))
            markup.percentages = {
                column
                for (_, column), cell in _cells(archive, path)
                if cell.get("s", "0") in styles and cell.get("t", "n") == "n" and cell.findtext("{*}v")
            }
    return markup


def of_ods(archive: ZipFile, sheet: str) -> Markup:
    percentages: set[int] = set()
    markup, xml = Markup(percentages=percentages), archive.read("content.xml")
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table") if _ODS_MARKS.search(xml) else ()
    top = 0
    for row in (r for t in tables if t.get(f"{_TABLE}name") == sheet for r in t.iter(f"{_TABLE}table-row")):
        rows = range(top, top + int(row.get(f"{_TABLE}number-rows-repeated", 1)))
        top, left = rows.stop, 0
        if row.get(f"{_TABLE}visibility", "visible") != "visible":
            markup.hidden.append(rows)
        for cell in row:
            columns = range(left, left + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
            if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                markup.merged.append(((rows.start, left), (rows.start + height - 1, left)))
            if cell.get(f"{_OFFICE}value-type") == "percentage":
                percentages.update(columns)
            if error := _error_in(cell):
                markup.errors.append((rows, columns, error))
            left = columns.stop
    return markup


def _error_in(cell: ElementTree.Element) -> str | None:
    """The error that an ods cell shows. Its stored value is 0, or empty."""
    text = "".join(part for paragraph in cell.iterfind("{*}p") for part in paragraph.itertext())
    is_marked = "error" in (cell.get(f"{_OFFICE}value-type"), cell.get(f"{_CALC}value-type"))
    return text if is_marked or _ERROR.fullmatch(text) else None


def _links(archive: ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the path of each part that this one refers to."""
    folder, name = posixpath.split(part)
    return {
        link.attrib["Id"]: (
            posixpath.basename(link.attrib["Type"]),
            posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
        )
        for link in ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    }


def _cells(archive: ZipFile, path: str) -> Iterator[tuple[Place, ElementTree.Element]]:
    line = 0
    with archive.open(path) as stream:
        for _, row in ElementTree.iterparse(stream):
            if row.tag.endswith("}row"):
                line, column = int(row.get("r", line + 1)), -1
                for cell in row:
                    column = _place(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                    yield (line - 1, column), cell
                row.clear()


def _place(name: str) -> Place:
    letters, column = name.rstrip("0123456789"), 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name[len(letters) :]) - 1, column - 1


def _uncalculated(cells: Iterator[tuple[Place, ElementTree.Element]]) -> set[Place]:
    """Formulas with no result, or with a 0 in place of one. A 0 is true if a like formula has a result."""
    blank: set[Place] = set()
    zeros: dict[object, list[Place]] = defaultdict(list)
    calculated: set[object] = set()
    arrays: dict[int, tuple[int, object]] = {}  # for a column, the last row that an array formula fills
    shared: dict[str | None, object] = {}  # only the first cell of a shared formula holds its text
    for (row, column), cell in cells:
        last, family = arrays.get(column, (-1, None))
        if (formula := cell.find("{*}f")) is not None:
            family = column, re.sub("[0-9]+", "", formula.text or "")
            if formula.get("t") == "shared":
                family = shared.setdefault(formula.get("si"), family)
            elif formula.get("t") == "array":
                bottom, right = _place(formula.attrib["ref"].rpartition(":")[2])
                arrays |= dict.fromkeys(range(column, right + 1), (bottom, family))
        elif row > last:
            continue
        result = cell.findtext("{*}v")
        if result == "0":
            zeros[family].append((row, column))
        elif result or cell.get("t") == "str":
            calculated.add(family)
        else:
            blank.add((row, column))
    return blank.union(*(places for family, places in zeros.items() if family not in calculated))


def _percent_styles(styles: ElementTree.Element) -> set[str]:
    formats = _PERCENT_FORMATS | {
        entry.get("numFmtId")
        for entry in styles.iterfind("{*}numFmts/*")
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", entry.get("formatCode", ""))  # a quoted % scales nothing
    }
    return {
        str(n) for n, style in enumerate(styles.iterfind("{*}cellXfs/*")) if style.get("numFmtId") in formats
    }
