import json
import shutil

import pytest

from dormouse.agenda import reminders
from dormouse.chat import turn
from dormouse.errors import NotFoundError, RefusedError
from dormouse.forget import forget
from dormouse.memory import Evidence, changes, layout
from dormouse.notes import dreams, facts, review
from dormouse.notes.messages import hear


def journal(home):
    return [message.text for message in home.memory.journal.messages()]


@pytest.mark.slow
def test_a_forgotten_word_is_in_no_file_whatever_happens_next(dormouse, tmp_path, traces_of):
    chat = tmp_path / "chat.jsonl"
    said = ["My therapist is Dr Quillfeather", "I live in Porto", "Quillfeather moved my slot"]
    chat.write_text(
        "\n".join(
            json.dumps(
                {"time": f"2026-01-0{n}T10:00Z", "speaker": "Ines", "role": "owner", "text": t}
            )
            for n, t in enumerate(said, 1)
        )
    )
    dormouse("import", chat)
    dormouse("dream", "--dry-run")
    ids = [change["id"] for change in dormouse("dream", "--json").json["changes"]]
    dormouse("remember", "Quillfeather likes tea", "--about", "Quillfeather")
    dormouse("remind", "tomorrow at 9 to ring Quillfeather")
    assert "Quillfeather" in dormouse("recall", "who is my therapist?").out

    assert dormouse("forget", "QUILLFEATHER", "--yes").code == 0
    assert traces_of("quillfeath") == []
    for id in ids:
        dormouse("undo", id)
    for command in (["import", chat], ["dream", "--force"], ["recall", "my therapist"]):
        assert dormouse(*command).code == 0
    assert traces_of("quillfeath") == []
    assert "Porto" in dormouse("recall", "where do I live?").out

    dormouse("remember", "My therapist is Dr Quillfeather")
    assert "Quillfeather" in dormouse("facts").out


@pytest.mark.slow
def test_nothing_is_left_in_the_databases_of_a_home_that_stays_open(talk, open_home, traces_of):
    talk("I was diagnosed with zylophobia")
    facts.remember(talk.home, "I have zylophobia")
    reminders.add(talk.home, "tomorrow at 9 to read up on zylophobia")
    dreams.dream(talk.home)
    talk("what was my diagnosis?")
    assert traces_of("zylophobia")
    receipt = forget.forget(open_home(), "zylophobia")
    assert traces_of("zylophob") == []
    assert "zylophobia" not in talk.home.recall.recall("my diagnosis", talk.home.now()).block
    assert (receipt.reminders, "zylophobia" in str(receipt.lines())) == (1, False)


def test_forgetting_al_leaves_also_alone_and_the_other_lines_byte_for_byte(home, write):
    note = write(
        "club.md",
        "---\r\naliases: [Al, the club]\r\n---\r\n* Al's turn\r\n* I also row\r\n"
        "## With al\r\nWe met\r\nAL there.\r\n## History\r\n* Pal left".encode("utf-16"),
    )
    hear(home, "I also like algebra")
    hear(home, "saw al today")
    forget.forget(home, "Al")
    assert journal(home) == ["I also like algebra"]
    assert note.read_bytes().decode("utf-16") == (
        "---\r\naliases: [the club]\r\n---\r\n* I also row\r\n## History\r\n* Pal left"
    )


def test_a_person_goes_whole_with_their_aliases_and_their_own_messages(home, write, traces_of):
    write("profile/bartholomew.md", "---\naliases: [Barty, Sam]\n---\n- Keeps ferrets\n")
    write("profile/sam.md", "- Sam plays chess\n")
    write("trips/bartholomew/rome with Bartholomew.md", "- The hotel had a lift\n")
    hear(home, "lunch with barty")
    hear(home, "running late", origin="forwarded", speaker="Bartholomew")
    hear(home, "Sam won again")
    forget.forget(home, "Bartholomew")
    assert traces_of("bartholomew") == traces_of("barty") == traces_of("ferrets") == []
    assert journal(home) == ["Sam won again"]
    assert [f.text for f in facts.listed(home)] == ["Sam plays chess", "The hotel had a lift"]


@pytest.mark.slow
def test_a_fact_goes_with_its_source_and_the_replies_that_repeated_it(talk, provider, clock):
    (change,) = facts.remember(talk.home, "Anouk failed her driving test", "Anouk").changes
    clock.advance(days=1)
    provider.say("Sadly she failed the driving test.")
    talk("how did it go for Anouk?")
    talk("thanks")
    forget.forget(talk.home, id=change.facts[0].id)
    assert journal(talk.home) == ["how did it go for Anouk?", "thanks", "Noted."]
    assert facts.listed(talk.home) == []
    with pytest.raises(NotFoundError):
        talk.home.memory.undo([change.id])


