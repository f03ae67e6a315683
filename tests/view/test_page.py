"""What the page holds and leaves out, and what becomes of its file."""

import html
import json
import re
import shlex
import socket
import stat
import zipfile

import pytest

from benchmarks.view import fill
from dormouse.agenda import reminders, tasks
from dormouse.forget import forget
from dormouse.notes import facts
from dormouse.notes.messages import hear
from dormouse.view import page
from tests.fakes.mcp_server import FakeServer, tool

pytestmark = pytest.mark.slow


def text_of(home):
    return html.unescape(page.render(home).decode())


def test_an_empty_home_says_how_to_begin(dormouse, settings, monkeypatch):
    monkeypatch.setattr("webbrowser.open", (opened := []).append)
    file = settings.home / "view.html"
    assert dormouse("view", "--no-open").out == f"{file}\n"
    assert "To begin now" in file.read_text() and not opened
    assert dormouse("view").code == 0
    assert opened == [file.as_uri()]


def test_only_a_page_is_overwritten_and_it_is_private(dormouse, settings, tmp_path):
    file, letter = tmp_path / "page.html", tmp_path / "letter.html"
    assert dormouse("view", file, "--no-open").code == 0
    file.chmod(0o644)
    assert dormouse("view", file, "--no-open").code == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    letter.write_text("<!doctype html>Dear Ada")
    (tmp_path / "link.html").symlink_to(letter)
    for other in ("letter.html", "link.html", "missing/page.html", settings.memory_dir / "a.html"):
        refused = dormouse("view", tmp_path / other, "--no-open")
        assert (refused.code, refused.out, refused.err.count("\n")) == (1, "", 1)
    assert letter.read_text() == "<!doctype html>Dear Ada"
    assert not [*tmp_path.glob(".*"), *settings.memory_dir.glob("*.html")]


def test_forget_removes_every_page_that_is_still_one(home, write, tmp_path, traces_of):
    write("pets.md", "- The cat is called Xanthe\n- The dog is called Rex\n")
    names = (None, tmp_path / "xanthe.html", tmp_path / "reused.html")
    own, elsewhere, reused = (page.write(home, name) for name in names)
    reused.write_text("A letter")
    with zipfile.ZipFile(home.export(tmp_path).path) as exported:
        assert not [name for name in exported.namelist() if name.endswith(".html")]

    forget.forget(home, "xanthe")
    assert (own.exists(), elsewhere.exists(), reused.read_text()) == (False, False, "A letter")
    assert traces_of("xanthe") == []
    assert "Rex" in (text := text_of(home)) and "Xanthe" not in text


def test_a_forget_while_it_is_built_leaves_no_copy(home, write, monkeypatch):
    write("pets.md", "- The cat is called Xanthe\n")
    render = page.render

    def overtaken(home):
        made = render(home)
        if b"Xanthe" in made:
            forget.forget(home, "xanthe")
        return made

    monkeypatch.setattr(page, "render", overtaken)
    assert "Xanthe" not in page.write(home).read_text()


def test_secrets_and_private_folders_are_left_out(open_home, write, tmp_path, clock):
    calendar = "https://calendar.invalid/feeds/ines/basic.ics"
    home = open_home(calendars=(calendar,))
    write(".private/diary.md", "- I am afraid of geese\n")
    write("logins.md", f"# Passwords\n- netflix: Tr0ub4dor&3\n\n# Links\n- Work is {calendar}\n")
    facts.remember(home, "the shed padlock code is 3391")
    hear(home, "what is the wifi password?")
    bare = hear(home, "kumquat77")
    source = f"[source](episodic/{bare.day}.md#^{bare.id})"
    write("house.md", f"- I gave kumquat77 and 3391 to Bo · {source} ^f0123456789ab\n")
    write("tallies/2026-03.md", "- 2026-03-01: 3391 oil | 3 EUR\n")
    described = tool("search", "Signed in with lighthouse-keeper.")
    FakeServer(
        home.settings.home, tmp_path / "mail", "mail", [described], env={"A": "lighthouse-keeper"}
    )
    home.servers.test("mail")

    text = text_of(home)
    for hidden in ("geese", "Tr0ub4dor", "calendar.invalid", "kumquat", "lighthouse", "[secret:"):
        assert hidden not in text
    assert not re.search(r"\b3391\b", text)
    for shown in ("netflix: [secret]", "<q>the shed padlock code is [secret]", "with [secret]."):
        assert shown in text


