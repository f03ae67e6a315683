"""The fast runtime: a BERT sentence encoder's own weights, run in 8 bits by ONNX Runtime.

It loads in well under a second, needs no torch, and is about three times as quick. The graph is
laid out here from model.safetensors because few models are published with an ONNX file.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open
from tokenizers import Encoding, Tokenizer

from dormouse.models.arrays import Floats, TokenVectors

_MOST_TOKENS = 320
_BATCH_TOKENS = 160  # a larger batch is no faster, and keeps a core from chat for longer
# Seven bits of the eight: with all of them, sums overflow on processors that lack VNNI.
_WEIGHT_RANGE = 63
_FUSED = "com.microsoft"


def is_plain_bert(folder: Path) -> bool:
    """Whether the model is a BERT whose tokens are averaged, with nothing on top."""
    try:
        config, modules, pooling = (
            json.loads((folder / name).read_bytes())
            for name in ("config.json", "modules.json", "1_Pooling/config.json")
        )
    except (OSError, ValueError):
        return False
    modes = [key for key, chosen in pooling.items() if key.startswith("pooling_mode") and chosen]
    return (
        (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and {m["type"].rpartition(".")[2] for m in modules}
        <= {"Transformer", "Pooling", "Normalize"}
        and (modes == ["pooling_mode_mean_tokens"] or pooling.get("pooling_mode") == "mean")
        and all((folder / name).is_file() for name in ("model.safetensors", "tokenizer.json"))
    )


class Bert:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.vocabulary_size: int = config["vocab_size"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(_MOST_TOKENS, config["max_position_embeddings"]))
        with safe_open(folder / "model.safetensors", "numpy") as weights:
            read = weights.get_tensor
            self._words = read("embeddings.word_embeddings.weight").astype(np.float16)
            self._positions = (
                read("embeddings.position_embeddings.weight")
                + read("embeddings.token_type_embeddings.weight")[0]
            ).astype(np.float32)
            graph = _Graph(read, config).serialised()
        options = onnxruntime.SessionOptions()
        # More threads gain little on a sentence, and lose much when a core is busy.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # Fused with the addition before it, layer normalisation takes ten times as long.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[str, TokenVectors]]:
        """In batches of texts that have the same number of tokens, so that none is padded."""
        by_length: dict[int, list[tuple[str, Encoding]]] = defaultdict(list)
        for text in texts:
            encoding = self._tokenizer.encode(text)
            by_length[len(encoding)].append((text, encoding))
        for length, alike in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            for batch in (alike[at : at + size] for at in range(0, len(alike), size)):
                ids = [encoding.ids for _, encoding in batch]
                embedded = self._words[ids] + self._positions[:length]
                (outputs,) = self._session.run(None, {"embedded": embedded})
                for (text, encoding), vectors in zip(batch, outputs, strict=True):
                    yield text, TokenVectors(vectors.mean(axis=0), vectors, encoding.offsets)


class _Graph:
    def __init__(self, read: Callable[[str], Floats], config: dict[str, Any]) -> None:
        self._read: Callable[[str], Floats] = lambda name: read(name).astype(np.float32)
        self._config = config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self) -> bytes:
        state = self._normalised("embedded", "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{layer}")
        shape: list[int | str] = ["texts", "tokens", self._config["hidden_size"]]
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
            for name in ("embedded", state)
        )
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, ir_version=9, opset_imports=opsets)
        return bytes(model.SerializeToString())

    def _layer(self, state: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        joined = self._dense(
            state, *(f"{name}.attention.self.{p}" for p in ("query", "key", "value"))
        )
        parts = [f"{joined}.{n}" for n in range(3)]
        self._nodes.append(helper.make_node("Split", [joined], parts, axis=2))
        attended = self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)
        state = self._added(state, attended, f"{name}.attention.output")
        wide = self._node("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._added(state, wide, f"{name}.output")

    def _added(self, state: str, branch: str, name: str) -> str:
        return self._normalised(
            self._node("Add", state, self._dense(branch, f"{name}.dense")), name
        )

    def _normalised(self, state: str, name: str) -> str:
        scale, bias = (self._read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._node("LayerNormalization", state, scale, bias, epsilon=epsilon)

    def _dense(self, state: str, *names: str) -> str:
        """Each token is quantised on its own scale, so no vector depends on its batch."""
        weight = np.concatenate([self._read(f"{name}.weight") for name in names]).T
        bias = np.concatenate([self._read(f"{name}.bias") for name in names])
        scale = np.abs(weight).max(axis=0).clip(1e-12) / _WEIGHT_RANGE
        rounded = np.round(weight / scale).astype(np.int8)
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        peak = self._node("ReduceMax", self._node("Abs", state), axes=[-1])
        inputs = self._node("QuantizeLinear", self._node("Div", state, peak), step, zero)
        product = self._node(
            "MatMulIntegerToFloat", inputs, rounded, step, scale, zero, domain=_FUSED
        )
        return self._node("Add", self._node("Mul", product, peak), bias)

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name
