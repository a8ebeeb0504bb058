"""How well documents are read: `python -m benchmarks.documents [agreement|growth]`.

agreement  Writes English text out in each format, and counts the sentences that come out exactly
           as they do from the plain text.
growth     Measures the time and the memory for a document, and for one ten times as long.

The files are written by pandoc, pdflatex, groff and Chromium, which must be on the PATH.
"""

import html
import lzma
import os
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from functools import cache, partial
from pathlib import Path

import xlsxwriter

import udgraph
from support.corpora import COMMAND, DATA, print_table
from support.processes import run

WORDS = 2000
"""From each of the eleven files of text."""
PAGE = """<!DOCTYPE html><meta charset="utf-8"><title>Field notes</title>
<header><a href="/">The Daily Example</a>
<nav><a href="/a">News</a> <a href="/b">Sport</a></nav></header>
<div class="cookie-notice">We use cookies to improve your visit.</div>
<div id="content">{}</div>
<div class="sidebar"><h3>Most read</h3><ul><li><a href="/c">Ten ways to sleep well</a></ul></div>
<footer><p>All rights are reserved.</p></footer>"""


def sample(words=WORDS, start=0.5):
    """Whole paragraphs from the middle of each file. The readers were tuned on the beginnings."""
    for file in sorted(DATA.glob("text/en/*.txt.xz")):
        paragraphs, count = lzma.decompress(file.read_bytes()).decode().split("\n\n"), 0
        for paragraph in paragraphs[int(start * len(paragraphs)) :]:
            if count < words:
                count += len(paragraph.split())
                yield " ".join(paragraph.split())


def call(*command, text=None, cwd=None):
    done = subprocess.run(command, input=text and text.encode(), cwd=cwd, capture_output=True)
    return done.stdout


def markup(paragraphs):
    return "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in paragraphs)


def web_page(paragraphs, file):
    file.write_text(PAGE.format(markup(paragraphs)), "utf-8")


def pandoc(paragraphs, file, to):
    call("pandoc", "-f", "html", "-t", to, "-o", file, text=markup(paragraphs))


def latex(paragraphs, file, options):
    body = call("pandoc", "-f", "html", "-t", "latex", text=markup(paragraphs)).decode()
    file.with_suffix(".tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage[T1]{{fontenc}}\usepackage{{lmodern}}"
        r"\pagestyle{myheadings}\markright{Field notes}\sloppy"
        rf"\begin{{document}}{body}\end{{document}}",
        "utf-8",
    )
    call("pdflatex", "-interaction=batchmode", file.stem, cwd=file.parent)


def groff(paragraphs, file):
    escaped = (paragraph.replace("\\", r"\e").replace("'", r"\[aq]") for paragraph in paragraphs)
    text = ".ds LH Field notes\n" + "".join(f".PP\n\\&{paragraph}\n" for paragraph in escaped)
    file.write_bytes(call("groff", "-Kutf8", "-ms", "-Tpdf", text=text))


def chromium(paragraphs, file):
    page = file.with_suffix(".html")
    page.write_text(
        f'<meta charset="utf-8"><title>Field notes</title>{markup(paragraphs)}', "utf-8"
    )
    flags = ["headless", "disable-gpu", "no-first-run", "disable-background-networking"]
    flags += ["disable-component-update", f"user-data-dir={file.parent / 'profile'}"]
    flags += ["no-sandbox"] * (os.geteuid() == 0)
    call("chromium", *(f"--{flag}" for flag in flags), f"--print-to-pdf={file}", page)


def subtitles(paragraphs, file, pause):
    """Cues of two lines. `pause` is the silence between paragraphs, in seconds."""
    is_webvtt, cues, now = file.suffix == ".vtt", [], 0

    def clock(seconds):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{',.'[is_webvtt]}000"

    for paragraph in paragraphs:
        lines = textwrap.wrap(paragraph, 42, break_long_words=False, break_on_hyphens=False)
        for first in range(0, len(lines), 2):
            text = "\n".join(lines[first : first + 2])
            text = html.escape(text, quote=False) if is_webvtt else text
            cues.append(f"{len(cues) + 1}\n{clock(now)} --> {clock(now + 3)}\n{text}\n\n")
            now += 3
        now += pause
    file.write_text("WEBVTT\n\n" * is_webvtt + "".join(cues), "utf-8")


def workbook(paragraphs, file):
    with xlsxwriter.Workbook(file, {"strings_to_urls": False}) as book:
        book.add_worksheet().write_column(0, 0, ["text", *paragraphs])


WRITERS = {
    "page.html": web_page,
    "pandoc.md": partial(pandoc, to="gfm"),
    "pandoc.docx": partial(pandoc, to="docx"),
    "table.xlsx": workbook,
    "pauses.vtt": partial(subtitles, pause=3),
    "no-pauses.srt": partial(subtitles, pause=0),
    "chromium.pdf": chromium,
    "groff.pdf": groff,
    "latex.pdf": partial(latex, options="11pt"),
    "latex-two-columns.pdf": partial(latex, options="twocolumn"),
}


@cache
def parser():
    return udgraph.load("en-fast", language="en", enhance=False)


@cache
def sentences(paragraph):
    """LaTeX curls quotation marks and joins hyphens, so neither counts as a difference."""
    return [
        sentence.text.translate(str.maketrans("‘’“”–—…", "''\"\"--.")).replace("--", "-")
        for sentence in parser()(paragraph)
    ]


def counted(paragraphs):
    return Counter(sentence for paragraph in paragraphs for sentence in sentences(paragraph))


def scores(expected, texts):
    """The share of the plain text's sentences that were found, and the precision."""
    found = counted(paragraph for text in texts for paragraph in text.split("\n\n"))
    shared = (expected & found).total()
    return 100 * shared / expected.total(), 100 * shared / found.total()


def agreement(folder):
    paragraphs = list(sample())
    expected, rows = counted(paragraphs), []
    for name, write in WRITERS.items():
        write(paragraphs, folder / name)
        texts = (text for _, text in udgraph.read_documents(folder / name))
        rows.append([name, *scores(expected, texts)])
    print(f"{expected.total():,} sentences")
    print_table(["File", "Sentences as from plain text, %", "Precision, %"], rows)


def growth(folder):
    program = "import sys, udgraph; list(udgraph.read_documents(sys.argv[1]))"

    def extracting(name, words):
        WRITERS[name](list(sample(words)), folder / name)
        return run([sys.executable, "-c", program, folder / name])

    def parsing(words):
        (pages := folder / f"pages-{words}").mkdir()
        paragraphs = list(sample(words // 2))
        for first in range(0, len(paragraphs), 10):
            web_page(paragraphs[first : first + 10], pages / f"{first}.html")
        return run([*COMMAND, "parse", "-m", "en-fast", "-l", "en", pages, "-o", f"{pages}-out/"])

    def row(name, measure):
        start, *rest = map(measure, (2, WORDS, 10 * WORDS))  # The first is the cost of starting.
        seconds = (cost.cpu - start.cpu for cost in rest)
        return name, *seconds, *(round(cost.megabytes - start.megabytes) for cost in rest)

    rows = [row(name, partial(extracting, name)) for name in (*list(WRITERS)[:5], "latex.pdf")]
    rows.append(row("`parse` on a folder of pages, with half the words", parsing))
    print_table(["File", "CPU s", "CPU s, ten times", "MB", "MB, ten times"], rows)


if __name__ == "__main__":
    parts = {"agreement": agreement, "growth": growth}
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1] if sys.argv[1:] else "agreement"](Path(scratch))
