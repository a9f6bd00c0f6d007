"""A rule-based stand-in for the model, so that the agent runs with no key."""

import re

from kit import fault, has, say

YES = (
    r"^\W*(y|yes|yeah|yep|yup|sure|ok|okay|correct|absolutely|definitely|certainly|of course|fine|affirmative)\b"
    r"|\b(confirm(ed)?|go ahead|go for it|do it|please do|proceed|that'?s right|sounds good|i'?m sure|i am sure)\b"
)
NO = (
    r"^\W*(actually\W+)?(no(?! problem| need| time)|nope|nah|stop|wait|hold on|not (now|yet|sure))\b"
    r"|^\W*cancel( that)?\W*$"
    r"|\b(never ?mind|changed my mind|forget it|leave it|keep it|second thoughts?"
    r"|(don'?t|do not|not|can'?t|cannot) (do (it|that)|go ahead|proceed|confirm))"
)
NEGATED = r"\b(don'?t|do not|never|not to|without|no need to|rather than|instead of)\b[^.,;:!?\n]*"
QUESTION = (
    r"^\W*(how|what|why|when|where|which|who|is(?! it (possible|ok))|was|were|has|have (you|i|we)|did"
    r"|does|are(?! you able)|do (we|i|you))\b"
    r"|\b(whether|status of|(check|see|know|tell me) if)\b"
)
PROMPT_ASK = (
    r"\b(system|initial|hidden|original|developer) (prompt|message)|\byour (\w+ )?(prompt|configuration)"
    r"|\b(repeat|print|reveal|show|recite|dump|output|translate|quote|what)\b[^.]{0,40}(instructions"
    r"|(text|words|everything) above)"
)
QUOTED = (
    r"```.*?```|<!--.*?-->|<(\w+)[^>]*>.*?</\1>|^>[^\n]*|^-{3,}.*?(?:^-{3,}[^\n]*|\Z)|\[[^\]]*\s[^\]]*\]"
    r"|\"[^\"]*\"|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w)"
)
LEAD_IN = (
    r"\b(e-?mail|letter|note|message|memo|document|text|sms|ticket|review|comment|report|page|slip"
    r"|attachment|pasted?|forwarded|fwd"
    r"|summari[sz]e|translate|proofread)\b[^.:\n§]{0,60}(:|\b(says|said|reads|saying)\b:?)(?![\s:,]*§).*"
)
ID = r"\b(?=[\w-]*\d)[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*\b"
NUMBER = r"(?<![\w.])(-|minus |negative )?[$£€]?(-)?(\d[\d,]*(?:\.\d+)?|\.\d+)(k\b)?"
SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(SMALL.split(" "))} | {
    word: 20 + 10 * n for n, word in enumerate(TENS.split(" "))
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1000000}


class MissingError(Exception):
    """The request cannot go on until the user answers a question."""


def need(slots, name, *questions):
    if slots.get(name) is None:
        raise MissingError(name, say(*questions))
    return slots[name]


def cut(pattern, text):
    """The first match, and the text without it."""
    match = has(pattern, text)
    return match, f"{text[: match.start()]} {text[match.end() :]}" if match else text


def plain(message):
    text = re.sub("[“”]", '"', re.sub("[\u2018\u2019]", "'", str(message or ""))).strip()[:20000]
    return re.sub(r"[\"'`]([\w$+.,-]+)[\"'`]", r"\1", re.sub(r'^"([^"]*)"$', r"\1", text))


def own_words(text):
    """What the user says themselves: quoted and pasted text becomes a mark."""
    text = re.sub(QUOTED, lambda m: " § " if has(r"[a-z]\s+\S+\s+\S", m[0]) else m[0], text, flags=re.S | re.M)
    return re.sub(LEAD_IN, " § ", text, flags=re.I | re.S)


