"""Reads the prose of a web page, without its markup, code and navigation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from lxml import etree

from udgraph.corpus.read.source import LARGEST_MARKUP, InputFile
from udgraph.corpus.read.spans import Span, ends_sentence, space_between
from udgraph.files import is_undecoded, undecodable
from udgraph.parse.text.passages import Document


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p "
    "pre section summary table tbody td tfoot th thead tr ul"
)
_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_NO_PROSE = _names(
    "annotation annotation-xml audio button canvas datalist iframe map noframes noscript "
    "object pre rp rt script select style svg template textarea title video xmp"
)
_AROUND_CONTENT = _names("aside footer header")
_NAVIGATION = _names("dialog menu nav")
_NAVIGATION_ROLES = _names(
    "alertdialog banner complementary contentinfo dialog doc-backlink doc-noteref doc-toc menu "
    "menubar navigation search toolbar"
)
_NAVIGATION_NAME = re.compile(
    r"(?:^|[\s_-])(?:ads?|advert\w*|breadcrumbs?|consent|cookies?|footer|masthead|menu|"
    r"nav(?:bar|header|footer|igation|box)?|newsletter|pager|pagination|related|share|sharing|"
    r"sidebar|skip|social|toc|toolbar)(?:$|[\s_-])",
    re.IGNORECASE,
)
_TOPIC = re.compile(r"(?:category|has|no|tag|with)-")
"""Opens a class that says what an element is about or stands beside, and not what it is."""
_UNSEEN_CLASSES = _names(
    "footnote-backref footnote-ref headerlink mw-editsection noprint screen-reader-text sr-only "
    "visually-hidden"
)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_WRAP = re.compile(r"(?<=([^\0-\x7f]))[ \t\r]*+\n\s*+(?=(\S))")
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*(?:charset|encoding) *= *["']?([\w-]+)""", re.I)
_AS_BROWSERS_READ = {
    **dict.fromkeys(("ascii", "iso-8859-1", "latin1", "us-ascii"), "cp1252"),
    "euc-kr": "cp949",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "utf-16": "utf-8",  # A declaration that could be read as ASCII is not in UTF-16.
}
"""Where the Encoding Standard gives a name another meaning than Python does."""
_LONGEST_LABEL = 30
_LINE_BREAK = "\0"
"""Stands for `<br>` while a paragraph's other white space is collapsed."""


class _Block(NamedTuple):
    text: str
    tag: str
    has_links: bool
    unlinked: str
    """Its text outside of links."""


def read(source: InputFile) -> Iterator[Document]:
    """The headings, paragraphs, list items and table cells of a page's main content."""
    markup = _decode(source)
    root = _parse(markup, source)
    _remove_navigation(root)
    blocks = list(_without_link_lists(list(_blocks(root))))
    if not blocks and "<script" in markup:
        raise source.error(
            "this page has no text until its scripts run. Open it in a browser, and save it there."
        )
    yield source.document(Span(block.text) for block in blocks)


def fragment_spans(markup: str, source: InputFile) -> Iterator[Span]:
    """The paragraphs of markup that is all content, and has no navigation."""
    return (Span(block.text) for block in _blocks(_parse(markup, source)))


def _decode(source: InputFile) -> str:
    """Scrapers save a page as UTF-8 whatever it declares, so that is tried first."""
    data = source.data(LARGEST_MARKUP)
    declared = _CHARSET.search(data, 0, 10_000)
    label = declared[1].decode().lower() if declared else "utf-8"
    for encoding in ("utf-8-sig", _AS_BROWSERS_READ.get(label, label), source.options.encoding):
        with suppress(LookupError, ValueError):
            if not is_undecoded(markup := data.decode(encoding)):
                return markup
    raise source.error(undecodable(source.options.encoding))


