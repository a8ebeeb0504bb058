"""Writes small documents and tables for tests, reads them back, and starts runs over them."""

import subprocess
import time

import xlsxwriter

from support.corpora import COMMAND
from udgraph.corpus.read.corpus import InputCorpus
from udgraph.corpus.read.source import ReadOptions

PARAGRAPH = "Ann wants to sing. The boy who lived in Oslo said that it rains. "
FONTS = "Helvetica", "Helvetica-Bold", "Courier"


def documents_of(*paths, **options):
    """The documents, and the faults."""
    parts = list(InputCorpus(list(map(str, paths)), ReadOptions(**options)).parts())
    return [d for part in parts for d in part.documents], [f for part in parts for f in part.faults]


def records_of(*paths, **options):
    """Each document's ID and text, and the faults."""
    documents, faults = documents_of(*paths, **options)
    return [document[:2] for document in documents], faults


def paragraphs_of(path, **options):
    (document,), faults = documents_of(path, **options)
    assert not faults
    return document.text.split("\n\n")


def marked(path):
    """Each mark of a document, with the word at which it begins to hold."""
    (document,), _ = documents_of(path)
    return [(mark, document.text[offset:].split()[0]) for offset, mark in document.marks]


def drawn(text, x=72, y=700, size=10, font="Helvetica"):
    """PDF operators for lines of text, one below the other. The first starts at (x, y)."""
    lines = "".join(f"<{line.encode('cp1252').hex()}> Tj T* " for line in text.split("\n"))
    return f"BT /F{FONTS.index(font)} {size} Tf {size * 1.2} TL {x} {y} Td {lines}ET "


def pdf(*pages, trailer=""):
    """A PDF whose pages have these operators."""
    fonts = "".join(
        f"/F{number} <</Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding>>"
        for number, name in enumerate(FONTS)
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type /Catalog /Pages 2 0 R>>"]
    objects.append(f"<</Type /Pages /Count {len(pages)} /Kids [{kids}]>>")
    for page in pages:
        objects.append(
            "<</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
            f"/Resources <</Font <<{fonts}>>>> /Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    ending = f"trailer\n<</Size {len(objects) + 1} /Root 1 0 R {trailer}>>\nstartxref\n{len(body)}"
    return f"{body}{table}{ending}\n%%EOF".encode()


def workbook(path, **sheets):
    """An Excel file with these rows on each sheet. One whose name is `hidden` is so."""
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name == "hidden":
                sheet.hide()
    return path


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def started(arguments, output, **options):
    """The command, once it has written its first part."""
    command = [*COMMAND, *arguments, "-o", f"{output}/"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
    while not any(output.rglob("*.conllu")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return process


def folder_of(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
