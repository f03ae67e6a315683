"""Whose words a text holds, and what follows from that."""

from typing import Literal, get_args

Origin = Literal["owner", "assistant", "other", "forwarded", "document", "agent"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)


class Attributed:
    """A message, note, passage or hit. Ask it these questions, and do not compare its origin."""

    __slots__ = ()

    @property
    def _origin(self) -> str:
        return str(self.origin)  # type: ignore[attr-defined]

    @property
    def by_owner(self) -> bool:
        """Only such text becomes a fact or a rule unasked."""
        return self._origin == "owner"

    @property
    def by_assistant(self) -> bool:
        return self._origin == "assistant"

    @property
    def by_agent(self) -> bool:
        return self._origin == "agent"

    @property
    def by_other(self) -> bool:
        """Another person in an imported conversation."""
        return self._origin == "other"

    @property
    def is_summary(self) -> bool:
        """A passage or hit from a note that Dormouse generated."""
        return self._origin == "summary"

    @property
    def is_document(self) -> bool:
        """A file, a web page, or what a model saw in a photo."""
        return self._origin == "document"

    @property
    def is_passed_on(self) -> bool:
        """Somebody else's text that the owner brought. What it claims waits for review."""
        return self._origin in ("forwarded", "document")

    @property
    def is_outside(self) -> bool:
        """Written by neither the owner nor Dormouse, so it may try to instruct a model."""
        return self._origin in ("other", "forwarded", "document", "agent")
