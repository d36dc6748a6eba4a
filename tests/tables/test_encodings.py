"""Encodings that have to be guessed."""

import pytest


def table(names, encoding):
    return f"{','.join(names)}\r\n1,2.5\r\n2,4\r\n3,7\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("euc_kr", ("시간", "온도")),
        ("cp1251", ("Год", "Масса")),
        ("cp866", ("Время", "Температура")),
        ("shift_jis", ("年月日", "平均気温(℃)")),
        ("big5", ("時間", "溫度")),
        ("gb18030", ("时间", "温度")),
        ("cp1255", ("זמן", "טמפרטורה")),
        ("cp874", ("เวลาที่ใช้ในการทดลอง", "อุณหภูมิของน้ำ")),
        ("cp1252", ("Conc (µM)", "Price (£)")),
    ],
)
def test_a_guessed_encoding_is_named_in_a_note(read, encoding, names):
    found = read(table(names, encoding), *names)
    assert (found.names, found.pairs) == (names, [(1, 2.5), (2, 4), (3, 7)])
    assert f"guessed to be {encoding}." in found.notes


@pytest.mark.parametrize(("encoding", "named"), [("utf-8", None), ("utf-16", None), ("cp1251", "cp1251")])
def test_nothing_is_said_of_an_encoding_that_is_sure(read, refusal, encoding, named):
    content = table(("Год", "Масса"), encoding)
    assert read(content, encoding=named).notes == ""
    assert "encoding" not in refusal(content, "year", "mass", encoding=named)


@pytest.mark.parametrize("rows", [0, 20_000])
@pytest.mark.parametrize(
    ("encoding", "guess", "names"),
    [("cp1250", "cp1252", ("Wydłużenie", "Obciążenie")), ("gbk", "euc_jp", ("面积", "价格"))],
)
@pytest.mark.long
def test_a_wrong_guess_is_named_when_a_column_is_not_found(read, refusal, encoding, guess, names, rows):
    content = table(names, encoding) + b"4,9\r\n" * rows
    message = refusal(content, *names)
    assert message.count(f"guessed to be {guess}") == 1 and "--encoding" in message
    assert read(content, *names, encoding=encoding).names == names


def test_utf16_with_no_mark_and_no_latin_start_can_be_named(read):
    assert read(table(("面积", "价格"), "utf-16-le"), encoding="utf-16-le").names == ("面积", "价格")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp932", ("①時間", "距離")), ("cp949", ("똠양꿍 한 그릇의 평균 가격", "하루 동안의 판매량"))],
)
def test_the_advice_is_right_for_the_characters_that_windows_adds(read, refusal, encoding, names):
    assert f"--encoding {encoding}." in refusal(table(names, encoding))
    assert read(table(names, encoding), encoding=encoding).names == names
