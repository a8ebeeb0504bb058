"""No command loses a file by default."""

import gzip
import os
import pty
import shlex
import shutil
import subprocess
import zipfile

import pytest

import udgraph
from support.corpora import COMMAND
from tests.notation import CONTROL, GAPPING, REPORTED, conllu, tree
from udgraph import UdgraphError
from udgraph.conllu.writer import render, write_output
from udgraph.outputs import Format, check_folder, check_output, format_for, unless_empty
from udgraph.report.tables.frames import write_frames

GOOD = conllu(tree(CONTROL))
ROWS = GOOD.split("\n", 2)[2]
TABLES = Format.TEXT, Format.TSV, Format.CSV, Format.JSON, Format.PARQUET, Format.XLSX


def corrected_treebank():
    """A parser would give other lemmas, and the enhancer the edge that was removed by hand."""
    sentences = udgraph.enhance([tree(CONTROL, "bank-1"), tree(GAPPING, "bank-2")])
    return conllu(*sentences).replace("|4:nsubj:xsubj", "")


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.conllu").write_text(GOOD)
    return tmp_path / "gold.conllu"


@pytest.fixture
def shell(tmp_path):
    """Runs a line in a folder of someone's work. Gives its result, and the files that changed."""
    work = {
        "bank.conllu": corrected_treebank(),
        "s.txt": "Ann wants to sing.\n",
        "r.csv": "id,text\n1,Ann wants to sing.\n",
        "paper.tex": "\\documentclass{article}\n",
        "index.html": "<!doctype html>\n<title>Home</title>\n",
    }
    for name, text in work.items():
        (tmp_path / name).write_text(text)

    def shell(line):
        line = line.replace("parse ", "parse -m en-fast -l en ")
        script = f'udgraph() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
        result = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True
        )
        assert "Traceback" not in result.stderr
        return result, [
            name for name, text in work.items() if (tmp_path / name).read_text() != text
        ]

    return shell


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("udgraph enhance bank.conllu -o bank.conllu", "bank.conllu:3: this run would discard"),
        ("udgraph enhance -o bank.conllu < bank.conllu", "--replace"),
        ("ln -s bank.conllu link; udgraph enhance link -o ./bank.conllu", "--keep"),
        ("grep -v ^# bank.conllu | udgraph enhance -o bank.conllu", "--add"),
        ("udgraph enhance <(cat bank.conllu) -o bank.conllu", "would discard"),
        ("cat bank.conllu | udgraph enhance /dev/stdin -o bank.conllu", "would discard"),
        ("udgraph parse bank.conllu --input conllu -o bank.conllu", "would discard"),
        ("udgraph parse bank.conllu --input conllu | udgraph enhance -o bank.conllu", "LEMMA"),
        ("udgraph parse bank.conllu -o bank.conllu", "is an input too"),
        ("udgraph parse s.txt -o s.txt", "is an input too"),
        ("udgraph parse s.txt | udgraph enhance -o s.txt", "is not CoNLL-U"),
        ("udgraph parse r.csv | udgraph frames -o r.csv", "did not write"),
        ("udgraph parse missing.txt | udgraph enhance -o bank.conllu", "nothing to write"),
        ("udgraph evaluate bank.conllu bank.conllu --report paper.tex", "writes no .tex"),
        ("udgraph evaluate bank.conllu bank.conllu --table paper.tex", "did not write"),
        ("udgraph show bank.conllu -o paper.tex", "did not write"),
        ("udgraph check bank.conllu --report index.html", "did not write"),
        ("udgraph study a b -o .", "did not write"),
        ("udgraph frames bank.conllu -o x.json", "writes no .json"),
        ("cat bank.conllu | udgraph deepen --depth 2 -o bank.conllu", "through the pipe"),
        ("udgraph enhance bank.conllu >> bank.conllu", "standard output is one of the inputs"),
    ],
)
def test_a_slip_is_refused_and_loses_nothing(shell, line, message):
    result, changed = shell(line)
    assert (result.returncode != 0, changed) == (True, [])
    assert message in result.stderr


