"""The model card that lets a trained folder go to the Hugging Face hub as it is."""

import json

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.manifest import Manifest


def model_card(manifest: Manifest) -> str:
    languages = [language for language in manifest.languages if language != UNKNOWN_LANGUAGE]
    scores = "\n".join(f"| {name} | {100 * score:.2f} |" for name, score in manifest.scores.items())
    fetched = ", frozen, and fetched on first use" if manifest.encoder else ""
    return f"""---
library_name: udgraph
pipeline_tag: token-classification
language: {json.dumps(languages)}
tags: [universal-dependencies, dependency-parsing, onnx]
---

# A udgraph parser

It segments, tags, lemmatises and parses text into Universal Dependencies:

    udgraph parse -m THIS_FOLDER_OR_REPOSITORY text.txt

- Encoder: {manifest.settings["encoder"]}{fetched}
- Training data: {", ".join(manifest.data)}
- Licence: {manifest.licence}

| On development data, with its own words; the mean of its languages | % |
| --- | --- |
{scores}
"""