def test_every_revision_of_a_matching_message_goes(home, traces_of):
    turn.revise(home, hear(home, "the code word is xanthic"), "never mind")
    forget.forget(home, "xanthic")
    assert journal(home) == traces_of("xanthic") == []


@pytest.mark.parametrize("word", ["owner", "source", "history", "chat", "2026", "profile", "type"])
def test_our_own_vocabulary_is_not_mistaken_for_the_owners_words(home, word):
    facts.remember(home, "I live in Porto")
    facts.remember(home, "I live in Braga")
    before = facts.listed(home)
    forget.forget(home, word)
    assert facts.listed(home) == before


def test_a_preview_erases_nothing_and_no_words_erase_nothing(home):
    hear(home, "the xanthic plan")
    assert forget.preview(home, "xanthic").lines() == [
        "1 message:",
        "• 2026-03-02 Owner: the xanthic plan",
    ]
    with pytest.raises(RefusedError):
        forget.forget(home, " * ")
    assert journal(home) == ["the xanthic plan"]


def test_the_receipt_names_a_linked_folder_that_still_has_it(open_home, tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault" / "a.md").write_text("- xanthic\n")
    receipt = forget.forget(open_home(linked_folders=(tmp_path / "vault",)), "xanthic")
    assert "1 note in linked folders" in receipt.lines()[1]
    assert (tmp_path / "vault" / "a.md").read_text() == "- xanthic\n"


def test_an_alias_that_is_a_word_and_a_shared_surname_take_nothing_innocent(home, write):
    write("profile/william-hart.md", "---\nname: William Hart\naliases: [Will]\n---\n- Rows\n")
    write("profile/anna-hart.md", "---\nname: Anna Hart\naliases: [Mum]\n---\n- Sings\n")
    write("profile/olga-hart.md", "---\nname: Olga Hart\n---\n- Paints\n")
    said = ["I will move to York", "Mum called"]
    for text in said:
        hear(home, text)
    forget.forget(home, "William Hart")
    forget.forget(home, "Hart")
    assert journal(home) == said
    assert [fact.text for fact in facts.listed(home)] == ["Sings", "Paints"]


def test_a_fact_with_another_source_stays(home, clock):
    said = [hear(home, text) for text in ("told Zeb I row", "I row")]
    new = changes.add(layout.owner(), "I row", [Evidence.of(m, "I row") for m in said])
    home.memory.apply([new], "dream", clock())
    forget.forget(home, "Zeb")
    assert [(fact.text, fact.source) for fact in facts.listed(home)] == [("I row", "I row")]


def test_what_only_the_history_holds_is_found(home, write, traces_of):
    write("a.md", "---\nxanthic:\n  - one\nname: A\n---\n- Zebulon owes me\n")
    (fact,) = home.memory.notes.facts()
    review.flag(home, fact.id)
    review.reject(home, [fact.id])
    assert forget.preview(home, "Zebulon").found
    forget.forget(home, "Zebulon")
    forget.forget(home, "xanthic")
    assert traces_of("zebulon") == []
    assert home.memory.tree.read("a.md").startswith("---\nname: A\n---\n")


def test_a_search_result_is_forgotten_by_its_id(home, write, traces_of):
    write("trip.md", "# Trip\n\nThe hostel had **xanthic** walls.\n\n## Food\n\nGood soup.\n")
    hear(home, "the zebulon plan is off")
    hear(home, "soup again")
    for word in ("xanthic", "zebulon"):
        forget.forget(home, id=home.recall.search(word, home.now(), wait=True)[0].id)
        assert traces_of(word) == []
    assert journal(home) == ["soup again"]
    assert "Good soup." in home.memory.tree.read("trip.md")


def hear_all(home, *texts):
    for text in texts:
        hear(home, text)


@pytest.mark.parametrize(
    ("phrase", "erased", "kept"),
    [
        ("Rene Munoz", "René Muñoz rang", "Renate rang"),
        ("Ксения", "отдал Ксении ключи", "отдал ключи"),
        ("kayak", "went kayaking, both kayaks leak", "the kaya jam"),
        ("priya", "priyas exam is on friday", "priyanka passed"),
        ("Bill", "bill's late again", "the billing page is down"),
        ("C++", "i hate c++", "plan c then"),
        ("LH 4410", "booked lh4410", "booked lh441"),
        ("oak lane", "moving to **Oak**\nLane", "an old oak. Lane closed"),
        ("李娜", "我和李娜吃饭", "李明和娜娜"),
    ],
)
def test_a_phrase_matches_in_the_forms_that_search_finds(home, phrase, erased, kept):
    hear_all(home, erased, kept)
    forget.forget(home, phrase)
    assert journal(home) == [kept]


@pytest.mark.parametrize("has_note", [True, False])
def test_a_first_name_that_nobody_else_has_goes_with_the_person(home, write, traces_of, has_note):
    if has_note:
        write("profile/chloé-weiß.md", "---\nname: Chloé Weiß\n---\n- Keeps ferrets\n")
    hear_all(home, "Chloe Weiss owes me", "chloé's divorce is through", "lunch was good")
    reminders.add(home, "tomorrow at 9 to call Chloé")
    assert forget.forget(home, "Chloé Weiß").uncertain == 0
    assert journal(home) == ["lunch was good"]
    assert traces_of("chlo") == []


@pytest.mark.slow
def test_a_shared_first_name_is_offered_and_erased_only_if_chosen(dormouse, home):
    said = ["Chloé Weiß owes me", "Chloé Adler is my boss", "chloe is ill", "ask chloe about it"]
    hear_all(home, *said)
    assert "2. (message)" in dormouse("forget", "Chloé Weiß", "--dry-run").out
    receipt = dormouse("forget", "Chloé Weiß", "--yes").out
    assert "Left 2 possible mentions" in receipt and "--also all" in receipt
    assert journal(home) == said[1:]
    assert dormouse("forget", "Chloé Weiß", "--yes", "--also", "7").code == 1
    dormouse("forget", "Chloé Weiß", "--yes", "--also", "2")
    assert journal(home) == said[1:3]
    dormouse("forget", "Chloé Weiß", "--yes", "--also", "all")
    assert journal(home) == said[1:2]


def test_a_first_name_that_is_a_word_is_never_certain(home, write):
    write("profile/mark-oduya.md", "---\nname: Mark Oduya\n---\n- Rows\n")
    hear_all(home, "mark the date", "mark rang")
    assert forget.forget(home, "Mark Oduya").uncertain == 2
    assert len(journal(home)) == 2


def test_details_go_with_their_bullet_and_their_heading(home, write):
    note = write(
        "week.md",
        "# Week\n- Xanthe rang\n  - about the debt\n\n    twice\n- Gym\n  - legs\n"
        "## Xanthe's case\nShe lost.\n### Costs\n```\n900\n```\n\n## Food\nSoup.\n",
    )
    forget.forget(home, "Xanthe")
    assert note.read_text() == "# Week\n- Gym\n  - legs\n## Food\nSoup.\n"


def test_nothing_is_erased_that_the_preview_did_not_show(home):
    facts.remember(home, "Xanthe rows", "Xanthe")
    shown = forget.preview(home, "Xanthe").shown
    facts.remember(home, "Xanthe sings", "Xanthe")
    receipt = forget.forget(home, "Xanthe", shown=shown)
    assert (receipt.facts, receipt.messages, bool(receipt.newer)) == (1, 1, True)
    home.erase_returned()
    assert journal(home) == [fact.text for fact in facts.listed(home)] == ["Xanthe sings"]


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["memory", "memory/episodic", "data"])
def test_what_an_older_copy_brings_back_is_erased_again(
    dormouse, settings, write, tmp_path, traces_of, folder
):
    dormouse("remember", "Xanthe owes me", "--about", "Xanthe")
    dormouse("remember", "I keep bees")
    dormouse("remind", "tomorrow at 9 to ring Xanthe")
    write("trips/rome with xanthe.md", "- Nice lift\n")
    write("week.md", "---\naliases: [Xanthe week]\n---\nSaw Xanthe.\n\n- Xanthe\n  - debt\n- Gym\n")
    shutil.copytree(settings.home, tmp_path / "old")
    dormouse("forget", "Xanthe", "--yes")
    before = dormouse("facts", "--json").json
    shutil.copytree(tmp_path / "old" / folder, settings.home / folder, dirs_exist_ok=True)
    run = dormouse("facts", "--json")
    assert run.json == before
    assert "erased it again" in run.err
    assert traces_of("xanthe") == []
    assert dormouse("facts").err == ""