def test_a_pipe_that_fails_halfway_replaces_nothing(shell, tmp_path):
    (tmp_path / "half.conllu").write_text(GOOD + "1\tbroken\n")
    line = "udgraph enhance half.conllu | udgraph enhance --skip-invalid -o bank.conllu"
    result, changed = shell(line)
    assert (result.returncode, changed) == (1, [])
    assert "the command before this one failed" in result.stderr


@pytest.mark.parametrize(
    ("option", "is_changed"), [("--replace", True), ("--add control", True), ("--keep", False)]
)
def test_a_run_in_place_that_says_what_to_do(shell, option, is_changed):
    result, changed = shell(f"udgraph enhance bank.conllu {option} -o bank.conllu")
    assert (result.returncode, changed) == (0, ["bank.conllu"] * is_changed)


def test_a_pipeline_may_run_again_with_other_options(shell, tmp_path):
    line = "udgraph parse s.txt | udgraph enhance -o g.conllu"
    result, _ = shell(f"{line} --only case && {line}")
    assert result.returncode == 0
    assert "4:nsubj:xsubj" in (tmp_path / "g.conllu").read_text()


def rewrite(path, change):
    sentences = list(udgraph.read(path))
    output = check_output(path, Format.CONLLU, [path], in_place=True)
    write_output(map(render, change(sentences)), output)


@pytest.mark.parametrize("name", ["bank.conllu", "bank.conllu.gz"])
def test_blank_cells_may_be_filled_in_place(tmp_path, name):
    path = tmp_path / name
    udgraph.write([tree(CONTROL), tree(GAPPING)], path)
    for options in ({"only": []}, {}, {}):  # A copy of the tree is no annotation to keep.
        rewrite(path, lambda sentences, options=options: udgraph.enhance(sentences, **options))
    assert list(udgraph.read(path)) == udgraph.enhance([tree(CONTROL), tree(GAPPING)])


def test_an_empty_node_is_annotation(tmp_path):
    path = tmp_path / "bank.conllu"
    path.write_text(conllu(*udgraph.enhance([tree(GAPPING)])).replace("CopyOf=2", "CopyOf=2|A=b"))
    with pytest.raises(UdgraphError, match="empty nodes would change"):
        rewrite(path, udgraph.enhance)


def test_the_input_is_protected_among_other_inputs(tmp_path):
    path = tmp_path / "bank.conllu"
    path.write_text(corrected_treebank())
    with pytest.raises(UdgraphError, match="DEPS '2:nsubj' would become"):
        rewrite(path, lambda sentences: udgraph.enhance([tree(REPORTED), *sentences]))


