"""Models over a shared encoder: a tiny one, served by a stand-in for the hub on loopback."""

import io
import json
import os
import shutil
import subprocess
from collections import namedtuple

import numpy as np
import pytest
import sentencepiece
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

import udgraph
from support.corpora import COMMAND
from tests.stand_in_hub import COMMIT, hub_with
from udgraph.models.folder import Folder
from udgraph.models.manifest import Manifest
from udgraph.models.networks.encoder import open_pieces

TEXT = "Ann wants to sing."


@pytest.fixture(scope="module")
def home(tmp_path_factory, examples):
    """Holds `encoder`, its 8-bit copy in `cache`, and a `model` of two languages."""
    home = tmp_path_factory.mktemp("shared")
    gold = examples / "gold.conllu"
    pieces, texts = io.BytesIO(), [sentence.text for sentence in udgraph.read(gold)]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=pieces, vocab_size=90, minloglevel=2
    )
    torch.manual_seed(1)
    sizes = {"hidden_size": 128, "intermediate_size": 128, "num_attention_heads": 2}
    config = transformers.XLMRobertaConfig(
        vocab_size=92,
        num_hidden_layers=3,
        max_position_embeddings=34,
        initializer_range=0.1,
        **sizes,
    )
    transformers.XLMRobertaModel(config).save_pretrained(home / "encoder")
    (home / "encoder/sentencepiece.bpe.model").write_bytes(pieces.getvalue())
    udgraph.write(map(mirrored, udgraph.read(gold)), home / "mirrored.conllu")
    files = f"en_tiny={gold}", f"xx={home / 'mirrored.conllu'}"
    options = "--preset", "large", "--encoder", home / "encoder", "--licence", "CC BY-NC 4.0"
    options += "--epochs", "4", "--segmenter-epochs", "3", "-o", home / "model"
    subprocess.run(
        [*COMMAND, "train", "parser", *files, *(f"--dev={file}" for file in files), *options],
        env=os.environ | {"UDGRAPH_CACHE": str(home / "cache")},
        check=True,
    )
    manifest = Manifest.read(home / "model", "parser")
    manifest.encoder |= {"repository": "owner/tiny", "revision": COMMIT}
    manifest.write(home / "model")
    (copy,) = (home / "cache").glob("encoder-*")
    copy.rename(copy.with_name(copy.name.replace("encoder", "tiny")))
    return home


def test_robertas_pieces_cover_each_character(tmp_path):
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator([TEXT] * 2, special_tokens=["<s>", "<pad>", "</s>", "<unk>"])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    pieces = open_pieces(tmp_path)
    ids, holders = pieces.of_text("Ann wants é.")
    assert [tokenizer.id_to_token(ids[at]) for at in holders[[0, 4, 11]]] == ["Ann", "Ġwants", "."]
    assert [*pieces.of_word("wants"), *pieces.of_word(".")] == [ids[1], ids[-1]]
    assert 0 not in pieces.of_word("<s>")


def mirrored(sentence):
    """A second language: English spelled backwards, with tags of its own."""
    sentence.comments = []
    for word in sentence.words:
        word.form, word.lemma, word.xpos = word.form[::-1], word.lemma[::-1], "XX"
    sentence.multiword_tokens = []
    return sentence


@pytest.fixture
def cached(home, monkeypatch):
    monkeypatch.setenv("UDGRAPH_CACHE", str(home / "cache"))
    return home / "model"


@pytest.fixture
def machine(home, tmp_path):
    """The environment of a machine with empty caches, and the files that it has fetched."""
    with hub_with(home / "encoder") as (settings, fetched):
        caches = {"HF_HUB_CACHE": str(tmp_path / "hub"), "UDGRAPH_CACHE": str(tmp_path / "cache")}
        yield os.environ | settings | caches, fetched


def frozen_encoder(model):
    return Folder(model, Manifest.read(model, "parser")).frozen_encoder()


def test_the_8_bit_encoder_agrees_with_the_original(home, cached):
    encoder, forms = frozen_encoder(cached).encoder, ["Ann", "wants", "to", "sing"]
    pieces = [encoder.pieces.of_word(form) for form in forms]
    original = transformers.AutoModel.from_pretrained(home / "encoder").eval()
    with torch.no_grad():
        row = torch.tensor([[0, *(piece for word in pieces for piece in word), 2]])
        layers = original(row, output_hidden_states=True).hidden_states
    last_pieces = np.cumsum([len(word) for word in pieces])
    (vectors,) = encoder.words([forms])
    wanted = layers[2][0, last_pieces].numpy()
    assert np.linalg.norm(vectors[:, -1] - wanted) < 0.15 * np.linalg.norm(wanted)
    assert np.array_equal(list(encoder.words([forms * 20, forms]))[1], vectors)


