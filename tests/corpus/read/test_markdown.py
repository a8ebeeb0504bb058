import pytest

from tests.documents import paragraphs_of

TEXT = """---
title: Front matter
---
# Floods {#floods}
[![Badge](b.svg)](http://example.org)

The **river** rose[^1] on
[May 3](http://example.org) \\& `fell`.

```python
print(1)
```

    indented_code()

- [x] Boats
- Rafts

> [!NOTE]
> Stay in.

| Town | Depth |
| --- | --- |
| Ely | 2 m |

{% include footer.html %}

[^1]: It often does.
"""


def test_prose_is_kept_and_markup_and_code_are_not(saved):
    assert paragraphs_of(saved("t.md", TEXT.replace("\n", "\r\n"))) == [
        *("Floods", "The river rose on May 3 & fell.", "Boats", "Rafts", "Stay in."),
        *("Town", "Depth", "Ely", "2 m", "It often does."),
    ]


def test_prose_between_two_rules_is_no_front_matter(saved):
    assert paragraphs_of(saved("t.md", "---\n\nIt rose.\n\n---\n")) == ["It rose."]


PANDOC_TABLES = {
    "simple": """
  Town   What happened
  ------ ----------------------
  Ely    The river rose again.
  東京   Nothing
""",
    "without a header": """
  ------ ----------------------
  Town   What happened
  Ely    The river rose again.
  東京   Nothing
  ------ ----------------------
""",
    "multiline": """
  ---------------------
  Town   What
         happened
  ------ --------------
  Ely    The river rose
         again.

  東京   Nothing
  ---------------------
""",
    "grid": """
+------+----------------+
| Town | What happened  |
+======+================+
| Ely  | The river rose |
|      | again.         |
+------+----------------+
| 東京 | -   Nothing    |
+------+----------------+
""",
}


@pytest.mark.parametrize("kind", PANDOC_TABLES)
def test_the_cells_of_pandocs_tables_are_paragraphs(saved, kind):
    cells = "Town", "What happened", "Ely", "The river rose again.", "東京", "Nothing"
    path = saved("t.md", f"Floods\n{PANDOC_TABLES[kind]}\nIt fell.")
    assert paragraphs_of(path) == ["Floods", *cells, "It fell."]


def test_prose_below_a_broken_rule_is_no_table(saved):
    assert paragraphs_of(saved("t.md", "--- --- ---\nRivers rose.\n")) == ["Rivers rose."]


def test_pandocs_attributes_and_dashes_are_no_words(saved):
    text = '![](a.png){width="2in"\nheight="1in"}It [rose]{.underline}---twice.'
    text += "\n\n$$\nx^2\n$$\n\nH~2~O came 3^rd^."
    assert paragraphs_of(saved("t.md", text)) == ["It rose—twice.", "H2O came 3rd."]