@pytest.mark.parametrize(
    ("name", "formats", "expected"),
    [
        ("-", TABLES, Format.TEXT),
        ("facts", TABLES, Format.TEXT),
        ("FACTS.CSV.GZ", TABLES, Format.CSV),
        ("facts.xlsx", TABLES, Format.XLSX),
        ("facts.txt", [Format.TSV], Format.TSV),
        ("run.2", [Format.CONLLU], Format.CONLLU),
        ("/dev/null", [Format.CONLLU], Format.CONLLU),
        *((name, TABLES, None) for name in "x.json x.xls x.cvs x.conllu x.xlsx.gz".split()),  # noqa: SIM905
        *((name, [Format.CONLLU], None) for name in ("x.csv", "x.docx", "x.conllu.zst")),
        ("x.csv", [Format.TSV], None),
        ("-", [Format.PARQUET], None),
    ],
)
def test_the_extension_must_name_what_is_written(name, formats, expected):
    if expected:
        assert format_for(name, formats) is expected
    else:
        with pytest.raises(UdgraphError, match="End the name in"):
            format_for(name, formats)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bare", ROWS.encode()),
        ("spaces", ROWS.replace("\t", " ").encode()),
        ("utf-16", GOOD.encode("utf-16")),
        ("packed.gz", gzip.compress(GOOD.encode())),
        ("cut.conllu.gz", gzip.compress(GOOD.encode())[:20]),
        ("plus", b"# global.columns = ID FORM\n1\tGo\n"),
    ],
    ids=range(6),
)
def test_a_treebank_is_known_by_its_content(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UdgraphError, match="is a CoNLL-U file"):
        check_output(tmp_path / name, Format.HTML)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", b"sent_id,text\n1,Ann sings.\n"),
        ("r.csv.gz", gzip.compress(b"id,text\n1,Ann sings.\n")),
        ("unpacked.csv.gz", b"id,text\n"),
        ("edited.csv", b"sent_id,frame,predicate,copula,checked\r\n1,2,want,,yes\r\n"),
        ("results.csv", b"System,Year,LAS\nours,2020,88.12\n"),
        ("r.jsonl", b'{"sent_id": "1", "text": "Ann sings."}\n'),
        ("notes.txt", b"# Notes: Monday\n\nAnn sings.\n"),
        ("README.md", b"| System | LAS |\n\nudgraph:0.2.0\n\nWhat we make of it.\n"),
        ("logo.svg", b'<svg xmlns="http://www.w3.org/2000/svg"/>'),
        ("broken.xlsx", b"PK"),
        ("broken.parquet", b"PAR1"),
        ("long.txt", b"a\t[b, " * 300_000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_udgraph_did_not_write_is_kept(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "link").symlink_to(name)
    for path in (name, "link"):
        with pytest.raises(UdgraphError, match="did not write"):
            check_output(tmp_path / path, Format.CSV)


def test_other_programs_workbooks_and_parquet_files_are_kept(tmp_path):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table({"text": ["Ann sings."]}), tmp_path / "r.parquet")
    with zipfile.ZipFile(tmp_path / "r.xlsx", "w") as workbook:
        properties = "<dc:creator>udgraph</dc:creator><cp:lastModifiedBy>Ann</cp:lastModifiedBy>"
        workbook.writestr("docProps/core.xml", f'<?xml version="1.0"?>{properties}')
    for name, content in ("r.parquet", Format.PARQUET), ("r.xlsx", Format.XLSX):
        with pytest.raises(UdgraphError, match="did not write"):
            check_output(tmp_path / name, content)


SEARCH = "search 'pattern{V-[nsubj]->S}' bank.conllu"


@pytest.mark.parametrize(
    ("command", "extensions"),
    [
        ("frames bank.conllu -o", "txt tsv csv csv.gz jsonl parquet xlsx"),
        (f"{SEARCH} -o", "txt tsv csv jsonl parquet conllu"),
        (f"{SEARCH} --by V.lemma -o", "txt tsv csv jsonl parquet"),
        (f"{SEARCH} --report", "html"),
        ("evaluate bank.conllu bank.conllu --table", "csv tsv md tex"),
        ("evaluate bank.conllu bank.conllu --report", "html"),
        ("check bank.conllu --report", "html"),
        ("show bank.conllu -o", "svg html tex"),
    ],
)
def test_a_command_replaces_what_it_wrote_but_not_with_nothing(
    tmp_path, monkeypatch, command, extensions
):
    from typer.testing import CliRunner

    from udgraph.cli import app

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    (tmp_path / "bank.conllu").write_text(corrected_treebank())
    (tmp_path / "empty.conllu").touch()
    for output in (tmp_path / f"out.{extension}" for extension in extensions.split()):
        for _ in range(2):
            result = CliRunner().invoke(app, [*shlex.split(command), output.name])
            assert result.exit_code == 0, (output.name, result.exception, result.output)
        written, on_nothing = output.read_bytes(), "empty".join(command.rsplit("bank", 1))
        result = CliRunner().invoke(app, [*shlex.split(on_nothing), output.name])
        assert isinstance(result.exception, UdgraphError), output.name
        assert output.read_bytes() == written


def test_nothing_may_replace_nothing(gold, tmp_path):
    for name, content in ("a", b""), ("b.gz", gzip.compress(b"")), ("c.csv", b"sent_id,frame\n"):
        (tmp_path / name).write_bytes(content)
        assert list(unless_empty([], tmp_path / name)) == []
    with pytest.raises(UdgraphError, match="nothing to write"):
        udgraph.write(iter([]), gold)
    assert gold.read_text() == GOOD