def test_a_running_home_does_not_read_what_came_back_and_can_be_told_again(home, write):
    day = home.memory.tree.root / hear(home, "xanthe rang").path
    files = {file: file.read_bytes() for file in (day, write("a.md", "- Gym\n- Xanthe\n"))}
    forget.forget(home, "xanthe")
    for file, data in files.items():
        write(file, data)
    assert (journal(home), [fact.text for fact in facts.listed(home)]) == ([], ["Gym"])
    write("b.md", "- Tea\n- Xanthe\n")
    facts.remember(home, "Xanthe rows", "Xanthe")
    home.erase_returned()
    assert sorted(f.text for f in facts.listed(home)) == ["Gym", "Tea", "Xanthe", "Xanthe rows"]


def test_conflict_copies_and_damaged_files_are_reached_and_symlinks_named(
    home, write, tmp_path, traces_of
):
    day = home.memory.tree.root / hear(home, "xanthe rang").path
    shutil.copy(day, day.with_stem(f"{day.stem} 2"))
    day.write_bytes(day.read_bytes() + bytes(40))
    hear(home, "soup")
    write("profile/xanthe.md", "- Rows\n")
    write("profile/xanthe (1).md", "- Sings\n")
    (tmp_path / "elsewhere").mkdir()
    (home.memory.tree.root / "semantic").symlink_to(tmp_path / "elsewhere")
    assert "(1: semantic)" in forget.forget(home, "xanthe").lines()[-1]
    assert traces_of("xanthe") == traces_of("sings") == []
    assert journal(home) == ["soup"]


