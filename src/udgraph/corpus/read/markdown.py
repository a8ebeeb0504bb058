"""Reads the prose of a Markdown file, by way of the HTML that it stands for."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from udgraph.corpus.read.html import fragment_spans
from udgraph.corpus.read.source import LONGEST_DOCUMENT, InputFile
from udgraph.parse.text.passages import Document

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+) *\n(?=\S).*?\n(?:\1|\.\.\.) *$", re.S | re.M)
_DIRECTIVES = re.compile(
    r"^ *(?::::.*|\{%.*%\}|\{\{.*\}\}|\{:.*\}) *$"  # Lines for Pandoc, Jekyll, Hugo and mdBook.
    r"|(?<=^> )\[![A-Z]+\] *$"  # GitHub's "[!NOTE]".
    r"| \{[#.][\w .#=-]+\} *$",  # A heading's attributes.
    re.MULTILINE,
)


def read(source: InputFile) -> Iterator[Document]:
    """CommonMark, with GitHub's additions and the commonest ones of site generators."""
    renderer = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    for plugin in (admon_plugin, deflist_plugin, footnote_plugin, tasklists_plugin):
        renderer.use(plugin)
    text = _DIRECTIVES.sub("", _FRONT_MATTER.sub("", source.text(LONGEST_DOCUMENT)))
    yield source.document(fragment_spans(renderer.render(text), source))