def test_a_study_replaces_only_the_files_of_a_study(tmp_path):
    from udgraph.report.pages.page import sentences_page

    (tmp_path / "confusion.tsv").write_text("Treebank\tGold\tSystem\tCount\n")
    with pytest.raises(UdgraphError, match="did not write"):
        check_folder(tmp_path, ["index.html", "*.tsv"])
    (tmp_path / "index.html").write_text(sentences_page([tree(CONTROL)]))
    check_folder(tmp_path, ["index.html", "*.tsv"])


@pytest.mark.parametrize("command", ["parse", "enhance", "frames", "deepen --depth 2"])
def test_a_read_only_file_is_refused_before_any_work(run, gold, command):
    gold = gold.rename(gold.with_suffix(""))
    gold.chmod(0o444)
    assert "read-only" in run(*command.split(), "-o", gold, stdin="\0", status=1).stderr
    with pytest.raises(UdgraphError, match="read-only"):
        udgraph.write([], gold)
    assert gold.read_text() == GOOD


def test_skipped_sentences_are_not_lost_in_place(run, gold):
    gold.write_text(mixed := GOOD + GOOD.replace("\t0\t", "\t1\t"))
    assert "would lose" in run("enhance", gold, "--skip-invalid", "-o", gold, status=1).stderr
    assert gold.read_text() == mixed


def test_a_profile_does_not_replace_a_parser(run, format_1, examples, tmp_path):
    shutil.copytree(format_1 / "parser", tmp_path / "model")
    result = run("train", "enhancer", examples / "gold.conllu", "-o", "model", status=1)
    assert "would be lost" in result.stderr
    assert udgraph.load(tmp_path / "model", enhance=False)("Ann sings.")


def test_a_trailing_slash_means_a_folder(run, format_1, gold, tmp_path):
    (tmp_path / "a.txt").write_text("Ann sings.")
    parse = "parse", "-m", format_1 / "parser", "-l", "en", "--no-enhance"
    run(*parse, "a.txt", "-o", "out.conllu/")
    assert "Ann" in (tmp_path / "out.conllu/a.conllu").read_text()
    assert "Name them" in run(*parse, "-o", "piped/", stdin="Ann sings.", status=1).stderr
    assert "names a folder" in run("enhance", gold, "-o", "new/", status=1).stderr
    assert not (tmp_path / "new").exists()


def test_what_a_killed_run_left_goes_with_the_next(tmp_path):
    ours, others = [".out.123.partial", ".written.7.partial"], [".else.123.partial", ".out.partial"]
    for name in ours + others:
        (tmp_path / name).write_text("half")
    check_output(tmp_path / "out", Format.TEXT)
    udgraph.write([], tmp_path / "written")
    assert sorted(file.name for file in tmp_path.glob(".*")) == others


def test_the_longest_name_can_be_written(tmp_path):
    udgraph.write([tree(CONTROL)], tmp_path / ("x" * 255))
    assert [file.read_text() for file in tmp_path.iterdir()] == [GOOD]


@pytest.mark.parametrize(
    ("command", "notices"),
    [
        ("enhance -l bg", 1),
        ("frames -l it", 1),
        ("parse -l uk", 1),
        ("parse --profile bg", 1),
        ("enhance -l en", 0),
    ],
)
def test_a_terminal_hears_once_of_a_non_commercial_licence(command, notices):
    ours, theirs = pty.openpty()
    subprocess.run([*COMMAND, *command.split()], input=b"", stderr=theirs, check=True)
    os.write(theirs, b"end")
    heard = b""
    while not heard.endswith(b"end"):
        heard += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert heard.count(b"not for commercial use") == notices


def test_a_log_hears_of_no_licence(run):
    assert run("enhance", "-l", "bg").stderr == ""


@pytest.mark.parametrize("content", [Format.CSV, Format.PARQUET, Format.XLSX])
def test_a_table_with_only_a_header_may_be_replaced_by_another(tmp_path, content):
    path = tmp_path / f"facts.{content.name.lower()}"
    write_frames([], check_output(path, content))
    assert list(unless_empty([], path)) == []
    write_frames(udgraph.iter_frames([tree(CONTROL)]), check_output(path, content))
    with pytest.raises(UdgraphError, match="nothing to write"):
        list(unless_empty([], path))
