"""The arguments of `train parser` for the English models. `work` keeps what the runs share."""

from itertools import islice

import udgraph
from recipes.english.clauses import after_passive_relatives, bare_clauses
from recipes.english.gaps import gapped
from recipes.english.start import write_encoder
from recipes.english.teaching import governors, label, text_files
from recipes.english.variety import varied
from recipes.english.word_list import write_word_list
from support.corpora import DATA, sentences_of, treebank_file
from udgraph.deepening.nesting import deepen

EWT = treebank_file("en_ewt", "train")
OTHERS = [DATA / f"extra/{name}/{name}-ud-train.conllu.xz" for name in ("en_gum", "en_pronouns")]
COMMON = ["--dev", treebank_file("en_ewt", "dev"), "--licence", "CC BY-SA 4.0"]
DEEPENED = {2: 400, 3: 250, 4: 150, 5: 100}
"""How many sentences of each depth."""
GAPPED, BARE_GAPPED, RELATIVES = 2400, 1800, 600
STUDENTS = {
    "en": ["--preset", "accurate", "--epochs", "4", "--dropout", "0.15", "--encoder-rate", "2e-4"],
    "en-fast": ["--preset", "fast", "--epochs", "7", "--dropout", "0.1"],
}


def teacher():
    encoder = ["--preset", "large", "--encoder", "FacebookAI/roberta-base"]
    return [EWT, *OTHERS, *COMMON, *encoder, "--epochs", "7", "--segmenter-epochs", "3"]


def student(name, work):
    """The teacher must be in `work`, as `en-teacher`."""
    encoder = work / f"{name}-start" / "all-MiniLM-L6-v2-tuned"
    write_encoder(name, encoder)
    write_word_list(word_list := work / "wordnet-3.0.tsv")
    made = [f"en={path}" for path in made_files(work)]
    options = ["--encoder", encoder, "--word-list", word_list, "--segmenter-epochs", "14"]
    return [EWT, made[0], *OTHERS, *made[1:], *COMMON, *STUDENTS[name], *options]


def made_files(work):
    kinds = "varied", "deepened", "gapped", "clauses", "taught"
    paths = [work / f"en-{kind}.conllu" for kind in kinds]
    if not paths[-1].exists():
        ewt, gum = sentences_of("en_ewt", "train"), list(udgraph.read(OTHERS[0]))
        taught = taught_sentences(work, governors(ewt + gum))
        deep = [sentence for sentence in taught if len(udgraph.compchain(sentence) or "") > 2]
        contents = [
            varied(ewt),
            (s for depth, count in DEEPENED.items() for s in islice(deepen(ewt, depth, 1), count)),
            islice(gapped(ewt + gum + taught), GAPPED),
            rare_clauses(ewt + gum + taught),
            taught + deep,
        ]
        for path, sentences in zip(paths, contents, strict=True):
            udgraph.write(sentences, path)
    return paths


def rare_clauses(sentences):
    yield from islice(gapped(bare_clauses(sentences)), BARE_GAPPED)
    yield from islice(after_passive_relatives(sentences), RELATIVES)


def taught_sentences(work, verbs):
    (work / "labels").mkdir(exist_ok=True)
    sentences = []
    for text in text_files():
        path = work / "labels" / f"{text.name.partition('.')[0]}.conllu"
        if not path.exists():
            label(work / "en-teacher", text, verbs, path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
        sentences += udgraph.read(path)
    return sentences
