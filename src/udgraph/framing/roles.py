"""The roles of arguments, with passives turned back into actives."""

from functools import lru_cache

SUBJECT = "subject"
OBJECT = "object"
INDIRECT_OBJECT = "indirect_object"
COMPLEMENT = "complement"
OBLIQUE = "oblique"

_ROLES = {
    "nsubj": SUBJECT,
    "csubj": SUBJECT,
    "obj": OBJECT,
    "iobj": INDIRECT_OBJECT,
    "ccomp": COMPLEMENT,
    "xcomp": COMPLEMENT,
    "obl": OBLIQUE,
}


@lru_cache(maxsize=10_000)
def role_of(label: str) -> str:
    """The role that an edge gives its dependent, or the empty string if that is no argument."""
    relation, *subtypes = label.split(":")
    role = _ROLES.get(relation, "")
    if role == SUBJECT and "pass" in subtypes:
        return OBJECT
    return SUBJECT if role == OBLIQUE and subtypes[:1] == ["agent"] else role
