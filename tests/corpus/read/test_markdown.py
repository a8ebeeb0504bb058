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
