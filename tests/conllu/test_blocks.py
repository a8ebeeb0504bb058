"""Reading in chunks gives the sentences, lines and errors that reading line by line gives."""

from unittest.mock import patch

from hypothesis import given, strategies

from udgraph.conllu import blocks
from udgraph.errors import UdgraphError
from udgraph.files import read_lines

PLAIN = [b"# a\n1\tb\n2\t\xc3\xa9\n\n"] * 12
ODD = [b"\n", b" \n", b"1\tb\r\n\r\n", b"# c\n", b"x\n", b"1\tb", b"\xef\xbb\xbf", b"\xff", b"\0"]
ODD += [b"# global.columns = ID FORM\n", b"1\t" + b"long" * 40 + b"\n", "1\t\u2028\n".encode()]


def outcomes(stream):
    try:
        yield from stream
    except UdgraphError as error:
        yield str(error)


@given(strategies.lists(strategies.sampled_from(PLAIN + ODD), max_size=30))
def test_chunks_and_lines_agree(tmp_path_factory, parts):
    path = tmp_path_factory.getbasetemp() / "blocks.conllu"
    path.write_bytes(b"".join(parts))
    by_line = blocks.split_blocks(read_lines(path, blocks.MAX_LINE_LENGTH), str(path))
    with patch.object(blocks, "_CHUNK", 40):
        assert list(outcomes(blocks.read_blocks(path))) == list(outcomes(by_line))
