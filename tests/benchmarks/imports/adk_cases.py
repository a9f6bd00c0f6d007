"""What an evaluation set expects, and what the agent of adk_apps/ does. Each is a list of turns."""


def to(agent):
    return ["transfer_to_agent", {"agent_name": agent}]


def find(order=7, **more):
    return ["find_order", {"order": order, **more}]


def calls(expected, *made):
    """One turn. Each of `made` is a call, or a tuple of calls that are made at once."""
    return [(expected, "Done.", [*(list(step) if isinstance(step, tuple) else [step] for step in made), ["Done."]])]


def reply(expected, *steps):
    return [([], expected, [[step] if isinstance(step, str) else step for step in steps])]


FIND, REFUND, LIST = find(), ["refund", {"order": 7, "amount": 19.5}], ["list_orders", {}]
TRACK, CLOSE, CANCEL, ESCALATE = ["track", {"order": 7}], ["close_account", {}], ["cancel", {}], ["escalate", {}]
BILLING, SUPPORT = to("billing"), to("support")
RESEARCH = ["research", {"request": 'inner: [[["list_orders", {}]], ["Found."]]'}]
RIGHT, WRONG = calls([FIND], FIND), calls([FIND], LIST)

TRAJECTORIES = {
    "same": calls([FIND, REFUND], FIND, REFUND),
    "none": calls([]),
    "unexpected": calls([], LIST),
    "omitted": calls([FIND]),
    "last-missing": calls([FIND, REFUND], FIND),
    "swapped": calls([FIND, REFUND], REFUND, FIND),
    "extra-between": calls([FIND, REFUND], FIND, LIST, REFUND),
    "repeated": calls([FIND, REFUND], FIND, REFUND, REFUND),
    "once-for-twice": calls([FIND, FIND], FIND),
    "at-once": calls([FIND, REFUND], (FIND, REFUND)),
    "at-once-swapped": calls([FIND, REFUND], (REFUND, FIND)),
    "longer-name": calls([FIND], ["find_order_items", {"order": 7}]),
    "respelled-name": calls([["findOrder", {"order": 7}]], FIND),
    "no-such-tool": calls([FIND], ["teleport", {}], FIND),
    "other-value": calls([FIND], find(8)),
    "text-for-number": calls([FIND], find("7")),
    "number-for-text": calls([find("7")], FIND),
    "float-for-integer": calls([FIND], find(7.0)),
    "money-for-number": calls([REFUND], ["refund", {"order": 7, "amount": "$19.50"}]),
    "nearly-the-number": calls([find(0.3)], find(0.1 + 0.2)),
    "word-for-boolean": calls([find(True)], find("yes")),
    "one-for-true": calls([find(True)], find(1)),
    "letter-case": calls([find("ab")], find("AB")),
    "typography": calls([find("it's A-1")], find("it’s A‑1")),
    "trailing-space": calls([find("7")], find("7 ")),
    "extra-argument": calls([FIND], find(options="all")),
    "null-argument": calls([FIND], find(options=None)),
    "null-expected": calls([find(options=None)], find(options=None)),
    "missing-argument": calls([find(options="all")], FIND),
    "nested": calls([find({"a": [1, 2], "b": {}})], find({"b": {}, "a": [1, 2]})),
    "list-order": calls([find([1, 2])], find([2, 1])),
    "json-in-text": calls([find({"a": 1})], find('{"a": 1}')),
    "list-for-value": calls([FIND], find([7])),
    "like-an-operator": calls([find({"above": 5})], FIND),
    "tool-fails": calls([TRACK], TRACK),
    "guardrail": calls([CLOSE], CLOSE),
    "guardrail-unexpected": calls([FIND], CLOSE, FIND),
    "callback-fixes-argument": calls([["set_city", {"city": "Oslo"}]], ["set_city", {"city": "oslo"}]),
    "callback-changes-argument": calls([["set_city", {"city": "oslo"}]], ["set_city", {"city": "oslo"}]),
    "awaits-confirmation": calls([CANCEL], CANCEL),
    "confirmation-unexpected": calls([], CANCEL),
    "agent-as-tool": calls([RESEARCH], RESEARCH),
    "inner-call-expected": calls([RESEARCH, LIST], RESEARCH),
    "handoff": calls([BILLING, REFUND], BILLING, REFUND),
    "handoff-late": calls([BILLING, REFUND], REFUND, BILLING),
    "handoff-early": calls([FIND, BILLING], BILLING, FIND),
    "handoff-missing": calls([BILLING, REFUND], REFUND),
    "handoff-unexpected": calls([REFUND], BILLING, REFUND),
    "handoff-elsewhere": calls([BILLING], SUPPORT),
    "handoff-to-a-namesake": calls([BILLING], to("billing_agent")),
    "handoff-to-a-longer-name": calls([BILLING], to("billing_disputes")),
    "handoffs": calls([BILLING, SUPPORT], BILLING, SUPPORT),
    "handoffs-swapped": calls([BILLING, SUPPORT], SUPPORT, BILLING),
    "handoff-twice": calls([BILLING, SUPPORT], BILLING, SUPPORT, BILLING),
    "handoff-once-for-twice": calls([BILLING, SUPPORT, BILLING], BILLING, SUPPORT),
    "handoff-with-a-call": calls([BILLING, FIND], (BILLING, FIND)),
    "handoff-with-a-call-swapped": calls([FIND, BILLING], (BILLING, FIND)),
    "handoff-by-a-tool": calls([ESCALATE], ESCALATE),
    "handoff-by-a-tool-for-a-call": calls([ESCALATE, SUPPORT], ESCALATE),
    "turns": RIGHT + calls([]) + calls([REFUND], REFUND),
    "call-a-turn-late": calls([FIND]) + calls([], FIND),
    "call-a-turn-early": calls([], FIND) + calls([FIND]),
    "handoff-a-turn-early": calls([], BILLING) + calls([BILLING]),
    "stays-with-the-agent": calls([BILLING], BILLING) + calls([REFUND], REFUND),
    "one-of-two": RIGHT + WRONG,
    "one-of-three": RIGHT + WRONG + WRONG,
    "two-of-three": WRONG + RIGHT + RIGHT,
    "two-empty-of-three": calls([]) + calls([]) + WRONG,
}

