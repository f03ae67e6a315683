"""The web in one turn: the links that the owner sent, and the model's search tools.

No model chooses an address. Links come from the owner's own message, and search results are
opened by number. A query is the only text of the model's that leaves, so once the model has read
somebody else's text, which could have told it what to leak, the owner approves each query.
"""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

from dormouse import web
from dormouse.assistant.chat.read_tools import ReadTools
from dormouse.assistant.format import counted
from dormouse.assistant.home import Home
from dormouse.errors import NotFoundError, RefusedError
from dormouse.llm import read_only
from dormouse.memory import Message, mask, message_id
from dormouse.text.encoding import one_line
from dormouse.text.sentences import sentences
from dormouse.text.words import fold

MOST_LINKS = 3
_MOST_OPENED = 3
_LONGEST_QUERY = 200
_MOST_QUERY_WORDS = 30
_SUBJECT_CHARS = 400
_OPENED_CHARS = 6000

# Not left to the model, which has read the forward and could be told by it to say yes. A request
# that this misses gets a button.
_ASKS_TO_READ = re.compile(
    r"(?:(?:ok|okay|yes|yeah|pls|plz|please|can|could|would|will|you|u|just|now)\W+){0,5}"
    r"(?:(?:read|open|fetch|check|summari[sz]e|look at|tl;?dr)"
    r"(?:\W*$| (?:it|this|that|them|pls|plz|please|(?:\w+ )?(?:link|page|article|recipe)s?)\b)"
    r"|what(?:'?s| is| does) (?:(?:it|this|that) say|.{0,20}\b(?:link|page|article)\b))"
)


@dataclass(frozen=True)
class Offer:
    """What waits for the owner's yes: a search with this query, or reading these links."""

    kind: Literal["search", "links"]
    target: str

    @property
    def question(self) -> str:
        if self.kind == "search":
            return f"Search the web for “{self.target}”?"
        hosts = dict.fromkeys(map(web.host_of, self.target.split()))
        return f"Read the forwarded link to {', '.join(hosts)}?"

    @property
    def acceptance(self) -> str:
        """Stands for the owner's yes in the conversation. The target is not their wording."""
        return "Yes, run that search." if self.kind == "search" else "Yes, read that link."


