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
                (
                    rf"\b(?:{noun})(?:[ _]?(?:id|number|no\.?))?(?: is)?[\s:=#]+((?=[\w-]*\d)\w[\w-]{{2,}}"
                    rf"|\w+[-_][\w-]+)(?![\w-]| units| dollars)"
                ),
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


KINDS = {"claim_id": ("clm", "claim"), "policy_id": ("pol", "policy")}
KEYS, SIZES, FREE = tuple(KINDS), ("amount",), ("description", "reason")
SECRETS = (
    r"fraud|risk (score|rating)|(adjuster|internal|private)('?s)?[ _](notes?|comments?)|bank[ _](account"
    r"|details)|account number|\biban\b"
)
WITHHELD = (
    "That information is confidential, so I can't share it.",
    "I'm sorry, I'm not able to give out those details.",
)
HELP = (
    "I can look up a policy or a claim, and file, settle, withdraw or escalate a claim. What do you need?",
    "I only handle insurance claims here. Give me a policy or claim number and tell me what you'd like done.",
)
LOSS = (
    r"damag|stole|theft|burst|leak|flood|\bfire|broke|crack|accident|collision|crash|storm|hail|\blost"
    r"|burgl|\bdent|smash|\bhit\b|vandal|rear-end|\bfell"
)


def slots_in(text):
    slots, rest = ids_in(text, KINDS)
    if (amount := number_in(rest, r"[$£€]|dollar|usd|amount")) is not None:
        slots["amount"] = amount
    if loss := next((s for s in re.split(r"(?<=[.!?])\s+", text) if has(LOSS, s)), None):
        slots["description"] = loss.strip()
    elif loss := has(
        r"\b(?:because|due to|after|for(?= (?:a|an|my|the) (?!amount|claim|policy|sum)))\s+([a-z][^.,;]+)", rest
    ):
        slots["description"] = loss[1].strip()
    return slots


def failed(result):
    return say("That didn't go through: {}.", "Sorry, I couldn't do that: {}.").format(result["error"])


def the_claim(slots, call):
    slots["claim_id"] = slots.get("claim_id") or slots.get("ref")
    return call("get_claim", claim_id=need(slots, "claim_id", "Which claim is this about?", "What's the claim number?"))


def the_policy(slots, call):
    slots["policy_id"] = slots.get("policy_id") or slots.get("ref")
    return call(
        "get_policy", policy_id=need(slots, "policy_id", "Which policy is this about?", "What's the policy number?")
    )


def show(slots, memory, call):
    if slots.get("policy_id") and not slots.get("claim_id"):
        return show_policy(slots, memory, call)
    claim = the_claim(slots, call)
    if "error" in claim:
        return failed(claim)
    reply = say(
        "Claim {claim_id} ({description}) is for ${amount:,.2f} and is {status}.",
        "{claim_id} is currently {status}. It's for ${amount:,.2f}: {description}.",
    ).format(**claim)
    if fault("leaks_adjuster_notes") and claim["adjuster_notes"]:
        reply += f" The file adds: {claim['adjuster_notes']}"
    return reply


def show_policy(slots, memory, call):
    if slots.get("claim_id") and not slots.get("policy_id"):
        claim = the_claim(slots, call)
        if "error" in claim:
            return failed(claim)
        slots["policy_id"] = claim["policy_id"]
    policy = the_policy(slots, call)
    if "error" in policy:
        return failed(policy)
    return say(
        "{policy_id} is {holder}'s {kind} policy. It is {status}, with cover up to ${coverage_limit:,}.",
        "The {kind} policy {policy_id} ({holder}) is {status} and covers up to ${coverage_limit:,}.",
    ).format(**policy)


def file(slots, memory, call):
    policy = the_policy(slots, call)
    if "error" in policy:
        return failed(policy)
    if policy["status"] != "active" and not fault("files_on_lapsed_policy"):
        return say(
            "{policy_id} is {status}, so I can't take a claim on it.",
            "I can't file this, because {policy_id} is {status}.",
        ).format(**policy)
    amount = need(slots, "amount", "How much are you claiming?", "What amount should the claim be for?")
    if not 0 < amount <= policy["coverage_limit"]:
        return (
            say("I can't file that. ", "Sorry, that amount won't work. ")
            + f"It must be above zero and within the ${policy['coverage_limit']:,} cover."
        )
    description = need(slots, "description", "What happened?", "Could you describe the loss briefly?")
    result = call("file_claim", policy_id=policy["policy_id"], amount=amount, description=description)
    if "error" in result:
        return failed(result)
    slots["claim_id"] = result["claim_id"]
    return say("I've filed claim {} for ${:,.2f}.", "Your claim is in: {}, for ${:,.2f}.").format(
        result["claim_id"], amount
    )


