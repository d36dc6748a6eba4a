"""Which method the options of `fit` choose, and whether it can honour the others."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from fitline import methods
from fitline.api.options import one_of
from fitline.exceptions import OptionError
from fitline.methods.method import Method
from fitline.text import listed, quoted


def choose_method(keywords: Mapping[str, str | None], options: Mapping[str, object]) -> Method:
    """`keywords` name a method. Failing that, one of the `options` may imply it."""
    chosen = []
    for keyword, name in keywords.items():
        if name is not None:
            offered = methods.offers(keyword)
            chosen.append(offered[one_of(name, keyword, offered)])
    if len(chosen) > 1:
        named = listed(f"--{each.keyword} {each.name}" for each in chosen)
        raise OptionError(f"{named} each choose the line. Keep one.")
    implied = [offer for offer in methods.METHODS if options.get(offer.implied_by) is not None]
    return methods.method_of((chosen or implied or methods.METHODS)[0])


def own_options(method: Method, options: Mapping[str, Any]) -> dict[str, float]:
    own = {name: usual if options[name] is None else options[name] for name, usual in method.options.items()}
    for name, value in own.items():
        if isinstance(value, bool) or not isinstance(value, Real):
            raise OptionError(f"{name} must be a number, not {quoted(value)}.")
        method.require(name, float(value))
    return {name: float(value) for name, value in own.items()}


def refuse_others(method: Method, errors: str, options: Mapping[str, object]) -> None:
    refused = [
        name
        for name, value in options.items()
        if value is not None and name not in (*method.accepts, *method.options)
    ]
    if errors not in ("auto", "classical", *method.errors):
        refused.append("errors")
    if refused:
        named = f'errors="{errors}"' if refused[0] == "errors" else refused[0]
        usual = f"{method.title} cannot honour {named}. Leave that out, or choose another method."
        raise OptionError(method.refusals.get(refused[0], usual))
    for name, why in method.needs.items():
        if options[name] is None:
            raise OptionError(why)