def test_a_phrase_has_a_limit(home):
    with pytest.raises(RefusedError, match="500 characters"):
        forget.forget(home, "word " * 200)


def test_an_overview_is_renewed_and_is_not_listed_as_the_owners_text(home, traces_of):
    for text in ("Ada rows", "Ada sings", "Ada has zylophobia"):
        facts.remember(home, text, "Ada")
    assert forget.forget(home, "zylophobia").other_lines == 0
    assert traces_of("zylophobia") == []
    assert home.memory.tree.read("profile/ada.md").count("[↓]") == 2


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["Zoë Lefèvre", "zoe lefevre", "zoe"])
def test_what_a_receipt_says_was_left_is_erased_by_also_all(dormouse, home, write, typed):
    write("profile/zoe.md", "---\nname: Zoë Lefèvre\naliases: [Sunny, Sky]\n---\n- Rows\n")
    hear_all(home, "dinner with the lefevres", "sky rang", "soup")
    assert "Left 2 possible mentions" in dormouse("forget", typed, "--yes").out
    assert dormouse("forget", "soup kitchen", "--dry-run", "--json").json["uncertain"] == []
    assert "Left" not in dormouse("forget", typed, "--yes", "--also", "all").out
    assert journal(home) == ["soup"]


def test_a_name_typed_in_lower_case_with_no_note_offers_the_surname(home):
    hear_all(home, "zoe lefevre rang", "dinner with the lefevres")
    (offered,) = forget.preview(home, "zoe lefevre").uncertain
    assert offered.text.endswith("the lefevres")


@pytest.mark.slow
def test_a_full_name_goes_in_either_order_and_as_one_word(home, write):
    write("profile/zoe.md", "---\nname: Zoë Lefèvre\n---\n- Rows\n")
    write("profile/marc.md", "---\nname: Marc Lefèvre\n---\n- Sings\n")
    certain = ["Lefèvre, Zoë: 0612", "photos #zoelefevre", "see LefevreZoe.pdf"]
    doubtful = ["@zlefevre posted", "#zoelefevreturns40", "add zlefevre92", "zlefevre@example.org"]
    others = ["Zoë Brandt is my boss", "#marclefevre", "#zoology"]
    hear_all(home, *certain, *doubtful, *others)
    offered = forget.preview(home, "Zoë Lefèvre").uncertain
    assert [match.text.partition(": ")[2] for match in offered] == doubtful
    forget.forget(home, "Zoë Lefèvre")
    assert journal(home) == doubtful + others


@pytest.mark.parametrize(
    ("name", "said"),
    [("Zoë Roy", "invited Marc Roy, Zoë Brandt"), ("Rose Mary", "buy rosemary")],
)
def test_a_rearranged_name_that_may_be_something_else_is_only_offered(home, write, name, said):
    write("profile/friend.md", f"---\nname: {name}\n---\n- Rows\n")
    hear_all(home, said)
    assert forget.forget(home, name).uncertain == 1
    assert journal(home) == [said]