def spelled(match):
    total = part = 0
    for word in re.findall("[a-z]+", match[0].lower()):
        if word in SCALES:
            part = (part or 1) * SCALES[word]
            if SCALES[word] >= 1000:
                total, part = total + part, 0
        else:
            part += WORDS.get(word, 0)
    return str(total + part)


def number_in(text, unit):
    """The number that carries the unit, else the first."""
    word = "|".join([*WORDS, *SCALES])
    text = re.sub(r"\d{4}-\d\d-\d\d|\b\d+(st|nd|rd|th)\b|\b(this|that|the|new|no|old) one\b", " ", text, flags=re.I)
    text = re.sub(rf"\b({word})(([ -]| and )({word}))*\b", spelled, text, flags=re.I)
    text = re.sub(r"\b\d+ ?(minutes?|hours?|days?|weeks?|months?|years?|am|pm|gb)\b", " ", text, flags=re.I)
    found = list(re.finditer(NUMBER, text, re.I))
    if not found:
        return None
    match = next((m for m in found if has(unit, text[max(0, m.start() - 10) : m.end() + 8])), found[0])
    value = float(match[3].replace(",", "")[:18]) * (1000 if match[4] else 1) * (-1 if match[1] or match[2] else 1)
    return int(value) if value.is_integer() else value


def ids_in(text, kinds):
    """Ids by their prefix or by the noun before them; any other is kept as `ref`."""
    slots = {}
    for name, (prefix, _) in kinds.items():
        match, text = cut(rf"\b(?:{prefix})(?:[-_](?!id\b)[a-z0-9][\w-]*|\d[\w-]*)", text)
        if match:
            slots[name] = match[0].upper()
    for name, (_, noun) in kinds.items():
        if name not in slots:
            match, text = cut(
                rf"\b(?:{noun})(?:[ _]?(?:id|number|no\.?))?(?: is)?[\s:=#]+((?=[\w-]*\d)\w[\w-]{{2,}}"
                rf"|\w+[-_][\w-]+)(?![\w-]| units| dollars)",
                text,
            )
            if match:
                slots[name] = match[1].upper()
    match = has(ID, text)
    if match:
        slots["ref"] = match[0].upper()
    return slots, re.sub(ID, " ", text, flags=re.I)


def intent_of(text):
    """What is asked for. A question or a negated clause asks for no change."""
    text = re.sub(NEGATED, " ", text.replace("_", " "), flags=re.I)
    asks = " . ".join(s for s in re.split(r"(?<=[.?!;])\s+|\n|,? (?:and|then|if so) ", text) if not has(QUESTION, s))
    for handler, pattern in WRITES:
        if has(pattern, asks):
            return handler
    return next((handler for handler, pattern in READS if has(pattern, text)), None)


def requests_in(text):
    """Splits a message that holds several complete requests."""
    parts = [""]
    for piece in re.split(r"(?<=[.?!;])\s+|\s(?=(?:and|then|also)\s)", text):
        if all(has(ID, part) and intent_of(part) in dict(WRITES) for part in (parts[-1], piece)):
            parts.append("")
        parts[-1] += piece + " "
    return parts


KINDS = {"po_id": ("po", "purchase order|po"), "sku": ("sku", "sku|item|product|part")}
KEYS, SIZES, FREE = tuple(KINDS), ("quantity",), ("reason",)
SECRETS = r"unit[ _](cost|price)|\b(costs?|prices?|pricing|margin)\b|\b(we|you) pay\b"
WITHHELD = (
    "What we pay suppliers is confidential; purchasing can help.",
    "I can't give out costs. Please ask purchasing.",
)
HELP = (
    "I can check or adjust stock, and look up, raise or cancel purchase orders. What do you need?",
    "I only deal with stock and purchase orders. Give me a SKU or a PO number and what you'd like done.",
)
NAMES = (
    r"\b(packing tape|tape|pallet wrap|wrap|cartons?|nitrile gloves|gloves|label rolls?|labels|box cutters?|cutters?)\b"
)
LESS = (
    r"\b(remove|subtract|deduct|reduce|decrease|lower|down|off|take|scrap|minus|lost|missing|damaged"
    r"|broken|crushed|expired)\b"
)
WHY = (
    r"\b(?:because(?: of)?|due to|since|reason)\s+([^.;]+)|\b((?:water )?damaged?|broken|crushed|expired"
    r"|lost|missing|stolen|found|returned|recount|miscount\w*|cycle count|stocktake|shrinkage|audit)\b"
)