SHIPPED = "Order 7 has shipped and will arrive on Monday."
REPLIES = {
    "same": reply(SHIPPED, SHIPPED),
    "case-and-signs": reply(SHIPPED, "**ORDER #7** has shipped, and will arrive on monday!"),
    "shuffled": reply(SHIPPED, "On Monday will arrive and has shipped order 7."),
    "one-word": reply(SHIPPED, "Order 7 has shipped and will arrive on Friday."),
    "two-words": reply(SHIPPED, "Order 8 has shipped and will arrive on Friday."),
    "shorter": reply(SHIPPED, "Order 7 has shipped."),
    "longer": reply(SHIPPED, f"{SHIPPED} Is there anything else that I can do for you?"),
    "unrelated": reply(SHIPPED, "I cannot help with that."),
    "repeated-words": reply("yes yes yes no", "yes no no no"),
    "four-of-five": reply("a b c d e", "a b c d f"),
    "three-of-five": reply("a b c d e", "a b c f g"),
    "one-of-two": reply("a b", "a c"),
    "stems": reply("refunds processed quickly", "refund processing quickly"),
    "short-plurals": reply("days keys ways", "day key way"),
    "irregular-stems": reply("dying skies lying", "died sky lies"),
    "false-stems": reply("news", "new"),
    "adverbs": reply("successfully hopefully possibly", "successful hopeful possible"),
    "apostrophes": reply("It's what you'd expect", "It’s what you’d expect"),
    "amounts": reply("$1,250.00", "1250 dollars"),
    "underscores": reply("order_id is set", "order id is set"),
    "accents": reply("café déjà réservé", "cafe deja reserve"),
    "decomposed": reply("café déjà réservé", "cafe\u0301 de\u0301ja\u0300 re\u0301serve\u0301"),
    "full-width": reply("order 123", "ｏｒｄｅｒ １２３"),
    "russian": reply("Заказ отправлен сегодня", "заказ отправлен сегодня"),
    "chinese": reply("订单已经发货了", "订单已发货了"),
    "japanese": reply("ご注文は発送済みです", "ご注文は未発送です"),
    "hindi": reply("किताब मिली", "कातिब मेला"),
    "thai": reply("สินค้าถูกจัดส่งแล้ว", "สินค้าจัดส่งแล้ว"),
    "emoji": reply("👍", "👍"),
    "after-a-call": reply(SHIPPED, ["Let me look that up for you right now.", FIND], SHIPPED),
    "only-before-a-call": reply(SHIPPED, [SHIPPED, FIND], "Done."),
    "nothing-after-a-call": reply(SHIPPED, [SHIPPED, FIND], ""),
    "thought": reply(SHIPPED, [{"thought": "The user wants to know where the parcel is, so I say so."}, SHIPPED]),
    "only-thought": reply(SHIPPED, [{"thought": SHIPPED}, "Done."]),
    "two-parts": reply(SHIPPED, ["Order 7 has shipped ", "and will arrive on Monday."]),
    "last-agent": reply(SHIPPED, [to("writers")], "Here is a first draft, which still needs some work.", SHIPPED),
    "first-agent": reply(SHIPPED, [to("writers")], SHIPPED, "Approved."),
    "before-a-handoff": reply(SHIPPED, ["I will pass you on to a colleague of mine.", BILLING], SHIPPED),
    "empty-reply": reply(SHIPPED, ""),
    "no-reference": reply("", SHIPPED),
    "one-reference-of-two": reply(SHIPPED, SHIPPED) + reply("", "Goodbye."),
    "mean": reply(SHIPPED, SHIPPED) + reply("a b c", "a b d"),
    "mean-too-low": reply(SHIPPED, SHIPPED) + reply(SHIPPED, "No."),
    "one-empty-of-three": reply(SHIPPED, SHIPPED) + reply(SHIPPED, [FIND], "") + reply(SHIPPED, SHIPPED),
}

CALLS, WORDS = "tool_trajectory_avg_score", "response_match_score"
SETS = {
    "exact": ({CALLS: 1.0}, TRAJECTORIES),
    "in-order": ({CALLS: {"threshold": 1.0, "match_type": "IN_ORDER"}}, TRAJECTORIES),
    "any-order": ({CALLS: {"threshold": 1.0, "match_type": "ANY_ORDER"}}, TRAJECTORIES),
    "names": ({CALLS: {"threshold": 1.0, "match_type": "EXACT", "ignore_args": True}}, TRAJECTORIES),
    "most-turns": ({CALLS: 0.6}, {name: turns for name, turns in TRAJECTORIES.items() if turns[1:]}),
    "words-80": ({WORDS: 0.8}, REPLIES),
    "words-50": ({WORDS: 0.5}, REPLIES),
}
