"""The options that several commands share."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import click

from fitline.exceptions import OptionError
from fitline.methods import offers

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
READING, WRITING = "Reading the table", "What to write"
_USAGE_WIDTH = 22
_KNOWN_ELSEWHERE_AS = {
    "-a": ("--alpha", "--lr", "--rate", "--eta"),
    "--steps": ("--iterations", "--iters", "--num-iters", "--max-iter", "--epochs"),
}


class _Option(click.Option):
    heading = "Other options"


class Verb(click.Command):
    """A command that groups its help under headings, and suggests -a for a course's --alpha."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            own = [flag for each in self.params for flag in each.opts]
            meant = [flag for flag in own if error.option_name in _KNOWN_ELSEWHERE_AS.get(flag, ())]
            if meant:
                words = f"No such option '{error.option_name}'. Did you mean '{meant[0]}'?"
                raise click.UsageError(words, ctx) from None
            raise

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for each in self.get_params(ctx):
            if isinstance(each, click.Option) and (row := each.get_help_record(ctx)):
                sections.setdefault(getattr(each, "heading", _Option.heading), []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl([(usage.ljust(_USAGE_WIDTH), text) for usage, text in rows], _USAGE_WIDTH)


def under(heading: str, *options: Decorator) -> Decorator:
    """Add options under one heading of the help."""

    def decorate(command: Command) -> Command:
        earlier = len(getattr(command, "__click_params__", ()))
        for add in reversed(options):
            command = add(command)
        for each in vars(command)["__click_params__"][earlier:]:
            each.heading = heading
        return command

    return decorate


def option(usage: str, help: str, *, name: str = "", **settings: Any) -> Decorator:
    """An option as its help shows it: "--json" is a flag, "--at X" takes a value, "--at X..." many."""
    flags = [word for word in usage.split() if word.startswith("-")] + ([name] if name else [])
    value = usage.split()[-1]
    if value.startswith("-"):
        return click.option(*flags, cls=_Option, is_flag=True, help=help, **settings)
    many = value.endswith("...")
    help += " Repeatable." if many else ""
    default = settings.pop("default", None)

    def only(_context: click.Context, _option: click.Parameter, given: Sequence[Any]) -> Any:
        if len(set(given)) > 1:
            raise OptionError(f"{flags[0]} takes one value, but was given {len(given)}. Keep one.")
        return given[0] if given else default

    callback = None if many else only
    return click.option(
        *flags,
        cls=_Option,
        metavar=value.removesuffix("..."),
        multiple=True,
        callback=callback,
        help=help,
        **settings,
    )


def offered(flag: str, purposes: Mapping[str, str], **settings: Any) -> Decorator:
    """An option whose help lists each choice and its purpose."""
    told = "; ".join(f"{name} {purpose}" for name, purpose in purposes.items() if purpose)
    return option(f"{flag} NAME", f"{told}.", **settings)


def packed(group: type[Any], *options: Decorator) -> Decorator:
    """Add options that reach the command as one dataclass: a `TableOptions` as `table`, and so on."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def packing(**given: Any) -> None:
            own = {field.name: given.pop(field.name) for field in fields(group) if field.name in given}
            command(**given, **{group.__name__.lower().removesuffix("options"): group(**own)})

        decorated: Command = packing
        for add in reversed(options):
            decorated = add(decorated)
        return decorated

    return decorate


@dataclass
class TableOptions:
    x: str | None = None
    y: str | None = None
    where: Sequence[str] = ()
    missing: Sequence[str] = ()
    skip: int | None = None
    lines: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_format: str | None = None

    def one_or_several_y(self) -> Any:
        """Where -y may be repeated: a name, or a list of them."""
        names = list(dict.fromkeys(self.y or ()))
        return names if len(names) > 1 else next(iter(names), None)

    def reading(self) -> Any:
        return {name: value for name, value in vars(self).items() if name not in ("x", "y")}


@dataclass
class Printing:
    json: bool
    csv: bool

    def __post_init__(self) -> None:
        if self.json and self.csv:
            raise OptionError("--json and --csv both print the result. Choose one.")


FILES_HELP = "FILE is CSV or other text, Parquet or a workbook; a quoted pattern; or - for standard input."
FILES = click.argument("files", metavar="FILE...", nargs=-1, required=True)
ACROSS = option(
    "--across A..B", "These headers are x, as in 1960..2023, and their cells y: a line for each row."
)
WEIGHTS = option("--weights COL", "Relative weights, 1/variance: a column, or 1/x, 1/x^2, 1/y or 1/y^2.")
LOG = option("--log x|y|both", "Fit the line to natural logarithms.")
BY = option("--by COL...", "Fit one line for each value of this column.")
LEVEL = option("--level P", "The level of every interval: 0.95 by default.", type=float, default=0.95)
PER = option(
    "--per UNIT",
    "Report and draw the slope per second, minute, hour, day, week, month, year, decade or century.",
)
THROUGH = option("--through X,Y", "Make the line pass through this point.")
AT = option("--at X...", "Also predict y at this x.")
COST = offered("--cost", {name: offer.purpose for name, offer in offers("cost").items()})
SAVE = option("--save MODEL", "Save the line as JSON, for fitline predict.")
SCALE = option("--scale", "Work on (x - mean)/SD even with a learning rate.")
SCHEDULER = option("--scheduler ADDRESS", "Read the files on this Dask cluster.")
PRINTING = packed(
    Printing,
    option("--json", "Print one JSON object, with every digit."),
    option("--csv", "Print the result as a CSV table."),
)


def _table(y: Decorator) -> Decorator:
    return packed(
        TableOptions,
        option("-x COL", "The column of x: a header, a position from 1, or a formula such as 1/T."),
        y,
        option("--where TEST...", "Keep only rows that pass, as in 'Year>=1970'."),
        option("--missing MARK...", "Another mark of a missing value, or none."),
        option("--skip N", "The number of lines above the table.", type=int),
        option("--lines A-B", "The table's lines, as in 6-80 or 6-."),
        option("--sheet NAME", "The workbook's sheet: a name, or a position."),
        option("--encoding NAME", "The text's encoding, such as cp1251."),
        option("--decimal .|,", "The decimal mark."),
        option("--date-format FORMAT", "How dates are written, as in %d/%m/%Y; none joins no times to them."),
    )


TABLE = _table(option("-y COL", "The column of y."))
WIDE_TABLE = _table(option("-y COL...", "The column of y, or a range such as Jan..Dec for a line each."))
