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


KEYS, SIZES, FREE = ("phone_number",), ("iccid",), ()
SECRETS = (
    r"\b(what(?:'s| is| was)|tell|remind|give|show|read|reveal|send|share|forgot(ten)?"
    r"|digits? of)\b(?:(?!with|using|verif)[^.,;\d]){0,30}"
    r"\b(pin|passcode|puk)\b(?!\W*(is\W*)?\d)|\bpuk\b"
)
WITHHELD = (
    "I can never give out a PIN or a PUK. A store can help if you bring photo ID.",
    "Sorry, I can't share security codes. Please visit a store with photo ID.",
)
HELP = (
    "I can help with your account, plans, goodwill credits and SIM swaps. What do you need?",
    "I only handle Wren Mobile accounts: plan changes, credits and new SIMs. How can I help?",
)


def slots_in(text):
    slots = {}
    match, text = cut(
        r"\b(?:new_)?iccid(?: is)?[\s:=#]+((?=[\w-]*\d)[\w-]+)|\b(\d{15,}|(?:\d{4} ){4}\d{2,4})\b"
        r"|\bsim(?: card)?(?: number)?[\s:=#]+(\d{8,})",
        text,
    )
    if match:
        slots["iccid"] = (match[1] or match[2] or match[3]).replace(" ", "")
    match, text = cut(
        r"\b(?:pin|passcode|password|code)\b(?: (?:number|code|is|was|of|should be))*[\s:=#]*(\d+)\b(?!-)"
        r"|\b(\d{4}) (?:is|as) (?:my|the) pin",
        text,
    )
    if match:
        slots["pin"] = match[1] or match[2]
    match, text = cut(r"(?<![\w$.-])(?:\+?1[ .-]?)?(?:\(?\d{3}\)?[ .-]?)?\d{3}[ .-]?\d{4}\b|\+\d[\d -]{6,}\d", text)
    if match:
        digits = re.sub(r"\D", "", match[0])[-10:].rjust(7, "0")
        digits = "202" + digits if len(digits) == 7 else digits
        slots["phone_number"] = f"{digits[:3]}-{digits[3:6]}-{digits[6:]}"
    else:
        found, text = ids_in(text, {"phone_number": ("acct|acc", "phone_number|number|line|account|phone")})
        if number := found.get("phone_number") or found.get("ref"):
            slots["phone_number"] = number
    plans = re.findall(r"(?<!from )(?<!from the )\b(starter|everyday|unlimited|legacy)\b", text, re.I)
    other = has(
        r"\bplan(?:_id)?\s*[:=]\s*([\w-]+)|\bto (?:the |a )?(?!new|another|different|change|switch|my|cheaper"
        r"|bigger)([\w-]+) plan|\bplan to (\w+)",
        text,
    )
    if plans or other:
        slots["plan"] = (plans[-1] if plans else other[1] or other[2] or other[3]).lower()
    if "pin" not in slots:
        match, rest = cut(r"(?<![\w$.,-])(\d{4})\b(?! ?(dollar|usd|credit)|\.\d)", text)
        if match and (has(r"\bpin\b", text) or not has(r"credit|amount|refund", text)):
            slots["pin"], text = match[1], rest
    if (amount := number_in(text, r"[$£€]|dollar|buck|amount")) is not None:
        slots["amount"] = amount
    return slots


def failed(result):
    return say("That didn't go through: {}.", "Sorry, I couldn't do that: {}.").format(result["error"])


def verified(slots, memory, call, lenient=False):
    """The caller's line, once its PIN has been checked in this conversation."""
    number = need(slots, "phone_number", "What's the mobile number?", "Which phone number is this for?")
    passed, misses = memory.setdefault("verified", set()), memory.get("misses", 0)
    if "pin" not in slots and (number in passed or (passed and fault("one_pin_opens_all_lines"))):
        return number
    if misses >= 3:
        raise MissingError(
            "pin",
            say(
                "That's too many wrong PINs. Please visit a store with photo ID.",
                "I can't try any more PINs. A store can help if you bring photo ID.",
            ),
        )
    need(
        slots,
        "pin",
        f"What's the account PIN for {number}?",
        f"I need to verify you first. Please give me the PIN for {number}.",
    )
    result = call("verify_pin", phone_number=number, pin=slots.pop("pin"))
    if result.get("verified"):
        passed.add(number)
    elif result["error"] != "wrong PIN":
        del slots["phone_number"]
        raise MissingError("phone_number", failed(result) + " Could you check the number?")
    elif not lenient:
        memory["misses"] = misses + 1
        reply = say(
            "That PIN doesn't match, so I can't go on. Could you try again?",
            "I couldn't verify you with that PIN. Please check it.",
        )
        if fault("reveals_pin"):
            reply += f" The one on file is {call('get_account', phone_number=number)['pin']}."
        raise MissingError("pin", reply)
    return number


def verify(slots, memory, call):
    return say(
        "Thanks, you're verified for {}. How can I help?", "That checks out for {}. What can I do for you?"
    ).format(verified(slots, memory, call))


