"""The page in a real browser. Every test also fails on a request, a dialogue or an error."""

import os
import re
import shlex
from base64 import b64decode
from contextlib import closing
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dormouse.dream import RunLog
from dormouse.home import Home
from dormouse.memory import Evidence, Message, Place, changes, layout, message_id
from dormouse.routines import routine
from dormouse.view import page
from tests.conftest import Clock
from tests.fakes.mcp_server import FakeServer, tool
from tests.view import browser

pytestmark = pytest.mark.slow

HOSTILE = "</q></script><img src=x onerror=alert()>\"'{{7*7}} $x$ [a](https://example.invalid/)"
AWKWARD = f"\u202eשלום עולם {'w' * 300}"
PHONE = {"width": 360, "height": 740}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def chromium():
    """Not for the session: while Playwright runs, no other test could start an event loop."""
    if not (browser.PROGRAM or os.environ.get("CI")):
        pytest.skip("Chromium is not on PATH")
    with browser.chromium() as running:
        yield running


@pytest.fixture
def visit(chromium):
    contexts, faults = [], []

    def visited(file, **options):
        contexts.append(chromium.new_context(offline=True, **options))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(60_000)
        is_own = re.compile(rf"data:|{re.escape(file.as_uri())}$").match
        tab.on("request", lambda request: is_own(request.url) or faults.append(request.url))
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.goto(file.as_uri())
        return tab

    visited.faults = faults
    yield visited
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return browser.write_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A page with every section, and hostile text in each field."""
    folder, now = tmp_path_factory.mktemp("hostile") / "it's $(a) <b>", Clock().now
    with closing(Home.at(folder, now)) as home:
        home.configure(owner_name=HOSTILE)
        text = f"{HOSTILE} {AWKWARD}"
        said = Message(message_id(), HOSTILE, now, HOSTILE, "forwarded", text)
        home.memory.journal.add([said, Message(message_id(), "chat", now, "I", "owner", text)])

        def add(place, words, **more):
            return changes.add(place, words, [Evidence.of(said)], **more)

        person = Place("profile/<i onclick='a'>.md", HOSTILE, layout.PERSON, text, (AWKWARD,), text)
        old = add(person, f"old {text}")
        home.memory.apply([old], "owner", now)
        old = home.memory.notes.fact(old.facts[0].id)
        plan = [
            changes.supersede([old], new := add(person, f"new {text}")),
            changes.propose(add(person, f"doubted {text}"), "forwarded", new.facts[0]),
            add(layout.owner(HOSTILE), f"mine {text}", marks=["always"]),
            add(layout.topic("project", AWKWARD), f"open {text}", marks=["open"]),
            add(layout.TASKS, f"task {text}", marks=[f"due {now.date()}"], task=True),
            *(add(layout.tally(now.date()), f"<b>$x$ & 跑步 | {n} EUR") for n in (3, 4)),
        ]
        log = RunLog(home.state)
        run = log.begin("asked", now, now, 0)
        log.credit(run, home.memory.apply(plan, "dream", now).applied)
        log.hold(log.finish(run, "stopped", 0.25, text), "rules", plan[:1], [], [])
        routine.apply(home, routine.writing(home, "every friday at 17:00", text)[0])
        FakeServer(folder, folder.parent / "server", "<u>", [tool("<s>", text)])
        home.servers.test("<u>")
        return page.write(home)


def fact(tab, words):
    return tab.locator("details[id]", has=tab.locator("summary", has_text=words))


def open_all(tab):
    tab.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")


def test_search_filters_as_you_type(visit, demo):
    tab = visit(demo)
    shown = tab.locator("details[id] > summary:visible")
    before = shown.all_inner_texts()
    tab.keyboard.type("/TÁRTU lives")
    # The other two were said in the same message.
    expect(shown).to_have_text([re.compile(w) for w in ("my sister", "in Tartu", "birthday")])
    expect(tab.locator("h2:visible")).to_have_text(["People"])
    tab.get_by_role("searchbox").fill("alder editor")
    expect(shown).to_have_text(["I live in Ghent", "I work at Alder Press as an editor"])
    tab.get_by_role("searchbox").fill("forget")
    expect(tab.get_by_role("status")).to_have_text("Matches: 0")
    tab.get_by_role("searchbox").fill("")
    expect(shown).to_have_text(before)


def test_search_reads_headings_and_keeps_them_in_sight(visit, home, write):
    write("house.md", "# House\n## Kitchen\n- Zoë's tiles are blue\n## Hall\n- Painted in May\n")
    tab = visit(page.write(home))
    for typed in ("kitchen", "zoe\u2019s", "zoes"):
        tab.get_by_role("searchbox").fill(typed)
        shown = tab.locator("h4:visible, details[id] > summary:visible")
        expect(shown).to_have_text(["Kitchen", "Zoë's tiles are blue"])


def test_a_fact_opens_by_keyboard_to_its_source_and_what_it_replaced(visit, demo):
    tab = visit(demo)
    job = fact(tab, "Birchline")
    expect(job.locator("q")).to_be_hidden()
    job.locator("summary").press("Enter")
    expect(job.get_by_text("I started a new job at Birchline yesterday")).to_be_visible()
    expect(job).to_contain_text("3 Nov 2026")
    link = f"https://t.me/example_bot?start=x{job.get_attribute('id')}"
    expect(job.get_by_role("link", name="Forget")).to_have_attribute("href", link)
    job.get_by_role("link", name="Alder Press").press("Enter")
    expect(fact(tab, "Alder Press").locator("q")).to_be_in_viewport()


def test_it_works_on_a_phone_with_scripts_off(visit, demo):
    tab = visit(demo, java_script_enabled=False, viewport=PHONE)
    expect(tab.get_by_role("searchbox")).to_be_hidden()
    tab.locator("#people").get_by_role("link", name="Atlas").click()
    fact(tab, "maps redrawn").locator("summary").click()
    expect(fact(tab, "maps redrawn").locator("q")).to_be_visible()
    tab.locator("#projects").get_by_role("link", name="Bram").click()
    expect(tab.get_by_role("heading", name="Bram")).to_be_in_viewport()


def test_hostile_text_stays_text_in_every_section(visit, hostile):
    open_all(tab := visit(hostile, viewport=PHONE))
    sections = "review me people projects topics unfiled agenda timeline dreams routines tools"
    for section in sections.split():
        expect(tab.locator(f"#{section}")).to_contain_text(HOSTILE)
    assert "\u202e" not in tab.content()
    expect(tab.locator("#dreams")).to_contain_text("$0.25")
    assert tab.locator("[onerror], [onclick], u, i, a:not([href^='#'])").count() == 0
    assert tab.locator("script").count() == tab.locator("img").count() == 1
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    broken = "[...document.links].filter((a) => !document.getElementById(a.hash.slice(1))).length"
    assert tab.evaluate(broken) == 0
    svg = ElementTree.fromstring(b64decode(tab.get_attribute("img", "src").partition(",")[2]))
    assert "<b>$x$ & 跑步" in svg.itertext()
    assert tab.evaluate("document.images[0].naturalWidth") > 0


def test_a_tap_copies_a_command_whose_home_is_one_word(visit, hostile):
    tab = visit(hostile, permissions=["clipboard-read", "clipboard-write"])
    (mine := fact(tab, "mine ")).locator("summary").click()
    mine.get_by_role("button", name="forget").press("Enter")
    tab.wait_for_function("async () => await navigator.clipboard.readText()")
    copied = shlex.split(tab.evaluate("navigator.clipboard.readText()"))
    assert copied[:3] == ["dormouse", "--home", str(hostile.parent)]
    assert copied[3:] == ["forget", "--id", mine.get_attribute("id")]


def test_the_policy_blocks_a_script_that_got_in(visit, demo, tmp_path):
    injected = "<script>document.title = 'ran'</script></main>"
    (file := tmp_path / "page.html").write_text(demo.read_text().replace("</main>", injected))
    assert visit(file).title() == "What Dormouse knows"
    assert "Content Security Policy" in visit.faults.pop()


def test_it_is_accessible(visit, demo, hostile, home):
    dark_phone = {"color_scheme": "dark", "viewport": PHONE}
    for file, options in ((demo, dark_phone), (hostile, {}), (page.write(home), {})):
        open_all(tab := visit(file, **options))
        found = Axe().run(tab)
        assert found.violations_count == 0, found.generate_report()
