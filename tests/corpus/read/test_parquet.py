import pandas
import pyarrow.parquet
import pytest

from tests.documents import documents_of, records_of
from udgraph import InputError

TEXTS = ["Ann sings.", "Bob hums."]


def test_a_file_is_read_or_refused_with_the_cause(tmp_path, saved):
    columns = {"id": [7, 8], "body": ["Ann sings.", None]}
    pandas.DataFrame(columns).to_parquet(path := tmp_path / "t.parquet")
    assert records_of(path, text_field="body") == ([("7", "Ann sings."), ("8", "")], [])
    with pytest.raises(InputError, match="one of: 'id', 'body'"):
        records_of(path)
    with pytest.raises(InputError, match="holds int"):
        records_of(path, text_field="id")
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        records_of(saved("bad.parquet", "id,text\n"))


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (pandas.Index(["r1", "r2"]), ["r1", "r2"]),
        (pandas.Index(["r1", "r2"], name="review"), ["r1", "r2"]),
        (pandas.RangeIndex(10, 30, 10, name="id"), ["10", "20"]),
        (pandas.Index([b"r1", b"\x00\xff"], name="id"), ["r1", "00ff"]),
        (pandas.Index([3.0, None], name="id"), ["3", "t-2"]),
        (None, ["t-1", "t-2"]),
    ],
    ids=["unnamed", "named", "counted", "binary", "floats", "none"],
)
def test_ids_in_a_pandas_index(tmp_path, index, ids):
    pandas.DataFrame({"text": TEXTS}, index).to_parquet(path := tmp_path / "t.parquet")
    assert records_of(path) == ([*zip(ids, TEXTS, strict=True)], [])


def test_a_partitioned_folder(tmp_path):
    table = pyarrow.table({"id": ["a", "b"], "text": TEXTS, "city": ["New York", None]})
    pyarrow.parquet.write_to_dataset(table, folder := tmp_path / "t.parquet", ["city"])
    for name in ("_metadata", "_common_metadata"):
        pyarrow.parquet.write_metadata(table.schema, folder / name)
    (folder / "_SUCCESS").touch()
    documents, faults = documents_of(folder, kept_fields=("city",))
    assert ([(d.id, d.text, *d.comments) for d in documents], faults) == (
        [("a", "Ann sings.", "# field::city = New York"), ("b", "Bob hums.", "# field::city =")],
        [],
    )
