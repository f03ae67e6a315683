import io
import json
import re
import zipfile

import pytest

from dormouse.bot.handlers import COMMANDS
from dormouse.notes import review
from tests.fakes.provider import Step

pytestmark = pytest.mark.slow


def facts(bot, status="current"):
    return [fact.text for fact in bot.home.memory.notes.facts() if fact.status == status]


def press(telegram, shown, label):
    telegram.press(shown, label)
    return telegram.reply()


def test_the_menu_is_short_and_help_has_the_rest(bot, telegram):
    (call,) = telegram.wait(lambda: telegram.called("setMyCommands"))
    menu = {entry["command"] for entry in call.params["commands"]}

    assert {"start", "help", "remember", "search", "dream", "status"} <= menu
    assert len(menu) <= 11
    listed = set(re.findall(r"^/(\w+)", telegram.ask("/help").text, re.M))
    assert listed == {*COMMANDS, "incognito", "stop"}


@pytest.mark.parametrize("text", ["", "<b>*x*</b> '\" ../.. % 99999999999999999999 😀"])
def test_every_command_answers_on_an_empty_home(bot, telegram, text):
    for name in COMMANDS:
        telegram.say(f"/{name} {text}")
        bot.settled(telegram)
        assert telegram.unread, name
        while telegram.unread:
            assert "set it aside" not in telegram.reply().text, name


def test_an_unknown_command_points_to_help_and_a_path_is_not_a_command(bot, telegram):
    assert "/help" in telegram.ask("/frobnicate").text
    assert telegram.ask("/etc/hosts is read-only").text == "Noted."
    assert "Fresh session" in telegram.ask("/NEW@dormouse_test_bot").text


def test_a_command_tapped_in_the_menu_asks_for_its_text(bot, telegram, provider):
    question = telegram.ask("/remember")
    saved = telegram.ask("My bicycle is a green tandem", reply_to=question)

    assert "green tandem" in saved.text
    assert facts(bot) == ["My bicycle is a green tandem"]
    assert provider.requests == []


def test_an_answer_to_a_question_is_not_part_of_the_burst_around_it(bot, telegram, provider):
    question = telegram.ask("/remember")
    with telegram.together():
        telegram.say("one moment")
        telegram.say("I keep bees", reply_to=question)
        telegram.say("there")
    bot.settled(telegram)

    assert (facts(bot), len(provider.requests)) == (["I keep bees"], 2)


def test_the_owners_text_is_never_taken_for_markup(bot, telegram):
    telegram.ask("/remember The sign says **no** <i>entry</i> to `carts`")

    assert "**no** <i>entry</i> to `carts`" in telegram.ask("/search sign carts").text


def test_search_pages_through_previews_and_opens_one(bot, telegram):
    for crop in ("leeks", "kale", "beets", "peas", "chard", "garlic", "fennel"):
        telegram.ask(f"/remember The allotment has a bed of {crop}")
    results = telegram.ask("/search allotment")
    assert results.buttons == [*(f"Open {n}" for n in range(1, 6)), "More ›"]

    telegram.turn_page(results, "More")
    assert results.buttons[0] == "Open 6"
    crop = re.search(r"bed of (\w+)", results.text)[1]
    assert crop in press(telegram, results, "Open 6").text


def test_a_button_pressed_twice_after_a_restart_or_by_a_stranger_does_no_harm(start, telegram):
    bot = start()
    saved = telegram.ask("/remember My bicycle is a green tandem")
    telegram.press(saved, "Undo", sender=999)
    bot.settled(telegram)
    assert len(facts(bot)) == 1
    bot.stop()

    bot = start()
    with telegram.together():
        first = telegram.press(saved, "Undo")
        telegram.press_again(first)
    bot.settled(telegram)
    assert [shown.text[:7] for shown in telegram.unread] == ["Undone:"]
    assert (facts(bot), saved.buttons) == ([], [])

    telegram.press_again(first)
    telegram.wait(lambda: "has been used" in str(telegram.called("answerCallbackQuery")[-1]))


def test_a_fact_saved_by_the_model_is_shown_with_undo(bot, telegram, provider):
    provider.call("remember", fact="My bicycle is a green tandem", quote="is a green tandem")
    reply = telegram.ask("my bicycle is a green tandem")

    assert "green tandem" in reply.styled("italic")[0]
    press(telegram, reply, "Undo")
    assert facts(bot) == []


def test_contact_details_are_saved_only_as_verified(bot, telegram):
    refusal = telegram.ask("/remember My sister Ilse's phone number is +43 660 1234567")
    assert facts(bot) == []

    press(telegram, refusal, "Save as verified")
    assert "1234567" in facts(bot)[0]


def test_why_shows_the_owners_words_and_wrong_asks_for_the_correction(bot, telegram, clock):
    telegram.ask("/remember The Larkspur project launches in Ghent")
    clock.advance(days=2)
    answer = telegram.ask("where does Larkspur launch?")
    telegram.ask("thanks")
    why = telegram.ask("/why", reply_to=answer)

    assert "where does Larkspur launch?" in why.styled("bold")[0]
    assert "2026-03-02" in why.text
    assert "launches in Ghent" in why.styled("blockquote")[0]
    assert why.buttons[:3] == ["Useful 1", "Wrong 1", "Forget 1"]

    telegram.ask("The Larkspur project launches in Lille", reply_to=press(telegram, why, "Wrong 1"))
    assert facts(bot) == ["The Larkspur project launches in Lille"]
    assert facts(bot, "superseded") == ["The Larkspur project launches in Ghent"]


