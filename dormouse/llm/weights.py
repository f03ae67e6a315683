"""Finding a local model's files, with the network used only until they are all there."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dormouse import hub
from dormouse.llm.errors import ModelError

# Safetensors only: the older weight formats can run code when they are loaded.
_WANTED = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
_UNWANTED = ["*/*"]


def on_disk(source: str) -> Path | None:
    """The folder itself, or the hub cache's whole copy of the model of that name."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(source, "config.json")
    except ValueError:
        raise ModelError(
            f"{source} is neither a folder nor a name on the model hub. Check the path."
        ) from None
    return Path(config).parent if isinstance(config, str) and _whole(Path(config).parent) else None


def _fetch(source: str) -> Path:
    if folder := on_disk(source):
        return folder
    try:
        folder = hub.download(source, _WANTED, _UNWANTED)
    except hub.DownloadError as error:
        raise ModelError(f"The model {error}") from error
    if not _whole(folder):
        raise ModelError(
            f"The model {source} is incomplete, or has no safetensors weights. "
            "Check the network, or choose another."
        )
    return folder


def require_torch(what: str, remedy: str) -> None:
    try:
        hub.require_torch(what, remedy)
    except hub.NoTorch as error:
        raise ModelError(str(error)) from None


@contextmanager
def loading(source: str, setting: str) -> Iterator[Path]:
    """The model's folder, for a block that loads it with transformers."""
    folder = _fetch(source)
    from safetensors import SafetensorError

    try:
        yield folder
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(
            f"The model in {folder} cannot be loaded: its files are damaged or of another kind. "
            f"Download it again, or choose another with {setting}."
        ) from error


def _whole(folder: Path) -> bool:
    """False after an interrupted download, which leaves some of the files."""
    needed = {"config.json", "tokenizer_config.json", "model.safetensors"}
    if (index := folder / "model.safetensors.index.json").is_file():
        needed.remove("model.safetensors")
        needed.update(json.loads(index.read_bytes())["weight_map"].values())
    present = {path.name for path in folder.iterdir()}
    return needed <= present and bool(present & {"tokenizer.json", "tokenizer.model", "vocab.json"})
