import re
from dataclasses import replace

import onnx
import pytest
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import udgraph
from tests.notation import CONTROL, added, conllu, tree
from udgraph import UdgraphError
from udgraph.train import loop
from udgraph.train.data.corpus import Corpus, TrainingTreebank, rehearsal
from udgraph.train.export import exported_weights
from udgraph.train.parent import Parent
from udgraph.train.recipe import Recipe
from udgraph.train.trainer import train_parser

SPECIALS = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
FAST = ["--preset", "fast", "--epochs", 1, "--segmenter-epochs", 1]


def tiny_encoder(folder, family, text, neurons=32):
    """An untrained encoder that reads 24 pieces at a time."""
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator([text], trainers.BpeTrainer(special_tokens=[*SPECIALS.values()]))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIALS).save_pretrained(
        folder
    )
    sizes = {
        "hidden_size": 32,
        "intermediate_size": neurons,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
    }
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=tokenizer.get_vocab_size(),
        max_position_embeddings=26,
        pad_token_id=1,
        **sizes,
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def train(examples, folder, **recipe):
    gold = [str(examples / "gold.conllu")]
    small = {"lstm_size": 16, "epochs": 2, "segmenter_epochs": 1} | recipe
    return train_parser(gold, gold, folder, Recipe(**small), "CC0")


def test_the_command_learns_its_treebank(run, examples, tmp_path):
    gold = examples / "gold.conllu"
    options = "--encoder", "none", "--epochs", 25, "--batch-pieces", 100, "--segmenter-epochs", 40
    result = run("train", "parser", f"xx={gold}", "--dev", gold, *options, "-o", "model")
    assert "epoch 25/25  LAS" in result.stderr
    sentences = list(udgraph.read(gold))
    parsed = udgraph.load(tmp_path / "model", language="xx")(" ".join(s.text for s in sentences))
    assert udgraph.evaluate(sentences, parsed).metrics["LAS"].f1 > 0.8
    assert 'language: ["xx"]' in (tmp_path / "model/README.md").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("family", "frozen"),
    [("bert", False), ("roberta", True), ("camembert", False), ("xlm-roberta", True)],
)
def test_each_family_trains_exports_and_reads_long_sentences(examples, tmp_path, family, frozen):
    encoder = tiny_encoder(tmp_path / "encoder", family, (examples / "gold.conllu").read_text())
    recipe = {"encoder": encoder, "frozen": frozen, "pieces": 150, "epochs": 8, "rate": 0.01}
    scores = train(examples, tmp_path / "model", dropout=0, **recipe).scores
    assert scores["LAS before export"] > 0.7  # A broken export then has much to lose.
    assert scores["LAS"] == pytest.approx(scores["LAS before export"], abs=0.03)
    # With a rate of 0, all that a continued model knows came out of the exported files.
    parent, gold = Parent(tmp_path / "model"), [str(examples / "gold.conllu")]
    idle = replace(parent.recipe, epochs=1, segmenter_epochs=1, rate=0, encoder_rate=0)
    again = train_parser(gold, gold, tmp_path / "again", idle, "CC0", parent=parent).scores
    assert again == pytest.approx(scores, abs=0.03)
    (sentence,) = udgraph.load(tmp_path / "model")("Ann sings " * 100, "words")
    assert len(sentence.words) == 200


@pytest.mark.parametrize(("options", "neurons"), [([], 384), (["--frozen"], 512)])
def test_the_fast_preset_prunes_an_encoder_that_it_tunes(run, examples, tmp_path, options, neurons):
    gold = examples / "gold.conllu"
    encoder = tiny_encoder(tmp_path / "encoder", "bert", gold.read_text(), neurons=512)
    run("train", "parser", gold, *FAST, "--encoder", encoder, *options, "-o", "model")
    shapes = {tuple(t.dims) for t in onnx.load(tmp_path / "model/network.onnx").graph.initializer}
    assert shapes & {(32, 384), (32, 512)} == {(32, neurons)}
    run(
        "train",
        "parser",
        gold,
        "--from",
        "model",
        "--epochs",
        "1",
        "--segmenter-epochs",
        "1",
        "-o",
        "more",
    )
    assert udgraph.load(tmp_path / "more")("Ann sings", "words")


@pytest.mark.parametrize("model", ["en", "en-fast"])
def test_a_bundled_model_is_continued(run, examples, tmp_path, model):
    brief = ["--epochs", "1", "--segmenter-epochs", "1"]
    run("train", "parser", f"en={examples / 'gold.conllu'}", "--from", model, *brief, "-o", "more")
    (sentence,) = udgraph.load(tmp_path / "more")("Farmers planted young trees", "words")
    assert [word.deprel for word in sentence.words] == ["nsubj", "root", "amod", "obj"]


