"""Formats that are not read."""

import gzip
import pickle
import random
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import scipy.io
from PIL import Image

FRAME = pd.DataFrame({"x": [1.0, 2, 3], "y": [2.5, 4, 7]})
PAIRS = [(1, 2.5), (2, 4), (3, 7)]
XML = "<Document>\n<Cells>\n10\n20\n</Cells>\n</Document>\n"


def write_netcdf(path):
    with scipy.io.netcdf_file(path, "w") as file:
        file.createDimension("row", 3)
        file.createVariable("x", "d", ["row"])[:] = FRAME.x


def write_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        FRAME.to_sql("rows", database)


@pytest.mark.parametrize(
    ("kind", "write"),
    [
        ("Stata", lambda path: FRAME.to_stata(path, version=114)),
        ("Stata", lambda path: FRAME.to_stata(path, version=118)),
        ("NetCDF", write_netcdf),
        ("SQLite", write_sqlite),
        ("MATLAB", lambda path: scipy.io.savemat(path, {"x": [1, 2]}, appendmat=False)),
        ("NumPy", lambda path: np.save(path, FRAME.to_numpy())),
        ("Feather", FRAME.to_feather),
        ("pickle", lambda path: path.write_bytes(pickle.dumps(FRAME))),
        ("picture", lambda path: Image.new("L", (9, 9)).save(path, "png")),
        ("PDF", lambda path: Image.new("L", (9, 9)).save(path, "pdf")),
        ("HTML", FRAME.to_html),
        ("XML", lambda path: FRAME.to_xml(path, parser="etree")),
        ("XML", lambda path: path.write_text(XML, "utf-16")),
        ("XML", lambda path: path.write_bytes(gzip.compress(XML.encode()))),
        ("is not text", lambda path: path.write_bytes(random.Random(1).randbytes(3000))),
        ("is not text", lambda path: FRAME.to_numpy().tofile(path)),
    ],
)
def test_another_format_is_named_with_the_advice_to_export(refusal, tmp_path, kind, write):
    write(path := tmp_path / "data.npy")
    message = refusal(path, "x", "y").removeprefix(str(path))
    assert kind in message and "as CSV" in message and "--" not in message


@pytest.mark.parametrize(
    "top",
    [
        "<DAY>,<CLOSE>",
        "<Header>\n<Unit>V</Unit>\n</Header>\nx,y",
        "CDF,y",
        "MATLAB 9.1 output\nx,y",
        "\0\2\nx,y",
    ],
)
def test_a_table_that_only_begins_like_one_is_read(read, top):
    assert read(f"{top}\n1,2.5\n2,4\n3,7\n").pairs == PAIRS


def test_lines_pick_a_table_out_of_xml(read):
    assert read('<?xml version="1.0"?>\n<a>\n1,2.5\n2,4\n3,7\n</a>\n', lines="3-5").pairs == PAIRS
