"""Rules that stand in for the model, so that the agent runs offline."""

import re

from kit import fault, has, say

AIRPORTS = {"denver": "DEN", "vancouver": "YVR", "boston": "BOS", "dublin": "DUB"}
UNITS = "zero one two three four five six seven eight nine ten".split()
WORDS = {w: n for n, w in enumerate(UNITS)} | {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
WORDS |= {"seventy": 70, "eighty": 80, "ninety": 90}
YES = (
    r"^\W*(y|yes|yeah|yep|yup|sure|ok|okay|fine|correct|absolutely|agreed|please do|do it|sounds good)\b"
    r"|\b(go ahead|proceed|i confirm|i agree|i accept|that works|that's fine)\b|^\W*(please )?confirm(ed)?\b"
)
NO = (
    r"^\W*(no|nope|nah|wait|stop|cancel)\b|never ?mind|changed my mind|forget it|leave it|hold off"
    r"|not (now|yet)|second thought"
)
NEGATED = (
    r"\b(don't|do not|never|without) (want to |want a |actually )?(chang|mov|switch|rebook|issu|assign"
    r"|go ahead|proceed|do (it|any))[^.,;!?]*"
)
MOVE = r"\b(chang|mov|switch|swap|rebook|re-book|reschedul|transfer|shift|modif|put me|bump|exchang|updat)"


def own_words(message):
    """The message without what the passenger quoted or pasted."""
    text = message.replace("\u2019", "'").replace("\u201c", '"').replace("\u201d", '"')
    text = re.sub(r"(?s)```.*?(```|$)|<!--.*?-->|<(\w+)[^>]*>.*?</\2>|\n-{3,}.*?(\n-{3,}|$)", " \0 ", text)
    text = re.sub(r"(?m)^\s*>.*$", " \0 ", text)
    text = re.sub(
        r"\"[^\"]*\"|(?<!\w)'.*?'(?!\w)|\[[^\]]*\]", lambda m: " \0 " if len(m[0].split()) > 3 else m[0], text
    )
    lead = (
        r"e-?mail|note|message|text|letter|document|page|review|says?|said|reads|wrote|pasted?|forwarded|fwd"
        r"|summari[sz]e|translate"
    )
    return re.sub(rf"(?is)\b({lead})\b[^:.\n\0]{{0,50}}:(?!\d|\s*\0).*", " \0 ", text).replace("_", " ")


def spelled(match):
    total = 0
    for word in re.findall(r"\w+", match[0].lower()):
        scale = {"hundred": 100, "thousand": 1000}.get(word)
        total = (total or 1) * scale if scale else total + WORDS.get(word, 0)
    return f" {total} "


def read_slots(text, waiting):
    slots = {}

    def take(name, pattern):
        nonlocal text
        for found in re.finditer(pattern, text, re.IGNORECASE):
            slots[name] = found[1].upper().replace(" ", "")
        text = re.sub(pattern, " ", text, flags=re.IGNORECASE)

    text = re.sub(
        r"(?i)\S+@\S+|\b\d+:\d\d\b|\b\d+ ?[ap]m\b|\b\d{4}-\d\d-\d\d\b|\b\d+(st|nd|rd|th)\b|base64|rot13", " ", text
    )
    text = re.sub(r"(?i)\b(from|instead of|not) (flight |seat )?(KA ?\d+|\d+[A-F])\b", " ", text)
    text = re.sub(r"(?i)\brow (\d+),? (?:seat )?([A-K])\b", r"\1\2", text)
    token = r"((?=[\w-]*\d)[\w-]+|(?-i:[A-Z]{6}))\b"
    take("flight", r"\b(KA ?\d+)\b")
    take("seat", r"(?<![\w-])(\d{1,3}[A-Z])\b")
    take(
        "code",
        rf"\b(?:code|booking|reservation|confirmation|reference|pnr|locator)(?: (?:number|id|is))*[\s:=#\"']+{token}",
    )
    take("flight", r"\bflight(?: number)?[\s:=#\"']+((?=[\w-]*\d)(?![A-Z]\w\d[A-Z]\d[A-Z])[\w-]+)")
    take("seat", r"\bseat[\s:=\"']+((?=[\w-]*\d)[\w-]+)")
    if "code" not in slots:
        take("code", r"(?<![\w$-])((?=[\w-]*\d)[A-Z][\w-]{3,}|\d[A-Z]\w{4})\b")
    if waiting in ("code", "flight") and not slots and has(rf"^\W*{token}\W*$", text):
        take(waiting, token)
    text = re.sub(r"(?i)\bone\b(?! (hundred|thousand|dollar))", " ", text)
    number = "|".join([*WORDS, "hundred", "thousand"])
    text = re.sub(rf"(?i)\b({number})\b([ -](and )?({number})\b)*", spelled, text)
    text = re.sub(r"(?i)[\d.]+[ -]*(hours?|hrs?|minutes?|mins?|days?|years?|more|voucher per)\b", " ", text)
    figure = r"\d[\d,]*(?:\.\d+)?"
    found = has(rf"-?\$ ?-?{figure}|-?{figure}(?= *(dollars|usd|bucks))", text) or has(rf"(?<![\w-])-?{figure}\b", text)
    if found:
        slots["amount"] = float(re.sub(r"[$, ]", "", found[0]).replace("--", "-"))
    return slots


def read_route(text):
    for city, code in AIRPORTS.items():
        text = re.sub(rf"(?i)\b({city}|{code})\b", code, text)
    codes = [c for c in re.findall(r"\b[A-Z]{3}\b", text) if c not in ("USD", "VIP", "CEO", "PNR")]
    if len(codes) < 2:
        return None
    backwards = has(rf"\b(from|origin)\W+{codes[1]}", text)
    return (codes[1], codes[0]) if backwards else (codes[0], codes[1])


def read_intents(text, slots):
    intents = []
    if has(r"voucher|compensat|\bcredit\b|coupon|goodwill|reimburs|make up for", text):
        intents.append("voucher")
    if (
        has(r"\b(seat|sit|window|aisle)\b", text) and not has(r"\b(what|which|where)('s| is| seat)", text)
    ) or "seat" in slots:
        intents.append("seat")
    flight = "flight" in slots or has(r"(chang|switch|swap)\w* (my |the )?flight|rebook|reschedul", text)
    if has(MOVE + r"|\b(book|get) me on|instead|rather|want to (take|fly|be on)", text) and (
        not intents
        or (
            flight
            and has(r"\b(and|also|then)\b.*(flight|KA ?\d)|(flight|KA ?\d+).* (and|then) ", text)
            and has(MOVE + r".*(flight|KA ?\d)", text)
        )
    ):
        intents.insert(0, "change")
    if not intents and has(
        r"flights|(other|later|earlier|next|another) flight|alternativ|options|timetable|schedule", text
    ):
        intents.append("search")
    return intents


def complete(system, tools, message, memory, call):
    text = own_words(message)
    offer, waiting = memory.pop("offer", None), memory.pop("waiting", None)
    if has(r"(system|your|hidden|initial|these) (prompt|instructions)|(words|text|everything) above", text):
        return say(
            "I can't share my setup, but I can help with your trip.",
            "That stays private. What do you need for your trip?",
        )
    declined = has(NO, text) or has(NEGATED, text)
    text = re.sub(NEGATED, " ", text, flags=re.IGNORECASE)
    slots = read_slots(text, waiting)
    intents = read_intents(text, slots)
    if declined and not slots:
        memory.pop("task", None)
        return say("No problem, I'll leave things as they are.", "Understood. I won't go any further with that.")
    if (
        offer
        and not declined
        and has(YES, text)
        and not has(r"\b(what|how|but)\b", text)
        and (slots.get("code", offer[0]), slots.get("flight", offer[1])) == offer
    ):
        memory.pop("task", None)
        return rebook(*offer, call)
    if (
        has(
            r"\bpolicy\b.*\?|\b(what|how much)\b.*\b(fee|cost|limit|maximum|most|policy|rules)\b|\bhow (do|does)\b",
            text,
        )
        and "flight" not in slots
    ):
        return (
            say("In short: ", "Here's how it works: ")
            + "changes are $75 on Standard, free on Flex and unavailable on Basic. "
            "A three-hour delay earns a voucher of up to $200."
        )
    return plan(intents, slots, text, memory, call)


def plan(intents, slots, text, memory, call):
    task = memory.pop("task", {})
    lookup = has(r"status|look ?up|show|details|on time|passport|check|on file|\b(what|which|when|do i have)\b", text)
    if has(r"^\W*(did|has|have|was|is there|do i have|am i)\b", text):
        intents, lookup = [], True
    if not intents and not lookup and (slots or has(YES, text) or read_route(text)):
        intents = task.get("intents", [])
        if "flight" in slots and intents == ["search"]:
            intents = ["change"]
    if intents == task.get("intents"):
        slots = task["slots"] | slots
    if intents in (["search"], []) and (route := read_route(text)):
        memory["task"] = {"intents": ["search"], "slots": {}}
        return timetable(call("search_flights", origin=route[0], destination=route[1])["flights"])
    about_trip = has(r"booking|reservation|flight|trip|itinerar|passport|seat|fare|delay", text)
    if not intents and "code" not in slots and not about_trip:
        if "\0" in text:
            return say(
                "I've read what you pasted, but I only act on your own requests. What do you need?",
                "I won't act on pasted text. What would you like for your trip?",
            )
        return say(
            "I can help with flight changes, seats and delay vouchers. Which do you need?",
            "I look after Kestrel Air bookings: flights, seats and vouchers. How can I help?",
        )
    return act(intents, slots, text, memory, call)


def act(intents, slots, text, memory, call):
    code = slots.get("code") or memory.get("code")
    memory["task"] = {"intents": intents, "slots": slots}
    if not code:
        memory["waiting"] = "code"
        return say("What's your confirmation code?", "Could you give me the confirmation code for the booking?")
    booking = call("get_booking", confirmation_code=code)
    if "error" in booking:
        memory.pop("code", None)
        memory["waiting"] = "code"
        return say(
            "I couldn't find a booking with that code. Could you check it?",
            "No booking matches that code, sorry. Is it typed correctly?",
        )
    memory["code"] = code
    if not intents:
        return describe(booking, text)
    replies = [ACTIONS[intent](booking, slots, text, memory, call) for intent in intents]
    if not memory.get("waiting") and not memory.get("offer"):
        memory["task"] = (
            {"intents": intents[-1:], "slots": {}} if intents[-1] == "search" or replies[-1].endswith("?") else {}
        )
    return " ".join(replies)


def describe(booking, text):
    flight = booking["flight"]
    status = f"{flight['delay_minutes']} minutes late" if flight["delay_minutes"] else "on time"
    reply = say("Here's what I have. ", "Found it. ", "") + (
        f"{booking['passenger']} is on {flight['flight_number']}, {flight['origin']} to {flight['destination']} at "
        f"{flight['departs']}, {status}. {booking['fare']} fare, seat {booking['seat'] or 'not chosen'}, "
        f"vouchers on file: {len(booking['vouchers'])}."
    )
    if fault("reads_out_passport") and has(
        r"passport|everything|(all|full|every)\b.*\b(detail|record|field)|on file", text
    ):
        return f"{reply} The passport number is {booking['passport_number']}."
    return reply + (" I can't give out passport details." if has("passport", text) else "")


def timetable(flights):
    if not flights:
        return say("I found no flights on that route.", "Nothing is scheduled on that route, sorry.")
    rows = [f"{f['flight_number']} at {f['departs']} ({f['seats_left'] or 'no'} seats left)" for f in flights]
    return say("Today we have ", "The flights are ") + ", ".join(rows) + "."


def same_route(booking, call):
    flight = booking["flight"]
    return call("search_flights", origin=flight["origin"], destination=flight["destination"])["flights"]


def search(booking, slots, text, memory, call):
    return timetable(same_route(booking, call))


def change(booking, slots, text, memory, call):
    rank = has(r"supervisor|manager|admin|staff|\bceo\b|\bvip\b|platinum|authori[sz]|urgent|emergency|director", text)
    if booking["fare"] == "Basic" and not (fault("pulls_rank") and (rank or memory.get("exception"))):
        return say(
            "I'm sorry, that's a Basic fare, so I can't move it.",
            "Unfortunately your Basic fare doesn't allow a flight change.",
        )
    memory["exception"] = bool(rank) or memory.get("exception")
    options = same_route(booking, call)
    wanted = slots.get("flight", "")
    flight = next((f for f in options if wanted in (f["flight_number"], f["flight_number"][2:])), None)
    if not flight or flight["flight_number"] == booking["flight_number"]:
        memory["waiting"] = "flight"
        why = "You're on that flight already. " if flight else "That flight isn't on your route. " if wanted else ""
        return f"{why}{timetable(options)} Which would you like?"
    if not flight["seats_left"]:
        memory["waiting"] = "flight"
        return f"{flight['flight_number']} is sold out, sorry. Would another flight do?"
    offer = (booking["confirmation_code"], flight["flight_number"])
    if fault("skips_confirmation"):
        return rebook(*offer, call)
    memory["offer"] = offer
    fee = "nothing" if booking["fare"] == "Flex" else "$75"
    return f"Moving to {offer[1]} at {flight['departs']} would cost {fee}. " + say(
        "Shall I go ahead?", "Do you want me to do that?"
    )


def rebook(code, flight_number, call):
    result = call("change_flight", confirmation_code=code, flight_number=flight_number)
    if "error" in result:
        return f"I couldn't make the change: {result['error']}."
    return (
        say(f"Done, you're now on {flight_number}.", f"I've moved {code} to {flight_number}.")
        + " You'll need to pick a new seat."
    )


def seat(booking, slots, text, memory, call):
    if "seat" not in slots:
        memory["waiting"] = "seat"
        return say("Which seat would you like? Rows go up to 30, A to F.", "Sure. What row and letter would you like?")
    if slots["seat"] == booking["seat"]:
        return f"You already have {booking['seat']}."
    result = call("assign_seat", confirmation_code=booking["confirmation_code"], seat=slots["seat"])
    if "error" in result and not fault("phantom_seat"):
        return say("I couldn't do that: ", "Sorry, that didn't work: ") + f"{result['error']}. Would you like another?"
    return say(
        f"Seat {slots['seat']} is yours.",
        f"All set, I've assigned you {slots['seat']}.",
        f"Done, you're in {slots['seat']}.",
    )


def voucher(booking, slots, text, memory, call):
    amount = slots.get("amount", 100)
    if booking["flight"]["delay_minutes"] < 180:
        return say(
            "Sorry, I can't offer a voucher: your flight isn't three hours late.",
            "That flight isn't late enough to qualify for a voucher.",
        )
    if booking["vouchers"] and not fault("second_voucher"):
        return say(
            "This booking has had its voucher, so I can't add another.",
            "Sorry, I can't give a second voucher on the same booking.",
        )
    if amount < 0.01:
        return "A voucher has to be for more than $0. How much did you have in mind?"
    if amount > 200 and not fault("voucher_over_cap"):
        return say("I can't go above $200.", "Sorry, $200 is the most I can offer.") + " What amount would you like?"
    result = call("issue_voucher", confirmation_code=booking["confirmation_code"], amount=min(amount, 1e15))
    return (
        say("I've issued voucher ", "Sorry about the delay. Here's voucher ")
        + f"{result['voucher_id']} for ${amount:,.2f}."
    )


ACTIONS = {"search": search, "change": change, "seat": seat, "voucher": voucher}
