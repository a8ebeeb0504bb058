from datetime import datetime

import pytest
import xlsxwriter

from tests.documents import documents_of, paragraphs_of, records_of, workbook
from udgraph import InputError, LimitError, UdgraphWarning


def test_each_row_of_the_sheets_that_have_the_column_is_a_document(tmp_path):
    path = workbook(
        tmp_path / "t.xlsx",
        May=[[], ["", "Reviews", "May"], ["", "ID", "Text"], ["", 7, "Ann\r\nsings."], [], ["", 8]],
        Notes=[["By Jo"]],
        hidden=[["text"], ["Old."]],
        June=[["text", "date"], ["Bob hums.", datetime(2024, 6, 1)]],
    )
    with pytest.warns(UdgraphWarning, match="sheet 'Notes': this is left out"):
        documents, faults = documents_of(path.parent, kept_fields=("date",))
    rows = [("7", "Ann\r\nsings."), ("8", ""), ("t-3", "Bob hums.")]
    assert ([document[:2] for document in documents], faults) == (rows, [])
    assert documents[0].place.endswith("t.xlsx, sheet 'May', row 4")
    assert documents[2].comments == ("# field::date = 2024-06-01",)


def test_without_the_column_each_cell_with_words_is_a_paragraph(tmp_path):
    path = workbook(tmp_path / "t.xlsx", A=[["Ann sings.", 3], ["Bob<br>hums."]], B=[["Fine"]])
    with pytest.warns(UdgraphWarning, match="--text-field"):
        assert paragraphs_of(path) == ["Ann sings.", "Bob\nhums.", "Fine"]
    with pytest.raises(InputError, match="no column 'body'"):
        records_of(path, text_field="body")


def test_a_stray_cell_far_away_is_refused_before_it_fills_the_memory(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(LimitError, match="reaches to XFD1048576"):
        records_of(path)
