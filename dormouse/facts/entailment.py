"""The entailment model: whether one text implies another, contradicts it, or does neither."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dormouse import hub
from dormouse.errors import DormouseError
from dormouse.facts.deberta import Deberta, Floats, is_deberta_v3, softmax

_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
_ONE_LANGUAGE_VOCABULARY = 200_000  # multilingual models have 250,000 tokens


class EntailmentError(DormouseError):
    """The entailment model cannot be loaded."""


@dataclass(frozen=True)
class Inference:
    """Two probabilities. What is left of 1 is that of neither."""

    entailment: float
    contradiction: float


class EntailmentModel:
    """Any cross-encoder trained for natural language inference, by hub name or folder."""

    def __init__(self, name: str) -> None:
        folder = Path(name).expanduser()
        folder = folder if folder.is_dir() else _downloaded(name)
        try:
            config = json.loads((folder / "config.json").read_bytes())
            labels = {label.lower(): int(at) for at, label in config["id2label"].items()}
            self._labels = [labels["entailment"], labels["contradiction"]]
            self.is_multilingual: bool = config["vocab_size"] > _ONE_LANGUAGE_VOCABULARY
            fast = is_deberta_v3(config)
            self._logits = Deberta(folder, config).logits if fast else cross_encoder(folder)
        except Exception as error:  # tokenizers raises nothing narrower
            raise EntailmentError(
                f"The entailment model in {folder} cannot be loaded ({type(error).__name__}). "
                "Download it again, or choose another with DORMOUSE_ENTAILMENT_MODEL."
            ) from error

    def infer(self, premise: str, hypothesis: str) -> Inference:
        return Inference(*softmax(self._logits(premise, hypothesis))[self._labels].tolist())


def cross_encoder(folder: Path) -> Callable[[str, str], Floats]:
    """The logits of any other architecture, through sentence-transformers."""
    from sentence_transformers import CrossEncoder

    model = CrossEncoder(str(folder), device="cpu", local_files_only=True)
    return lambda first, second: np.asarray(model.predict([(first, second)]))[0]


def _downloaded(name: str) -> Path:
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file) for file in _NEEDED]
    except ValueError:
        raise EntailmentError(
            f"{name} is neither a folder nor a model's name. Check DORMOUSE_ENTAILMENT_MODEL."
        ) from None
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    return hub.download(name, wanted=["*.json", "*.txt", "*.model", "model.safetensors"])
