"""The report of `evaluate`, which leads from each number to the sentences that it counts.

A treebank has one self-contained page. Folders have a page of tables that links to those.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from udgraph.compchains import Chain
from udgraph.conllu import Sentence
from udgraph.conllu.sentence import has_space_after
from udgraph.errors import visible
from udgraph.evaluation.align import Side, Stretch
from udgraph.evaluation.compare import Comparison, SystemRun, TreebankResult
from udgraph.evaluation.metrics.breakdowns import ARGUMENTS, ENHANCEMENT, FROM_TREE, TREE_ARGUMENTS
from udgraph.evaluation.metrics.chains import ChainPair
from udgraph.evaluation.metrics.counts import Mismatch, Unit
from udgraph.evaluation.metrics.graphs import GRAPH_METRICS
from udgraph.evaluation.metrics.trees import METRICS_OF_COLUMN, scored_features
from udgraph.evaluation.scorer import Judgement, ScoreSettings
from udgraph.files import plain_name
from udgraph.report.draw.diagram import MOST_NODES, shown
from udgraph.report.draw.differences import Differences, Site
from udgraph.report.draw.svg import inline_svg
from udgraph.report.pages.page import pack, render_page
from udgraph.report.tables.comparison import (
    headline,
    interval_table,
    pair_table,
    result_table,
    scores_in,
)
from udgraph.report.tables.scores import breakdown_tables, changes_table, summary_tables
from udgraph.report.tables.table import Table, chain_label

CHUNK = 25
"""Drawings are packed in chunks, which the page unpacks only to show one."""
FLAWLESS_WORDS = 6000
"""How many words of sentences with no error are drawn, for all systems together."""

_ANY_ERROR = "any"
_GRAPH_KEYS = (f"{ENHANCEMENT}/", f"{ARGUMENTS}/", *(f"metric/{name}" for name in GRAPH_METRICS))
_LONGEST_VALUE = 200
_NO_GRAPH = "The system gives this sentence no DEPS, so all its enhanced edges count as missed."
_JOINED = "The system's sentence reaches beyond this one, and its chain runs through grey words."
_TOO_LONG = f"This sentence is not drawn, since it has over {MOST_NODES:,} words."


def report_pages(
    comparison: Comparison, path: str, chosen: Sequence[str] | None
) -> Iterator[tuple[str, str]]:
    """The path and the text of each page, for a comparison that `Exhibits` observed."""
    if not comparison.average:
        yield path, _treebank_page(comparison, comparison.treebanks[0], chosen, "")
        return
    folder, pages = treebank_folder(path), {}
    for treebank in comparison.treebanks:
        if treebank.runs:
            name, back = f"{treebank.name}.html", f"../{quote(Path(path).name)}"
            pages[treebank.name] = quote(f"{folder.name}/{name}", errors="surrogateescape")
            yield str(folder / name), _treebank_page(comparison, treebank, chosen, back)
    scores, ranking = chosen or scores_in(comparison), comparison.average.ranking
    tables = {"treebanks": result_table(comparison, scores, pages=pages)}
    if ranking.pairs:
        tables["intervals"] = interval_table(ranking, chosen, "The average")
        tables["pairs"] = pair_table(ranking, scores, "The average")
    title = f"Scores against {comparison.gold}"
    values = {"comparison": comparison, "tables": tables, "folder": folder.name}
    yield path, render_page("overview.html", title=title, **values)


def treebank_folder(report: str) -> Path:
    """Where the report of folders has its page for each treebank."""
    return Path(report).with_name(f"{Path(plain_name(report)).stem}-treebanks")


@dataclass
class _Mark:
    """An error, or the verdict on a compchain, as the page shows it."""

    place: int
    """Of the gold word at which it lies."""
    keys: list[str]
    """The rows that list it, such as `metric/LAS`, `relation/obj` or `confusion/RX/R`."""
    sites: list[Site] = field(default_factory=list)
    """The shapes that show it. Without any, it concerns the whole sentence."""
    notes: list[list[str]] = field(default_factory=list)
    """What no shape shows: a word, a column, both values, and the keys if not all of `keys`."""
    remark: str = ""


class Exhibits:
    """One system's sentences, errors and drawings, packed for the page's script.

    Every sentence with an error is drawn, so the page grows with the errors.
    """

    def __init__(self, settings: ScoreSettings, systems: int) -> None:
        self._like_udeval, self._room = settings.like_udeval, FLAWLESS_WORDS // systems
        self._every_clause = settings.chains.every_clause
        self.texts: dict[int, list[str]] = {}
        self._key_sets: dict[tuple[str, ...], int] = {}
        self._marks: list[list[tuple[int, int]] | None] = []
        """For each gold sentence that is scored, the word and the key set of each mark."""
        self._chunks: list[str] = []
        self._unpacked: list[object] = []

    def add(self, stretch: Stretch, judgement: Judgement) -> None:
        gold, nearest = stretch.gold, stretch.nearest_gold_places()
        marks = [
            *(self._error_mark(stretch, error, nearest) for error in judgement.errors),
            *(self._chain_mark(stretch, pair, nearest) for pair in judgement.chains),
        ]
        by_sentence: list[list[_Mark]] = [[] for _ in gold.sentences]
        for mark in sorted(marks, key=lambda mark: mark.place):
            by_sentence[gold.sentence_index(mark.place)].append(mark)
        while len(self._marks) < stretch.number:
            self._append(None, None)
        differences = cache(lambda: Differences(stretch, judgement))
        for index, (sentence, marks) in enumerate(zip(gold.sentences, by_sentence, strict=True)):
            size, picture, remarks = len(sentence.words), "", []
            is_flawless = not any(mark.sites and _has_error(mark.keys) for mark in marks)
            self._room -= size * is_flawless
            if stretch.failure:
                marks = _as_one(marks, visible(stretch.failure))
            elif size > MOST_NODES:
                remarks.append(_TOO_LONG)
            elif not is_flawless or self._room >= 0:
                picture = inline_svg(differences().diagram(index, [mark.sites for mark in marks]))
            self.texts[len(self._marks)] = _searchable(sentence)
            notes = [[number, *note] for number, mark in enumerate(marks) for note in mark.notes]
            remarked = [(number, mark.remark) for number, mark in enumerate(marks) if mark.remark]
            self._append(
                [self._indexed(mark, gold.offsets[index]) for mark in marks],
                (picture, notes, remarked + [(None, remark) for remark in remarks]),
            )

    def finish(self, is_enhanced: bool) -> tuple[dict[str, Any], Counter[str]]:
        """The data for the script, and how many sentences each key lists."""
        key_sets = [_final_keys(keys, is_enhanced) for keys in self._key_sets]
        counts: Counter[str] = Counter()
        for marks in self._marks:
            counts.update({key for _, number in marks or () for key in key_sets[number]})
        index = pack({"keySets": key_sets, "marks": self._marks})
        chunks = [*self._chunks, pack(self._unpacked)]
        return {"index": index, "chunks": chunks, "isEnhanced": is_enhanced}, counts

    def _indexed(self, mark: _Mark, offset: int) -> tuple[int, int]:
        number = self._key_sets.setdefault(tuple(mark.keys), len(self._key_sets))
        return mark.place - offset if mark.sites else 0, number

    def _append(self, marks: list[tuple[int, int]] | None, content: object) -> None:
        self._marks.append(marks)
        self._unpacked.append(content)
        if len(self._unpacked) == CHUNK:
            self._chunks.append(pack(self._unpacked))
            self._unpacked = []

    def _error_mark(self, stretch: Stretch, error: Mismatch, nearest: Sequence[int]) -> _Mark:
        is_gold, place, item, metrics, rows, columns = error
        side = stretch.gold if is_gold else stretch.system
        if self._like_udeval and isinstance(item, tuple) and ">" in item[2]:
            metrics = ()
        keys = [f"metric/{name}" for name in dict.fromkeys(metrics)] + list(dict.fromkeys(rows))
        mark = _Mark(place if is_gold else nearest[place], keys)
        if item is Unit.GRAPH:
            mark.remark = _NO_GRAPH
        elif item is Unit.TOKEN:
            while side.spans[place - 1 : place] == [side.spans[error.place - 1]]:
                mark.sites.append(Site(is_gold, place, Unit.WORD))
                place += 1
        elif item is Unit.SENTENCE:
            _mark_boundaries(mark, side, place)
        else:
            mark.sites.append(Site(is_gold, place, item))
            mark.notes = [_column_note(stretch, place, column) for column in columns]
        return mark

    def _chain_mark(self, stretch: Stretch, pair: ChainPair, nearest: Sequence[int]) -> _Mark:
        gold, system, (place, truth, found, is_right) = stretch.gold, stretch.system, pair
        if place < 0:
            place = nearest[-place]
        elif not self._every_clause:
            place += next(word.id for word in gold.sentence_at(place).words if not word.head) - 1
        mark = _Mark(place, [f"confusion/{truth.name}/{found.name}"])
        if not is_right:
            mark.keys += [f"chain/{name}" for name in (truth.name, found.name, "all")]
        mark.sites = [Site(True, word, Unit.ATTACHMENT) for word in truth.words]
        mark.sites = mark.sites or [Site(True, place, Unit.WORD)]
        mark.sites += [Site(False, word, Unit.ATTACHMENT) for word in found.words]
        if len(gold.sentences) + len(system.sentences) > 2 and (truth.words or found.words):
            chains = _spelled(gold, truth), _spelled(system, found)
            mark.notes.append(["", "compchain", *chains])
            if any(
                gold.sentence_at(nearest[w]) is not gold.sentence_at(place) for w in found.words
            ):
                mark.remark = _JOINED
        return mark


def _has_error(keys: Sequence[str]) -> bool:
    return any(not key.startswith("confusion/") for key in keys)


def _final_keys(keys: Sequence[str], is_enhanced: bool) -> list[str]:
    """Only the end of the files tells whether there are enhanced scores, and which keys hold."""
    void = (FROM_TREE, *([TREE_ARGUMENTS] if is_enhanced else _GRAPH_KEYS))
    kept = [key.replace(TREE_ARGUMENTS, ARGUMENTS) for key in keys if not key.startswith(void)]
    if any(key.startswith(ARGUMENTS) for key in kept):
        kept.append(f"{ARGUMENTS}/all")
    return [*kept, _ANY_ERROR] if _has_error(kept) else kept


def _as_one(marks: list[_Mark], remark: str) -> list[_Mark]:
    """For a sentence that is wrong throughout. The confusion matrix still counts each verdict."""
    verdicts = [_Mark(m.place, m.keys) for m in marks if m.keys[0].startswith("confusion/")]
    keys = {key for mark in marks for key in mark.keys if not key.startswith("confusion/")}
    return [_Mark(marks[0].place, sorted(keys), remark=remark), *verdicts]


def _mark_boundaries(mark: _Mark, side: Side, first: int) -> None:
    """Within a stretch, neither side starts or ends a sentence where the other does."""
    last = side.offsets[side.sentence_index(first) + 1]
    boundaries = [(first, "Starts a sentence")] if first > 1 else []
    if side.is_gold and last < len(side.words):
        boundaries.append((last, "Ends a sentence"))
    answers = ("yes", "no") if side.is_gold else ("no", "yes")
    for place, name in boundaries:
        mark.sites.append(Site(side.is_gold, place, Unit.WORD))
        mark.notes.append([shown(side.words[place - 1].form), name, *answers])


def _column_note(stretch: Stretch, place: int, column: str) -> list[str]:
    partner = place if stretch.has_same_words else stretch.to_gold.index(place)
    words = stretch.gold.words[place - 1], stretch.system.words[partner - 1]
    values = [getattr(word, column.lower()) for word in words]
    if column == "FEATS":
        right, given = (scored_features(feats).split("|") for feats in values)
        values = [
            "|".join(f for f in a if f not in b) or "_" for a, b in ((right, given), (given, right))
        ]
    keys = [f"metric/{name}" for name in METRICS_OF_COLUMN[column]]
    return [shown(words[0].form), column, *(visible(v[:_LONGEST_VALUE]) for v in values), *keys]


def _spelled(side: Side, chain: Chain) -> str:
    verbs = ", ".join(shown(side.words[place - 1].form) for place in chain.words)
    return f"{chain_label(chain.name)} ({verbs})" if verbs else chain_label(chain.name)


def _searchable(sentence: Sentence) -> list[str]:
    """Its name, its tokens and, if they differ, its words. A tab parts tokens that touch."""
    tokens = (visible(t.form) + (" " if has_space_after(t) else "\t") for t, _ in sentence.tokens())
    texts = [visible(sentence.sent_id or f"line {sentence.line}"), "".join(tokens)[:-1]]
    if sentence.multiword_tokens:
        texts.append(" ".join(visible(word.form) for word in sentence.words))
    return texts


def _treebank_page(
    comparison: Comparison, treebank: TreebankResult, chosen: Sequence[str] | None, back: str
) -> str:
    runs, ranking = list(treebank.runs.values()), treebank.ranking
    alone = Comparison(
        treebank.gold, {r.name: r.path for r in runs}, comparison.settings, [treebank]
    )
    systems, panels = [], []
    texts: dict[int, list[str]] = {}
    for run in runs:
        assert isinstance(run.observer, Exhibits)
        exhibits, counts = run.observer.finish(bool(run.scores.enhancements))
        systems.append({"name": run.name, "label": visible(run.name), **exhibits})
        panels.append(_panel(run, chosen, counts))
        texts |= run.observer.texts
    unit = "clause" if comparison.settings.chains.every_clause else "sentence"
    scores = chosen or scores_in(alone)
    return render_page(
        "report.html",
        title=f"Scores against {treebank.gold}",
        back=back,
        signature=comparison.signature,
        panels=panels,
        notes=[
            *(f"{name} has no scores here. {why or ''}" for name, why in treebank.missing.items()),
            *ranking.notes,
        ],
        overview=result_table(alone, chosen or headline(alone)),
        tests=[interval_table(ranking, chosen), pair_table(ranking, scores)],
        data={"texts": pack(texts), "systems": systems, "chunkSize": CHUNK, "chainUnit": unit},
        chain_label=chain_label,
    )


def _panel(run: SystemRun, chosen: Sequence[str] | None, counts: Counter[str]) -> dict[str, Any]:
    """One system's tables, each row of which ends in the length of its list."""

    def with_counts(table: Table) -> Table:
        return replace(
            table,
            header=[*(cell.replace("Precision", "Prec.") for cell in table.header), "With errors"],
            rows=[[*r, str(counts[key])] for r, key in zip(table.rows, table.keys, strict=True)],
        )

    summaries = list(map(with_counts, summary_tables(run.scores, chosen)))
    summaries[0].note = ""  # The page gives the notes above the tables.
    return {
        "run": run,
        "summaries": summaries,
        "breakdowns": list(map(with_counts, breakdown_tables(run.scores))),
        "changes": changes_table(run.scores.pairing),
    }
