"""The formats that frames are written in."""

import csv
import json
import zipfile

import pandas
import pytest
from python_calamine import CalamineWorkbook

import udgraph
from tests.notation import CONTROL, conllu, flat, tree
from udgraph.outputs import Destination, Format
from udgraph.report.tables import rows
from udgraph.report.tables.frames import COLUMNS, write_frames

HOSTILE = "=1+1", 'a,"b', "<r><f>1</f></r>", "\x1b[31m"


@pytest.fixture
def written(tmp_path):
    def written(content, *sentences):
        path = tmp_path / f"frames.{content.name}"
        write_frames(udgraph.iter_frames(sentences, "en"), Destination(str(path), content))
        return path

    return written


def table(path, delimiter=","):
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter=delimiter))


def test_words_stay_text(written):
    sentence = flat("adds", *HOSTILE)
    for content, delimiter in (Format.CSV, ","), (Format.TSV, "\t"):
        cells = [
            (row["text"], row["start"]) for row in table(written(content, sentence), delimiter)
        ]
        assert cells[:2] == [("'=1+1", ""), ('a,"b', "")]
    record = json.loads(written(Format.JSON, sentence).read_text())
    assert [argument["text"] for argument in record["frames"][0]["arguments"]] == [*HOSTILE]
    assert [*pandas.read_parquet(written(Format.PARQUET, sentence)).text] == [*HOSTILE]
    assert "\x1b" not in written(Format.TEXT, sentence).read_text()


def test_a_workbook_has_typed_cells_and_no_formulas(written):
    path = written(Format.XLSX, flat("adds", *HOSTILE[:3]))
    header, *lines = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    cells = [dict(zip(header, line, strict=True)) for line in lines]
    assert [(row["text"], row["negated"], row["first"]) for row in cells] == [
        (text, False, number) for number, text in enumerate(HOSTILE[:3], 2)
    ]
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


def test_a_table_too_long_for_a_sheet_is_refused(written, monkeypatch, tmp_path):
    monkeypatch.setattr(rows, "MAX_SHEET_ROWS", 2)
    with pytest.raises(udgraph.LimitError, match="parquet"):
        written(Format.XLSX, tree(CONTROL))
    assert not [*tmp_path.iterdir()]


def with_fields(*comments):
    sentence = tree(CONTROL)
    sentence.comments += comments
    return sentence


def test_kept_fields_with_page_and_time_reach_every_row(written):
    first = with_fields("# field::author = Ann", "# field::source = wire")
    second = with_fields("# page = 3", "# time = 00:01:02.500", "# field::author =")
    names = "author", "field::source", "source", "page", "time"
    found = [tuple(map(row.get, names)) for row in table(written(Format.CSV, first, second))]
    assert found == [("Ann", "wire", "", "", "")] * 3 + [("", "", "", "3", "00:01:02.500")] * 3
    assert json.loads(written(Format.JSON, first).read_text())["fields"]["source"] == "wire"
    frame = udgraph.to_pandas(udgraph.frames([second, first]))
    assert (frame.page[0], frame["field::source"][5]) == (3, "wire")
    with pytest.warns(udgraph.UdgraphWarning, match="source"):
        written(Format.CSV, second, first)


def test_to_pandas_takes_frames():
    frame = udgraph.to_pandas(udgraph.frames(tree(CONTROL)))
    assert ([*frame.columns], [*frame.text]) == ([*COLUMNS], ["Ann", "sing", "Ann"])
    assert (str(frame.start.dtype), str(frame.negated.dtype)) == ("Int64", "boolean")
    with pytest.raises(udgraph.WrongTypeError):
        udgraph.to_pandas([[tree(CONTROL)]])


def test_the_command_takes_the_format_from_the_name(run, tmp_path):
    run("frames", "-o", "facts.xlsx", stdin=conllu(tree(CONTROL)))
    assert zipfile.is_zipfile(tmp_path / "facts.xlsx")
    run("frames", "-o", "none.parquet")
    assert pandas.read_parquet(tmp_path / "none.parquet").shape == (0, len(COLUMNS))
    run("frames", "--format", "parquet", status=2)
