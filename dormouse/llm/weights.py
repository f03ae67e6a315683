"""Loading a local language model, with failures raised as the other models' are."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dormouse.llm.errors import ModelError
from dormouse.models import hub


@contextmanager
def as_model_error() -> Iterator[None]:
    try:
        yield
    except hub.ModelUnavailable as error:
        raise ModelError(str(error)) from error


@contextmanager
def loading(source: str, setting: str) -> Iterator[Path]:
    """The model's folder, for a block that loads it with transformers."""
    with as_model_error(), hub.loading(source, setting) as folder:
        hub.quiet_transformers()
        yield folder