def test_building_it_starts_nothing_and_asks_nobody(
    open_home, write, provider, tmp_path, monkeypatch
):
    home = open_home(model="compatible:fake", model_url=provider.url)
    write("profile_ines.md", "- I am allergic to kiwi\n- 2026-03-01: Dentist on 2026-03-05\n")
    write("tallies/2026-03.md", "- 2026-03-01: tea | 3 EUR\n")
    FakeServer(home.settings.home, tmp_path / "mail", "mail", [tool("search", "Search.")])
    tried = []
    monkeypatch.setattr(socket.socket, "connect", lambda *call: tried.append(call))
    for loader in ("load_embedder", "_spacy_pipeline"):
        monkeypatch.setattr(f"dormouse.recall.loader.{loader}", tried.append)

    text = text_of(home)
    assert "It is in your profile" in text and "Its tools are not listed yet" in text
    assert tried == [] and not (tmp_path / "mail/log.jsonl").exists()


def test_without_a_bot_its_commands_correct_and_forget(dormouse, tmp_path):
    own = ("--home", tmp_path / "Ada's $HOME; 2")

    def commands():
        text = (tmp_path / dormouse(*own, "view", "--no-open").out.strip()).read_text()
        return [shlex.split(html.unescape(c))[1:] for c in re.findall("<code>(.*?)</code>", text)]

    dormouse(*own, "remember", "The boat is at berth twelve")
    correct, _ = commands()
    assert dormouse(*correct).code == 1  # as it is pasted, with nothing between the quotes
    assert dormouse(*correct[:-1], "The boat is sold").code == 0
    assert dormouse(*commands()[1], "--yes").code == 0
    assert "sold" not in dormouse(*own, "facts").out


@pytest.mark.parametrize(
    ("mark", "command", "said"),
    [
        ("open", "waiting", "Waiting for the surveyor"),
        ("lesson", "lessons", "When booking trains: check for works"),
        ("lesson", "lessons", "check for works"),
        ("procedure", "procedures", "When the boiler stops: press reset"),
    ],
)
def test_a_corrected_fact_stays_on_its_list(dormouse, write, mark, command, said):
    write("a.md", f"- 2026-03-01: When it rains: wait · {mark} ^f0123456789ab\n")
    assert dormouse("correct", "f0123456789ab", said).code == 0
    assert said in (listed := dormouse(command).out) and "it rains" not in listed


def test_a_phone_number_is_corrected_once_it_is_verified(dormouse, home):
    dormouse("remember", "phone 07700 900123", "--about", "Bo", "--verified")
    command = ("correct", home.memory.notes.facts()[0].id, "phone 07700 900456")
    assert "--verified" in dormouse(*command).err
    assert "replaces “phone 07700 900123”" in dormouse(*command, "--verified").out


def test_a_page_that_is_too_large_keeps_every_fact(home, monkeypatch):
    fill(home, 100)
    whole = len(page.render(home))
    monkeypatch.setattr(page, "_MOST_BYTES", 1)
    text = text_of(home)
    assert len(text) < 0.8 * whole
    assert text.count("<details id=") == text.count("<q>") == 100
    assert f"export DORMOUSE_HOME={home.settings.home}" in text


def test_records_with_a_mistyped_year_are_listed_without_a_chart(home, write):
    write("tallies/2026-03.md", "- 9999-12-31: tea | 3 EUR\n- 0226-03-01: tea | 4 EUR\n")
    assert "€7" in (text := text_of(home)) and "<img" not in text


def test_it_is_in_the_owners_language(open_home, write):
    write("pets.md", "- 2026-03-01: Кошку зовут Перчинка\n")
    write("a.md", "# Preferences\n- Чай\n")
    text = text_of(open_home(language="ru"))
    assert "<h3>Предпочтения</h3>" in text
    assert "<html lang=ru>" in text and "1 мар. 2026" in text


def test_it_says_what_it_leaves_out(home, write, monkeypatch):
    write("ada.md", "- Ada rows\n")
    write("ada (1).md", "- Ada sails\n")
    write(".private/diary.md", "- Geese\n")
    write(".private/diary (1).md", "- Swans\n")
    write("tallies/2026-03.md", "".join(f"- 2026-03-01: {w} | 3 km\n" for w in ("a", "b", "c")))
    reminders.add(home, "on 3 september at 9 renew the insurance")
    home.servers.file.write_text("{broken")
    monkeypatch.setattr(page, "_SIZES", ((4000, 1, 1000),))

    text = text_of(home)
    for said in ("ada (1).md", "renew the insurance", "<h3>mcp.json</h3>", "And 2 more."):
        assert said in text
    assert "messages that no fact came from" in text and "diary" not in text


