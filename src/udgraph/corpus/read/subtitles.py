"""Reads SubRip (.srt) and WebVTT (.vtt) subtitles, whose sentences may run over several cues."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from udgraph.corpus.read.source import InputFile
from udgraph.corpus.read.spans import PARAGRAPH_BREAK, Span, ends_sentence, space_between
from udgraph.parse.text.passages import Document

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3}))?"
# A cue's number may stand before its times, and its text ends at an empty line.
_TIMING = re.compile(rf"^(?:[ \t]*\d+[ \t]*\n)?[ \t]*{_TIME} *--?> *{_TIME}.*", re.MULTILINE)
_VOICE = re.compile(r"<v[. ][^<>]*>")
_MARKUP = re.compile(
    r"<rt>[^<]*|</?(?:[biusvc]|font|lang|ruby|rt|span|br)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|[♪♫]",
    re.IGNORECASE,
)
_NEW_SPEAKER = re.compile(r"(?:>>+|[-–‐](?![-\d]))\s*")
_SOUND = re.compile(r"\[[^\[\]]*\]")
_GOES_ON = regex.compile(r"[.…(]*\p{Ll}")
_ABBREVIATION = regex.compile(r"(?:\b\p{Lu}\p{L}{0,3}|\.\p{L}|\bvs?|\b\d\d?)\.$")
"""What may be one, such as "Mrs.", "e.g." or the German "3."."""
_PAUSE, _LONG_PAUSE = 2_000, 10_000
"""In milliseconds."""


class _Cue(NamedTuple):
    start: int
    end: int
    voice: str
    lines: list[str]


def read(source: InputFile) -> Iterator[Document]:
    """The spoken text, with each line marked with the time of its cue."""
    text = source.text()
    cues = list(_cues(text))
    if not cues and text.strip() and not text.lstrip().startswith("WEBVTT"):
        raise source.error("there are no subtitle cues in this file. Correct its extension.")
    yield source.document(_spans(cues))


def _spans(cues: list[_Cue]) -> Iterator[Span]:
    # Automatic captions roll: each cue shows the last line of the one before it again.
    repeats = sum(cue.lines[0] == before.lines[-1] for before, cue in pairwise(cues))
    rolls = repeats >= len(cues) / 2 and any(len(cue.lines) > 1 for cue in cues)
    previous = ""
    for before, cue in zip([*cues[:1], *cues], cues, strict=False):
        is_repeat = rolls and cue is not before and cue.lines[0] == before.lines[-1]
        for number, line in enumerate(cue.lines[is_repeat:]):
            dash = _NEW_SPEAKER.match(line)
            spoken = line[dash.end() :] if dash else line
            if dash and (not previous or ends_sentence(previous) or spoken[:1].isupper()):
                line, is_new = spoken, True
            else:
                is_new = not number and _starts_paragraph(before, cue, previous, line)
            joint = PARAGRAPH_BREAK if is_new else space_between(previous, line)
            yield Span(line, joint, f"# time = {_clock(cue.start)}")
            previous = line


def _starts_paragraph(before: _Cue, cue: _Cue, previous: str, line: str) -> bool:
    """Whether a sentence surely ends between two cues. A doubtful case is left to the segmenter."""
    pause = cue.start - before.end
    if cue.voice != before.voice or pause >= _LONG_PAUSE:
        return True
    is_closed = ends_sentence(previous) or previous.endswith(":")
    if _GOES_ON.match(line):
        return is_closed and pause >= _PAUSE and not previous.endswith(("...", "…"))
    if _ABBREVIATION.search(previous[-20:]):
        return pause >= _PAUSE
    return is_closed or (pause >= _LONG_PAUSE / 2 and not previous.endswith(","))


def _cues(text: str) -> Iterator[_Cue]:
    timings = list(_TIMING.finditer(text))
    is_webvtt, voice = text.lstrip().startswith("WEBVTT"), ""
    for timing, end in zip(timings, [*(t.start() for t in timings[1:]), len(text)], strict=False):
        payload = text[timing.end() : end]
        if is_webvtt:  # What follows an empty line is a note, a style or the next cue's name.
            payload = payload.partition("\n\n")[0]
        voice = speaker[0] if (speaker := _VOICE.search(payload)) else voice
        plain = html.unescape(_MARKUP.sub("", re.sub(r"<(?i:br) ?/?>|\\N", "\n", payload)))
        lines = (line.strip() for line in plain.split("\n"))
        if spoken := [line for line in lines if line and not _SOUND.fullmatch(line)]:
            times = timing.groups()
            yield _Cue(_milliseconds(*times[:4]), _milliseconds(*times[4:]), voice, spoken)


def _milliseconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    whole = (int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)
    return whole * 1000 + int((fraction or "").ljust(3, "0"))


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
