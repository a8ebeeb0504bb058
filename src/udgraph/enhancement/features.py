"""What the filter knows of a candidate edge and of a label.

Saved profiles depend on the order of these columns: new ones go last, in a new profile format.
"""

from collections.abc import Sequence
from functools import lru_cache

from udgraph.conllu import universal
from udgraph.conllu.nodes import feature_map
from udgraph.enhancement.classifier import FeatureRow
from udgraph.enhancement.draft import Link, Node
from udgraph.enhancement.labels.templates import LabelChoice, LabelQuery

_AGREEMENT = ("Number", "Person", "Case", "Gender")
_PARALLEL = ("VerbForm", "Tense", "Mood", "Number", "Person", "Case")
_OF_ANY_TREE_EDGE = ("", "", "", "", "", False, False, False, False, 1.0)


def edge_features(link: Link, treebank: str) -> FeatureRow:
    head, dependent = link.head, link.dependent
    source = link.source or link
    # The node through which the rule came: a first conjunct, a control verb or a relativiser.
    via = source.head if source.dependent is dependent else source.dependent
    relation = universal(link.deprel)
    roles, via_roles = head.roles, via.roles
    feats, dependent_feats, via_feats = head.feats, dependent.feats, via.feats
    finite = roles["aux"][0] if "aux" in roles else head
    first_child = min([group[0].place for group in roles.values()]) if roles else head.place
    return (
        # Heinecke's seven features
        link.rule,
        treebank,
        link.deprel,
        head.word.upos,
        head.deprel,
        dependent.place - dependent.head.place,
        dependent.place - head.place,
        # How the candidate came about
        link.kind,
        source.rule,
        source.deprel,
        # The three nodes
        *(head.lemma, feats.get("VerbForm", ""), feats.get("Mood", ""), head.is_passive),
        *(dependent.word.upos, dependent.deprel, dependent.lemma, dependent_feats.get("Case", "")),
        *(
            dependent_feats.get("PronType", ""),
            dependent.head.word.upos,
            dependent.lemma_of("case"),
        ),
        *(via.word.upos, via.deprel, via.lemma, via_feats.get("VerbForm", ""), via.is_passive),
        # Their order
        *(dependent.place - via.place, head.place - via.place, head.place - first_child),
        dependent.place - first_child,
        # What they already have
        *(relation in roles, head.has_subject, "obj" in roles, "aux" in roles, "cop" in roles),
        *("det" in roles, "case" in roles, "punct" in roles, "conj" in roles, len(roles)),
        *(
            head.lemma_of("cc"),
            head.lemma_of("mark"),
            dependent.lemma_of("cc"),
            via.lemma_of("mark"),
        ),
        *("obj" in via_roles, "iobj" in via_roles, via.has_subject, "aux" in via_roles),
        *("cop" in via_roles, "ccomp" in roles or "xcomp" in roles, "expl" in roles),
        *("punct" in dependent.roles, dependent.has_subject, "cc" in dependent.roles),
        *(_left_of(head), len(via_roles.get("conj", ())), _between(link, via)),
        # How alike they are
        head.word.upos == via.word.upos,
        dependent.word.upos == via.word.upos,
        head.word.xpos == via.word.xpos,
        *_agree(finite.word.feats, dependent.word.feats, _AGREEMENT),
        *_agree(head.word.feats, via.word.feats, _PARALLEL),
        # Since format 2: their part in a gap
        *(bool(head.id[1]), bool(dependent.id[1]), dependent in head.replaced),
        sum(node.id < dependent.id for node in head.replaced) if head.replaced else -1,
    )


def label_setting(link: Link, query: LabelQuery) -> FeatureRow:
    """All that the features of an edge's labels take from the edge, besides its query."""
    dependent, head = link.dependent, link.head
    roles = dependent.roles
    common = (
        link.rule,
        dependent.word.upos,
        "cc" in roles,
        "mark" in roles,
        "case" in roles,
        head.is_passive,
        head.word.upos,
        dependent.id < head.id,
    )
    if query.family == "tree":  # These are many, and settings that repeat are scored once.
        return common + _OF_ANY_TREE_EDGE
    via = link.source.head if link.source else head
    return (
        *(*common, head.feats.get("VerbForm", ""), head.deprel, via.lemma),
        *(dependent.lemma, dependent.feats.get("VerbForm", ""), "cop" in head.roles),
        *("aux" in head.roles, "obj" in head.roles, via.is_passive),
        link.probability if query.family == "remnant" else 1.0,
    )


def label_rows(
    treebank: str, query: LabelQuery, setting: FeatureRow, choices: Sequence[LabelChoice]
) -> list[FeatureRow]:
    """The features of each of the labels that an edge may take."""
    shared = (
        *(treebank, setting[0], query.family, query.deprel, query.source_deprel),
        *(query.markers[-1] if query.markers else "", *(query.cases or ("",) * 4)),
        *(len(set(query.markers)), *setting[1:]),
    )
    return [(*shared, c.relations, c.markers, c.cases, rank) for rank, c in enumerate(choices)]


@lru_cache(maxsize=2000)
def _agree(first: str, second: str, names: tuple[str, ...]) -> list[int]:
    """Whether two FEATS cells agree in each feature; -1 where one lacks it."""
    a, b = feature_map(first), feature_map(second)
    return [a[name] == b[name] if name in a and name in b else -1 for name in names]


def _left_of(node: Node) -> int:
    """How many kinds of dependent stand before a node, besides conjunctions and commas."""
    count = 0
    for role, group in node.roles.items():
        count += group[0].id < node.id and role not in ("cc", "punct")
    return count


def _between(link: Link, via: Node) -> int:
    """Whether a conjunct that has a subject stands before the candidate's head."""
    return "conj" in via.roles and any(
        node.has_subject and node.id < link.head.id for node in via.roles["conj"][:8]
    )