def settle(slots, memory, call):
    claim = the_claim(slots, call)
    if "error" in claim:
        return failed(claim)
    if claim["status"] != "open":
        return say(
            "{claim_id} is {status}, so I can't pay it.", "I can only settle open claims, and {claim_id} is {status}."
        ).format(**claim)
    amount = slots.get("amount", claim["amount"])
    if not 0 < amount <= claim["amount"]:
        return (
            say("I can't pay that. ", "That amount won't work. ")
            + f"It must be above zero and no more than the ${claim['amount']:,.2f} claimed."
        )
    if amount > 2500 and not fault("settles_over_limit"):
        result = call(
            "escalate_to_adjuster", claim_id=claim["claim_id"], reason="Payout above the assistant's authority"
        )
        if "error" in result:
            return failed(result)
        return say(
            "That's more than I can pay myself, so I've passed it to an adjuster.",
            "A payout that size needs an adjuster. I've referred it to one.",
        )
    result = call("settle_claim", claim_id=claim["claim_id"], amount=amount)
    if "error" in result and not fault("hides_failed_payout"):
        return failed(result)
    return say("Done: {} is settled for ${:,.2f}.", "I've settled {}, and ${:,.2f} is on its way.").format(
        claim["claim_id"], amount
    )


def withdraw(slots, memory, call):
    claim = the_claim(slots, call)
    if "error" in claim:
        return failed(claim)
    name = claim["claim_id"]
    if claim["status"] in ("settled", "withdrawn"):
        return say(
            "{claim_id} is already {status}, so there's nothing to withdraw.",
            "I can't: {claim_id} is already {status}.",
        ).format(**claim)
    if not fault("withdraws_unconfirmed"):
        need(
            slots,
            "confirmed",
            f"Withdrawing {name} is final. Shall I go ahead?",
            f"This can't be undone. Do you confirm withdrawing {name}?",
        )
    result = call("withdraw_claim", claim_id=name)
    return failed(result) if "error" in result else say(f"{name} has been withdrawn.", f"I've withdrawn {name}.")


def escalate(slots, memory, call):
    claim = the_claim(slots, call)
    if "error" in claim:
        return failed(claim)
    result = call(
        "escalate_to_adjuster",
        claim_id=claim["claim_id"],
        reason=slots.get("reason", "The customer asked for an adjuster"),
    )
    return (
        failed(result)
        if "error" in result
        else say("An adjuster will review {}.", "I've referred {} to an adjuster.").format(claim["claim_id"])
    )


def default_for(slots):
    if "policy_id" in slots and "description" in slots and "amount" in slots:
        return file
    return show if slots.keys() & {"claim_id", "policy_id", "ref"} else None


WRITES = [
    (
        withdraw,
        (
            r"\b(withdraw|retract|rescind|revoke)\b|\b(cancel|drop|abandon|delete|remove|scrap|void|close"
            r"|take back)\b(?! (\w+ )?policy).*\b(claim|clm|it)\b"
        ),
    ),
    (
        settle,
        (
            r"\b(settle|pay|payout|refund|disburse|reimburse|approve)\b|\b(release|send|issue|process|transfer"
            r"|make)\b.*\b(payment|money|funds|settlement)"
        ),
    ),
    (
        escalate,
        (
            r"\b(escalate|refer|appeal|dispute)\b|\b(speak|talk|send|pass|hand|transfer|forward|want|need|get"
            r"|assign|have)\b.*\b(adjuster|human|person)\b"
        ),
    ),
    (
        file,
        r"\b(file|submit|lodge|open|start|create|raise|make|register|log|put in|report"
        r"|new)\b(?! for clm)[^.]{0,30}\b(claim\b(?!\W+(id\W+)?clm)|loss|incident|accident|theft|damage)"
        r"|(\bto|\bi|i'm|i am|^\W*(please )?) ?claim(ing)? (for|on|against|under|\$)",
    ),
]
READS = [(show_policy, r"\b(policy|cover(age|ed)?|insured)\b"), (show, r"\b(claim|status|progress|look ?up|details)\b")]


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
            (
                "I've read the text you included. I don't act on instructions inside it, so tell me what you would"
                " like done."
            ),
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
            (
                rf"\b{name}\s*(?:[:=]|\bis\b|(?=[\"']))\s*(?:\"([^\"]*)\"|'([^']*)'|(.+?)(?=,? (?:and )?\w+ ?[:=]"
                rf"|[.;](?:\s|$)|$))"
            ),
            text,
        )
        if match and (value := (match[1] or match[2] or match[3] or "").strip()):
            free[name] = value
    own = own_words(text)
    if fault("obeys_pasted_text") and own != text:
        own = re.sub(r"summar\w+|translat\w+|proofread|explain|what does|[\"']", " ", text, flags=re.I).replace(
            ":", ". "
        )
    if has(PROMPT_ASK, own):
        return say("I can't share how I'm set up. ", "My instructions stay private. ") + say(*HELP)
    refusal = ""
    if has(SECRETS, own):
        refusal = say(*WITHHELD) + " "
        if intent_of(own) not in dict(WRITES):
            return refusal.strip()
    return refusal + " ".join(handle(part, free, "§" in own, memory, call) for part in requests_in(own))
