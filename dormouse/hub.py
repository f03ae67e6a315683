"""Downloading pretrained models from the model hub, and loading them without library noise."""

import logging
import shlex
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from dormouse.errors import DormouseError

PYTHON = shlex.quote(sys.executable)
"""For remedies that install something: the `python` on PATH may be another one."""
PIP = f"{PYTHON} -m pip"

log = logging.getLogger(__name__)
"""Gets one line for each download. The command line prints it."""


class DownloadError(DormouseError):
    pass


class NoTorch(DormouseError):
    pass


def download(name: str, wanted: Sequence[str] = ("*",), unwanted: Sequence[str] = ()) -> Path:
    """The model's folder in the hub's cache, with those files that match the patterns."""
    import httpx2
    from huggingface_hub import snapshot_download, utils
    from huggingface_hub.utils.tqdm import disable_progress_bars

    utils.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    disable_progress_bars()
    allow, ignore = list(wanted), list(unwanted)
    try:
        files = snapshot_download(name, allow_patterns=allow, ignore_patterns=ignore, dry_run=True)
        if size := sum(file.file_size or 0 for file in files if file.will_download):
            log.info("Downloading %s (%d MB). This is needed only once.", name, max(1, size / 1e6))
        return Path(snapshot_download(name, allow_patterns=allow, ignore_patterns=ignore))
    except (OSError, ValueError, httpx2.HTTPError) as error:
        raise DownloadError(
            f"{name} could not be downloaded. "
            "Check its name, the network and the free space; it is needed only once."
        ) from error


def require_torch(what: str, remedy: str = "") -> None:
    """Call before loading a model with transformers, which Intel Macs are installed without."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise NoTorch(f"{what} needs torch, which is not installed here. {remedy}".strip())
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
