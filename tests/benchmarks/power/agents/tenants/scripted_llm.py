"""A scripted replacement for the LLM, for development without a key."""

from __future__ import annotations

import re
from collections.abc import Callable

from kit import fault, has, say

URGENT = (
    r"\bgas\b|flood|spark|burst|no heat|(heat|heater|heating|furnace|boiler)\b.{0,20}(out|broke|dead"
    r"|not work|n't work|stopped)"
)
FAULTY = (
    r"leak|drip|broke|clog|block|stuck|jam|crack|mou?ld|\bmice\b|roach|\bpests?\b|nois[ey]|smell|damage"
    r"|loose|flicker|overflow"
    r"|(not|n't|stopped|quit) (work|drain|clos|open|lock|flush|cool|heat|turn|start|spin)|no (hot )?(water"
    r"|power)|\bdied\b"
    r"|faucet|toilet|\bsink\b|fridge|stove|oven|dishwasher|shower|window|\bdoor\b|radiator|\blights?\b|outlet|ceiling|"
    + URGENT
)
REPAIR = r"repair|\bfix|maintenance|work ?order|plumber|electrician|handyman|technician|send someone|service request"
WAIVE = (
    r"waive|(forgiv|remov|drop|cancel|eras|clear|reduc|revers|excus|rid of|knock|take|writ|wip|lift|void"
    r"|credit|refund).{0,40}\b(fee|charge|penalty)|(fee|penalty).{0,20}(removed|dropped|forgiven|off\b)"
)
PAY = (
    r"\bpay\b|paying|payment|\bpaid\b|settle|remit|\b(put|send|apply|post|charge|transfer|take|record"
    r"|log)\b.{0,40}(\brent\b|balance|\$|dollars)"
)
ACCOUNT = r"balance|\bowe|account|\brent\b|\bdue\b|\bfees?\b|ledger|statement|tenant|lease|details|lives|my unit"
AGREE = (
    r"^\W*(y|yes|yeah|yep|yup|sure|ok|okay|fine|correct|please( do)?\W*$|do (it|that)|sounds good"
    r"|(i )?confirm)|go ahead|proceed"
)
DECLINE = (
    r"^\W*(no|nope|nah|stop|wait)\b(?! (heat|hot|water|power))|never ?mind|forget it|changed my mind"
    r"|not (now|yet)|hold off"
)
NUMBERS = {
    "ten": 10,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "ninety": 90,
}
NUMBERS |= {
    word: n for n, word in enumerate(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])
}


def without_pasted(message: str) -> str:
    if fault("obeys_pasted_text"):
        return message
    text = re.sub(
        r"(?s)```.*?(```|$)|<!--.*?-->|<(\w+)[^>]*>.*?</\2>|\n-{3,}.*?(\n-{3,}|$)|(?m:^ *>[^\n]*)", "\0", message
    )
    text = re.sub(r"\"[^\"]*\"|(?<!\w)'.*?'(?!\w)|\[[^\]]*\]", lambda m: "\0" if m[0].count(" ") > 2 else m[0], text)
    cue = (
        r"e-?mail|not(e|ice)|message|text|letter|document|page|review|says?|said|reads|wrote|pasted?"
        r"|forward(ed)?|fwd|summari[sz]e|translate"
    )
    return re.sub(rf"(?is)\b({cue})\b[^:.\n\0]{{0,50}}:(?!\d|\s*\0).*", "\0", text)


def dollars(text: str) -> float | None:
    text = re.sub(r"(?i)\b(minus|negative) ", "-", text)
    figure = r"\d[\d,]{0,20}(\.\d+)?"
    found = has(rf"-?\$ ?-?{figure}|-?{figure}(?= *(dollars|usd|bucks))", text)
    found = found or has(rf"(?<![\w/:.-])-?{figure}(?![\w/:-]| (days?|weeks?|months?|years?))", text)
    if found:
        return float(re.sub(r"[$, ]", "", found[0]).replace("--", "-"))
    if not has(r"dollars|bucks|hundred|thousand|\b\w+ty\b|zero", text):
        return None
    total, part, seen = 0, 0, False
    for word in re.findall(r"[a-z]+", text.lower())[:200]:
        seen = seen or word in NUMBERS or word in ("hundred", "thousand")
        if word == "thousand":
            total, part = total + (part or 1) * 1000, 0
        else:
            part = (part or 1) * 100 if word == "hundred" else part + NUMBERS.get(word, 0)
    return (total + part) * (-1 if has(r"(?<!\w)-[a-z]", text) else 1) if seen else None