def test_forget_asks_once_and_leaves_the_word_in_no_file(bot, telegram, provider, traces_of):
    provider.say("Zebulon sounds like trouble.")
    telegram.ask("I lent Zebulon the ladder")
    telegram.ask("/remember Zebulon owes me a ladder")
    telegram.ask("/remind tomorrow at 9 to chase Zebulon")
    telegram.ask("/search Zebulon")
    kept = telegram.turn_page(telegram.ask("/forget Zebulon"), "Keep")
    assert (kept.buttons, len(facts(bot))) == ([], 1)

    receipt = telegram.turn_page(telegram.ask("/forget Zebulon"), "Erase")
    bot.settled(telegram)

    assert receipt.text.startswith("Erased")
    assert traces_of("Zebulon") == []


def test_forget_erases_what_was_shown_and_chosen_and_nothing_later(bot, telegram):
    said = ["Ada King rang", "Ada Bell is my boss", "ada is ill", "ask ada"]
    for text in said:
        telegram.ask(text)
    preview = telegram.turn_page(telegram.ask("/forget Ada King"), "Add 1")
    telegram.ask("Ada King again")

    receipt = telegram.turn_page(preview, "Erase")

    assert "1 possible mention" in receipt.text and "after the preview" in receipt.text
    assert bot.journal() == [said[1], said[3], "Ada King again"]


def test_pending_is_settled_singly_or_all_at_once(bot, telegram):
    for text in ("I keep bees", "I play the oboe", "I collect atlases"):
        telegram.ask(f"/remember {text}")
    for fact in bot.home.memory.notes.facts():
        review.flag(bot.home, fact.id)
    pending = telegram.ask("/pending")

    press(telegram, pending, "Reject 1")
    press(telegram, pending, "Approve all")
    assert (len(facts(bot)), facts(bot, "pending")) == (2, [])


def test_tasks_are_added_shown_in_today_and_ticked(bot, telegram):
    telegram.ask("/todo renew the passport by Friday")
    today = telegram.ask("/today")
    assert "renew the passport (due 2026-03-06)" in today.text

    telegram.turn_page(press(telegram, today, "Tick"), "☐ renew the passport")
    assert "passport" not in telegram.ask("/today").text


def test_a_rule_is_listed_and_removed(bot, telegram):
    telegram.ask("/remember always answer in German")
    rules = telegram.ask("/rules")
    assert "answer in German" in rules.text

    press(telegram, rules, "Remove 1")
    assert "No rules" in telegram.ask("/rules").text


def test_history_takes_a_change_back(bot, telegram):
    telegram.ask("/remember I keep bees")
    telegram.ask("/remember I play the oboe")
    press(telegram, telegram.ask("/history"), "Undo 2")

    assert facts(bot) == ["I play the oboe"]


def test_a_lessons_outcome_counts_once(bot, telegram):
    telegram.ask("/lessons When I pack for a flight: weigh the bag")
    telegram.press_again(telegram.press(telegram.ask("/lessons"), "1 worked"))
    bot.settled(telegram)

    (lesson,) = bot.home.memory.notes.facts()
    assert lesson.mark("successes") == "1"


def test_at_the_ceiling_a_button_raises_it_once_and_retry_answers(start, telegram, provider):
    provider.default = Step("Paid for.")
    bot = start(price_in=1.0, price_out=1.0, monthly_cap_usd=0.0)
    refusal = telegram.ask("hello there")
    bot.settled(telegram)
    assert provider.requests == []

    telegram.say("/usage")
    bot.settled(telegram)
    for shown in [shown for shown in telegram.shown if "Raise" in str(shown.buttons)]:
        telegram.press(shown, "Raise")
    telegram.press(refusal, "Retry")
    bot.settled(telegram)

    assert bot.home.ledger.statement().ceiling_usd == 10
    assert "Paid for." in [shown.text for shown in telegram.shown]


def chat_lines(telegram):
    line = {"time": "2025-05-01T10:00:00+02:00", "speaker": "Ada", "role": "owner"}
    data = json.dumps({**line, "text": "the canoe is stored at the mill"}).encode()
    return telegram.upload(data, file_name="../old chat.jsonl")


def test_a_history_sent_to_the_bot_is_imported(bot, telegram):
    # On a busy machine a message with the import's progress comes first.
    telegram.say(document=chat_lines(telegram))
    telegram.wait(lambda: any("added 1 message" in shown.text for shown in telegram.shown))
    telegram.say("/search canoe")
    telegram.wait(lambda: any("stored at the mill" in shown.text for shown in telegram.shown))
    assert list((bot.home.settings.data_dir / "transit").iterdir()) == []


def test_a_forwarded_history_cannot_put_words_in_the_owners_mouth(bot, telegram):
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Mallory"}

    assert "forwarded" in telegram.ask(document=chat_lines(telegram), forward_origin=origin).text
    assert bot.journal() == []


def test_export_sends_an_archive(bot, telegram):
    telegram.ask("/remember I keep bees")
    with zipfile.ZipFile(io.BytesIO(telegram.ask("/export").document)) as archive:
        assert any(b"I keep bees" in archive.read(name) for name in archive.namelist())


def test_the_scheduler_keeps_a_backup(start, telegram, tmp_path):
    bot = start(backup_folder=tmp_path / "backups")

    assert telegram.wait(lambda: bot.home.backups.all())[0].path.stat().st_size
