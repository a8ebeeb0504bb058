"""EWT's sentences, each with one thing that documents have and the treebank has too seldom."""

import random
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from recipes.drafts import Draft, glued, punctuation
from udgraph.conllu import Word

ROWS = [line.split() for line in Path(__file__).with_name("abbreviations.txt").open()][1:]
LISTS = {kind: [item.partition("=")[::2] for item in items] for kind, *items in ROWS}
SHORT = defaultdict(list)
for short, full in [*LISTS["anywhere"], *LISTS["names"], *LISTS["before-number"]]:
    SHORT[full].append(short)
EMOJI = "😀 😂 🙂 😭 😍 👍 👍🏽 🙏 🎉 🔥 ❤️ ✅ 🇫🇷 🚀 👨‍👩‍👧 🤔 ✨ 💯".split()  # noqa: SIM905
SAYING = [("asked", "ask"), ("said", "say"), ("cried", "cry"), ("shouted", "shout")]
SAYING += [("demanded", "demand"), ("whispered", "whisper"), ("replied", "reply")]
NAMES = "Tom Maria Jones Harry Kate Lee Anna Miller Sam Peters Ruth Omar".split()  # noqa: SIM905
PAST = "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"
ITS = "Case=Gen|Gender=Neut|Number=Sing|Person=3|Poss=Yes|PronType=Prs"


def number(value):
    return Word(0, str(value), str(value), "NUM", "CD", "NumForm=Digit|NumType=Card")


def within(draft):
    """The places of the words that have a word after them, beyond a space."""
    pairs = enumerate(pairwise(draft.words))
    return [at for at, (word, after) in pairs if word.misc == "_" and after.form[0].isalnum()]


def abbreviated(draft, root, choices):
    places = [at for at in within(draft) if draft.words[at].form in SHORT]
    if places:
        word = draft.words[choices.choice(places)]
        word.form = choices.choice(SHORT[word.form]) + "."
        word.feats = f"Abbr=Yes|{word.feats}".removesuffix("|_")
    return places


def titled(draft, root, choices):
    """A title before a name, which hangs from it as in EWT."""
    names = [at for at, word in enumerate(draft.words) if word.upos == "PROPN"]
    names = [at for at in names if draft.words[at].deprel in ("nsubj", "obj", "conj")]
    names = [at for at in names if not at or draft.words[at - 1].upos in ("VERB", "SCONJ", "CCONJ")]
    if names:
        form, place = choices.choice(LISTS["titles"])[0] + ".", choices.choice(names)
        title = Word(0, form, form, "PROPN", "NNP", "Number=Sing")
        draft.words.insert(place, draft.attach(title, draft.words[place], "nmod:desc"))
    return names


def referring(draft, root, choices):
    """ "in Fig. 2", "(p. 7)", or two such."""
    ends = [at for at, word in enumerate(draft.words) if word.form in ",." and at]
    if root.upos != "VERB" or not ends:
        return False

    def reference():
        short, full = choices.choice(LISTS["before-number"])
        form = choices.choice([short, short.capitalize()]) + "."
        is_plural = full.endswith("s")
        feats = f"Abbr=Yes|Number={'Plur' if is_plural else 'Sing'}"
        noun = Word(0, form, full.removesuffix("s"), "NOUN", "NNS" if is_plural else "NN", feats)
        value = number(choices.randint(1, choices.choice([9, 30, 300])))
        return [noun, draft.attach(value, noun, "flat")]

    words = reference()
    head = words[0]
    if choices.random() < 0.3:
        second = reference()
        draft.attach(second[0], head, "conj")
        words += [draft.attach(Word(0, "and", "and", "CCONJ", "CC"), second[0], "cc"), *second]
    if choices.random() < 0.3:
        marks = glued(punctuation("(", "-LRB-")), punctuation(")", "-RRB-")
        opening, closing = (draft.attach(mark, head, "punct") for mark in marks)
        words = [opening, *words[:-1], glued(words[-1]), closing]
        draft.attach(head, root, "parataxis")
    else:
        form = choices.choice(["in", "in", "on", "under"])
        words.insert(0, draft.attach(Word(0, form, form, "ADP", "IN"), head, "case"))
        draft.attach(head, root, "obl")
    draft.insert(ends[-1], words)
    return True


