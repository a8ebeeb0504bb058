"""The scorer against udeval and the papers, and its report.

python -m benchmarks.scoring official|table|speed|report|chains|study
"""

import lzma
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import udgraph
from support.corpora import (
    COMMAND,
    DATA,
    SHARED,
    print_table,
    read_tsv,
    reference,
    sentences_of,
    udeval,
)
from support.processes import run

CONLL = DATA / "conll2018"
BASELINE = CONLL / "udpipe-baseline"


def differences(gold, system):
    ours = udgraph.evaluate(gold, system, like_udeval=True).metrics
    theirs = udeval(gold, system)
    return ours, [name for name in ours if f"{100 * ours[name].f1:.2f}" != f"{theirs[name]:.2f}"]


def official():
    """Prints only what differs."""
    published = {row.pop("treebank"): row for row in reference("conll2018-baseline.tsv")}
    rows, files = [], sorted(BASELINE.iterdir())
    for path in files:
        name = path.name.split(".")[0]
        ours, unlike = differences(
            *(list(udgraph.read(p)) for p in (CONLL / "gold" / path.name, path))
        )
        off = {m: round(100 * ours[m].f1, 2) - float(value) for m, value in published[name].items()}
        off = [f"{metric} {by:+.2f}" for metric, by in off.items() if abs(by) > 0.001]
        if unlike or off:
            rows.append([name, " ".join(unlike), ", ".join(off)])
    for treebank in ("en_ewt", "cs_cac", "fr_sequoia", "lv_lvtb"):
        gold = sentences_of(treebank, "test")
        if unlike := differences(gold, udgraph.enhance(gold))[1]:
            rows.append([f"{treebank}, enhanced", " ".join(unlike), ""])
    print_table(
        [f"Of {len(files)} runs and 4 enhanced files", "Unlike udeval", "Unlike 2018"], rows
    )


def table():
    """One command for all the runs of 2018, against their published scores."""
    published = {row.pop("treebank"): row for row in reference("conll2018-baseline.tsv")}
    with tempfile.TemporaryDirectory() as scratch:
        command = [*COMMAND, "evaluate", CONLL / "gold", BASELINE, "-j", "2"]
        subprocess.run([*command, "--table", f"{scratch}/table.tsv"], check=True)
        *rows, _ = read_tsv(f"{scratch}/table.tsv")
    same = [
        float(row[metric]) == float(value)
        for row in rows
        for metric, value in published[row["Treebank"]].items()
    ]
    print(f"{len(rows)} treebanks: {sum(same)} of {len(same)} scores are the published ones")


def speed():
    """On a parser's output from raw text, where few sentences equal the gold ones."""
    names = [f"{name}.conllu.xz" for name in ("en_ewt", "en_gum", "fr_gsd", "fi_ftb", "ca_ancora")]
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in ("gold.conllu", "system.conllu")]
        for file, folder in zip(files, (CONLL / "gold", BASELINE), strict=True):
            file.write_bytes(b"".join(lzma.decompress((folder / n).read_bytes()) for n in names))
        words = sum(len(sentence.words) for sentence in udgraph.read(files[0]))
        ours = run([*COMMAND, "evaluate", *files])
        peer = run([Path(sys.executable).with_name("udeval"), "-v", *files])
    print_table(
        ["Words", "Times as fast as udeval", "Share of its memory", "Seconds", "udeval's seconds"],
        [[words, peer.cpu / ours.cpu, ours.megabytes / peer.megabytes, ours.cpu, peer.cpu]],
    )


def report():
    """The report of one and of three systems on English EWT, in Chromium."""
    from playwright.sync_api import sync_playwright

    folders = "gold", "udpipe-baseline", "hit-scir", "udpipe-future"
    gold, *systems = (CONLL / folder / "en_ewt.conllu.xz" for folder in folders)
    rows = []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for count in (1, 3):
            file = Path(scratch, f"{count}.html")
            command = [*COMMAND, "evaluate", gold, *systems[:count], "--report", file]
            subprocess.run(command, check=True, capture_output=True)
            page = browser.new_page(offline=True)
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            page.goto(file.as_uri())
            page.wait_for_selector("article svg")
            metrics = session.send("Performance.getMetrics")["metrics"]
            seconds = next(m["value"] for m in metrics if m["name"] == "TaskDuration")
            rows.append([count, file.stat().st_size / 1e6, seconds])
    print_table(["Systems", "MB", "CPU seconds of the page, to its first drawings"], rows)


def chains():
    rows = []
    for name in ("en_ewt", "en_gum", "en_lines"):
        files = [folder / f"{name}.conllu.xz" for folder in (CONLL / "gold", BASELINE)]
        scores = udgraph.evaluate(*files, exact_relations=True, same_segmentation=True)
        rows.append([f"{name}, sentences split alike", scores.compchains])
    gold = list(udgraph.read(CONLL / "gold" / "fr_spoken.conllu.xz"))
    parser = udgraph.load(next(DATA.glob("udpipe/french-spoken*")), enhance=False)
    system = parser("\n".join(sentence.text for sentence in gold), "lines")
    scores = udgraph.evaluate(gold, system, exact_relations=True)
    rows.append(["fr_spoken, one sentence a line", scores.compchains])
    f1s = (
        (name, [c.weighted_f1, *(c.classes[n].f1 for n in ("R", "RC", "RX"))]) for name, c in rows
    )
    print_table(
        ["UDPipe", "Weighted", "R", "RC", "RX"], [[n, *(f"{v:.3f}" for v in f)] for n, f in f1s]
    )


def study():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[2] if sys.argv[2:] else scratch)
        options = ["--exact-relations", "--same-segmentation", "--treebanks", DATA / "ud2.2"]
        options += ["--word-order", SHARED / "reference" / "word-order.tsv", "-o", folder]
        started = time.monotonic()
        subprocess.run([*COMMAND, "study", CONLL / "gold", BASELINE, *options], check=True)
        print(f"{time.monotonic() - started:.0f} s")
        for name in ("table3-r2", "figures5-6-r2", "word-order"):
            lines = (folder / f"{name}.tsv").read_text("utf-8").splitlines()
            print_table(lines[0].split("\t"), [line.split("\t") for line in lines[1:]])


if __name__ == "__main__":
    {job.__name__: job for job in (official, table, speed, report, chains, study)}[sys.argv[1]]()