def test_the_fast_preset_needs_no_encoder_and_multiplies_in_integers(run, examples, tmp_path):
    run("train", "parser", examples / "gold.conllu", *FAST, "--encoder", "none", "-o", "model")
    nodes = onnx.load(tmp_path / "model/network.onnx").graph.node
    assert "MatMulIntegerToFloat" in {node.op_type for node in nodes}
    (sentence,) = udgraph.load(tmp_path / "model")("Ann sings", "words")
    assert [word.head for word in sentence.words].count(0) == 1


def test_a_word_list_without_tags_is_stored_and_inherited(examples, tmp_path):
    gold, words = [str(examples / "gold.conllu")], tmp_path / "words.tsv"
    words.write_text("slew\tslay\n")
    recipe = Recipe("none", lstm_size=16, epochs=1, segmenter_epochs=1)
    train_parser(gold, gold, tmp_path / "model", recipe, "CC0", word_lists=[str(words)])
    words.write_text("oxen\tox\n")
    parent = Parent(tmp_path / "model")
    train_parser(gold, gold, tmp_path / "more", recipe, "CC0", parent, word_lists=[str(words)])
    dictionary = Parent(tmp_path / "more").dictionary("und")
    assert [dictionary.lemmas(form) for form in ("slew", "oxen")] == [["slay"], ["ox"]]


def test_a_rehearsal_reads_a_part_of_the_old_files_and_all_of_the_new():
    old = [tree(CONTROL)] * 1000
    parts = [TrainingTreebank("en", "en", name, old) for name in ("a/old.conllu", "a/new.conllu")]
    again, new = rehearsal(Corpus(parts, []), ["old.conllu"], 1000).train
    assert 1000 <= again.words <= 1600 < new.words == parts[1].words


def test_a_parents_share_keeps_its_weights(examples, tmp_path):
    gold = [str(examples / "gold.conllu")]
    train(examples, tmp_path / "model", encoder="none")
    parent = Parent(tmp_path / "model")

    def distance(share, parent=parent, ancestor=None):
        recipe = replace(parent.recipe, epochs=2, segmenter_epochs=1, parent_share=share, rate=0.01)
        train_parser(
            gold, gold, folder := tmp_path / str(share), recipe, "CC0", parent, ancestor=ancestor
        )
        old, new = (exported_weights(f / "labeller.onnx") for f in (tmp_path / "model", folder))
        return sum(abs(new[name] - old[name]).sum() for name in old)

    whole = distance(0)
    assert distance(0.75) == pytest.approx(whole / 4, rel=0.3)
    assert distance(1, Parent(tmp_path / "0"), ancestor=parent) < whole / 10


def test_an_unsupported_encoder(examples, tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path / "gpt")
    with pytest.raises(UdgraphError, match="'gpt2'. Choose one of these types: bert"):  # noqa: RUF043
        train(examples, tmp_path / "model", encoder=str(tmp_path / "gpt"))


def test_a_stopped_run_resumes_to_the_same_model(examples, tmp_path, monkeypatch):
    train(examples, tmp_path / "calm", encoder="none")
    save = loop._save

    def save_and_stop(content, path):
        save(content, path)
        if path.name == "parser-latest.pt":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_save", save_and_stop)
        train(examples, tmp_path / "model", encoder="none")
    with pytest.raises(UdgraphError, match="other data or options"):
        train(examples, tmp_path / "model", encoder="none", seed=2)
    train(examples, tmp_path / "model", encoder="none")
    assert len({(tmp_path / name / "network.onnx").read_bytes() for name in ("calm", "model")}) == 1


def test_a_profile_learns_a_treebanks_labels(run, examples, tmp_path):
    renamed = (examples / "gold.conllu").read_text().replace("nsubj:xsubj", "nsubj:ctrl")
    (tmp_path / "renamed.conllu").write_text(renamed * 5)
    assert re.search(
        r"ELAS +\d+", run("train", "enhancer", "renamed.conllu", "-o", "profile").stdout
    )
    assert added(udgraph.enhance([tree(CONTROL)], tmp_path / "profile")[0]) == {
        "nsubj:ctrl(sing, Ann)"
    }


def test_a_profile_needs_enhanced_graphs(run, tmp_path):
    (tmp_path / "trees.conllu").write_text(conllu(tree(CONTROL)) * 20)
    assert (
        "no enhanced graphs" in run("train", "enhancer", "trees.conllu", "-o", "x", status=1).stderr
    )


def test_only_format_2_can_be_continued(run, examples, format_1):
    command = "train", "parser", examples / "gold.conllu", "-o", "model", "--from"
    assert "needs a model of format 2" in run(*command, format_1 / "parser", status=1).stderr
