"""fitline fit --window"""

import sys
from typing import TYPE_CHECKING

import click

from fitline.cli.options import Printing
from fitline.cli.output import print_result, print_text

if TYPE_CHECKING:
    from fitline import Windows


def print_windows(windows: "Windows", printing: Printing) -> None:
    """Print the windows. Standard errors take a pass over each, so only --errors or --level adds them."""
    from fitline.data.output import csv_text

    errors = was_given("errors") or was_given("level")
    if printing.json:
        print_result(windows, printing, errors=errors)
    elif printing.csv:
        parts = enumerate(windows.frames(errors=errors))
        whole = all(print_text(csv_text(frame, header=not position)) for position, frame in parts)
        warnings = windows.warnings() if whole else []  # a closed pipe ends the work
        for aside in [*windows.notes, *(f"Warning: {warning}" for warning in warnings)]:
            print_text(aside + "\n", sys.stderr)
    else:
        print_result(windows, printing)


def was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
