"""A method needs one class and one line in the registry, and nothing else knows its name."""

import re

import numpy as np
import pytest
from support import ROOT

import fitline
from fitline import methods
from fitline.methods.method import Method
from fitline.methods.task import Solution
from fitline.moments.line import Line
from fitline.stats.estimate import Estimate


class Ends(Method):
    title, line_name = "The line through the ends", "chord"
    options = {"stretch": 1.0}
    extras = {"run": 0.0, "heights": []}

    def solve(self, task):
        def chord(rows):
            x, y, *_ = rows.all()
            first, last = x.argmin(), x.argmax()
            slope = self.values["stretch"] * (y[last] - y[first]) / (x[last] - x[first])
            line = Line(y[first] - slope * x[first], slope, (x[first], y[first]))
            heights = (y[[first, last]] + rows.origin.y).tolist()
            return Solution(Estimate.of(line), {"run": x[last] - x[first], "heights": heights})

        return task.each_line(chord, self.extras)

    def notes(self, line, place):
        return [f"The ends are {line.extras['run']:g} apart."]


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(
        methods,
        "resolve_name",
        lambda name, usual=methods.resolve_name: Ends if name == "here" else usual(name),
    )
    offer = methods.Offer(
        "method", "ends", "here", options=(methods.Option("stretch", "K", "Times the slope."),)
    )
    monkeypatch.setattr(methods, "METHODS", [*methods.METHODS, offer])


X, Y = 1000 + np.array([1, 2, 3, 5]), [2, 9, 1, 10]


def test_a_new_method_works_everywhere(registered, tmp_path):
    found = fitline.fit(X, Y, method="ends")
    assert (found.intercept, found.slope, found.slope_se, found.run, found.method) == (
        -2000,
        2,
        None,
        4,
        "ends",
    )
    assert "The line through the ends, on 4 rows." in found.report()
    assert "The ends are 4 apart." in found.report()
    figure = found.plot()
    assert "chord" in [text.get_text() for legend in figure.legends for text in legend.get_texts()]
    found.save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json")
    assert loaded.to_dict() | {"checks": None} == found.to_dict(checks=False)
    assert loaded.predict(1010).y == 20
    groups = fitline.fit(X, Y, method="ends", by=list("aabb"))
    assert groups.to_frame().select("slope", "run").rows() == [(7, 1), (4.5, 2)]
    assert groups.run.tolist() == [1, 2]


def test_its_own_option_and_its_list_work_everywhere(registered, command, table):
    data = table(x=X, y=Y, g="aabb")
    assert "--stretch K" in command("fit", "--help").out
    printed = command("fit", data, "--stretch", 3, "--json", "--save", "model.json").json
    assert [printed[key] for key in ("method", "stretch", "slope", "heights")] == ["ends", 3, 6, [2, 10]]
    loaded = fitline.load("model.json")
    assert (loaded.stretch, loaded.heights, loaded.predict(1002).y) == (3, [2, 10], 8)
    assert "The ends are 4 apart." in command("fit", data, "--stretch", 3, "--report", "page.md").out
    assert command("fit", data, "--stretch", 3, "--by", "g", "--csv").status == 0
    assert command("fit", data, "--stretch", 3, "--cost", "huber").status == 2

    groups = fitline.fit(X, Y, stretch=2, by=list("aabb"))
    groups.save("groups.json")
    for each in (groups, fitline.load("groups.json")):
        assert (each.slope.tolist(), each.heights.tolist()) == ([14, 9], [[2, 9], [1, 10]])
        assert each["b"].heights == each.to_dict(checks=False)["groups"][1]["heights"] == [1, 10]

    grid = fitline.fit(X, np.column_stack([Y, Y[::-1]]), axis=0, stretch=2)
    assert [grid.to_dict()[key] for key in ("slope", "heights", "stretch")] == [
        [4, -4],
        [[2, 10], [10, 2]],
        2,
    ]
    assert grid.to_frame()["run"].to_list() == [4, 4]
    assert fitline.fit(X, Y, window=3, stretch=1).to_dict()["heights"] == [None, None, [2, 1], [9, 10]]


def test_the_registry_shows_each_methods_own_options():
    for offer in methods.METHODS:
        assert [option.name for option in offer.options] == list(methods.method_of(offer).options)


@pytest.mark.parametrize("option", [{"weights": Y}, {"sigma": Y}, {"through": (0, 0)}, {"errors": "hc3"}])
def test_an_option_that_it_has_not_accepted_is_refused(registered, option):
    with pytest.raises(fitline.OptionError, match=f"cannot honour {min(option)}"):
        fitline.fit(X, Y, method="ends", **option)


def test_an_unknown_method_is_refused(registered, monkeypatch, tmp_path):
    fitline.fit(X, Y, method="ends").save(tmp_path / "model.json")
    with pytest.raises(fitline.OptionError, match="each choose the line"):
        fitline.fit(X, Y, method="ends", cost="huber")
    monkeypatch.undo()
    with pytest.raises(fitline.OptionError, match="ends"):
        fitline.fit(X, Y, method="ends")
    with pytest.raises(fitline.ModelFileError, match="ends"):
        fitline.load(tmp_path / "model.json")


def test_reports_figures_and_the_command_name_no_method():
    names = {offer.name for offer in methods.METHODS[1:]} | {"hc3", "ar1"}
    for folder in ("show", "cli"):
        for path in (ROOT / "src" / "fitline" / folder).rglob("*.py"):
            assert not names & set(re.findall(r"\w+(?:-\w+)*", path.read_text("utf-8").lower())), path
