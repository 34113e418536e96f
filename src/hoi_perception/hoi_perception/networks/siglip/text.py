"""SigLIP's text tower, which embeds captions in the same space as appearance vectors.

A caption generalises to rooms and people that no training photo shows, so heads rely on captions
and use the photos to correct them.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np
from tokenizers import Tokenizer

from hoi_perception.networks import assets
from hoi_perception.networks.runtime import ov
from hoi_perception.networks.siglip import graph
from hoi_perception.networks.siglip.embedder import NETWORK, WEIGHTS
from hoi_perception.util.arrays import Floats

VOCABULARY = replace(
    WEIGHTS,
    member="tokenizer.json",
    sha256="c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
)
PHRASINGS = ("a man {}", "a woman {}", "a blurry photo of a person {} in a room")
END_OF_TEXT = 1


class _TextTower:
    def __init__(self) -> None:
        layers = NETWORK.layers(None)
        self._tokenizer = Tokenizer.from_file(str(assets.fetch(VOCABULARY)))
        self._tokenizer.enable_truncation(graph.TEXT_TOKENS)
        self._tokenizer.enable_padding(pad_id=END_OF_TEXT, length=graph.TEXT_TOKENS)
        self._words = layers.weight("text_model.embeddings.token_embedding.weight")
        self._network = ov.Core().compile_model(graph.build_text(layers), "CPU")

    def embed(self, text: str) -> Floats:
        vector = self._network(self._words[self._tokenizer.encode(text).ids][None])[0].ravel()
        return np.asarray(vector / np.linalg.norm(vector))


_tower = cache(_TextTower)
_captions: dict[str, Floats] = {}


def embedded(text: str) -> Floats:
    return _tower().embed(text)


def remember(captions: Mapping[str, Floats]) -> None:
    """Spares the text tower the captions that a model already holds."""
    _captions.update(captions)


def caption(doing: str) -> Floats:
    """The mean embedding for a person who is `doing` something, such as "reading a book"."""
    if doing not in _captions:
        mean = np.mean([embedded(way.format(doing)) for way in PHRASINGS], axis=0)
        _captions[doing] = mean / np.linalg.norm(mean)
    return _captions[doing]
