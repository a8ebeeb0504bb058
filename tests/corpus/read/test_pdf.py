import base64
import zlib
from pathlib import Path

import pytest

from tests.documents import drawn, marked, paragraphs_of, pdf
from udgraph import InputError, LimitError, UdgraphWarning
from udgraph.corpus.read import pdf_lines

PICTURE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
ENDING = "Town Hall, where the council was waiting for news of\nthe boats."
FULL = "The council met again on the next day and spoke of the"


def test_a_sentence_runs_over_a_page_past_its_running_head_and_a_footnote(saved):
    def page(number, body):
        return drawn("Annual report", y=750) + body + drawn(f"Page {number} of 2", x=280, y=40)

    first = drawn("Floods", y=720, size=16) + drawn(
        f"{FULL}\n{FULL} wide\nand muddy river near the"
    )
    note = drawn("1", y=103, size=5) + drawn("It often does.", x=77, y=100, size=8)
    path = saved("t.pdf", pdf(page(1, first + note), page(2, drawn("old town, and\nthe boats."))))
    sentence = f"{FULL} {FULL} wide and muddy river near the old town, and the boats."
    assert paragraphs_of(path) == ["Floods", sentence, "It often does."]
    assert marked(path) == [("# page = 1", "Floods"), ("# page = 2", "old"), ("# page = 1", "It")]


def test_a_short_line_goes_on_after_a_page_break_if_it_stops_in_a_sentence(saved):
    content = pdf(drawn(f"{FULL} flood.\nThen it went to"), drawn("Ely."))
    assert paragraphs_of(saved("t.pdf", content)) == [f"{FULL} flood. Then it went to Ely."]


@pytest.mark.parametrize("body", ["It rose on day {}.", FULL + "\nflood on day {}."])
def test_pages_that_are_nearly_alike_keep_their_text(saved, body):
    bodies = [body.format(day) for day in range(4)]
    found = paragraphs_of(saved("t.pdf", pdf(*map(drawn, bodies))))
    assert " ".join(found).split() == " ".join(bodies).split()


def test_columns_are_read_one_after_the_other(saved):
    left = "The river rose in the night, and by the morning it had\n"
    left += "reached the wide and well worn steps of the very old"
    content = pdf(drawn(left, x=50) + drawn(ENDING, x=320))
    assert paragraphs_of(saved("t.pdf", content)) == [f"{left} {ENDING}".replace("\n", " ")]


def test_items_and_cells_are_paragraphs_and_code_and_contents_are_left_out(saved):
    parts = [
        drawn("Floods . . . . . . . . . . . . 3", y=640),
        drawn("Supplies", y=612, font="Helvetica-Bold"),
        drawn(f"{FULL}\nflood.\nBring these:\n• boats\n• rafts", y=600),
        drawn("print(depth)\nexit()", y=530, font="Courier"),
        drawn("Town", y=500) + drawn("Depth", x=200, y=500),
        drawn("Ely", y=488) + drawn("2 m", x=200, y=488),
        "q 0 1 -1 0 30 300 cm " + drawn("DRAFT COPY", x=0, y=0) + "Q",
    ]
    assert paragraphs_of(saved("t.pdf", pdf("".join(parts)))) == [
        *("Supplies", f"{FULL} flood.", "Bring these:", "boats", "rafts"),
        *("Town", "Depth", "Ely", "2 m"),
    ]


def test_a_typewritten_document_is_no_code(saved):
    content = pdf(drawn(FULL + "\nflood.", font="Courier"))
    assert paragraphs_of(saved("t.pdf", content)) == [f"{FULL} flood."]


def test_a_hyphen_stays_only_in_a_word_that_has_one(saved):
    lines = [
        "The council and the well-known mayor, pre- and post-war, met the coun-",
        "cil of the next town, where they were greeted at once by a very well-",
        "known singer, who had come all the way from the capital for the cele-",
        "bration of the treaty, and who spoke to them at length about the short-",
        "and long-term plans that had been agreed on by the famous new Anglo-",
        "French board.",
    ]
    (text,) = paragraphs_of(saved("t.pdf", pdf(drawn("\n".join(lines)))))
    wanted = "council of", "well-known singer", "celebration", "short- and", "Anglo-French"
    assert [words for words in wanted if words not in text] == []


def test_arabic_that_chromium_printed_is_in_reading_order_without_its_heads():
    path = Path(__file__).parents[2] / "data" / "arabic.pdf"
    assert paragraphs_of(path) == ["قرأ الطالب 25 صفحة من كتاب Python في المكتبة."]


def test_a_scanned_page_among_others_is_named(saved):
    with pytest.warns(UdgraphWarning, match="the first is page 2"):
        assert paragraphs_of(saved("t.pdf", pdf(drawn("It rose."), PICTURE))) == ["It rose."]


LOCK = f"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}>>>"


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        (pdf(PICTURE), InputError, "may be a scan. Add a text layer"),
        (pdf(drawn("Hi"), trailer=LOCK), InputError, "locked"),
        (pdf(drawn("Hi"))[:100], InputError, "damaged"),
        (pdf("", "", ""), LimitError, "may have 2 pages"),
    ],
    ids=["scan", "locked", "cut short", "long"],
)
def test_a_pdf_that_cannot_be_read_says_why(saved, monkeypatch, content, kind, message):
    monkeypatch.setattr(pdf_lines, "MOST_PAGES", 2)
    with pytest.raises(kind, match=f"t.pdf: .*{message}"):
        paragraphs_of(saved("t.pdf", content))


def packed(operators, dictionary="/Filter /FlateDecode", encode=zlib.compress):
    """A PDF of one page. PDFium finds its objects though they have moved."""
    content = encode(operators.encode())
    stream = f"<</Length {len(content)} {dictionary}>>\nstream\n".encode() + content
    return pdf("X").replace(b"<</Length 1>>\nstream\nX", stream)


@pytest.mark.parametrize(
    ("filters", "encode"),
    [
        ("/FlateDecode", zlib.compress),
        ("[/FlateDecode /FlateDecode]", lambda data: zlib.compress(zlib.compress(data))),
        (
            "[/ASCII85Decode /FlateDecode]",
            lambda data: base64.a85encode(zlib.compress(data)) + b"~>",
        ),
    ],
)
def test_a_page_that_unpacks_past_the_limit_is_refused(saved, monkeypatch, filters, encode):
    monkeypatch.setattr(pdf_lines, "LARGEST_STREAM", 10_000)
    small, vast = (
        packed(drawn("It rose.") + "0 0 m 9 9 l S " * count, f"/Filter {filters}", encode)
        for count in (500, 1000)
    )
    assert paragraphs_of(saved("t.pdf", small)) == ["It rose."]
    with pytest.raises(LimitError, match=r"t\.pdf: apart from pictures, a page"):
        paragraphs_of(saved("t.pdf", vast))


def test_a_picture_may_unpack_to_more(saved, monkeypatch):
    monkeypatch.setattr(pdf_lines, "LARGEST_STREAM", 10_000)
    picture = b"9 0 obj <</Subtype/Image /Filter/FlateDecode>> stream\n%b\nendstream endobj"
    content = pdf(drawn("It rose.")) + b"\n" + picture % zlib.compress(bytes(20_000))
    assert paragraphs_of(saved("t.pdf", content)) == ["It rose."]
