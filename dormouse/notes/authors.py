"""Who wrote a note (the owner or an agent), and the checks on text that an agent may supply."""

from dormouse.errors import RefusedError
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _
from dormouse.memory import has_secret, layout


def author_of(agent: str | None) -> str:
    return f"agent:{layout.slug(agent)}" if agent is not None else "owner"


def agent_of(path: str) -> str | None:
    """The agent whose folder a note is in."""
    parts = path.split("/")
    return (parts[1] if len(parts) > 2 else "unknown") if parts[0] == layout.AGENTS else None


def vetted(text: str, noun: str, longest: int) -> str:
    """Return `text` stripped. Refuse it if it is empty, too long or holds a secret.

    Only an agent can send an empty one, so `noun` is English.
    """
    if not text.strip():
        raise RefusedError(f"The {noun} is empty. Give its text.")
    if len(text) > longest:
        problem = _("The text is over {n} characters. Shorten it, or split it.")
        raise RefusedError(problem.format(n=spoken_number(longest)))
    if has_secret(text):
        problem = _(
            "The text holds a password, a key or a card number, so nothing was saved. "
            "Leave that out and send it again."
        )
        raise RefusedError(problem)
    return text.strip()