def _parse(markup: str, source: InputFile) -> Any:
    """The tree of a page, without what no reader sees as prose."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # libxml2 would drop what follows a premature end tag, where browsers read on.
    markup = re.sub(r"(?i)</(?:body|html)\s*>", "", markup)
    root = etree.fromstring(markup.encode() + b"<p>", parser)
    if any(error.type == etree.ErrorTypes.ERR_RESOURCE_LIMIT for error in parser.error_log):
        raise source.error(
            "its elements are nested too deeply. Look for tags that are never closed."
        )
    for element in [element for element in root.iterdescendants() if _is_unseen(element)]:
        _empty(element)
    return root


def _is_unseen(element: Any) -> bool:
    get = element.get
    if element.tag == "sup" and element.find("a") is not None:  # The mark of a footnote.
        return True
    if element.tag == "a" and len(element) == 0 and (element.text or "").strip() in ("¶", "#", "§"):
        return True
    return (
        element.tag in _NO_PROSE
        or get("hidden") not in (None, "until-found")
        or bool(_UNSEEN_STYLE.search(get("style", "")))
        or not _UNSEEN_CLASSES.isdisjoint(get("class", "").split())
    )


def _empty(element: Any) -> None:
    """The element stays, so that a block still parts the text before it from that after it."""
    element.clear(keep_tail=True)


def _remove_navigation(root: Any) -> None:
    """Empty the menus, banners and side bars, and all that lies outside of `<main>`."""
    sizes = _text_sizes(root)
    mains = {main for main in root.xpath("//main | //*[@role='main']") if sizes[main]}
    holders = {holder for main in mains for holder in (main, *main.iterancestors())}
    # The page's title may stand in a header above its content.
    heading = None if any(main.find(".//h1") is not None for main in mains) else root.find(".//h1")
    titles = set() if heading is None else {heading, *heading.iterancestors("header")}
    waiting = [(root, False)]
    while waiting:
        element, in_content = waiting.pop()
        in_content = in_content or element in mains or element.tag == "article"
        for child in element:
            # A name such as "sidebar-left" is also given to what wraps the whole page.
            is_wrapper = len(child) > 1 and sizes[child] > sizes[root] / 2
            is_outside = element in holders and not in_content and child not in titles
            if child not in holders and (
                _is_landmark(child, in_content or child in titles)
                or (not is_wrapper and (is_outside or _is_named_as_navigation(child)))
            ):
                _empty(child)
            else:
                waiting.append((child, in_content))


def _text_sizes(root: Any) -> dict[Any, int]:
    """For each element, the number of characters within it that are in no link."""
    sizes: dict[Any, int] = {}
    for element in reversed(list(root.iter())):
        inner = sum(sizes[child] + len((child.tail or "").strip()) for child in element)
        sizes[element] = 0 if element.tag == "a" else inner + len((element.text or "").strip())
    return sizes


def _is_landmark(element: Any, in_content: bool) -> bool:
    """Whether an element's tag or role says that it is not the page's content."""
    if element.tag in _AROUND_CONTENT and not in_content:
        # A header that was never closed holds the rest of the page.
        return element.find(".//article") is None or element.tag == "aside"
    if element.tag == "div" and element.get("title") in ("header", "footer"):  # By LibreOffice.
        return True
    return element.tag in _NAVIGATION or element.get("role") in _NAVIGATION_ROLES


def _is_named_as_navigation(element: Any) -> bool:
    if element.tag not in _BLOCKS or element.tag in ("article", "body"):
        return False
    names = [name for name in element.get("class", "").split() if not _TOPIC.match(name)]
    # Generators make the ID of a section or a heading from its title, which may be "Cookies".
    if not (element.tag in _HEADINGS or "section" in (element.tag, *names)):
        names.append(element.get("id", ""))
    return any(map(_NAVIGATION_NAME.search, names))


def _blocks(root: Any) -> Iterator[_Block]:
    parts: list[str] = []
    unlinked: list[str] = []
    open_tags, links = [""], 0
    for event, element in etree.iterwalk(root, ("start", "end")):
        is_start = event == "start"
        if element.tag in _BLOCKS:
            text = _WRAP.sub(lambda match: space_between(match[1], match[2]), "".join(parts))
            for paragraph in re.split(rf"{_LINE_BREAK}\s*{_LINE_BREAK}", text):
                if paragraph := " ".join(paragraph.split()).replace(_LINE_BREAK, "\n").strip():
                    has_links = len(unlinked) < len(parts)
                    yield _Block(paragraph, open_tags[-1], has_links, "".join(unlinked))
            parts, unlinked = [], []
            if is_start:
                open_tags.append(element.tag)
            else:
                open_tags.pop()
        elif element.tag == "a" and "href" in element.attrib:
            links += 1 if is_start else -1
        text = element.text if is_start else element.tail
        if text := _LINE_BREAK if is_start and element.tag == "br" else text:
            parts.append(text)
            if not links:
                unlinked.append(text)


def _without_link_lists(blocks: list[_Block]) -> Iterator[_Block]:
    """Leave out the blocks that are nothing but links, and the label above a run of them.

    One link among other items or cells is a name, and stays.
    """
    links = [False, *map(_is_all_links, blocks), False, False]
    for number, block in enumerate(blocks, 1):
        if links[number]:
            is_kept = block.tag in ("dt", "li", "td", "th") and not any(
                links[number - 1 : number + 2 : 2]
            )
        else:
            is_label = len(block.text) < _LONGEST_LABEL and not ends_sentence(block.text)
            is_kept = block.tag == "h1" or not (
                is_label and links[number + 1] and links[number + 2]
            )
        if is_kept:
            yield block


def _is_all_links(block: _Block) -> bool:
    is_prose = block.tag in _HEADINGS or ends_sentence(block.text)
    return block.has_links and not is_prose and not any(map(str.isalpha, block.unlinked))
