"""Finding a pretrained model's files. The model hub is asked only until they are all on disk."""

import json
import logging
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from dormouse.errors import ModelError
from dormouse.lang.translation import _

PYTHON = shlex.quote(sys.executable)
"""For remedies that install something: the `python` on PATH may be another one."""
PIP = f"{PYTHON} -m pip"

log = logging.getLogger(__name__)
"""Gets one line for each download. The command line prints it."""

# The default models, so that a later upload cannot change what runs here.
_REVISIONS = {
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    "cross-encoder/nli-deberta-v3-base": "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
# Safetensors only: the older weight formats can run code when they are loaded.
_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"
_VOCABULARIES = "tokenizer.json tokenizer.model vocab.json vocab.txt spm.model"
# Files are asked for by their standard names, because a mirror may refuse to list a repository.
_OPTIONAL = f"""{_VOCABULARIES} {_SHARDS} merges.txt spiece.model sentencepiece.bpe.model
    tokenizer_config.json special_tokens_map.json added_tokens.json chat_template.jinja
    generation_config.json preprocessor_config.json processor_config.json normalizer.json
    modules.json sentence_bert_config.json config_sentence_transformers.json"""


class ModelUnavailable(ModelError):
    """A pretrained model cannot be downloaded or loaded."""


def on_disk(source: str) -> Path | None:
    """The folder itself, or the hub cache's whole copy of the model of that name."""
    if (folder := Path(source).expanduser()).is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(source, "config.json", revision=_REVISIONS.get(source))
    except ValueError:
        raise ModelUnavailable(
            _("{name} is neither a folder nor a name on the model hub. Check the path.").format(
                name=source
            )
        ) from None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_words = any((folder / name).is_file() for name in _VOCABULARIES.split())
    return folder if has_words and all((folder / f).is_file() for f in _weights(folder)) else None


def downloaded(source: str) -> Path:
    """The folder of a transformers or sentence-transformers model, given its name or path."""
    if folder := on_disk(source):
        return folder
    from huggingface_hub import hf_hub_download

    revision = _REVISIONS.get(source)
    with _downloading(source):
        folder = Path(hf_hub_download(source, "config.json", revision=revision)).parent
        revision = folder.name  # the commit, so that all the files belong together
        for name in _OPTIONAL.split():
            _download_if_there(source, name, revision)
        for name in _module_files(folder):
            _download_if_there(source, name, revision)
        # The weights come last, so a folder that has them is whole.
        weights = _weights(folder)
        files = [hf_hub_download(source, name, revision=revision, dry_run=True) for name in weights]
        if size := sum(file.file_size or 0 for file in files if file.will_download):
            log.info("Downloading %s (%.0f MB). This is needed only once.", source, size / 1e6)
        for name in weights:
            hf_hub_download(source, name, revision=revision)
    return folder


def spacy_pipeline(name: str) -> Path:
    """The folder of one of spaCy's own pipelines, whose files have no standard names."""
    from huggingface_hub import snapshot_download

    repository, wheels = f"spacy/{name}", ["*.whl"]
    with suppress(OSError, ValueError):
        return Path(snapshot_download(repository, ignore_patterns=wheels, local_files_only=True))
    with _downloading(repository):
        return Path(snapshot_download(repository, ignore_patterns=wheels))


def require_torch(what: str, remedy: str) -> None:
    """Intel Macs are installed without it."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise ModelUnavailable(
            _("{what} needs torch, which is not installed here. {remedy}").format(
                what=what, remedy=remedy
            )
        )


@contextmanager
def loading(source: str, setting: str) -> Iterator[Path]:
    """The model's folder, for a block that loads it. `setting` is what chooses another."""
    folder = downloaded(source)
    try:
        yield folder
    except ModelUnavailable:
        raise
    except Exception as error:  # tokenizers and safetensors raise nothing narrower
        raise ModelUnavailable(
            _(
                "The model in {folder} cannot be loaded ({error}). "
                "Download it again, or choose another with {setting}."
            ).format(folder=folder, error=type(error).__name__, setting=setting)
        ) from error


def quiet_transformers() -> None:
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    from huggingface_hub import utils
    from huggingface_hub.utils.tqdm import disable_progress_bars

    utils.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    disable_progress_bars()
    try:
        yield
    except Exception as error:  # hf_xet raises RuntimeError, and the hub's errors have no root
        raise ModelUnavailable(
            _(
                "The model {name} could not be downloaded. Check the network, the free space, "
                "its name and that it has safetensors weights; it is needed only once."
            ).format(name=name)
        ) from error


def _download_if_there(source: str, name: str, revision: str) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError

    try:
        hf_hub_download(source, name, revision=revision)
    except OSError as error:
        # A mirror's 404 lacks the hub's own header, so the library wraps it as a lost connection.
        cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if not isinstance(cause, HfHubHTTPError) or cause.response.status_code != 404:
            raise


def _weights(folder: Path) -> list[str]:
    if not (folder / _SHARDS).is_file():
        return [_WEIGHTS]
    return sorted(set(json.loads((folder / _SHARDS).read_bytes())["weight_map"].values()))


def _module_files(folder: Path) -> list[str]:
    """Those of the layers that sentence-transformers puts on top, such as the pooling."""
    listed = folder / "modules.json"
    paths = [m["path"] for m in json.loads(listed.read_bytes())] if listed.is_file() else []
    return [f"{path}/{name}" for path in paths if path for name in ("config.json", _WEIGHTS)]
