"""Adds to frames what needs other sentences: referents, and the speakers of long quotations."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import is_
from typing import NamedTuple

from udgraph.framing.mentions import Mention
from udgraph.framing.records import Argument, Frame, changed
from udgraph.framing.referents import Referents

WORDS_AHEAD = 5000
"""A document is linked in stretches of this many words. No name is sought in a later one."""


@dataclass(slots=True)
class Speech:
    """How a frame is reported."""

    speaker: int
    """The ID of the head of its source, or 0."""
    factuality: str
    """What the source claims, even if the sentence does not name the source."""
    is_quoted: bool
    """Whether it is in the very words of its source."""
    quotation: range | None
    """The IDs of the quotation that holds it, whether or not that has a speaker."""


@dataclass(slots=True)
class Reading:
    """What a sentence says by itself."""

    frames: list[tuple[Frame, Speech]]
    mentions: list[Mention]
    document: tuple[str, str | None]
    """Its file, and its `doc_id`."""
    starts_document: bool
    starts_paragraph: bool
    ends_quotation: bool
    """Whether it closes a quotation that an earlier sentence opened."""
    leaves_quotation_open: bool
    length: int


class _Speaker(NamedTuple):
    text: str
    referent: str


def link(readings: Iterable[Reading]) -> Iterator[list[Frame]]:
    """The frames of each sentence of a stream, which may have many documents."""
    linker = Linker()
    for reading in readings:
        yield from linker.add(reading)
    yield from linker.finish()


class Linker:
    """Holds sentences back until their document or their stretch ends, and then links them."""

    def __init__(self) -> None:
        self._referents, self._length = Referents(), 0
        self._stretch: list[Reading] = []
        self._document: tuple[str, str | None] = "", None

    def add(self, reading: Reading) -> list[list[Frame]]:
        """The frames of each earlier sentence that is now ready. Mostly there are none."""
        file, name = reading.document
        # A sentence may lack the ID that the first one of its document has.
        is_other = file != self._document[0] or name not in (None, self._document[1])
        starts_document = is_other or reading.starts_document
        ready = self.finish() if starts_document or self._length >= WORDS_AHEAD else []
        if starts_document:
            self._referents, self._document = Referents(), reading.document
        self._stretch.append(reading)
        self._length += reading.length
        return ready

    def finish(self) -> list[list[Frame]]:
        """The frames of each sentence that is still held back."""
        stretch, self._stretch, self._length = self._stretch, [], 0
        self._referents.learn([mention for reading in stretch for mention in reading.mentions])
        referents = [self._referents.resolve(reading.mentions) for reading in stretch]
        speakers = _distant_speakers(stretch, referents)
        return [
            [
                _linked(frame, speech, referents[index], speakers.get((index, frame.id)))
                for frame, speech in reading.frames
            ]
            for index, reading in enumerate(stretch)
        ]


def _distant_speakers(
    stretch: Sequence[Reading], referents: Sequence[dict[int, str]]
) -> dict[tuple[int, str], _Speaker]:
    """By sentence and frame. In `"We paid. We always do," she said`, she says that they paid."""
    found: dict[tuple[int, str], _Speaker] = {}
    for sentences in _long_quotations(stretch):
        quoted = [
            (index, frame, speech)
            for index in sentences
            for frame, speech in stretch[index].frames
            if _is_inside(speech, stretch[index], index == sentences[0], index == sentences[-1])
        ]
        speakers = (
            _Speaker(frame.source, referents[index].get(speech.speaker, ""))
            for index, frame, speech in quoted
            if speech.is_quoted and frame.source and index in (sentences[0], sentences[-1])
        )
        if speaker := next(speakers, None):
            found |= {(index, frame.id): speaker for index, frame, _ in quoted if not frame.source}
    return found


def _long_quotations(stretch: Sequence[Reading]) -> Iterator[range]:
    """The sentences of each quotation that opens in one and closes in a later one."""
    start = None
    for index, reading in enumerate(stretch):
        if reading.starts_paragraph:
            start = None
        if reading.ends_quotation and start is not None:
            yield range(start, index + 1)
            start = None
        if reading.leaves_quotation_open:
            start = index


def _is_inside(speech: Speech, reading: Reading, is_first: bool, is_last: bool) -> bool:
    if is_first:
        return speech.quotation is not None and speech.quotation.stop > reading.length
    return not is_last or (speech.quotation is not None and speech.quotation.start == 1)


def _linked(frame: Frame, speech: Speech, names: dict[int, str], distant: _Speaker | None) -> Frame:
    if not names and not distant:
        return frame
    source, referent = distant or (frame.source, names.get(speech.speaker, ""))
    # In someone's very words, "I" is that person.
    myself = referent if distant or speech.is_quoted else ""
    arguments = tuple([_with_referent(argument, names, myself) for argument in frame.arguments])
    if not referent and source == frame.source and all(map(is_, arguments, frame.arguments)):
        return frame
    return changed(
        frame,
        arguments=arguments,
        factuality=speech.factuality if speech.speaker in names else frame.factuality,
        source=source or referent,
        source_referent=referent,
    )


def _with_referent(argument: Argument, names: dict[int, str], myself: str) -> Argument:
    if argument.person == "1" and argument.number == "Sing":
        referent = myself
    elif argument.name or not argument.text or argument.upos in ("PRON", "DET"):
        referent = names.get(int(argument.head), "") if argument.head.isdecimal() else ""
    else:
        return argument
    return changed(argument, referent=referent) if referent else argument
