"""Lists the words that show a text to be English: python -m recipes.english_words

They are those of the lexicon of `en`, which takes ten times as long to read as the list does.
"""

from udgraph.files import open_output
from udgraph.models.choice import choose
from udgraph.models.folder import Folder
from udgraph.models.identification import ENGLISH_WORDS
from udgraph.parse.model import read_lexicons

SHORT_WORD = 4
"""In letters. A rare word that is no longer is often a common one in another language."""


def english_words():
    """Without names, and what may well be foreign."""
    english, words = choose("en", "en"), set()
    for lexicon in read_lexicons(Folder(english.path, english.manifest), "en").values():
        for entry in lexicon.entries():
            is_common = entry.upos not in ("PROPN", "X")
            if is_common and (entry.times > 2 or len(entry.form) > SHORT_WORD):
                words.add(entry.form.lower())
        for lemmas in lexicon.listed_lemmas.values():
            words |= {lemma for lemma in lemmas.split("\t") if len(lemma) > SHORT_WORD}
    return sorted(word for word in words if word.isalpha())


if __name__ == "__main__":
    with open_output(ENGLISH_WORDS) as stream:
        stream.write("\n".join(english_words()))
