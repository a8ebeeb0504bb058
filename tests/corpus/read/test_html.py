import pytest

from tests.documents import paragraphs_of
from udgraph import InputError

ARTICLE = """<h1>Floods <a href="#floods">¶</a></h1>
<p>The <b>riv</b>er rose<sup><a href="#n">[1]</a></sup>
   on <a href="/may">May&nbsp;3</a> &amp; fell.<!-- Check this. --><script>track()</script>
<pre>print(1)</pre><p>Call <code>rescue</code> now.<br><br>Stay in.<span hidden>Unseen</span>
<ul><li>Boats<ul><li>Small</ul>and rafts<li><a href="/ann">Ann Lee</a><li>Sand</ul>
<table><tr><th>Town<td>Ely</table><h2 id="cookies">Cookies</h2><p>They were sent."""
PARAGRAPHS = [
    *("Floods", "The river rose on May 3 & fell.", "Call rescue now.", "Stay in."),
    *(
        "Boats",
        "Small",
        "and rafts",
        "Ann Lee",
        "Sand",
        "Town",
        "Ely",
        "Cookies",
        "They were sent.",
    ),
]
PAGES = {
    "bare": "{}",
    "semantic": """<title>News</title><style>p {{}}</style><header>The Daily</header>
        <nav>Home</nav><main><article>{}</article></main><div>Buy it.</div><footer>Bye.</footer>""",
    "classes": """<div class="cookie-bar">We use cookies.</div><div class="has-sidebar">{}
        <div id="sidebar">Most read.</div></div><div class="site-footer">Bye.</div>""",
    "blog": """<div class="post category-social">{}</div><div class="comment-nav">
        Older comments, and other things that come to more than the post itself does,
        as is often so where a post is short and its surroundings go on and on and on.</div>""",
    "writer": """<div title="header"><p>Report</div>{}<div title="footer"><p>Bye.</div>""",
    "old": """<table><td><b>Menu</b><ul><li><a href="a">Home</a><li><a href="b">News</a></ul>
        <td></table></body><form>{}</form><p><a href="a">Back</a> | <a href="b">Next</a>""",
}


@pytest.mark.parametrize("page", PAGES)
def test_the_content_is_kept_and_what_surrounds_it_is_not(saved, page):
    assert paragraphs_of(saved("t.html", PAGES[page].format(ARTICLE))) == PARAGRAPHS


@pytest.mark.parametrize(
    ("declared", "encoding", "option"),
    [
        ("iso-8859-1", "cp1252", "utf-8"),
        ("iso-8859-1", "utf-8", "utf-8"),
        ("no-such", "cp1252", "cp1252"),
        ("utf-8", "utf-16", "utf-16"),
    ],
)
def test_encodings(saved, declared, encoding, option):
    page = saved("t.html", f'<meta charset="{declared}"><p>“Café”'.encode(encoding))
    assert paragraphs_of(page, encoding=option) == ["“Café”"]


def test_a_wrapped_line_of_chinese_gains_no_space(saved):
    assert paragraphs_of(saved("t.html", "<p>他们\n  唱歌。<p>café\nau lait")) == [
        "他们唱歌。",
        "café au lait",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<div id=app></div><script>start()</script>", "until its scripts run"),
        (b"<p>Caf\xe9", "--encoding"),
        ("<div>" * 5000 + "Deep", "nested too deeply"),
    ],
    ids=range(3),
)
def test_a_page_that_cannot_be_read_says_why(saved, content, message):
    with pytest.raises(InputError, match=message):
        paragraphs_of(saved("t.html", content))
