"""Speech to text on this machine: PyAV decodes and Whisper listens."""

import io
import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from dormouse.lang.translation import _
from dormouse.llm.errors import ModelError
from dormouse.models import hub

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Samples = NDArray[np.float32]

LONGEST_MINUTES = 30
_RATE = 16_000
_WINDOW = 30 * _RATE
_BREATH = _RATE // 5
# Whisper makes words up when it is given silence, so a window this quiet is not given to it.
_SILENCE = 0.003

_running = threading.Lock()


def transcribe(audio: bytes, source: str, languages: Sequence[str] = ()) -> str:
    """The words in a recording of any common format; empty if there are none.

    Whisper often mistakes a short clip's language, so it chooses among `languages` (English
    names or ISO codes) where any are given.
    """
    hub.require_torch(_("Transcribing a voice note"), _("Type the message instead."))
    windows = [window for window in _windows(_decode(audio)) if abs(window).max() > _SILENCE]
    if not windows:
        return ""
    with _running:
        listener = _load(source)
        return " ".join(listener.words(window, languages) for window in windows).strip()


def _decode(audio: bytes) -> "Samples":
    try:
        import av
    except ImportError:
        problem = _("Voice notes need the voice extra. Install it with `{pip} install av`.")
        raise ModelError(problem.format(pip=hub.PIP)) from None
    import numpy as np

    unreadable = ModelError(
        _("That recording cannot be read: it is damaged or has no sound. Resend it.")
    )
    resampler = av.AudioResampler(format="flt", layout="mono", rate=_RATE)
    frames: list[av.AudioFrame] = []
    seconds = 0.0
    try:
        # A playlist is a media file too, and would have FFmpeg open whatever it names.
        with av.open(io.BytesIO(audio), "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.audio:
                raise unreadable
            for frame in container.decode(audio=0):
                seconds += frame.samples / frame.sample_rate
                if seconds > LONGEST_MINUTES * 60:
                    problem = _("That recording is over {n} minutes long. Send it in parts.")
                    raise ModelError(problem.format(n=LONGEST_MINUTES))
                frames += resampler.resample(frame)
            frames += resampler.resample(None)
    except (av.FFmpegError, OSError, ValueError):
        raise unreadable from None
    if not frames:
        raise unreadable
    return np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)


def _windows(samples: "Samples") -> "Iterator[Samples]":
    """Pieces as long as Whisper can hear at once, each ending at a quiet moment, not in a word."""
    while len(samples) > _WINDOW:
        start = _WINDOW * 2 // 3
        loudness = abs(samples[start:_WINDOW]).reshape(-1, _BREATH).sum(axis=1)
        cut = start + int(loudness.argmin()) * _BREATH + _BREATH // 2
        yield samples[:cut]
        samples = samples[cut:]
    yield samples


class _Listener:
    def __init__(self, source: str) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        with hub.loading(source, "DORMOUSE_WHISPER_MODEL") as folder:
            hub.quiet_transformers()
            self._processor: Any = WhisperProcessor.from_pretrained(folder)
            self._model: Any = WhisperForConditionalGeneration.from_pretrained(
                folder, dtype="float32", use_safetensors=True
            )

    def words(self, samples: "Samples", languages: Sequence[str]) -> str:
        import torch

        features = self._processor(samples, sampling_rate=_RATE, return_tensors="pt").input_features
        config = self._model.generation_config
        known = getattr(config, "lang_to_id", None) or {}
        with torch.inference_mode():
            heard = self._model.get_encoder()(features)
            options = {}
            if known:
                start = torch.tensor([[config.decoder_start_token_id]])
                scores = self._model(encoder_outputs=heard, decoder_input_ids=start).logits[0, -1]
                spoken = _tags(languages)
                if not spoken or not spoken <= known.keys():
                    spoken = set(known)
                language = max(spoken, key=lambda tag: float(scores[known[tag]]))
                options = {"language": language, "task": "transcribe"}
            ids = self._model.generate(encoder_outputs=heard, **options)
        return str(self._processor.decode(ids[0], skip_special_tokens=True)).strip()


def _tags(languages: Sequence[str]) -> set[str]:
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    names = (language.casefold().partition("-")[0] for language in languages)
    return {f"<|{TO_LANGUAGE_CODE.get(name, name)}|>" for name in names}


@lru_cache(maxsize=1)
def _load(source: str) -> _Listener:
    return _Listener(source)