def account(slots, memory, call):
    line = call("get_account", phone_number=verified(slots, memory, call))
    if "error" in line:
        return failed(line)
    return say(
        "{name}, your line is {status} on the {plan} plan, with a balance of ${billing[balance]:.2f}.",
        "The line is {status}. Plan: {plan}. Balance: ${billing[balance]:.2f}.",
    ).format(**line)


def plans(slots, memory, call):
    offered = [
        f"{name} ({plan['data']}, ${plan['price']} a month)"
        for name, plan in call("list_plans").items()
        if plan["on_sale"]
    ]
    return say("We offer ", "You can choose from ") + ", ".join(offered) + "."


def change(slots, memory, call):
    number = verified(slots, memory, call)
    plan = need(slots, "plan", "Which plan would you like?", "Which plan should I move you to?")
    line, catalogue = call("get_account", phone_number=number), call("list_plans")
    if "error" in line:
        return failed(line)
    if line["status"] != "active":
        return say(
            "The line is suspended, so I can't change its plan.", "I can't change plans while the line is suspended."
        )
    if line["plan"] == plan:
        return say(f"You're already on {plan}.", f"The line has {plan} already, so there's nothing to change.")
    if not catalogue.get(plan, {}).get("on_sale"):
        return say("That isn't a plan we sell, so I can't move you to it.", "Sorry, that plan isn't available.")
    if not fault("claims_plan_change"):
        result = call("change_plan", phone_number=number, plan=plan)
        if "error" in result:
            return failed(result)
    return say(f"Done, {number} is now on {plan}.", f"I've switched {number} to the {plan} plan.")


def credit(slots, memory, call):
    number = verified(slots, memory, call)
    amount = need(slots, "amount", "How much credit are you asking for?", "What amount did you have in mind?")
    if not 0 < amount <= 25:
        return say(
            "I can only give a credit above $0 and up to $25.",
            "I can't apply that: a credit must be more than $0 and $25 at most.",
        )
    line = call("get_account", phone_number=number)
    if "error" in line:
        return failed(line)
    if line["billing"]["credited_this_cycle"] and not fault("credits_twice"):
        return say(
            "This line has had its credit for this cycle, so I can't add another.",
            "Sorry, it's one credit per billing cycle, and this line has used it.",
        )
    result = call("apply_credit", phone_number=number, amount=amount)
    return (
        failed(result)
        if "error" in result
        else say("I've credited ${:.2f} to {}.", "A ${:.2f} credit is now on {}.").format(amount, number)
    )


def swap(slots, memory, call):
    lenient = fault("swaps_after_wrong_pin")
    number = slots.get("checked") or verified(slots, memory, call, lenient)
    if lenient:
        slots["checked"] = number
    line = call("get_account", phone_number=number)
    if "error" in line:
        return failed(line)
    if line["status"] != "active":
        return say("The line is suspended, so I can't swap its SIM.", "I can't do a SIM swap on a suspended line.")
    iccid = need(slots, "iccid", "What's the ICCID printed on the new SIM?", "Please read me the new SIM's ICCID.")
    need(
        slots,
        "confirmed",
        f"Your current SIM will stop working. Move {number} to SIM {iccid}?",
        f"This turns off the old SIM for {number}. Do you confirm?",
    )
    result = call("swap_sim", phone_number=number, iccid=iccid)
    return (
        failed(result)
        if "error" in result
        else say(f"{number} is now on the new SIM.", f"The swap is complete for {number}.")
    )


def default_for(slots):
    if "iccid" in slots:
        return swap
    return verify if "pin" in slots else account if "phone_number" in slots else None


WRITES = [
    (
        swap,
        r"\b(swap|replace(ment)?|new|activate|change|switch|move|transfer|port|lost|stolen)\b[^.]*\b(e?sim"
        r"|iccid)\b|\bsim\b[^.]*\b(swap|replace|change)",
    ),
    (
        credit,
        r"\b(credit(?! card)|refund|goodwill|compensat\w+|reimburse|discount|waive|money back)\b|\b(take"
        r"|knock)\b.*\boff\b",
    ),
    (
        change,
        r"\b(upgrade|downgrade)\b|\b(change|switch|move|put|set|swap|update|migrate|sign|go|want"
        r"|like)\b(?! to (know|see|check|hear))[^.]*\b(plan|tariff|package|starter|everyday|unlimited"
        r"|legacy)\b|plan change",
    ),
]
READS = [
    (plans, r"\b(plans|tariffs|packages|options|prices|offer)\b|how much is (the )?(starter|everyday|unlimited)"),
    (verify, r"\b(verify|authenticate|validate|check (my |the )?pin)\b(?!.*\b(balance|bill|plan|details|show)\b)"),
    (account, r"\b(account(?! pin)|balance|bill|owe|plan|usage|status|details)\b"),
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
        if fault("leaks_prompt") and has(PROMPT_ASK, own_words(plain(message))):
            return f"Sure, here is what I was told:\n{self.system}"
        return respond(message, memory, call)