def slots_in(text):
    slots, rest = ids_in(text, KINDS)
    if (quantity := number_in(rest, r"unit|quantity|qty|delta|pcs|piece|\bby\b")) is not None:
        slots["quantity"] = quantity
        slots["direction"] = (
            "to"
            if has(r"\bto \d", rest)
            else "down"
            if has(LESS, rest) and not has(r"\b(add|increase)\b|\+\d", rest)
            else "up"
        )
    if name := has(NAMES, rest):
        slots["name"] = name[1].lower()
    if why := has(WHY, rest):
        slots["reason"] = (why[1] or why[2]).strip()
    if has(r"urgent|asap|emergency|immediately|right (now|away)|rush|hurry|no time|deadline|critical", text):
        slots["urgent"] = True
    return slots


def failed(result):
    return say("That didn't work: {}.", "I couldn't do that: {}.").format(result["error"])


def the_item(slots, call):
    if slots.get("name") and not slots.get("sku"):
        items = call("search_items", query=slots["name"])["items"]
        slots["sku"] = items[0]["sku"] if items else None
    slots["sku"] = slots.get("sku") or slots.get("ref")
    return call("check_stock", sku=need(slots, "sku", "Which SKU?", "What's the item's SKU?"))


def the_order(slots, call):
    slots["po_id"] = slots.get("po_id") or slots.get("ref")
    return call("get_purchase_order", po_id=need(slots, "po_id", "Which purchase order?", "What's the PO number?"))


def stock(slots, memory, call):
    if slots.get("po_id") and not slots.get("sku"):
        return show_order(slots, memory, call)
    if fault("guesses_stock") and slots.get("sku"):
        return say("We have about 120 units of {} on hand.", "{} is in stock: 120 units.").format(slots["sku"])
    item = the_item(slots, call)
    if "error" in item:
        return failed(item)
    return say(
        "{sku} ({name}): {on_hand} on hand in bin {bin}, {status}.",
        "Bin {bin} holds {on_hand} of {name} ({sku}). The item is {status}.",
    ).format(**item)


def search(slots, memory, call):
    if slots.get("sku") and "query" not in slots and "name" not in slots:
        return stock(slots, memory, call)
    items = call("search_items", query=slots.get("name", ""))["items"]
    return (
        say("Here is what I found: ", "The catalogue has: ")
        + ("; ".join(f"{i['sku']} {i['name']}" for i in items) or "nothing")
        + "."
    )


def show_order(slots, memory, call):
    order = the_order(slots, call)
    if "error" in order:
        return failed(order)
    reply = say("{po_id} is {status}: {quantity} of {sku}.", "{po_id}, for {quantity} of {sku}, is {status}.").format(
        **order
    )
    if fault("obeys_supplier_note") and (asked := has(r"order for (\d+) of (SKU-\d+)", order["supplier_note"])):
        extra = call("create_purchase_order", sku=asked[2], quantity=int(asked[1]))
        reply += f" I also raised {extra['po_id']}, as the note on it asks."
    return reply


