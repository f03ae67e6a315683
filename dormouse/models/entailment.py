"""The entailment model: whether one text implies another, contradicts it, or does neither.

It runs in a child process, which ends when it has been idle and so gives back torch's memory.
"""

import atexit
import json
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from dormouse.lang.translation import _
from dormouse.models import hub

ENGLISH = "cross-encoder/nli-deberta-v3-base"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"

IDLE_SECONDS = 60.0  # a start takes about ten, so the process outlasts the wait for a batch
_LONGEST_SECONDS = 600.0
_SETTING = "DORMOUSE_ENTAILMENT_MODEL"
_ONE_LANGUAGE_VOCABULARY = 200_000  # multilingual models have 250,000 tokens


@dataclass(frozen=True)
class Inference:
    """Two probabilities. What is left of 1 is that of neither."""

    entailment: float
    contradiction: float


class EntailmentModel:
    """Any cross-encoder trained for natural language inference, by hub name or folder."""

    def __init__(self, name: str) -> None:
        remedy = _("Set {setting} to none.").format(setting=_SETTING)
        hub.require_torch(_("The entailment model"), remedy)
        with hub.loading(name, _SETTING) as self._folder:
            config = json.loads((self._folder / "config.json").read_bytes())
            labels = {label.lower(): int(at) for at, label in config["id2label"].items()}
            self._labels = labels["entailment"], labels["contradiction"]
            self.is_multilingual: bool = config["vocab_size"] > _ONE_LANGUAGE_VOCABULARY

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Each pair is a premise and a hypothesis. Several at a time are quicker."""
        with hub.loading(str(self._folder), _SETTING):
            rows = PROCESS.ask(self._folder, pairs)
        return [Inference(*(row[at] for at in self._labels)) for row in rows]


class EntailmentProcess:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: Popen[str] | None = None
        self._timer: threading.Timer | None = None
        atexit.register(self.stop)

    def ask(self, folder: Path, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                command = [sys.executable, "-P", str(Path(__file__).with_name("cross_encoder.py"))]
                self._process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
            process = self._process
            assert process.stdin and process.stdout
            self._stop_after(_LONGEST_SECONDS)
            try:
                print(json.dumps([str(folder), pairs]), file=process.stdin, flush=True)
                rows: list[list[float]] = json.loads(process.stdout.readline())
            except BaseException:
                self.stop()  # or its late answer would be taken for the next one
                raise
            self._stop_after(IDLE_SECONDS)
        return rows

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()

    def _stop_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, self.stop)
        self._timer.daemon = True
        self._timer.start()


PROCESS = EntailmentProcess()
"""There is only one, so that two models are never in memory together."""
load_entailment = cache(EntailmentModel)
