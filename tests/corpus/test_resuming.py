import gzip
import re
import shutil
from pathlib import Path

import pytest

import udgraph
from tests.documents import contents, folder_of, started
from tests.notation import from_conllu
from udgraph.corpus.resuming import files_digest


def ids(folder):
    return {
        file.stem: [sentence.sent_id for sentence in udgraph.read(file)]
        for file in folder.glob("*.conllu")
    }


def test_a_killed_run_resumes_to_the_same_bytes(run, parse, corpus, tmp_path):
    run(*parse, corpus, "-o", "calm/")
    with started([*parse, corpus], tmp_path / "out") as process:
        process.kill()
    first = tmp_path / "out/sub/00.conllu"
    assert len(list(first.parent.glob("*.conllu"))) < 30
    run(*parse, corpus, "-o", "out/", "-j", 2)
    assert contents(tmp_path / "out") == contents(tmp_path / "calm")
    written = first.stat().st_mtime_ns
    run(*parse, corpus, "-o", "out/")
    assert first.stat().st_mtime_ns == written


def test_a_resumed_run_notices_changes(run, parse, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("Ann sings.")
    run(*parse, "in", "-o", "out/")
    assert "another model" in run("parse", "in", "-o", "out/", status=1).stderr
    assert "another --input" in run(*parse, "in", "-o", "out/", "--input", "lines", status=1).stderr
    assert "--keep-fields" in run(*parse, "in", "-o", "out/", "--keep-fields", "a", status=1).stderr
    (tmp_path / "in/a.txt").write_text("Bob sings.")
    assert "has changed" in run(*parse, "in", "-o", "out/", status=1).stderr
    (tmp_path / "in/a.txt").rename(tmp_path / "in/b.txt")
    assert "nothing in it gives a.conllu" in run(*parse, "in", "-o", "out/", status=1).stderr


@pytest.mark.parametrize(
    ("name", "part"), [("b.txt", "b.conllu"), ("b.jsonl", "b-000000.conllu")], ids=range(2)
)
def test_a_file_that_the_run_did_not_write_is_kept(run, parse, tmp_path, name, part):
    files = {"in/a.txt": "Ann sings.", f"in/{name}": '{"text": "Bob"}', f"out/{part}": "mine"}
    folder_of(tmp_path, files)
    assert "did not write" in run(*parse, "in", "-o", "out/", status=1).stderr
    assert list(contents(tmp_path / "out").values()) == [b"mine"]


def test_resuming_mends_what_is_missing_and_keeps_what_was_edited(run, parse, tmp_path):
    folder_of(tmp_path, {f"in/{name}.txt": "Ann sings." for name in "abcd"})
    run(*parse, "in", "-o", "out/")
    out, whole = tmp_path / "out", contents(tmp_path / "out")
    journal = out / ".udgraph-journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    folder_of(out, {"a.conllu": "", "c.conllu": "corrected", ".a.conllu.9.partial": "half"})
    (out / "b.conllu").unlink()
    assert "c.conllu: this has changed" in run(*parse, "in", "-o", "out/").stderr
    assert contents(out) == whole | {Path("c.conllu"): b"corrected"}


def test_a_journal_that_notes_no_outputs_still_opens(run, parse, tmp_path):
    folder_of(tmp_path, {"in/a.txt": "Ann sings.", "in/b.txt": "Bob sings."})
    run(*parse, "in", "-o", "out/")
    out, whole = tmp_path / "out", contents(tmp_path / "out")
    journal = out / ".udgraph-journal.jsonl"
    journal.write_text(re.sub(r', "output": "\w+"', "", journal.read_text()))
    assert "output" not in journal.read_text()
    (out / "b.conllu").write_text("")
    written = (out / "a.conllu").stat().st_mtime_ns
    run(*parse, "in", "-o", "out/")
    assert (contents(out), (out / "a.conllu").stat().st_mtime_ns) == (whole, written)


def test_a_part_that_is_tried_again_does_not_lose_its_corrections(run, parse, tmp_path):
    folder_of(tmp_path, {"in.jsonl": '{"text": "Ann sings."}\n{'})
    run(*parse, "in.jsonl", "-o", "out/", status=1)
    folder_of(tmp_path, {"out/in-000000.conllu": "corrected"})
    assert "would be lost" in run(*parse, "in.jsonl", "-o", "out/", status=1).stderr
    assert (tmp_path / "out/in-000000.conllu").read_text() == "corrected"


def test_the_run_goes_on_past_a_cut_archive_and_a_long_name(run, parse, tmp_path):
    folder_of(tmp_path, {f"in/{'b' * 250}.txt": "Ann sings.", "in/c.txt": "Bob sings."})
    packed = gzip.compress(b'{"text": "Ann"}\n' * 3)
    (tmp_path / "in/a.jsonl.gz").write_bytes(packed[:-4])
    message = run(*parse, "in", "-o", "out/", status=1).stderr
    assert "cannot be unpacked" in message
    assert "File name too long" in message
    assert ids(tmp_path / "out")["c"] == ["c-1"]
    (tmp_path / "in/a.jsonl.gz").write_bytes(packed)
    (tmp_path / f"in/{'b' * 250}.txt").rename(tmp_path / "in/b.txt")
    run(*parse, "in", "-o", "out/")
    assert sorted(map(len, ids(tmp_path / "out").values())) == [1, 1, 3]


def test_ids_are_unique_and_only_those_that_collide_change(run, parse, tmp_path):
    twice = '{"id": "x/y", "text": "Ann"}\n' * 2
    folder_of(tmp_path, {"in/x_y.txt": "Ann", "in/y.jsonl": twice, "in/z z.txt": "Ann"})
    run(*parse, "in", "-o", "out/")
    first = {"x_y": ["x_y-1"], "y-000000": ["x_y~2-1", "x_y~3-1"], "z z": ["z_z-1"]}
    assert ids(tmp_path / "out") == first
    folder_of(tmp_path, {"in/x y.txt": "Ann"})
    (tmp_path / "out/x_y.conllu").unlink()
    run(*parse, "in", "-o", "out/")
    assert ids(tmp_path / "out") == first | {"x y": ["x_y-1"], "x_y": ["x_y~4-1"]}
    assert len({s.sent_id for s in from_conllu(run(*parse, "in").stdout)}) == 5


def test_a_table_resumes_and_a_wrong_column_begins_nothing(run, parse, saved, tmp_path):
    saved("t.csv", "key,body\n" + "".join(f"k{number},Ann sings.\n" for number in range(101)))
    parse = *parse, "t.csv", "-o", "out/"
    assert "'key', 'body'" in run(*parse, status=1).stderr
    assert not (tmp_path / "out").exists()
    run(*parse, "--text-field", "body", "--id-field", "key")
    first, second = sorted(tmp_path.glob("out/*.conllu"))
    written, content = first.stat().st_mtime_ns, second.read_text()
    second.unlink()
    journal = tmp_path / "out/.udgraph-journal.jsonl"
    journal.write_text(journal.read_text().replace(', "--ranges": false', "", 1))  # As 0.1.0's.
    run(*parse, "--text-field", "body", "--id-field", "key")
    assert (first.stat().st_mtime_ns, second.read_text()) == (written, content)
    assert content.startswith("# newdoc id = k100\n")


def test_words_for_frames_are_no_part_of_a_profiles_digest(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    before = files_digest(tmp_path)
    (tmp_path / "frames.json").write_text("{}")
    assert files_digest(tmp_path) == before


def test_a_folder_that_an_earlier_release_began_resumes(run, format_1, tmp_path):
    shutil.copytree(format_1.with_name("corpus-0.2.0"), tmp_path, dirs_exist_ok=True)
    before = {
        name: data
        for name, data in contents(tmp_path / "parsed").items()
        if name.suffix == ".conllu"
    }
    (tmp_path / "texts/c.md").write_text("Jo *hums*.")
    parse = "parse", "-m", format_1 / "parser", "--no-enhance"
    run(*parse, "texts", "--text-field", "text", "-o", "parsed/")
    assert before.items() < contents(tmp_path / "parsed").items()
    assert ids(tmp_path / "parsed") == {"a": ["a-1"], "b-000000": ["r1-1"], "c.md": ["c.md-1"]}


def test_naming_the_encoding_mends_a_file_and_keeps_the_rest(run, parse, saved, tmp_path):
    saved("in/new.txt", "Zoë sings.")
    saved("in/old.txt", "Zoë sings.".encode("cp1252"))
    assert "--encoding" in run(*parse, "in", "-o", "out/", status=1).stderr
    run(*parse, "in", "-o", "out/", "--encoding", "Windows-1252")
    texts = [s.text for file in tmp_path.glob("out/*.conllu") for s in udgraph.read(file)]
    assert texts == ["Zoë sings."] * 2
