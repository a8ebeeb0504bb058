import io
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.documents import paragraphs_of
from udgraph import InputError, LimitError
from udgraph.corpus.read import office

EDITED = f"""<w:p {nsdecls("w")}><w:r><w:t xml:space="preserve">Ann </w:t></w:r>
<w:del><w:r><w:delText>hums</w:delText><w:tab/></w:r></w:del>
<w:ins><w:r><w:t>sings</w:t></w:r></w:ins>
<w:r><w:rPr><w:vanish/></w:rPr><w:t>secretly</w:t></w:r><w:r><w:tab/>
<w:instrText>REF x</w:instrText>
</w:r><w:hyperlink><w:r><w:t>well</w:t><w:noBreakHyphen/><w:t>known songs.</w:t></w:r></w:hyperlink>
<w:r><w:pict><w:txbxContent><w:p><w:r><w:t>In a box.</w:t></w:r></w:p></w:txbxContent></w:pict>
<w:footnoteReference w:id="1"/></w:r></w:p>"""
NOTES = f"""<w:footnotes {nsdecls("w")}><w:footnote w:id="1"><w:p><w:r><w:footnoteRef/></w:r>
<w:r><w:t>A note.</w:t></w:r></w:p></w:footnote></w:footnotes>"""


def test_prose_is_read_in_order_and_the_rest_is_left_out(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running head"
    for style in ("toc 1", "Source Code"):
        document.add_paragraph(
            "No prose", document.styles.add_style(style, WD_STYLE_TYPE.PARAGRAPH)
        )
    document.add_heading("Songs")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Merged"
    table.cell(1, 1).text = "Cell"
    document.add_paragraph("An item", "List Bullet")._p.addnext(parse_xml(EDITED))
    notes = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, NOTES.encode())
    document.part.relate_to(notes, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(path := tmp_path / "t.docx")
    assert paragraphs_of(path) == [
        *("Songs", "Merged", "Cell", "An item"),
        *("Ann sings well-known songs.", "In a box.", "A note."),
    ]


def archive(size):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " " * size)
    return data.getvalue()


@pytest.mark.parametrize("suffix", [".docx", ".xlsx"])
@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), InputError, "locked"),
        (b"\xd0\xcf\x11\xe0", InputError, "Office 97. Save it as"),
        (b"", InputError, "damaged"),
        (archive(1000), InputError, "damaged"),
        (archive(1001), LimitError, "may unpack to"),
    ],
    ids=["locked", "old", "empty", "parts missing", "huge"],
)
def test_an_office_file_that_cannot_be_read(saved, monkeypatch, suffix, content, kind, message):
    monkeypatch.setattr(office, "MOST_XML", 1000)
    with pytest.raises(kind, match=f"t{suffix}: .*{message}"):
        paragraphs_of(saved(f"t{suffix}", content))