def test_any_phrase_is_offered_where_it_is_run_together(home):
    hear_all(home, "new keys #oaklanelife", "oaklane wifi is down", "the cloak lane")
    assert len(forget.preview(home, "oak lane").uncertain) == 2


def test_a_preview_names_the_file_of_each_line_and_each_file_to_be_renamed(home, write):
    write("week.md", "Saw Xanthe.\n\n- Xanthe owes me\n- #xantheparty\n")
    write("trips/rome with xanthe.md", "- Nice lift\n")
    preview = forget.preview(home, "xanthe")
    assert [line for line in preview.lines() if not line.endswith(":")] == [
        "• Xanthe owes me (week.md)",
        "• Saw Xanthe. (week.md)",
        "• trips/rome with xanthe.md",
        "1. (fact) #xantheparty (week.md)",
    ]
    unshown = write("xanthe's plants.md", "- Water weekly\n")
    receipt = forget.forget(home, "xanthe", shown=preview.shown)
    home.erase_returned()
    assert (receipt.file_names, receipt.newer, unshown.exists()) == (1, 1, True)


def test_the_trash_and_leftover_copies_are_cleaned_and_the_rest_is_named(home, write, traces_of):
    day = home.memory.tree.root / hear(home, "xanthe rang").path
    write(".trash/2026-03-02.md", day.read_bytes())
    write(".trash/xanthe.md", "- Keeps ferrets\n")
    kept = write(".stversions/week~20260301-101500.md", "- Gym\n- Xanthe owes me\n")
    write("week.md~", "- Xanthe owes me\n")
    write(".git/HEAD", "ref: refs/heads/main\n")
    unwritten = [write(path, "Xanthe") for path in (".private/diary.md", "list.txt")]
    assert "• .trash/xanthe.md" in forget.preview(home, "xanthe").lines()
    receipt = forget.forget(home, "xanthe").lines()[-1]
    assert "git filter-repo" in receipt
    assert "2 files that I never write, in memory/, memory/.private" in receipt
    assert sorted(home.settings.home / path for path in traces_of("xanthe")) == unwritten
    assert (kept.read_text(), traces_of("ferrets")) == ("- Gym\n", [])


def file_fact(home, place, text, message):
    home.memory.apply([changes.add(place, text, [Evidence.of(message)])], "dream", home.now())


@pytest.mark.slow
@pytest.mark.parametrize(
    "other",
    [
        "my cousin Priya is getting married",
        "priya from the gym lent me a bike",
        "lunch with priya shah",
        "the other priya cancelled",
        "Priya is my niece",
    ],
)
def test_another_person_with_the_first_name_is_only_offered(home, other):
    nair = layout.person("Priya Nair")
    file_fact(home, nair, "Priya Nair is my dentist", hear(home, "Priya Nair is my dentist"))
    # Filed under the wrong Priya, which must not make the message hers.
    file_fact(home, nair, "Priya passed", hear(home, "priya passed her exam"))
    hear(home, other)
    assert forget.forget(home, "Priya Nair").uncertain == 2
    assert journal(home) == ["priya passed her exam", other]


def test_a_facts_source_goes_with_it_and_is_offered_if_other_facts_rest_on_it(home):
    alone, shared = hear(home, "yes since last june"), hear(home, "50mg now, and I took up chess")
    file_fact(home, layout.owner(), "I take sertraline since June", alone)
    file_fact(home, layout.owner(), "My sertraline dose is 50mg", shared)
    file_fact(home, layout.owner(), "I play chess", shared)
    assert [match.key for match in forget.preview(home, "sertraline").uncertain] == [shared.id]
    forget.forget(home, "sertraline")
    assert journal(home) == [shared.text]
    assert [fact.text for fact in facts.listed(home)] == ["I play chess"]


def test_the_message_with_a_saved_pages_address_is_offered(home, write):
    header = "---\nname: Leaflet\norigin: document\nurl: https://www.a.example/p/7/\n---\n"
    write("page.md", f"{header}> On zylophobia\n")
    sent = hear(home, "read a.example/p/7?utm_source=mail")
    hear(home, "and https://a.example/q")
    offered = forget.preview(home, "zylophobia").uncertain
    assert [match.key for match in offered if match.kind == "message"] == [sent.id]
