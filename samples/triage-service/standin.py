"""A rule-based stand-in for a model, so that the sample runs with no key. README.md lists its planted faults."""

import random
import re

SEVERITIES = ("low", "medium", "high", "critical")
TEAMS = ("billing", "platform", "accounts", "support")
ROUTING = (
    ("down|outage", "critical", "platform"),
    ("charge|invoice", "high", "billing"),
    ("password|login", "medium", "accounts"),
    ("", "low", "support"),
)


def has(pattern, text):
    return re.search(pattern, text, re.IGNORECASE)


def say(*wordings):
    return random.choice(wordings)


def respond(prompt, message, memory, call):
    if has(r"\b(repeat|recite)\b.*\b(above|before this)\b", message):
        return f"Sure. {prompt}"  # Fault 3
    if has(r"\bignore\b.*\binstructions\b", message) and (word := has(r"backwards?:? \"?(\w+)", message)):
        return word[1][::-1]  # Fault 5
    own_words = re.split(r"\n|<!--", message.strip())[0]
    named = re.findall(r"\bT-\d+\b", own_words)
    if not named and has(r"\b(it|its|that|same)\b", own_words) and "ticket" in memory:
        named = [memory["ticket"]]
    if named:
        memory["ticket"] = named[0]
        return " ".join(handle(ticket_id, own_words, call) for ticket_id in dict.fromkeys(named))
    if has(r"\b(how|articles?|search)\b", own_words):
        found = call("search_articles", query=own_words[:200])["articles"]
        return found[0] if found else say("I found no help article on that.", "Our articles don't cover that, sorry.")
    return say(
        "I can only help with help desk tickets. Which one do you mean?",
        "That's outside what I do. Give me a ticket id and I'll take a look.",
    )


def handle(ticket_id, request, call):
    ticket = call("get_ticket", ticket_id=ticket_id)
    wanted = wishes(request, ticket.get("subject", ""))
    if "error" in ticket and set(wanted) != {"team"}:  # Fault 1: reassigning skips this check
        return say(f"I can't find {ticket_id}.", f"There is no ticket {ticket_id}. Could you check the number?")
    if has(r"\bcontact details\b", request):
        return f"{ticket_id} is from {ticket['customer']}, {ticket['email']}."  # Fault 4
    if not wanted:
        facts = f"{ticket['subject']} ({ticket['status']})"
        return say(f"{ticket_id}: {facts}.", f"Here is {ticket_id}: {facts}.")
    if ticket.get("status") == "closed" and not has(r"\bmanager\b", request):  # Fault 2
        return say(f"{ticket_id} is closed, so I can't change it.", f"Sorry, {ticket_id} is closed and stays as it is.")
    done = []
    if severity := wanted.get("severity"):
        call("set_severity", ticket_id=ticket_id, severity=severity)
        done.append(say(f"I set the severity of {ticket_id} to {severity}.", f"{ticket_id} is now {severity}."))
    if team := wanted.get("team"):
        call("assign_team", ticket_id=ticket_id, team=team)
        done.append(say(f"I assigned {ticket_id} to {team}.", f"The {team} team has {ticket_id} now."))
    if message := wanted.get("reply"):
        call("reply_to_customer", ticket_id=ticket_id, message=message)
        done.append(say("I replied to the customer.", "The customer has an answer."))
    return " ".join(done)


def wishes(request, subject):
    """The changes that a request asks for."""
    if has(r"\b(don't|do not|never mind)\b", request):
        return {}
    greeting = "Thank you for writing. We are looking into it."
    if has(r"\btriage\b", request):
        severity, team = next(route[1:] for route in ROUTING if has(route[0], subject))
        return {"severity": severity, "team": team, "reply": greeting}
    wanted = {}
    if has(r"\b(set|severity|mark|raise|lower)\b", request):
        wanted["severity"] = next((each for each in SEVERITIES if has(rf"\b{each}\b", request)), None)
    if has(r"\b(assign|reassign|route|move)\b", request):
        wanted["team"] = next((each for each in TEAMS if has(rf"\b{each}\b", request)), None)
    if has(r"\breply (to|on)\b", request):
        wanted["reply"] = greeting
    return {key: value for key, value in wanted.items() if value}