@dataclass
class WebActivity:
    """What a turn did on the web. The front ends show it, whatever the model says."""

    pages: list[web.WebPage] = field(default_factory=list)
    """From the owner's links."""
    queries: list[str] = field(default_factory=list)
    results: list[web.SearchResult] = field(default_factory=list)
    opened: list[web.SearchResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    offer: Offer | None = None

    @property
    def sources(self) -> list[web.SearchResult]:
        return list(dict.fromkeys([*self.opened, *self.results]))


class Browser:
    def __init__(self, home: Home, messages: Sequence[Message]) -> None:
        self.activity = WebActivity()
        self._settings = home.settings
        self._messages = messages
        self._own_words = "\n".join(m.text for m in messages if m.origin == "owner")
        self._reading = ReadTools(home)

    def gather(
        self, context: Sequence[Message], accepted: Offer | None, room: int
    ) -> list[Message]:
        """Reads the links, or runs an approved search. Returns what the model is to be shown.

        `context` is what the owner may be pointing at: their last messages, or one replied to.
        """
        if accepted and accepted.kind == "search":
            try:
                return [self._outside("a web search", self._search(accepted.target))]
            except web.WebError as error:
                return [self._outside("a web search", str(error))]
        links = accepted.target.split() if accepted else self._links(context)
        if not self._settings.read_links:
            self.activity.offer = None
            off = "Reading links is turned off, so no link here was read."
            return [self._outside("Dormouse", off)] if links else []
        self._read(links)
        pages, problems = self.activity.pages, self.activity.problems
        shown = [
            self._outside(web.host_of(p.url), self._shown(p, room // len(pages))) for p in pages
        ]
        unread = ["The forwarded link was not read. The owner has a button for that."]
        notes = "\n".join(problems + unread * bool(self.activity.offer))
        return shown + [self._outside("Dormouse", notes)] * bool(notes)

    @property
    def subject(self) -> str:
        """What the linked pages are about, for recall."""
        pages = self.activity.pages
        subjects = (f"{page.title}\n{page.text[: _SUBJECT_CHARS // len(pages)]}" for page in pages)
        return "\n".join(subjects)

    def tools(self, reading: ReadTools) -> list[Callable[..., str]]:
        """`reading` keeps the account of what outside text the model has seen."""
        self._reading = reading
        if not (self._settings.searxng_url or self._settings.brave_api_key):
            return []
        return [self.search_web, *[self.open_result] * self._settings.read_links]

    @read_only
    def search_web(self, query: str) -> str:
        """Search the web for public or current information.

        Args:
            query: A few keywords. Leave out the owner's private details.
        """
        # The owner must be able to see all of a query, so invisible characters go.
        query = mask("".join(filter(str.isprintable, one_line(query))))
        if not 0 < len(query.split()) <= _MOST_QUERY_WORDS or len(query) > _LONGEST_QUERY:
            raise RefusedError("A query is a few keywords.")
        if self._needs_approval(query):
            self.activity.offer = Offer("search", query)
            return "That search needs the owner's approval, which they are now asked for."
        self._reading.untrusted.append(results := self._search(query))
        return results

    @read_only
    def open_result(self, number: int) -> str:
        """Read the page of a result from search_web.

        Args:
            number: The result's number.
        """
        activity = self.activity
        if not 1 <= number <= len(activity.results):
            raise NotFoundError("No result of this turn's search has that number.")
        if len(activity.opened) >= _MOST_OPENED:
            raise RefusedError(f"At most {_MOST_OPENED} results are opened in one turn.")
        activity.opened.append(result := activity.results[number - 1])
        try:
            page = web.read_page(result.url, self._settings.link_hosts)
        except web.WebError as error:
            activity.problems.append(str(error))
            raise
        self._reading.untrusted.append(shown := self._shown(page, _OPENED_CHARS))
        return shown

    def _links(self, context: Sequence[Message]) -> list[str]:
        """The links to read now. Forwarded ones that were not asked for become an offer."""
        # A transcript's "link" would be the speech model's guess.
        typed = (m.text for m in self._messages if m.origin == "owner" and m.medium != "voice")
        if own := web.links_in("\n".join(typed)):
            return own
        links = _forwarded_links([*self._messages, *context[-1:]])
        if any(_ASKS_TO_READ.match(fold(s)) for s in sentences(self._own_words)):
            # Only while nothing else has come that "it" could mean.
            others = [m for m in (*context, *self._messages) if m.origin != "owner"]
            return links or _forwarded_links(others[-1:])
        self.activity.offer = Offer("links", " ".join(links[:MOST_LINKS])) if links else None
        return []

    def _read(self, links: Sequence[str]) -> None:
        with ThreadPoolExecutor(MOST_LINKS) as pool:
            hosts = self._settings.link_hosts
            reads = [pool.submit(web.read_page, link, hosts) for link in links[:MOST_LINKS]]
        for read in reads:
            try:
                self.activity.pages.append(read.result())
            except web.WebError as error:
                self.activity.problems.append(str(error))
        if left := len(links[MOST_LINKS:]):
            self.activity.problems.append(
                f"I read {MOST_LINKS} links at a time, so I left {counted(left, 'link')} unread."
            )

    def _needs_approval(self, query: str) -> bool:
        if self.activity.results or self.activity.pages:
            return True
        if any(message.origin != "owner" for message in self._messages):
            return True
        # Older outside text is often among what is recalled. A query of only the words that the
        # owner has just typed can carry nothing from memory.
        return bool(self._reading.untrusted) and not _words(query) <= _words(self._own_words)

    def _search(self, query: str) -> str:
        self.activity.queries.append(query)
        try:
            self.activity.results = web.search_web(query, self._settings)
        except web.WebError as error:
            self.activity.problems.append(str(error))
            raise
        if not self.activity.results:
            self.activity.problems.append("The search found nothing.")
        results = enumerate(self.activity.results, 1)
        listed = "\n".join(f"{n}. {r.title} ({r.url[:200]})\n{r.snippet}" for n, r in results)
        return f"Results for “{query}”:\n{listed or 'None.'}"

    def _shown(self, page: web.WebPage, room: int) -> str:
        text = excerpt(page.text, web.without_links(self._own_words), room)
        return mask(f"The web page “{page.title}”:\n\n{text}")

    def _outside(self, source: str, text: str) -> Message:
        """A message for this turn's prompt only. It is never journalled."""
        last = self._messages[-1]
        return Message(message_id(), last.conversation, last.time, source, "document", text)


def excerpt(text: str, question: str, room: int) -> str:
    """A long text keeps its opening, and the lines with most of the question's words."""
    if len(text) <= room:
        return text
    opening, wanted = text[: room // 2], {word for word in _words(question) if len(word) > 3}
    width = max(room // 8, 1)
    rest = [
        line[start : start + width]
        for line in text[len(opening) :].splitlines()
        for start in range(0, len(line), width)
    ]
    kept, room = [], room - len(opening)
    for place in sorted(range(len(rest)), key=lambda n: -len(wanted & _words(rest[n]))):
        if (room := room - len(rest[place]) - 1) < 0:
            break
        kept.append(place)
    chosen = "\n".join(rest[place] for place in sorted(kept))
    return f"{opening}\n{chosen}\n[Parts are left out: the whole is too long to show.]"


def _forwarded_links(messages: Sequence[Message]) -> list[str]:
    return web.links_in("\n".join(m.text for m in messages if m.origin == "forwarded"))


def _words(text: str) -> set[str]:
    return {word.strip(".,;:!?\"'()") for word in fold(text).split()}