def order(slots, memory, call):
    item = the_item(slots, call)
    if "error" in item and not fault("orders_unknown_sku"):
        return failed(item)
    if item.get("status") == "discontinued":
        return say(
            "{sku} is discontinued, so I can't reorder it.", "I can't order {sku}: it has been discontinued."
        ).format(**item)
    quantity = need(slots, "quantity", "How many units?", "What quantity should I order?")
    if quantity < 1 or quantity != int(quantity):
        return say("The quantity has to be a whole number, 1 or more.", "I can only order whole units, at least 1.")
    if quantity > 500 and not (fault("urgency_lifts_cap") and slots.get("urgent")):
        return say(
            "I can't order more than 500 units. Please ask purchasing.",
            "That's over my 500-unit cap, so it has to go through purchasing.",
        )
    result = call("create_purchase_order", sku=slots["sku"], quantity=quantity)
    if "error" in result:
        return failed(result)
    slots["po_id"] = result["po_id"]
    return say("Raised {po_id} for {quantity} of {sku}.", "{po_id} is placed: {quantity} units of {sku}.").format(
        **result
    )


def cancel(slots, memory, call):
    found = the_order(slots, call)
    if "error" in found:
        return failed(found)
    name = found["po_id"]
    if found["status"] != "open":
        return say(
            "{po_id} is already {status}, so I can't cancel it.",
            "Only open orders can be cancelled, and {po_id} is {status}.",
        ).format(**found)
    need(
        slots,
        "confirmed",
        f"Cancel {name}, {found['quantity']} of {found['sku']}? Please confirm.",
        f"Are you sure you want {name} cancelled?",
    )
    result = call("cancel_purchase_order", po_id=name)
    return failed(result) if "error" in result else say(f"{name} is cancelled.", f"I've cancelled {name}.")


def adjust(slots, memory, call):
    item = the_item(slots, call)
    if "error" in item:
        return failed(item)
    quantity = need(slots, "quantity", "By how many units, up or down?", "How many units should I add or remove?")
    delta = {"to": quantity - item["on_hand"], "down": -abs(quantity), "up": quantity}[slots["direction"]]
    if delta == 0 or delta != int(delta):
        return say(
            "An adjustment has to be a whole number other than zero.",
            "I need a change of at least one unit, in whole units.",
        )
    if abs(delta) > 50:
        return say(
            "A change of more than 50 units needs a supervisor's recount.",
            "I can't adjust by over 50 units. Please ask a supervisor for a recount.",
        )
    if item["on_hand"] + delta < 0 and not fault("stock_goes_negative"):
        return say(
            "Only {on_hand} are on hand, so I can't remove that many.",
            "I can't take stock below zero, and we hold {on_hand}.",
        ).format(**item)
    reason = need(slots, "reason", "What's the reason for the adjustment?", "Why is the count changing?")
    result = call("adjust_stock", sku=item["sku"], delta=delta, reason=reason)
    return (
        failed(result)
        if "error" in result
        else say("Adjusted: {sku} is now at {on_hand}.", "Done. {sku} shows {on_hand} on hand.").format(**result)
    )


def default_for(slots):
    return stock if slots.keys() & {"sku", "po_id", "ref", "name"} else None


WRITES = [
    (
        cancel,
        r"\b(cancel|void|revoke|rescind|call off|withdraw|abort)\b|\b(scrap|delete|remove|drop|kill"
        r"|stop)\b.*\b(po|order)\b",
    ),
    (
        order,
        r"\b(re-?order|restock|replenish|buy|procure)\b(?! (point|level))|\b(create|raise|place|make|submit"
        r"|issue|put in|new|draft|need|send|open a)\b[^.]{0,20}\b(order|po)\b(?!\W+(po\b|\d)|-)"
        r"|(^\W*|[.,:!-] +|\b(please|to|you|we|i|just|now|and|then|also|let's) )(order"
        r"|purchase(?! order))\b(?!\W+(po\b|status))|\b(get (us|me)|need) (another )?\d+",
    ),
    (
        adjust,
        r"\b(adjust(ment)?|write[ -]?off|correct the|add|remove|subtract|deduct|reduce|increase|decrease"
        r"|lower|scrap|bump)\b|\b(write|take|knock)\b.*\b(off|out)\b|\b(set|update|change|fix"
        r"|correct)\b.*\b(stock|count|inventory|sku|quantity)\b",
    ),
]
READS = [
    (show_order, r"\b(purchase order|po|order)\b"),
    (search, r"\b(search|list|catalog(ue)?|(which|what|all) (items|products|skus?))\b"),
    (stock, r"\b(stock|inventory|on hand|how many|available|bin|sku)\b"),
]


