import pytest

from tests.documents import marked, paragraphs_of
from udgraph import InputError

SUBRIP = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>We met Mr.</i>

2
00:00:02,100 --> 00:00:04,000
Lee at 10:15:00, in

3
00:00:04,100 --> 00:00:05,000
[door slams]

4
00:00:05,500 --> 00:00:07,000
Oslo, in room
12

5
01:00:07,000 --> 01:00:09,000
- Why?
- For work.
"""
WEBVTT = """WEBVTT
Kind: captions

STYLE
::cue { color: red }

00:01.000 --> 00:02.000 align:start
<v Ann>Tom &amp; I

NOTE Check this.

second-cue
00:02.000 --> 00:03.000
<c.loud>sang</c>

00:03.000 --> 00:04.000
<v Bob>so did we
"""
ROLLING = """WEBVTT

00:00.000 --> 00:02.000
\x20
we<00:00:00.500><c> met</c><00:00:01.000><c> him</c>

00:02.000 --> 00:02.010
we met him
\x20

00:02.010 --> 00:04.000
we met him
in<00:00:02.500><c> May</c>
"""


def test_a_sentence_runs_over_cues_and_each_line_has_its_time(saved):
    path = saved("t.srt", "\ufeff" + SUBRIP.replace("\n", "\r\n"))
    sentence = "We met Mr. Lee at 10:15:00, in Oslo, in room 12"
    assert paragraphs_of(path) == [sentence, "Why?", "For work."]
    assert marked(path) == [
        ("# time = 00:00:01.000", "We"),
        ("# time = 00:00:02.100", "Lee"),
        ("# time = 00:00:05.500", "Oslo,"),
        ("# time = 01:00:07.000", "Why?"),
    ]


def test_webvtt_has_voices_and_its_notes_and_names_are_no_speech(saved):
    assert paragraphs_of(saved("t.vtt", WEBVTT)) == ["Tom & I sang", "so did we"]


def test_rolling_captions_say_each_line_once_and_others_may_repeat_one(saved):
    assert paragraphs_of(saved("t.vtt", ROLLING)) == ["we met him in May"]
    twice = "1\n0:0:1,0 --> 0:0:2,0\nGo!\n\n2\n0:0:2,0 --> 0:0:3,0\nGo!\n"
    assert paragraphs_of(saved("t.srt", twice)) == ["Go!", "Go!"]


def test_a_file_without_cues_is_refused(saved):
    with pytest.raises(InputError, match="no subtitle cues"):
        paragraphs_of(saved("t.srt", "Ann sings."))
