"""What holds whatever a model answers and whatever is said."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dormouse.facts.evidence import is_quoted
from tests.fakes.provider import Step

pytestmark = pytest.mark.slow

SAID = [
    "I live in Pau",
    "We moved to Nantes yesterday",
    "I work at Acme",
    "I work at Acme as a welder",
    "I quit my job",
    "My sister Odile is vegan",
    "Odile isn't vegan anymore",
    "Hugo is my dentist",
    "My dentist is Dr Wu now",
    "My birthday is 4 May",
    "My birthday is 4 June",
    "Always answer in German",
    "no, shorter",
]
TYPED = "---\r\nname: Me # typed\r\n---\r\n* 2026-01-05: I live in Dax\r\n\r\n## Other\r\n- Skiff"
CAP = 0.08

words = st.sampled_from([*SAID, "I own a yacht", "live in", "", "../.private"]) | st.text(
    max_size=9
)
ids = st.sampled_from(["m1", "m2", "m3", "m4", "f1", "f2", "f3", ""])
facts = st.fixed_dictionaries(
    {
        "text": words,
        "quote": words,
        "message": ids,
        "about": st.sampled_from(["profile", "owner", "person", "project", "rule", "reference"]),
        "name": words,
        "aliases": st.lists(words, max_size=1),
        "replaces": st.lists(ids, max_size=3),
    }
)
# Left to chance, hardly any would get past the first check.
echoes = st.builds(
    lambda fact, n: fact | {"quote": SAID[n], "message": f"m{n + 1}"}, facts, st.integers(0, 3)
)
merges = st.fixed_dictionaries({"keep": ids, "repeats": st.lists(ids, max_size=2)})
answers = st.fixed_dictionaries(
    {"facts": st.lists(facts | echoes, max_size=6), "merges": st.lists(merges, max_size=2)}
)
steps = st.one_of(
    st.builds(Step, data=answers, usage=st.sampled_from(["honest", None])),
    st.builds(Step, data=answers),
    st.builds(Step, text=st.text(max_size=20), cut_off=st.booleans()),
    st.just(Step("refused", status=400)),
)
examples = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def fresh(live, tmp_path):
    """A new home for each example, with one note typed by hand."""
    numbers = count()

    def opened(**changed):
        life = live(home=tmp_path / f"home-{next(numbers)}", **changed)
        (life.home.settings.memory_dir / "profile_me.md").write_bytes(TYPED.encode())
        return life

    return opened


@examples
@given(replies=st.lists(steps, min_size=1, max_size=4))
def test_for_any_model_output_the_cap_holds_and_no_unquoted_fact_lands(
    fresh, model_settings, provider, replies
):
    life = fresh(**model_settings, dream_cap_usd=CAP)
    life.say(*SAID[:3])
    life.say("I own a yacht", origin="assistant")
    provider.requests.clear()
    provider.default = lambda _: replies[len(provider.requests) % len(replies)]
    outcome = life.dream()

    billed = sum(3 * r.billed[0] + 15 * r.billed[1] for r in provider.requests) / 1e6
    assert billed <= outcome.cost_usd + 1e-6 <= CAP + 1e-6
    for record in life.home.memory.history.latest():
        for fact in record.change.new_facts:
            source = life.home.memory.source(fact)
            assert source.origin == "owner"
            assert is_quoted(record.change.evidence[0].quote, source.text)
            assert "yacht" not in fact.text
    assert not [path for path in life.notes() if "/." in f"/{path}"]


@examples
@given(
    nights=st.lists(st.lists(st.sampled_from(SAID), min_size=1, max_size=6), min_size=1, max_size=3)
)
def test_undoing_everything_restores_the_notes_byte_for_byte(fresh, nights):
    life = fresh(dream_model="none")
    before, made = life.notes(), []
    for said in nights:
        life.say(*said)
        made += life.dream().changes
    life.home.memory.undo([change.id for change in made])
    assert life.notes() == before
    assert life.dream().changes == ()