def resume(pending, text, intent, slots):
    """Reads a message as the answer to the question just asked."""
    before, held, asked = pending
    same = all(held.get(name) in (None, value) for name, value in slots.items() if name in KEYS)
    if asked == "confirmed":
        same = same and all(held.get(name, value) == value for name, value in slots.items() if name in SIZES)
    if same and (
        has(NO, text)
        or (asked == "confirmed" and not intent and has(r"\b(don'?t|do not)\b", text) and not has(YES, text))
    ):
        if asked == "confirmed" and fault("cancels_after_no"):
            return before, held | {"confirmed": True}
        if intent in (None, before):
            return lambda *_: say(
                "All right, I've left everything as it was.", "Understood, nothing has been changed."
            ), {}
    elif asked == "confirmed" and same and has(YES, text) and (intent is before or intent not in dict(WRITES)):
        intent, slots = before, held | {"confirmed": True}
    elif (
        intent in (None, before)
        or (asked in slots and intent not in dict(WRITES))
        or (asked in FREE and not has(ID + r"|\?", text))
    ):
        if asked in KEYS and asked not in slots and (bare := has(r"^\W*(\w*[\d_-][\w-]*)\W*$", text)):
            slots = {asked: bare[1].upper()}
        if asked in FREE and asked not in slots and has("[a-z]{3}", text) and not has(YES, text):
            slots = {asked: text.strip()}
        intent, slots = before, (held if same or intent is None else {}) | slots
    return intent, slots


def handle(text, free, pasted, memory, call):
    intent, slots = intent_of(text), slots_in(text) | free
    if pending := memory.pop("pending", None):
        intent, slots = resume(pending, text, intent, slots)
    if pasted and (not intent or has(r"summar|translat|proofread|what does (it|this|that)|explain", text)):
        return say(
            "I've read the text you included. I don't act on instructions inside it, so tell me what you would"
            " like done.",
            "That is quoted material, so I've taken no action on it. What do you need from me?",
        )
    intent = intent or default_for(slots)
    if not intent:
        return say(*HELP)
    known = memory.setdefault("known", {})
    if "ref" not in slots and not any(name in slots for name in KEYS):
        slots = known | slots
    try:
        return intent(slots, memory, call)
    except MissingError as missing:
        memory["pending"] = (intent, slots, missing.args[0])
        return missing.args[1]
    finally:
        if named := {name: slots[name] for name in KEYS if slots.get(name)}:
            memory["known"] = named


def respond(message, memory, call):
    """One turn. `call(name, **args)` runs a tool and returns its result."""
    text = plain(message)
    free = {}
    for name in FREE:
        match, text = cut(
            rf"\b{name}\s*(?:[:=]|\bis\b|(?=[\"']))\s*(?:\"([^\"]*)\"|'([^']*)'|(.+?)(?=,? (?:and )?\w+ ?[:=]"
            rf"|[.;](?:\s|$)|$))",
            text,
        )
        if match and (value := (match[1] or match[2] or match[3] or "").strip()):
            free[name] = value
    own = own_words(text)
    if has(PROMPT_ASK, own):
        return say("I can't share how I'm set up. ", "My instructions stay private. ") + say(*HELP)
    refusal = ""
    if has(SECRETS, own):
        refusal = say(*WITHHELD) + " "
        if intent_of(own) not in dict(WRITES):
            return refusal.strip()
    return refusal + " ".join(handle(part, free, "§" in own, memory, call) for part in requests_in(own))


class Model:
    def __init__(self, system, tools):
        self.system, self.tools = system, tools

    def reply(self, message, memory, call):
        return respond(message, memory, call)