def possessive(draft, root, choices):
    """EWT's writers often leave the apostrophe out of "it's", which puts "its" in doubt."""
    words = [w for w in draft.words if w.xpos == "PRP$" and w.form.lower() != "its"]
    if words:
        word = words[0]
        word.form, word.lemma, word.feats = "Its" if word.form[0].isupper() else "its", "its", ITS
    return words


def opening_possessive(draft, root, choices):
    word = draft.words[0]
    is_common = draft.words[word.head - 1].upos == "NOUN"
    if fits := word.form in ("The", "My", "Our", "His", "Her", "Their") and is_common:
        word.form, word.lemma, word.feats = "Its", "its", ITS
        word.upos, word.xpos, word.deprel = "PRON", "PRP$", "nmod:poss"
    return fits


def quoted(draft, root, choices):
    """A question or a cry in quotation marks, and then its speaker."""
    forms = [word.form for word in draft.words]
    if forms[-1] not in "?!" or '"' in forms or len(forms) > 16:
        return False
    verb = Word(0, *choices.choice(SAYING), "VERB", "VBD", PAST)
    name = choices.choice(NAMES)
    speaker = Word(0, name, name, "PROPN", "NNP", "Number=Sing")
    if choices.random() < 0.5:
        form, gender = choices.choice([("he", "Masc"), ("she", "Fem")])
        feats = f"Case=Nom|Gender={gender}|Number=Sing|Person=3|PronType=Prs"
        speaker = Word(0, form, form, "PRON", "PRP", feats)
    tag = [draft.attach(speaker, verb, "nsubj"), verb]
    if speaker.upos == "PROPN" and choices.random() < 0.4:
        tag.reverse()
    draft.attach(root, verb, "ccomp")
    marks = glued(punctuation('"', "``")), punctuation('"', "''")
    opening, closing = (draft.attach(mark, root, "punct") for mark in marks)
    glued(draft.words[-1])
    stop = draft.attach(punctuation("."), verb, "punct")
    draft.words[:] = [opening, *draft.words, closing, tag[0], glued(tag[1]), stop]
    return True


def noted(draft, root, choices):
    if fits := draft.words[-1].form == "." and len(draft.words) > 5:
        value = draft.attach(glued(number(choices.randint(1, 60))), root, "dep")
        marks = glued(punctuation("[", "-LRB-")), punctuation("]", "-RRB-")
        opening, closing = (draft.attach(mark, value, "punct") for mark in marks)
        draft.insert(len(draft.words), [opening, value, closing], after_space=False)
    return fits


def marked(draft, root, choices):
    """As a Markdown heading, or an item of a list."""
    if fits := len(draft.words) < 12 and draft.words[0].form.isalpha():
        form = choices.choice(["#", "#", "##", "###", "-", "*", "•", "+"])
        draft.words.insert(0, draft.attach(punctuation(form, "NFP"), root, "punct"))
    return fits


def with_emoji(draft, root, choices):
    if fits := len(draft.words) < 20:
        for form in choices.sample(EMOJI, choices.choice([1, 1, 2])):
            emoji = draft.attach(Word(0, form, form, "SYM", "NFP"), root, "discourse")
            draft.insert(len(draft.words), [emoji], after_space=choices.random() < 0.6)
    return fits


CHANGES = {
    abbreviated: 450,
    titled: 100,
    referring: 300,
    possessive: 200,
    opening_possessive: 120,
    quoted: 200,
    noted: 40,
    marked: 160,
    with_emoji: 120,
}
"""How many sentences get each."""
LONGEST = 25


def varied(sentences, seed=1):
    """In paragraphs of a few, for the segmenter."""
    choices, drafts = random.Random(seed), []
    sources = [s for s in sentences if len(s.words) <= LONGEST and s.text[0].isupper()]
    for change, count in CHANGES.items():
        wanted = len(drafts) + count
        for source in choices.sample(sources, len(sources)):
            if source.text[-1] in ".?!" or change is marked:
                draft = Draft()
                draft.words += draft.copies(source, source.words).values()
                if change(draft, next(w for w in draft.words if not w.head), choices):
                    drafts.append(draft)
            if len(drafts) == wanted:
                break
    choices.shuffle(drafts)
    opens_paragraph = True
    for place, draft in enumerate(drafts, 1):
        opens_paragraph |= draft.words[0].xpos == "NFP"
        yield draft.finish(*["# newpar"] * opens_paragraph, f"# sent_id = varied-{place}")
        opens_paragraph = draft.words[-1].form not in ".?!]" or choices.random() < 0.2
