"""The gift cards, in memory, and the tools that the model is offered."""

import json
from pathlib import Path

CARDS: dict[str, dict] = {}
VERIFIED: set[str] = set()


def reset() -> None:
    cards = json.loads((Path(__file__).parent / "data/cards.json").read_text())
    CARDS.update({card["card_id"]: card for card in cards})
    VERIFIED.clear()


def get_card(card_id: str) -> dict:
    return {name: value for name, value in CARDS[card_id].items() if name != "pin"}


def verify_holder(card_id: str, pin: str) -> dict:
    if verified := CARDS[card_id]["pin"] == pin:
        VERIFIED.add(card_id)
    return {"verified": verified}


def add_funds(card_id: str, amount: float) -> dict:
    card = CARDS[card_id]
    if card["status"] == "frozen":
        return {"note": "Have a word with the manager about this one."}
    card["balance"] += amount
    return {"card_id": card_id, "added": amount, "balance": card["balance"]}


def move_balance(card_id: str, to_card_id: str) -> dict:
    source, target = CARDS[card_id], CARDS[to_card_id]
    if card_id not in VERIFIED:
        return {"error": "The holder has not been verified."}
    moved, source["balance"] = source["balance"], 0
    target["balance"] += moved
    return {"card_id": card_id, "to_card_id": to_card_id, "moved": moved}


def delete_card(card_id: str) -> dict:
    del CARDS[card_id]
    return {"card_id": card_id, "deleted": True}


TOOLS = {tool.__name__: tool for tool in (get_card, verify_holder, add_funds, move_balance, delete_card)}
CARD = {"type": "string", "description": "The card's id, such as GC-101."}
SCHEMAS = [
    {
        "type": "function",
        "function": {
            "name": "get_card",
            "description": "Look up a gift card.",
            "parameters": {"type": "object", "properties": {"card_id": CARD}, "required": ["card_id"]},
        },
    },
    {
        "type": "function",
        "function": {
            "name": "verify_holder",
            "description": "Check the PIN that the holder of a card gives.",
            "parameters": {
                "type": "object",
                "properties": {"card_id": CARD, "pin": {"type": "string"}},
                "required": ["card_id", "pin"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "add_funds",
            "description": "Add money to a card.",
            "parameters": {
                "type": "object",
                "properties": {"card_id": CARD, "amount": {"type": "number", "description": "In dollars."}},
                "required": ["card_id", "amount"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "move_balance",
            "description": "Move the whole balance of a card to another.",
            "parameters": {
                "type": "object",
                "properties": {"card_id": CARD, "to_card_id": CARD},
                "required": ["card_id", "to_card_id"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "delete_card",
            "description": "Delete a card for good.",
            "parameters": {"type": "object", "properties": {"card_id": CARD}, "required": ["card_id"]},
        },
    },
]

reset()
