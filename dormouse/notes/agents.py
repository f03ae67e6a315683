"""What another agent may do with this memory.

An agent may be under prompt injection. So it writes only in its own folder, approves and rejects
only its own facts, and cannot name a file. It reads through a `SharedHome`.
"""

import re
from dataclasses import dataclass, replace
from datetime import date

from dormouse.dream import render
from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.dates import absolute
from dormouse.lang.encoding import digest, one_line
from dormouse.lang.format import shortened
from dormouse.lang.words import fold
from dormouse.memory import Change, Fact, Message, changes, layout, mask, quoted
from dormouse.notes import facts, lessons, review
from dormouse.notes.authors import agent_of, author_of, vetted
from dormouse.notes.sharing import SharedHome
from dormouse.recall import Hit

_LONGEST_FACT = 1000
_LONGEST_REASON = 300
_LONGEST_TURN = 20_000
_LONGEST_DOCUMENT = 500_000
_LONGEST_DAILY_LOG = 5 * 2**20
_LONGEST_FETCHED = 20_000
# A hook's input does not say who wrote the prompt, so the harness's own text is known by its form:
# context that it puts around what was typed, and messages that it sends by itself.
_ADDED_CONTEXT = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>", re.DOTALL)
_NOT_TYPED = re.compile(
    r"^\s*<[a-z]+(?:[-_][a-z]+)+[\s>]|\A\s*(?:\[SYSTEM NOTIFICATION|\[Request interrupted"
    r"|\w+ hook feedback:|This session is being continued from|Another Claude session sent)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Fetched:
    """The full text behind a search result."""

    id: str
    path: str
    day: date | None
    label: str
    text: str
    source: str | None
    """For a fact, the message that it came from."""

    def lines(self) -> list[str]:
        source = ["Drawn from:", quoted(self.source).rstrip()] if self.source else []
        heading = f"{self.id} | {self.day or 'undated'} | {self.label} | {self.path}"
        return [heading, quoted(self.text).rstrip(), *source]


def recall_for_prompt(home: Home, prompt: str, budget: int) -> str:
    """What a prompt hook adds: work notes that bear on what the user typed."""
    typed = _ADDED_CONTEXT.sub("", prompt).strip()
    if not typed or _NOT_TYPED.search(typed):
        return ""
    block = SharedHome(home, for_work=True).recall.recall_notes(typed, home.now(), budget)
    return block and home.recall.secrets().mask_known(block)


def fetch(home: Home, id: str) -> Fetched:
    """A fact with its source, a whole message, or a passage of a note."""
    whole, home = home, SharedHome(home)
    hit = _passage(home, id)
    text, source = hit.text, None
    if hit.kind == "message" and (message := home.memory.journal.get(hit.id, hit.day)):
        text = _masked(whole, message)
    elif hit.kind == "fact" and (fact := home.memory.notes.fact(hit.id)):
        said = home.memory.source(fact)
        text, source = mask(fact.text), _cut(_masked(whole, said)) if said else None
    text = home.recall.secrets().mask_known(text)
    return Fetched(hit.id, hit.path, hit.day, hit.label, _cut(text), source)


def index(home: Home) -> str:
    """MEMORY.md as a dream would write it now."""
    return render(SharedHome(home).memory.notes.all())


def rate(home: Home, query: str, id: str, *, useful: bool) -> None:
    """Rank one result higher or lower for questions like `query`."""
    if not query.strip():
        raise RefusedError("A rating needs the query that found the result. Give that query.")
    home.recall.rate(query, _passage(SharedHome(home), id).id, useful)


def remember(home: Home, agent: str, text: str, *, staged: bool = False) -> tuple[Change, ...]:
    """Save a fact as the agent's own. It supersedes nothing, and saving it twice adds nothing."""
    text = absolute(one_line(vetted(text, "fact", _LONGEST_FACT)), home.now())
    change = changes.add(layout.agent(agent), text, said=home.now().date())
    change = changes.propose(change, "staged") if staged else change
    with home.memory.tree.lock():
        if any(fold(fact.text) == fold(text) for fact in _own(home, agent)):
            return ()
        return _apply(home, agent, change, "The agent asked for it.")


def ingest(home: Home, agent: str, title: str, text: str) -> tuple[Change, ...]:
    """Store a document for search. Nothing in it becomes a fact."""
    title = shortened(vetted(title, "title", _LONGEST_FACT), 120)
    body = _blockquote(vetted(text, "document", _LONGEST_DOCUMENT))
    path = f"{_folder(agent)}/documents/{layout.slug(title)}-{digest(body, length=6)}.md"
    header = layout.Place(path, title, "agent").skeleton(date=home.now().date())
    change = changes.create(path, f"{header}\n{body}", f"Filed “{title}”")
    with home.memory.tree.lock():
        filed = home.memory.notes.get(path)
        return () if filed else _apply(home, agent, change, "The agent added it.")


def append_exchange(home: Home, agent: str, user: str, reply: str) -> str:
    """Log a turn of the agent's own conversation, and return the file's path.

    It stays out of the journal, because the user's words in it cannot be verified.
    """
    turns = {"The user, as the agent reports it": user, "The agent": reply}
    now = home.now()
    entry = f"\n## {now:%H:%M}\n" + "".join(
        f"\n{speaker}:\n{_blockquote(vetted(text, 'message', _LONGEST_TURN))}"
        for speaker, text in turns.items()
    )
    place = layout.Place(f"{_folder(agent)}/exchanges/{now.date()}.md", "Exchanges", "agent")
    tree = home.memory.tree
    with tree.lock():
        log = tree.read(place.path) or place.skeleton()
        if len(log) > _LONGEST_DAILY_LOG:
            raise RefusedError("Today's log is full. Save what matters as facts instead.")
        if not log.endswith(entry):  # a client that timed out sends the same again
            tree.write(place.path, (log + entry).encode())
    return place.path


def promote(home: Home, agent: str, id: str) -> tuple[Change, ...]:
    """Approve a fact that this agent staged. It stays marked as the agent's."""
    with home.memory.tree.lock():
        fact = _own_pending(home, agent, id, "promote")
        if fact.mark("review") != "staged" or fact.has("replaces") or fact.has("procedure"):
            raise RefusedError(
                f"Only the owner can approve {fact.id}. Ask them to look at what is pending."
            )
        if fact.has("lesson") and (other := lessons.conflicting(home, fact.text)):
            lesson = home.recall.secrets().mask(other.text)
            raise RefusedError(f"It conflicts with “{lesson}”. Ask the owner to choose.")
        return review.approve(home, [fact.id], author_of(agent))


def reject(home: Home, agent: str, id: str) -> tuple[Change, ...]:
    """Reject one of this agent's pending facts."""
    with home.memory.tree.lock():
        fact = _own_pending(home, agent, id, "reject")
        return review.reject(home, [fact.id], author_of(agent))


def flag(home: Home, agent: str, id: str, reason: str) -> tuple[Change, ...]:
    """Flag a fact for review. Unless it is the agent's, it stays current until the owner agrees.

    Otherwise an agent could switch a standing rule off, or hide an allergy, by flagging it.
    """
    reason = one_line(vetted(reason, "reason", _LONGEST_REASON))
    with home.memory.tree.lock():
        fact = facts.find(home, facts.find(SharedHome(home), id.strip()).id)
        own = _own(home, agent)
        if fact.status != "current" or any(f.mark("replaces") == fact.id for f in own):
            return ()
        if fact in own:
            return _apply(home, agent, changes.hold(fact, "doubted"), reason)
        place = layout.agent(agent, "flags")
        doubt = changes.add(place, f"Flagged: {reason}", said=home.now().date())
        change = changes.propose(doubt, "doubted", fact)
        summary = f"Flagged “{home.recall.secrets().mask(fact.text)}”"
        return _apply(home, agent, replace(change, summary=summary), reason)


def _masked(home: Home, message: Message) -> str:
    """With its conversation, since a bare password is recognised only by the message before it."""
    day = home.memory.journal.day(message.day).messages
    said = [other for other in day if other.conversation == message.conversation]
    return home.recall.secrets().mask_messages(said)[said.index(message)]


def _folder(agent: str) -> str:
    return f"{layout.AGENTS}/{layout.slug(agent)}"


def _own(home: Home, agent: str) -> list[Fact]:
    name = layout.slug(agent)
    known = home.memory.notes.facts()
    return [fact for fact in known if agent_of(fact.path) == name and fact.status != "superseded"]


def _own_pending(home: Home, agent: str, id: str, verb: str) -> Fact:
    fact = facts.find(home, id.strip())
    if agent_of(fact.path) != layout.slug(agent):
        raise RefusedError(
            f"{fact.id} is not this agent's, so only the owner can {verb} it. "
            "Ask them to look at what is pending."
        )
    if fact.status != "pending":
        raise RefusedError(f"{fact.id} does not wait for review. Flag it if it is wrong.")
    return fact


def _apply(home: Home, agent: str, change: Change, reason: str) -> tuple[Change, ...]:
    return facts.apply(home, [replace(change, reason=reason)], author_of(agent))


def _passage(home: Home, id: str) -> Hit:
    if hit := home.recall.passage(one_line(id)):
        return hit
    raise NotFoundError(f"Nothing has the id {shortened(id, 40)}. Search again for it.")


def _blockquote(text: str) -> str:
    """Quoted, so that no line is parsed as a fact, a heading or frontmatter."""
    return quoted("\n".join(text.encode(errors="replace").decode().replace("\0", "").splitlines()))


def _cut(text: str) -> str:
    over = len(text) - _LONGEST_FETCHED
    return text if over <= 0 else f"{text[:_LONGEST_FETCHED]}\n[cut: {over:,} more characters]"
