"""Results whose report can be written as a page, as Markdown or as LaTeX."""

import base64
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

import fitline
from fitline.api.call import RecordedCall, without_folders
from fitline.api.predict import Answers
from fitline.api.result import FitLettering, Result
from fitline.data.output import FilePath, refuse_overwriting, whole_file
from fitline.exceptions import OptionError
from fitline.show.document import Image
from fitline.show.layout import as_text
from fitline.text import Audience, printable, quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fitline.show.export.contents import Account

_FIGURE_FORMATS = {".html": None, ".md": "png", ".tex": "pdf"}


class ReportOptions(FitLettering, total=False):
    checks: bool | None
    panel: str | None
    answers: Answers  # this result's own predictions or inversions, to list
    call: str  # shown as what made the report, in place of the Python call


class Reportable(Result):
    """A result that also supplies `_account`, and `_inputs` if it read any files."""

    _call: RecordedCall | None = None
    _inputs: Sequence[str] = ()

    @overload
    def report(self, path: None = None, **options: Unpack[ReportOptions]) -> str: ...
    @overload
    def report(self, path: FilePath, **options: Unpack[ReportOptions]) -> None: ...
    def report(self, path: FilePath | None = None, **options: Unpack[ReportOptions]) -> str | None:
        """The report as text; or write a report to hand in, as .html, .md or .tex.

        A written report takes the keywords of `plot`, and lists the predictions `at` some x.
        """
        own: dict[str, Any] = dict(options)
        checks = {"checks": own.pop("checks")} if "checks" in own else {}
        if path is not None:
            self._write(path, checks, own)
            return None
        if own:
            raise OptionError(
                f'{next(iter(own))} is for a written report. Give a path, such as "report.html".'
            )
        return as_text(self._document(Audience.PYTHON, **checks))

    def _write(self, path: FilePath, checks: dict[str, Any], labels: dict[str, Any]) -> None:
        from fitline.api.report_figure import stamped
        from fitline.show.export.contents import contents, reworded, title_of
        from fitline.show.export.html import as_html
        from fitline.show.export.latex import as_latex
        from fitline.show.export.markdown import as_markdown

        _, *beside = files = report_files(path)
        suffix = Path(path).suffix.lower()
        writer = {".html": as_html, ".md": as_markdown, ".tex": as_latex}[suffix]
        format = _FIGURE_FORMATS[suffix]
        call = labels.pop("call", self._call and self._call.text)
        answers = labels.pop("answers", None)
        inputs = [*self._inputs, *(() if answers is None else answers.inputs)]
        refuse_overwriting(files, inputs)
        if answers is not None and labels.get("at") is not None:
            raise OptionError("at and answers each give the report its predictions. Keep one.")
        account, drawn, picture = self._account(labels), b"", None
        asked = None if answers is None else answers._asked(account.variables)
        method = [account.method, asked and asked.method, f"The software was fitline {fitline.__version__}."]
        account = account._replace(method=" ".join(filter(None, method)))
        title = labels.pop("title", None) or (asked.title if asked else title_of(account.variables))
        if self._drawable:
            drawn = self._picture(format or "png", lambda: self._page_figure(answers, labels | checks))
            inline = "data:image/png;base64," + base64.b64encode(drawn).decode()
            picture = Image(beside[0].name if beside else inline, f"Figure: {title}")
        if labels.get("at") is not None:
            if not hasattr(self, "predict"):
                raise OptionError("at is for one line or a line for each group. Leave it out.")
            answers = self.predict(labels["at"])
        predictions = [] if answers is None else answers._document(Audience.PAGE, warnings=False)
        blocks = contents(account, self._document(Audience.PAGE, **checks), picture, predictions, call, asked)
        private = without_folders([*inputs, *(self._call.paths if self._call else ())])
        page = writer(printable(title), [reworded(each, lambda t: printable(private(t))) for each in blocks])
        with whole_file(path) as file:  # so that a failure leaves an earlier report with its own figure
            file.write(page.encode())
            if picture and beside:
                with whole_file(beside[0]) as figure_file:
                    figure_file.write(stamped(drawn, beside[0]))

    def _page_figure(self, answers: Answers | None, options: dict[str, Any]) -> "Figure":
        return self.plot(**options)

    @abstractmethod
    def _account(self, labels: Mapping[str, Any]) -> "Account": ...


def report_files(path: FilePath) -> list[Path]:
    """The report, and then any figure that goes beside it."""
    from fitline.api.report_figure import figure_path

    report = Path(path)
    if report.suffix.lower() not in _FIGURE_FORMATS:
        raise OptionError(f"A report's name must end in .html, .md or .tex, but it is {quoted(report.name)}.")
    if (format := _FIGURE_FORMATS[report.suffix.lower()]) is None:
        return [report]
    return [report, figure_path(report, format)]
