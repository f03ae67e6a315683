"""A DeBERTa-v3 pair classifier, run by numpy straight from its memory-mapped weights.

Nothing is copied or converted, so it opens at once, needs no torch, and gives all its memory back
when it is dropped. It also projects the relative positions once, where transformers does so for
every input, which is most of the work on a short one.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

Floats = NDArray[np.float32]

# Up to this distance each relative position has a bucket of its own.
MOST_TOKENS = 128
_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "position_buckets": 2 * MOST_TOKENS,
    "position_biased_input": False,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
}
_TYPES = {"F32": np.float32, "F16": np.float16}


def is_deberta_v3(config: dict[str, Any]) -> bool:
    return _ARCHITECTURE.items() <= config.items() and not config.get("conv_kernel_size")


class Deberta:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._config = config
        self._weights = _mapped(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS, direction="left")
        self._layers = [f"deberta.encoder.layer.{n}" for n in range(config["num_hidden_layers"])]
        table = self._weights["deberta.encoder.rel_embeddings.weight"]
        positions = self._normalised(table[MOST_TOKENS : 3 * MOST_TOKENS], "deberta.encoder")
        with threadpool_limits(1):
            self._positions = {
                (layer, part): self._heads(positions, layer, part)
                for layer in self._layers
                for part in ("query", "key")
            }

    def logits(self, first: str, second: str) -> Floats:
        ids = self._tokenizer.encode(first, second).ids
        embedded = self._weights["deberta.embeddings.word_embeddings.weight"][ids]
        # More threads gain little on one sentence, and lose much when a core is busy.
        with threadpool_limits(1):
            state = self._normalised(embedded, "deberta.embeddings")
            for layer in self._layers:
                state = self._added(
                    state, self._attended(state, layer), f"{layer}.attention.output"
                )
                wide = _gelu(self._dense(state, f"{layer}.intermediate.dense"))
                state = self._added(state, wide, f"{layer}.output")
            return self._dense(_gelu(self._dense(state[0], "pooler.dense")), "classifier")

    def _attended(self, state: Floats, layer: str) -> Floats:
        """Disentangled attention: content to content, to position, and position to content."""
        query, key, value = (self._heads(state, layer, part) for part in ("query", "key", "value"))
        count = len(state)
        near = slice(MOST_TOKENS - count + 1, MOST_TOKENS + count)
        rows, columns = np.indices((count, count))
        distance = rows - columns + count - 1
        scores = query @ key.mT
        scores += (query @ self._positions[layer, "key"][:, near].mT)[:, rows, distance]
        scores += (key @ self._positions[layer, "query"][:, near].mT)[:, columns, distance]
        attention = softmax(scores / (3 * query.shape[-1]) ** 0.5)
        return (attention @ value).transpose(1, 0, 2).reshape(count, -1)

    def _heads(self, state: Floats, layer: str, part: str) -> Floats:
        projected = self._dense(state, f"{layer}.attention.self.{part}_proj")
        heads = self._config["num_attention_heads"]
        return projected.reshape(len(state), heads, -1).transpose(1, 0, 2)

    def _added(self, state: Floats, branch: Floats, name: str) -> Floats:
        return self._normalised(state + self._dense(branch, f"{name}.dense"), name)

    def _dense(self, state: Floats, name: str) -> Floats:
        return (self._weights[f"{name}.weight"] @ state.T).T + self._weights[f"{name}.bias"]

    def _normalised(self, state: Floats, name: str) -> Floats:
        centred = state - state.mean(axis=-1, keepdims=True, dtype=np.float32)
        spread = np.sqrt(centred.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        normalised: Floats = centred / spread * scale + bias
        return normalised


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def _gelu(x: Floats) -> Floats:
    """The usual tanh approximation: numpy has no erf."""
    activated: Floats = 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
    return activated


def _mapped(file: Path) -> dict[str, Floats]:
    """Views of a safetensors file. Its library would copy all 740 MB, mostly unused words."""
    data = np.asarray(np.memmap(file, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*entry["data_offsets"])].view(kind).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if (kind := _TYPES.get(entry.get("dtype")))
    }
