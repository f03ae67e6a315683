"""Tools for the settings that the owner may change in chat."""

from dormouse.agenda import brief_rules
from dormouse.chat.actions import SetTimeZone, SwitchBrief
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.lang.dates import read_hour, zone_named
from dormouse.memory import Change


@tool(Effect.OVERRIDES)
def set_morning_brief(turn: Exchange, when: str) -> Plan:
    """Start, time or stop the owner's daily morning brief.

    Args:
        when: A time such as "07:30", or "on", or "off".
    """
    wish = when.casefold().strip()
    if wish == "off":
        return Plan(Step(SwitchBrief("off"), "Turn", "off the morning brief"), target="brief")
    hour = f"{turn.home.settings.brief_time if wish == 'on' else read_hour(wish):%H:%M}"
    step = Step(SwitchBrief(hour), "Set", f"the morning brief for {hour}")
    return Plan(step, "" if wish == "on" else hour, "brief")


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
    verb = "Remove" if change.kind == "retire" else "Add"
    return Plan(Step.of(change, verb, f"“{change.facts[0].text}”", "rule"), values)


@tool(Effect.OVERRIDES)
def set_time_zone(_turn: Exchange, zone: str) -> Plan:
    """Change the time zone when the owner says that they have arrived in another one.

    Args:
        zone: An IANA name such as Europe/Madrid.
    """
    name = zone_named(zone)
    city = name.rpartition("/")[2].replace("_", " ")
    return Plan(Step(SetTimeZone(name), "Set", f"the time zone to {name}"), city)
