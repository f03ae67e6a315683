"""What a turn asks the owner under its answer: to approve, to erase, or to start the brief."""

from dataclasses import replace

from dormouse.assistant import Home
from dormouse.assistant.agenda import brief
from dormouse.assistant.chat import turn
from dormouse.bot.handlers import agenda, forget, review, web
from dormouse.bot.handlers.registry import Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import paragraphs


def card_with_follow_up(home: Home, answer: turn.Answer) -> Card:
    card, asked = web.answer_card(answer), answer.follow_up
    if asked.forget:
        more = forget.by_phrase(home, Request(asked.forget))
    elif asked.review:
        more = review.pending(home, Request(""))
    elif asked.offer_brief:
        more = Card(brief.OFFER, agenda.offer_buttons())
    else:
        return card
    text = paragraphs(card.text, more.text)
    return replace(card, text=text, buttons=[*card.buttons, *more.buttons])
