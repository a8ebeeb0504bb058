from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer

from udgraph.models.networks.word_pieces import InputEncoder, PieceSettings
from udgraph.train.parser.encoders import trim

SPECIAL = ["[CLS]", "[SEP]", "[PAD]", "[UNK]"]
LETTERS = [*"ast", "##a", "##s", "##t"]
PIECES = [*SPECIAL, *LETTERS, "at", "as", "sat", "tat", "ж"]


def trimmed(size, other_forms=()):
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    tokenizer = Tokenizer(WordPiece(vocabulary))
    tokenizer.pre_tokenizer = BertPreTokenizer()
    inputs = InputEncoder(tokenizer, PieceSettings(0, 1, 2, 3, window=16))
    return trim(inputs, ["sat"], size, other_forms)


def pieces_of(form, inputs, old_ids):
    return [PIECES[old_ids[number]] for number in inputs.words([form])[0].pieces]


def test_trained_words_keep_their_pieces_and_others_are_spelled_out():
    inputs, old_ids = trimmed(size=1)
    assert pieces_of("sat", inputs, old_ids) == ["sat"]
    assert pieces_of("tat", inputs, old_ids) == ["t", "##a", "##t"]
    assert pieces_of("ж", inputs, old_ids) == ["[UNK]"]


def test_room_goes_to_the_pieces_of_other_words_before_the_commonest():
    needed = set(trimmed(size=1)[1])

    def added(*other_forms):
        return {PIECES[old] for old in set(trimmed(len(needed) + 1, other_forms)[1]) - needed}

    assert added() == {"at"}
    assert added("as", "tat", "tat") == {"tat"}
