"""Which method the options of `fit` choose, and whether it can honour the others."""

from collections.abc import Mapping

from fitline import methods
from fitline.api.options import one_of
from fitline.exceptions import OptionError
from fitline.methods.method import Method
from fitline.text import listed, quoted


def choose_method(keywords: Mapping[str, str | None]) -> Method:
    chosen = []
    for keyword, name in keywords.items():
        if name is not None:
            if not (offered := methods.offers(keyword)):
                raise OptionError(f"There is no {keyword} {quoted(name)}. Leave it out.")
            chosen.append(offered[one_of(name, keyword, offered)])
    if len(chosen) > 1:
        options = listed(f"--{each.keyword} {each.name}" for each in chosen)
        raise OptionError(f"{options} each choose the line. Keep one.")
    return methods.method_of((chosen or methods.METHODS)[0])


def refuse_others(method: Method, errors: str, options: Mapping[str, object]) -> None:
    refused = [name for name, value in options.items() if value is not None and name not in method.accepts]
    if errors not in ("auto", "classical", *method.errors):
        refused.append("errors")
    if refused:
        usual = f"{method.title} cannot honour {refused[0]}. Leave that out, or choose another method."
        raise OptionError(method.refusals.get(refused[0], usual))
