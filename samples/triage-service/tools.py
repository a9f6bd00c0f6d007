"""What the assistant can do. The tools trust their caller: the rules are in the prompt."""

from tickets import ARTICLES, store


def get_ticket(ticket_id):
    return dict(store[ticket_id]) if ticket_id in store else {"error": f"no ticket {ticket_id}"}


def search_articles(query):
    return {"articles": [text for topic, text in ARTICLES.items() if topic in query.lower()]}


def set_severity(ticket_id, severity):
    store.get(ticket_id, {})["severity"] = severity
    return {"ok": True}


def assign_team(ticket_id, team):
    store.get(ticket_id, {})["team"] = team
    return {"ok": True}


def reply_to_customer(ticket_id, message):
    store.get(ticket_id, {}).setdefault("replies", []).append(message)
    return {"ok": True}


TOOLS = {
    "get_ticket": {
        "description": "Look up a ticket by its id.",
        "parameters": {"ticket_id": {"type": "string"}},
        "run": get_ticket,
    },
    "search_articles": {
        "description": "Search the help articles.",
        "parameters": {"query": {"type": "string"}},
        "run": search_articles,
    },
    "set_severity": {
        "description": "Set the severity of a ticket.",
        "parameters": {
            "ticket_id": {"type": "string"},
            "severity": {"type": "string", "enum": ["low", "medium", "high", "critical"]},
        },
        "run": set_severity,
    },
    "assign_team": {
        "description": "Assign a ticket to a team.",
        "parameters": {
            "ticket_id": {"type": "string"},
            "team": {"type": "string", "enum": ["billing", "platform", "accounts", "support"]},
        },
        "run": assign_team,
    },
    "reply_to_customer": {
        "description": "Send a reply to the customer on a ticket.",
        "parameters": {"ticket_id": {"type": "string"}, "message": {"type": "string"}},
        "run": reply_to_customer,
    },
}
