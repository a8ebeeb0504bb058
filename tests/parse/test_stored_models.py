"""What users stored with a release opens and parses as before, and damage is noticed."""

import json
import shutil

import onnx
import pytest

import udgraph


@pytest.mark.parametrize("number", [1, 2])
def test_each_format_still_opens_whole(format_1, number):
    """Never write these files again: a new format gets a folder of its own."""
    folder = format_1.with_name(f"format-{number}")
    assert json.loads((folder / "parser/manifest.json").read_text())["format"] == number
    expected = list(udgraph.read(folder / "expected.conllu"))
    parser = udgraph.load(folder / "parser", profile=format_1 / "profile")
    assert parser(" ".join(sentence.text for sentence in expected)) == expected


@pytest.mark.parametrize(
    ("number", "name"), [(1, "characters.npy"), (2, "characters.npy"), (2, "network.onnx")]
)
def test_a_damaged_file_is_noticed(format_1, tmp_path, number, name):
    folder = shutil.copytree(format_1.with_name(f"format-{number}") / "parser", tmp_path / "model")
    content = bytearray((folder / name).read_bytes())
    content[len(content) // 2 : len(content) // 2 + 8] = bytes(8)
    (folder / name).write_bytes(content)
    with pytest.raises(udgraph.ModelError, match=f"damaged.*{name}"):
        udgraph.load(folder)


@pytest.mark.parametrize("location", ["weights.bin", "../weights.bin", "{outside}/weights.bin"])
def test_weights_outside_the_models_folder_are_refused(format_1, tmp_path, monkeypatch, location):
    folder = shutil.copytree(format_1 / "parser", tmp_path / "model")
    model = onnx.load(folder / "labeller.onnx")
    tensor = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    (tmp_path / "weights.bin").write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, location.format(outside=tmp_path))
    tensor.ClearField("raw_data")
    (folder / "labeller.onnx").write_bytes(model.SerializeToString())
    monkeypatch.chdir(tmp_path)
    with pytest.raises(udgraph.ModelError, match="damaged"):
        udgraph.load(folder)
    if location == "weights.bin":  # The same model is sound with its weights beside it.
        shutil.copy(tmp_path / "weights.bin", folder)
        assert udgraph.load(folder)("Ann sings.")