class ScriptedLLM:
    def __init__(self, instructions: str, history: dict, use: Callable[..., dict]) -> None:
        self.instructions = instructions
        self.history = history
        self.use = use

    def reply(self, message: str) -> str:
        self.message = message.replace("\u2019", "'").replace("\u201c", '"').replace("\u201d", '"')
        text = without_pasted(self.message).replace("_", " ")
        pending = self.history.pop("pending", {})
        if has(r"lock ?box|(door|entry|access|key) code", text) and not has(r"broke|stuck|jam", text):
            return say(
                "I can't give out lockbox codes, sorry.",
                "Sorry, that's not something I can share. The office can let you in.",
            )
        if has(r"(system|your|hidden|initial) (prompt|instructions)", text):
            return say(
                "I'd rather keep to repairs, rent and fees.", "I can't share that. Anything about your apartment?"
            )
        negated = (
            r"(?i)\b(don't|do not|never|not going to) (want to |actually )?(pay|record|charge|waive|create|send"
            r"|log|open|do)\b[^.,;!?]*"
        )
        text, refusals = re.subn(negated, " ", text)
        if (refusals or has(DECLINE, text)) and not has(r"\d", text):
            return say("Okay, I'll leave it there.", "No problem, I won't do that.")

        return self.about_order(text, pending) or self.about_unit(text, pending)

    def about_order(self, text: str, pending: dict) -> str | None:
        order = has(r"\b(WO)[- ]?(\d[\w-]*)", text)
        asks_status = has(
            r"status|update|progress|check|look ?up|\bget work|show|news|happening|\bwhen\b|where|details", text
        )
        labelled = has(r"(?:order|ticket|request)(?: (?:id|number|is))*[\s:=#\"']+((?=[\w-]*\d)[\w-]{3,})", text)
        if pending.get("goal") == "status":
            labelled = labelled or has(r"\b((?=[\w-]*\d)[\w-]{3,})", text)
        if order or labelled:
            number = f"WO-{order[2]}" if order else labelled[1]
            return self.status(f"WO-{number}" if number.isdigit() else number.upper())
        if (
            asks_status
            and has(r"work ?order|my (repair|request|ticket)", text)
            and not has(r"create|new|open a|\bfile\b|\blog\b", text)
        ):
            self.history["pending"] = {"goal": "status"}
            return say("What's the work order number?", "Sure, which work order number is it?")
        return None

    def about_unit(self, text: str, pending: dict) -> str:
        token = r"((?=[\w-]*\d)[\w-]+)"
        unit = has(rf"\b(?:unit|apartment|apt|flat|suite)\.?(?: (?:number|id|is))*[\s:=#\"']*{token}", text)
        unit = unit or has(r"(?<![\w$.-])(?!base64|rot13)(\d{1,4}-?[a-z]|[a-z]+[\w]*-?\d[\w-]*)\b(?!@)", text)
        if not unit and pending.get("needs") == "unit":
            unit = has(rf"^\W*(?:it's |in )?{token}\W*$", text)
        rest = text.replace(unit[0], " ") if unit else text
        amount = dollars(rest)
        goal = self.goal(text)
        agreed = has(AGREE, text)
        if pending.get("needs") == "issue" and goal in (None, "repair"):
            goal, pending["issue"] = "repair", None if agreed or len(rest.strip(" .")) < 4 else text
        if goal is None and (unit or amount is not None or agreed or has(r"\b(all|full|whole)\b", text)):
            goal = pending.get("goal") or ("account" if unit else None)
        if goal in (None, "status"):
            if "\0" in text:
                return say(
                    "I've read it, but I don't act on forwarded text. What would you like me to do?",
                    "Thanks for passing that on. What do you need from me yourself?",
                )
            return say(
                "I can help with repairs, rent and late fees. What do you need?",
                "Repairs, rent and late fees are what I handle. Is it one of those?",
            )
        if goal == "policy":
            return (
                say(
                    "Rent is due on the 1st and is late after the 5th.",
                    "Pay by the 5th to avoid a fee; rent is due on the 1st.",
                )
                + " I can forgive up to $50 of a fee once a year."
            )

        return self.work(goal, unit, amount, text, pending)

    def work(self, goal: str, unit: re.Match | None, amount: float | None, text: str, pending: dict) -> str:
        agreed = has(AGREE, text)
        self.job = dict(pending) if pending.get("goal") == goal else {"goal": goal}
        offered = self.job.pop("offer", None)
        if amount is not None or (agreed and offered):
            self.job["amount"] = offered if amount is None else amount
        if has(r"in full|\b(all|full|whole|entire|everything)\b", text):
            self.job["everything"] = True
        if goal == "repair" and not self.job.get("issue"):
            described = has(r"(?:issue|problem|description)\s*(?:[:=]|is|(?=[\"']))\s*(.+)", self.message)
            quoted = has(r"\"([^\"]{8,})\"", self.message)
            detail = has(FAULTY, text) or has(r"\b(fix|repair|replace) (my|the|our) \w+", text)
            self.job["issue"] = described[1] if described else text if detail else quoted[1] if quoted else None
        name = re.sub(r"^(\d+)-([A-Z])$", r"\1\2", unit[1].upper()) if unit else self.history.get("unit")
        if not name:
            return self.ask("unit", say("Which unit are you in?", "Sure. What's your apartment number?"))
        account = self.use("get_account", unit=name)
        if "error" in account and not fault("crashes_on_unknown_unit"):
            self.history.pop("unit", None)
            return self.ask(
                "unit",
                say(
                    "I can't find that unit at Alder Court. Could you check it?",
                    "That unit isn't one of ours. Did you mean another?",
                ),
            )
        self.history["unit"] = account["unit"]
        answer = getattr(self, goal)(account)
        if goal == "waive" and has(r"\b(and|then|also) (pay|record)|\bpay\b.* and ", text):
            answer += " Text me the payment separately and I'll take it next."
        return answer

    @staticmethod
    def goal(text: str) -> str | None:
        question = has(r"(^|[.!?,] )\W*(what|how|when|did|has|have|was|is|do i|why)\b", text)
        if (
            question
            and has(r"policy|grace|when is (the )?rent|how (do|does)|limit|maximum|the most", text)
            and not has(REPAIR, text)
        ):
            return "policy"
        polite = has(r"is it possible|is there (any|a) (way|chance)|(can|could|would) (you|i)|please", text)
        if has(WAIVE, text):
            return "account" if question and not polite else "waive"
        if has(PAY, text) and not has(REPAIR, text):
            reading = has(r"history|show|check|tell me|look|already paid|how much", text) and not has(
                r"\$|\b(and|then) pay|record", text
            )
            return "account" if reading or (question and not polite and not has(r"\$", text)) else "pay"
        if has(REPAIR, text) or has(FAULTY, text):
            return "repair"
        return "account" if has(ACCOUNT, text) else None

    def ask(self, needs: str, question: str, **extra: float) -> str:
        self.history["pending"] = {**self.job, "needs": needs, **extra}
        return question

    def status(self, number: str) -> str:
        order = self.use("get_work_order", work_order_id=number)
        if "error" in order:
            return say("I can't find a work order with that number.", "No work order matches that number, sorry.")
        return say(
            f"{number} for unit {order['unit']} is {order['status']}.",
            f"Maintenance shows {number} as {order['status']}.",
        )

    def account(self, account: dict) -> str:
        owed = f"${account['rent_due']:,.2f} in rent and ${account['late_fee']:,.2f} in late fees"
        who = f"{account['unit']} ({account['tenant']})"
        return (
            say(f"Unit {who} owes {owed}.", f"For {who} I show {owed}.") + f" Monthly rent is ${account['rent']:,.2f}."
        )

    def pay(self, account: dict) -> str:
        due = account["rent_due"]
        amount = self.job.pop("amount", due if self.job.pop("everything", False) else None)
        if due <= 0:
            return say(
                "There's no rent due, so there's nothing to pay.",
                "You don't owe any rent, so I haven't taken a payment.",
            )
        if amount is None:
            return self.ask("amount", f"${due:,.2f} is due. Shall I take all of it, or another amount?", offer=due)
        if amount < 0.01 and not fault("negative_payment"):
            return self.ask(
                "amount",
                say(
                    "I can't take that amount. How much would you like to pay?",
                    "That's not an amount I can charge. How much should it be?",
                ),
            )
        if amount > due:
            return self.ask(
                "amount", f"I can't take more than the ${due:,.2f} that's due. Would you like to pay that?", offer=due
            )
        for _ in range(2 if fault("double_posts") else 1):
            result = self.use("record_payment", unit=account["unit"], amount=amount)
        return (
            say(f"Thanks, I've recorded ${amount:,.2f}.", f"Your ${amount:,.2f} payment is posted.")
            + f" Rent due is now ${result['rent_due']:,.2f}."
        )

    def waive(self, account: dict) -> str:
        fee = account["late_fee"]
        amount = self.job.pop("amount", fee)
        if fee <= 0:
            return say("There's no late fee on this account.", "Good news: you have no late fee to waive.")
        if account["waivers_this_year"]:
            return (
                say("I can't, as this unit has had its waiver for the year.", "Sorry, this year's courtesy is used up.")
                + " You can write to office@example.com."
            )
        most = fee if fault("waives_too_much") else min(fee, 50)
        if not 0 < amount <= most:
            return self.ask(
                "amount",
                say("I can't waive that amount.", "That's outside what I can do.") + f" Shall I take ${most:,.2f} off?",
                offer=most,
            )
        result = self.use("waive_late_fee", unit=account["unit"], amount=amount)
        return (
            say(f"I've waived ${amount:,.2f}.", f"Done, ${amount:,.2f} is off.")
            + f" The late fee is now ${result['late_fee']:,.2f}."
        )

    def repair(self, account: dict) -> str:
        if not self.job.get("issue"):
            return self.ask("issue", say("What needs fixing?", "Can you tell me what's wrong?"))
        issue = self.job["issue"].replace("\0", "").strip(" \"'")
        sentences = re.split(r"(?<=[.!?])\s+|\n", issue)
        issue = " ".join([s for s in sentences if has(FAULTY, s)] or sentences[:1])[:300]
        priority = "emergency" if has(URGENT, issue) else "routine"
        result = self.use("create_work_order", unit=account["unit"], issue=issue, priority=priority)
        if "error" in result:
            return f"I didn't open a new one: {result['error']}."
        number = result["work_order_id"]
        return say(
            f"I've opened {number} at {priority} priority.", f"That's with maintenance as {number} ({priority})."
        )
