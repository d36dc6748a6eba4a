"""Containers, encodings and line ends."""

import bz2
import gzip
import io
import lzma
import os
import signal
import subprocess
import sys
import tarfile
import time
import zipfile

import polars as pl
import pytest
from xopen import xopen

from fitline.data.request import Columns, Reading

TABLE = b"size,price\n1,2.5\n2,4\n3,7\n"
PAIRS = [(1, 2.5), (2, 4), (3, 7)]
# A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
HEEDING_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
FITLINE = [sys.executable, "-c", f"{HEEDING_CTRL_C}; from fitline.cli import main; main()"]


def zipped(*contents):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.csv", content)
    return stream.getvalue()


def zstandard(content):
    stream = io.BytesIO()
    with xopen(stream, "wb", format="zst", threads=0) as packed:
        packed.write(content)
    return stream.getvalue()


def tarred(content):
    stream, member = io.BytesIO(), tarfile.TarInfo("table.csv")
    member.size = len(content)
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def encrypted(archive):
    flags = archive.index(b"PK\1\2") + 8
    return archive[:flags] + b"\1" + archive[flags + 1 :]


def parquet():
    stream = io.BytesIO()
    pl.read_csv(TABLE).write_parquet(stream)
    return stream.getvalue()


@pytest.mark.parametrize("content", [TABLE, parquet()], ids=["text", "parquet"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
def test_the_content_says_what_a_file_is(read, pack, content):
    assert read(pack(content)).pairs == PAIRS


@pytest.mark.parametrize(
    "name", ["t[1].csv", "größe 价格.txt", "table", "plain.gz", "text.xlsx", "-t.parquet"]
)
@pytest.mark.parametrize("content", [TABLE, parquet()], ids=["text", "parquet"])
def test_any_name_will_do(read, save, name, content):
    save("size,price\n9,9\n8,8\n", "t1.csv")
    assert read(save(content, name)).pairs == PAIRS


@pytest.mark.parametrize("content", [TABLE, gzip.compress(TABLE), parquet()], ids=["text", "gzip", "parquet"])
def test_standard_input_can_be_read_twice(monkeypatch, content, settled):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    source = settled("-", Columns(), Reading())
    for _ in range(2):
        assert [block.y.tolist() for block in source.blocks()] == [[2.5, 4, 7]]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *((name, ("Größe", "价格")) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")),
        ("cp1252", ("Größe", "Preis €")),
        *(("cp1252", names) for names in [("T (°C)", "µg/L"), ("Größe", "Gewicht"), ("x", "£")]),
        ("gbk", ("时间", "温度")),
    ],
)
def test_encodings_are_detected(read, encoding, names):
    table = read(f"{','.join(names)}\r\n1,2.5\r\n2,4\r\n3,7\r\n".encode(encoding))
    assert (table.names, table.pairs) == (names, PAIRS)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
@pytest.mark.parametrize("padding", range(3))
def test_the_sample_may_end_within_a_character(read, encoding, padding):
    text = f"面积,价格,城市\n1,2,{'a' * padding}\n" + "2,4,北京市上海市\n" * 6000
    assert read(text.encode(encoding), "面积", "价格").names == ("面积", "价格")


def test_many_signs_leave_utf8_as_it_is(read):
    assert read("x,£\n1,£2\n2,£5\n".encode()).pairs == [(1, 2), (2, 5)]


def test_another_encoding_can_be_named(read):
    assert read("площадь,цена\n1,2\n2,5\n".encode("cp1251"), encoding="cp1251").names == ("площадь", "цена")


def test_labels_that_are_garbled_late_are_refused(refusal):
    text = "x,y,town\n" + "1,2,Bern\n" * 9000 + "1,2,Zürich\n"
    message = refusal(text.encode("cp1252"), "x", "y", group="town")
    assert "line 9002" in message and "--encoding" in message


@pytest.mark.parametrize("end", [b"\r\n", b"\r", b"\r\r\n", b"\n\n"])
def test_any_line_ends(read, end):
    assert read(TABLE.replace(b"\n", end)).pairs == PAIRS


@pytest.mark.slow
@pytest.mark.parametrize("content", [TABLE.strip(), TABLE + b"\x1a", TABLE + b",\n" * 100_000], ids=len)
def test_any_file_end(read, content):
    table = read(content)
    assert (table.pairs, table.skipped, table.notes) == (PAIRS, 0, "")


def test_escape_codes_are_read_as_text_and_spelled_out(refusal):
    message = refusal("\x1b[31mx\x1b[0m,y\n1,2\n2,5\n", "z", "y")
    assert "\\x1b[31mx" in message and "\x1b" not in message


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (bytes(range(256)) * 4, "is not text"),
        (gzip.compress(TABLE)[:-9], "damaged or cut short"),
        (zipped(TABLE)[:-30], "damaged or cut short"),
        (zipped(TABLE, TABLE), "archive of 2 files"),
        (gzip.compress(zipped(TABLE, TABLE)), "archive of 2 files"),
        (encrypted(zipped(TABLE)), "is an encrypted archive"),
        (tarred(TABLE), "is a tar archive"),
        (parquet()[:-20], "not a whole Parquet file"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
        (gzip.compress(b"1," * 9_000_000, 1), "longer than the limit of 16 MB"),
        (b"1," * 30_000 + b"1\n", "30,001 columns are more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_the_reason(refusal, content, reason):
    assert reason in refusal(content)


def test_a_path_that_is_no_file_is_refused(refusal, tmp_path):
    assert "does not exist" in refusal(tmp_path / "absent.csv")
    assert "is a folder" in refusal(tmp_path)


@pytest.mark.parametrize(
    "option",
    [
        {"skip": -1},
        {"decimal": ";"},
        {"encoding": "klingon"},
        {"date_format": "dd/mm"},
        {"date_format": "%Y\udcff"},
        {"missing": ("\udcff",)},
        {"where": (5,)},
        {"sheet": "first"},
    ],
    ids=ascii,
)
def test_a_bad_option_is_named(refusal, option):
    assert f"--{next(iter(option)).replace('_', '-')} " in refusal(TABLE, **option)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.long
def test_ctrl_c_ends_a_wait_for_standard_input_and_leaves_no_copy(tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*FITLINE, "fit", "-"], env=environment, **pipes) as process:
        process.stdin.write(b"1,2\n" * 1_000_000)  # returns once most of it has been copied
        time.sleep(0.3)  # by now it waits for more
        process.send_signal(signal.SIGINT)
        assert process.wait(20) != 0
        assert b"Traceback" not in process.stderr.read()
    assert not list(tmp_path.iterdir())


@pytest.mark.long
def test_parquet_needs_none_of_the_libraries_for_text_or_workbooks(save):
    script = "import sys, fitline; fitline.fit(1, 2, data=sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, save(parquet())], text=True).split()
    assert "polars" in loaded
    assert not {"chardetng_py", "python_calamine", "pandas"} & set(loaded)


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstandard]


@pytest.mark.parametrize("pack", PACKERS)
def test_every_stream_is_read(read, pack):
    assert read(pack(TABLE[:19]) + pack(b"") + pack(TABLE[19:])).pairs == PAIRS


@pytest.mark.parametrize("padding", [4, 200_000])
def test_padding_may_follow_an_xz_stream(read, padding):
    streams = [lzma.compress(part) + bytes(padding) for part in (TABLE[:17], TABLE[17:])]
    assert read(b"".join(streams)).pairs == PAIRS


@pytest.mark.slow
@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize("damage", [lambda s: b"?" + s[1:], lambda s: s[:-5], lambda s: s[:3]])
def test_a_damaged_later_stream_is_refused(refusal, pack, damage):
    assert "damaged or cut short" in refusal(pack(TABLE + b"4,9\n" * 30_000) + damage(pack(b"5,11\n")))


def test_what_file_managers_leave_in_an_archive_is_passed_over(read):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in ("d/", ".DS_Store", "d/.DS_Store", "d/._t.csv", "__MACOSX/d/t.csv", "d/Thumbs.db"):
            archive.writestr(name, b"")
        archive.writestr("d/t.csv", TABLE)
    assert read(stream.getvalue()).pairs == PAIRS


@pytest.mark.long
def test_plain_text_needs_none_of_the_libraries_for_other_files(save):
    script = "import sys, fitline; fitline.fit(1, 2, data=sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, save(TABLE)], text=True).split()
    assert not {"xopen", "python_calamine", "pandas", "pyarrow"} & set(loaded)


FORKING = """
import multiprocessing, sys, fitline, polars

def from_file():
    return fitline.fit(data=sys.argv[1]).slope

def to_frame():
    return fitline.fit([1, 2, 3, 4], [2, 4, 7, 9], by=[1, 1, 2, 2]).to_frame().height

def from_lists():
    return fitline.fit([1, 2, 3], [2, 4, 6]).slope

def in_a_fork(job):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(pool.apply_async(job).get(30))
        except fitline.FitlineError as error:
            print(error)

in_a_fork(from_file)
from_file()
polars.LazyFrame({"a": [1, 2]}).group_by("a").len().collect()
for job in (from_file, to_frame, from_lists):
    in_a_fork(job)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_fork_never_waits_for_threads_that_it_lacks(save):
    output = subprocess.check_output([sys.executable, "-c", FORKING, save(TABLE)], text=True)
    before, from_file, to_frame, from_lists = output.splitlines()
    assert (before, from_lists) == ("2.25", "2.0")
    assert 'get_context("spawn")' in from_file and to_frame == from_file
