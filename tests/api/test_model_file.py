import json
import os

import numpy as np
import pytest
from support import ROOT, close

import fitline
from fitline import ModelFileError

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 8, 11]
MODELS = ROOT / "tests" / "models"
ANSWERS = json.loads((MODELS / "answers.json").read_text())  # from the release that saved each model


@pytest.fixture
def saved(tmp_path):
    fitline.fit(X, Y).save(tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize("verb", [fitline.fit, fitline.descend])
@pytest.mark.parametrize(
    "x",
    [np.array(X) / 7, 1700000000000000000 + np.array(X), np.array(X).astype("M8[h]"), np.array(X) * 1e-300],
)
def test_a_loaded_model_predicts_exactly_the_same(verb, x, tmp_path):
    found = verb(x, Y)
    found.save(tmp_path / "model.json")
    loaded = fitline.load(tmp_path / "model.json")
    assert type(loaded) is type(found)
    assert loaded.predict(x).to_dict() == found.predict(x).to_dict()
    assert loaded.to_dict() | {"checks": None} == found.to_dict() | {"checks": None}


def test_files_of_format_1_open():
    best, run, groups = (fitline.load(MODELS / f"{kind}-1.json") for kind in ("fit", "run", "groups"))
    assert best.predict(6).prediction_interval == pytest.approx([9.232015, 15.967985])
    assert (run.outcome, run.steps, run.best) == ("unfinished", 1000, (5, 2, 0))
    assert [run.intercept, run.slope] == pytest.approx([0.747, 2.182], abs=5e-4)
    assert [(each.group, each.slope) for each in groups] == [("A", 1.1), ("B", 2.6), ("C", None)]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_released_model_answers_as_it_did_and_again_when_saved_anew(name, tmp_path):
    fitline.load(MODELS / f"{name}.json").save(tmp_path / "anew.json")
    for path in (MODELS / f"{name}.json", tmp_path / "anew.json"):
        model, expected = fitline.load(path), ANSWERS[name]
        line = model["B"] if name == "groups-2" else model
        predictor = line.line_for("B") if line.within else line
        assert (line.errors, line.cluster, line.clusters) == (expected["errors"], None, None)
        for key in ("slope_ci", "intercept_ci", "slope_p"):
            assert getattr(line, key) == (expected[key] and close(expected[key], 10))
        for answer in expected["predictions"]:
            for key, value in answer.items():
                assert getattr(predictor.predict(answer["x"]), key) == (value and close(value, 10))


def test_another_layout_of_the_same_json_opens(saved):
    saved.write_text(
        json.dumps(json.loads(saved.read_text()), indent=4, sort_keys=True), "utf-16", newline="\r\n"
    )
    assert fitline.load(saved).slope == 2.2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"slope": 2.2', '"slope": 2.3'), "damaged"),
        (lambda text: text.replace('"rows"', '"row"'), "damaged"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer fitline"),
        (lambda text: '{"a":' * 100_000, "damaged"),
        (lambda text: "", "not a fitline model"),
        (lambda text: "x,y\n1,2\n", "not a fitline model"),
        (lambda text: '{"slope": 1}', "not a fitline model"),
    ],
)
def test_a_bad_file_gets_a_clear_error(saved, change, message):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(ModelFileError, match=message):
        fitline.load(saved)


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(fitline.FitlineError, match="No space left"):
        fitline.fit(Y, X).save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_saving_never_replaces_the_data(table):
    path = table(x=X, y=Y)
    with pytest.raises(fitline.OptionError, match="is an input"):
        fitline.fit(path).save(path)


def test_a_loaded_model_refuses_what_needs_rows(saved):
    with pytest.raises(fitline.OptionError, match="saved model"):
        fitline.load(saved).residuals()
    assert fitline.load(saved, level=0.5).slope_ci == fitline.fit(X, Y, level=0.5).slope_ci