def test_the_model_learns_and_tells_each_documents_language(home, cached, run, tmp_path):
    assert Manifest.read(cached, "parser").scores["LAS"] > 0.7
    texts = [next(udgraph.read(home / "mirrored.conllu")).text, TEXT]
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    (tmp_path / "xx.txt").write_text(texts[0])
    (tmp_path / "en.txt").write_text(texts[1])
    for inputs in (["texts.jsonl"], ["xx.txt", "en.txt"]):
        run("parse", *inputs, "-m", cached, "-j", 2, "-o", "out.conllu")
        parsed = list(udgraph.read(tmp_path / "out.conllu"))
        assert [parsed[0].comment("lang"), parsed[-1].comment("lang")] == ["xx", "en"]
        for sentence in parsed:
            assert {w.xpos == "XX" for w in sentence.words} == {sentence.comment("lang") == "xx"}
    assert udgraph.load(cached, language="en_tiny")(TEXT)[0].comment("lang") is None


def test_a_model_is_continued_in_a_new_language(cached, run, examples, tmp_path):
    options = "--from", cached, "--epochs", 1, "--segmenter-epochs", 1, "--licence", "CC0"
    run("train", "parser", f"yy={examples / 'gold.conllu'}", *options, "-o", "new")
    manifest = Manifest.read(tmp_path / "new", "parser")
    assert (manifest.languages, manifest.non_commercial) == (["yy"], True)
    assert manifest.scores["LAS"] > 0.6  # One short epoch from nothing reaches a third of that.
    assert frozen_encoder(tmp_path / "new").copy.folder == frozen_encoder(cached).copy.folder


def test_first_use_fetches_once_for_two_processes(home, machine, run, tmp_path):
    env, fetched = machine
    (tmp_path / "text.txt").write_text(TEXT)
    command = [*COMMAND, "parse", "-m", home / "model", "-l", "en", tmp_path / "text.txt"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    processes = [subprocess.Popen(command, env=env, **pipes) for _ in range(2)]
    (one, first_said), (two, second_said) = (process.communicate() for process in processes)
    assert "\twants\t" in one
    assert one == two
    assert (first_said + second_said).count("fetching the encoder owner/tiny (2 MB)") == 1
    assert fetched.count("model.safetensors") == 1
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_damaged_cache_is_made_again_or_names_the_remedy(home, machine, run, tmp_path):
    env, fetched = machine
    offline, parse = env | {"HF_HUB_OFFLINE": "1"}, ("parse", "-m", home / "model")
    assert "run `udgraph download MODEL`" in run(*parse, env=offline, status=1).stderr
    shutil.copytree(home / "cache", tmp_path / "cache", dirs_exist_ok=True)  # Carried over.
    expected = run(*parse, stdin=TEXT, env=offline).stdout
    (table,) = (tmp_path / "cache").glob("*/embeddings.npy")
    table.write_bytes(table.read_bytes()[:-100] + bytes(100))
    assert "is damaged" in run(*parse, env=offline, status=1).stderr
    assert str(table.parent) in run("download", home / "model", env=env).stdout
    assert run(*parse, stdin=TEXT, env=offline).stdout == expected
    assert fetched.count("model.safetensors") == 1


def test_a_file_that_differs_from_the_manifest_is_refused(home, machine, run, tmp_path):
    manifest = Manifest.read(shutil.copytree(home / "model", tmp_path / "model"), "parser")
    manifest.encoder["files"]["model.safetensors"]["sha256"] = "0" * 64
    manifest.write(tmp_path / "model")
    assert "does not match" in run("download", "model", env=machine[0], status=1).stderr


def test_a_full_disk_names_the_remedy(home, tmp_path, monkeypatch):
    monkeypatch.setenv("UDGRAPH_CACHE", str(tmp_path / "cache"))
    manifest = Manifest.read(shutil.copytree(home / "model", tmp_path / "model"), "parser")
    manifest.encoder |= {"repository": str(home / "encoder"), "revision": None}
    manifest.write(tmp_path / "model")

    def fill_up(*_):
        raise OSError(28, "No space left on device")

    for name, fault in (
        ("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(1000)),
        ("numpy.save", fill_up),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(name, fault)
            with pytest.raises(udgraph.UdgraphError, match="Free some space, or set UDGRAPH_CACHE"):
                udgraph.download(tmp_path / "model")
        assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]
    assert udgraph.download(tmp_path / "model").is_dir()