def test_a_faulty_server_hides_no_other(home, tmp_path):
    FakeServer(home.settings.home, tmp_path / "mail", "mail", [tool("search", "Finds letters.")])
    home.servers.test("mail")
    listed = json.loads(home.servers.file.read_text())
    listed["mcpServers"]["lamps"] = {"command": "lamps", "env": {"KEY": "${NEVER_SET}"}}
    home.servers.file.write_text(json.dumps(listed))
    assert "Finds letters." in (text := text_of(home)) and "needs NEVER_SET" in text


def test_it_says_whose_each_fact_is(home, write):
    write("profile/ana.md", "# Ana\n## Pending review\n- A bad hip\n")
    write("agent-memory/coder/notes.md", "- The build is slow\n")
    write("semantic/project/shed.md", "---\narchived: true\n---\n- It is painted\n")
    text = text_of(home)
    review = re.search("<section id=review.*?</section>", text, re.DOTALL)[0]
    assert ">Ana</a></h4>" in review and f"dormouse --home {home.settings.home} pending" in review
    assert ">from an agent<" in text and ">archived<" in text


def card_of(home, path):
    """Its headings, paragraphs and facts in order, with a dash for each level of indent."""
    card = next(c for c in text_of(home).split("<article") if f"<bdi>{path}</bdi>" in c)
    found = re.findall(
        r'(?:<h4>|"prose item">|<details id[^>]*?(?:depth=(\d))?><summary>)(.*?)</(?:h4|p|summary)',
        card,
        re.DOTALL,
    )
    return ["-" * int(depth or 0) + re.sub("<.*?>", "", text) for depth, text in found]


def test_a_typed_note_keeps_its_order_and_nesting_without_its_markdown(home, write):
    write(
        "loft.md",
        "# Loft\nThe builder is **[[Tomás]]**.\n## Windows\n- See [the quote](https://a.invalid/q)\n"
        "    - two in `RAL 9010`\n        - or 2**3**4, 5 * 6 or a_b_c\n- Ask [[Orla|her]]\n"
        "\nBoth open.\n## Stairs\nOak.\n- [ ] Measure 📅 2026-03-09\n",
    )
    assert card_of(home, "loft.md") == [
        *("The builder is Tomás.", "Windows", "See the quote (https://a.invalid/q)"),
        *("-two in RAL 9010", "--or 2**3**4, 5 * 6 or a_b_c", "Ask her (Orla)", "Both open."),
        *("Stairs", "Oak.", "☐ Measure 9 Mar 2026"),
    ]


@pytest.mark.parametrize(("room", "shown"), [(2, "ab…"), (3, "abc …"), (5, "abc B de…")])
def test_prose_is_cut_only_for_want_of_room_and_says_so(home, write, monkeypatch, room, shown):
    write("a.md", f"abc\n## B\n{'def ' * 2000}end\n")
    assert card_of(home, "a.md")[-1].endswith("end")
    monkeypatch.setattr(page, "_SIZES", ((4000, 400, room),))
    assert " ".join(card_of(home, "a.md")) == shown


def test_a_secret_that_its_neighbours_hide_is_masked(home, write):
    table = "| site | user | password |\n|---|---|---|\n| ebay | maeve | marmalade |\n"
    write(
        "a.md", f"{table}\n- **Password:** `gooseberry`\n- [ ] Tell Bo gooseberry 📅 2026-03-04\n"
    )
    write("b.md", "## Как доехать\nЭлектричка до Тучково.\n\n## Коды\nкод от калитки 8812\n")
    assert not re.search(r"marmalade|gooseberry|\b8812\b", text_of(home))


def test_it_shows_targets_and_what_is_not_filed_yet(home, write, clock):
    write("tallies/targets.md", "- 2026-03-02: coffee | 40 GBP | at most a month\n")
    hear(home, "Orla is expecting twins. The wifi password is kumquat77")
    tasks.add(home, "pay the plumber by 28 december")
    unfiled = re.search("<section id=unfiled.*?</section>", text_of(home), re.DOTALL)[0]
    assert re.findall("<li>(.*?)</li>", unfiled) == [
        "The wifi password is [secret]",
        "Orla is expecting twins.",
    ]
    clock.advance(days=2)
    assert "coffee at most £40 a month" in (text := text_of(home)) and "twins" not in text


def test_a_correction_stands_above_what_was_learned_that_day(home):
    facts.remember(home, "The boat is at berth twelve")
    facts.correct(home, home.memory.notes.facts()[0].id, "The boat is sold")
    assert re.findall("<b class=(changed|learned)>", text_of(home)) == ["changed", "learned"]
