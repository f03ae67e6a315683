"""Tools for the settings that the owner may change in chat."""

from dataclasses import replace

from dormouse.agenda import brief_rules
from dormouse.chat.actions import Configure, SwitchBrief
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step, worded
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.errors import RefusedError
from dormouse.lang.dates import read_hour, zone_named
from dormouse.lang.format import language_name
from dormouse.lang.language import code_of
from dormouse.lang.translation import _, pgettext, speaking, spoken
from dormouse.memory import Change


@tool(Effect.OVERRIDES)
def set_morning_brief(turn: Exchange, when: str) -> Plan:
    """Start, time or stop the owner's daily morning brief.

    Args:
        when: A time such as "07:30", or "on", or "off".
    """
    when = when.casefold().strip()
    if when == "off":
        wish, deed = _("Turn off the morning brief"), _("Turned off the morning brief")
        return Plan(worded(SwitchBrief("off"), wish, deed), target="brief")
    at = turn.home.settings.brief_time if when == "on" else read_hour(when, turn.home.now())
    hour = f"{at:%H:%M}"
    wish = _("Set the morning brief for {hour}")
    # Translators: with the context “receipt”, a message is in the past tense.
    deed = pgettext("receipt", "Set the morning brief for {hour}")
    return Plan(
        worded(SwitchBrief(hour), wish, deed, hour=hour), "" if when == "on" else hour, "brief"
    )


@tool(Effect.OVERRIDES)
def change_brief(turn: Exchange, what: str, show: bool, days: str = "") -> Plan:
    """Put something in the morning brief or leave it out, or take either back.

    Args:
        what: A line ("the bins"), a list's name, or a part: tasks, reminders, birthdays, events,
            calendars, coming up, open threads, digest.
        show: False to leave it out.
        days: In English, such as "every Thursday". Empty for every day.
    """
    change = brief_rules.wished(turn.home, what, days, turn.request, includes=show)
    return _for_the_brief(change, f"{what} {days}")


def brief_step(turn: Exchange, sentence: str) -> Plan:
    """For a rule about the brief in the owner's own words."""
    return _for_the_brief(brief_rules.told(turn.home, sentence, turn.request), sentence)


def _for_the_brief(change: Change, values: str) -> Plan:
    wish, deed = _("Add the rule “{rule}”"), _("Added the rule “{rule}”")
    if change.kind == "retire":
        wish, deed = _("Remove the rule “{rule}”"), _("Removed the rule “{rule}”")
    step = worded(change, wish, deed, rule=change.facts[0].text)
    if spoken() != "en":  # A rule is stored in English.
        step = replace(step, wish=change.summary, deed=change.summary)
    return Plan(step, values)


@tool(Effect.OVERRIDES)
def set_time_zone(_turn: Exchange, zone: str) -> Plan:
    """Change the time zone when the owner says that they have arrived in another one.

    Args:
        zone: An IANA name such as Europe/Madrid.
    """
    name = zone_named(zone)
    city = name.rpartition("/")[2].replace("_", " ")
    wish, deed = (
        _("Set the time zone to {zone}"),
        pgettext("receipt", "Set the time zone to {zone}"),
    )
    return Plan(worded(Configure("timezone", name), wish, deed, zone=name), city)


@tool(Effect.OVERRIDES)
def set_language(_turn: Exchange, code: str) -> Plan:
    """Change the language of your replies, buttons and receipts, when the owner asks for that.

    Args:
        code: ISO 639-1, or "auto" to follow their messages.
    """
    if code.casefold() == "auto":
        wish, deed = _("Speak the language of your messages"), _("I will follow your language")
        return Plan(worded(Configure("language", None), wish, deed))
    if not (name := language_name(code := code_of(code), spoken())):
        raise RefusedError("That is no language's ISO 639-1 code.")
    wish = _("Speak {language}").format(language=name)
    with speaking(lambda: code):
        deed = _("I will speak {language}").format(language=language_name(code, spoken()))
    return Plan(Step(Configure("language", code), wish=wish, deed=deed), name)
