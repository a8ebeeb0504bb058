import json

import pytest

from tests.documents import documents_of, records_of
from udgraph import InputError, LimitError, UdgraphWarning

RECORDS = [{"id": "a", "text": "Ann sings."}, {"id": 7, "text": "Bob &amp; Jo hum."}]
LINES = "".join(json.dumps(record) + "\r\n" for record in RECORDS)


@pytest.mark.parametrize("name", ["t.json", "t.jsonl", "t"])
@pytest.mark.parametrize(
    "content", [LINES, json.dumps(RECORDS), json.dumps(RECORDS, indent=2)], ids=range(3)
)
def test_lines_and_arrays_under_any_name(saved, name, content):
    assert records_of(saved(name, content)) == ([("a", "Ann sings."), ("7", "Bob & Jo hum.")], [])


def test_an_array_within_an_object_or_of_strings(saved):
    wrapped = json.dumps({"links": [{"next": 2}], "items": RECORDS[:1]})
    assert records_of(saved("t.json", wrapped)) == ([("a", "Ann sings.")], [])
    assert records_of(saved("t.json", '["Hi.", "Ho."]')) == ([("t-1", "Hi."), ("t-2", "Ho.")], [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"n": 1, "body": "Hi"}]', "no string 'text'. Give --text-field one of: 'body'"),
        ('[\n\n{"text": "Hi"},\n{"text"', r"not JSON \(.*line 4"),
        (LINES.encode("utf-16"), "--encoding"),
    ],
    ids=range(3),
)
def test_json_that_cannot_be_read_says_why(saved, content, message):
    with pytest.raises(InputError, match=message):
        records_of(saved("t.json", content))


def test_null_is_an_empty_text_as_in_a_table_and_a_file_of_only_such_is_named(saved):
    with pytest.warns(UdgraphWarning, match="there is no text"):
        assert records_of(saved("t.jsonl", '{"text": null}')) == ([("t-1", "")], [])


def test_the_limits_of_an_array_and_of_a_kept_field(saved, monkeypatch):
    records = [{"text": "Hi", "note": "n" * size} for size in (10_000, 10_001)]
    path = saved("t.json", json.dumps(records, indent=1))
    documents, (fault,) = documents_of(path, kept_fields=("note",))
    assert (len(documents), "item 2: a kept field may have" in fault) == (1, True)
    monkeypatch.setattr("udgraph.corpus.read.json.LONGEST_ARRAY", 20_000)
    with pytest.raises(LimitError, match="Save it as JSON Lines"):
        records_of(path)


def test_kept_values_are_written_as_json_has_them(saved):
    path = saved("t.jsonl", '{"text": "Hi", "tags": ["é", 1], "ok": true, "n": 2.0}')
    (document,), _ = documents_of(path, kept_fields=("tags", "ok", "n"))
    assert [line.partition(" = ")[2] for line in document.comments] == ['["é", 1]', "true", "2"]
