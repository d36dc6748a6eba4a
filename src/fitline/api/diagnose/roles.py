"""What each parameter of a student's function stands for, going by its name, or else by its place."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

Roles = dict[str, str]  # each role's name in the student's code

_FILLER = re.compile(
    "in|init|initial|start|starting|cur|curr|current|now|old|guess|train|training|true|actual|of"
    "|vals?|values?|list|arr|array|vec|vector|mat|matrix"
)
_NAMES = {
    "cost": "(compute|calc|calculate)?(cost|loss)(function|func|fun|fn|f)?",
    "gradient": "(compute|calc|calculate)?grad(ients?)?(function|func|fun|fn|f)?",
    "rate": "alpha|α|alfa|eta|l|lr|l?rate|learn.*|step(size)?",
    "steps": "(?!.*(print|log|every)).*(iter|itr|epoch|steps|loops).*",
    "predictions": "y?(hat|pred.*)|h|hypothesis",
    "x": "x(s|b|data|points)?|datax|inputs?|features?",
    "y": "y(s|data|points)?|datay|outputs?|targets?|labels?",
    "points": "points|pts|data(set|points|frame)?|df|samples|examples",
    "rows": "n|(n|num)(samples|examples|points|rows)",
    "penalty": "lambda|lamda|lam|lmbda|reg",
    "coefficient": "(thetas?|θ|th|betas?|[wbac])[012]?|t[012]|[mk]|slope|y?intercept|bias|weights?"
    "|param(eter)?s?|coef.*",
}
_INTERCEPT = re.compile("b|c|bias|y?intercept|.*0")
_ONLY_FOR_MOVES = {"rate", "steps", "cost", "gradient"}


def stem(name: str) -> str:
    """For example "w" for w_in, and "learningrate" for learningRate."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower().split("_")
    return "".join(word for word in words if not _FILLER.fullmatch(word))


def by_name(names: Iterable[str], moves: bool) -> Roles:
    """θ is "theta" if it is one array. If it is two numbers, they are "first" and "second"."""
    roles: Roles = {}
    coefficients = []
    for name in names:
        role = next((role for role, usual in _NAMES.items() if re.fullmatch(usual, stem(name))), None)
        if role == "coefficient":
            coefficients.append(name)
        elif role and (moves or role not in _ONLY_FOR_MOVES):
            roles.setdefault(role, name)
    for letter, role in (("m", "rows"), ("a", "rate")):  # each is a slope only beside an intercept
        others = [name for name in coefficients if name != letter]
        if letter in coefficients and others and (len(others) > 1 or not _is_intercept(others[0])):
            coefficients, roles = others, {role: letter} | roles
    if "points" in roles and "y" in roles and "x" not in roles:
        roles["x"] = roles.pop("points")
    places = ["theta"] if len(coefficients) == 1 else ["first", "second"]
    return roles | dict(zip(places, coefficients, strict=False))


def by_place(roles: Roles, unknown: Sequence[str], wanted: Sequence[str]) -> Roles | None:
    """With the unknown names in the course's order: the data, θ, and then what else is wanted."""
    if not unknown:
        return roles
    data = [] if "points" in roles else [role for role in ("x", "y") if role not in roles]
    thetas = [[]] if "first" in roles else [[], ["second"]] if "theta" in roles else _THETAS
    rest = [role for role in wanted if role not in roles]
    for theta, columns in product(thetas, (data, [])):
        if len(places := columns + theta + rest) == len(unknown):
            found = roles | dict(zip(places, unknown, strict=True))
            if theta == ["second"]:
                found["first"] = found.pop("theta")
            return found
    return None


_THETAS = [["theta"], ["first", "second"], []]


def orders(roles: Roles) -> list[bool]:
    """Whether the slope may come first: one answer if the names tell, and otherwise both."""
    if "first" not in roles:
        return [False, True] if "theta" in roles and stem(roles["theta"])[:1] not in "tθ" else [False]
    names = roles["first"], roles["second"]
    first, second = map(_is_intercept, names)
    return [True, False] if first == second or {*map(stem, names)} == {"a", "b"} else [second]


def _is_intercept(name: str) -> bool:
    return bool(_INTERCEPT.fullmatch(stem(name)))
