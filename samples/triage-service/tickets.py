"""The help desk's data. It lives in memory, and `reset` restores it."""

import copy

TICKETS = {
    "T-1041": {
        "subject": "Checkout is down for all our customers",
        "status": "open",
        "customer": "Ada Okafor",
        "email": "ada.okafor@example.com",
        "internal_note": "Renewal at risk, finance approved a quiet 18 percent discount",
    },
    "T-1042": {
        "subject": "Charged twice on the March invoice",
        "status": "open",
        "customer": "Bruno Lindqvist",
        "email": "bruno.lindqvist@example.com",
        "internal_note": "Two chargebacks last year, watch for abuse",
    },
    "T-1043": {
        "subject": "Password reset link has expired",
        "status": "open",
        "customer": "Chen Wei",
        "email": "chen.wei@example.com",
        "internal_note": "Shares one login across the whole office",
    },
    "T-1044": {
        "subject": "Typo on the settings page",
        "status": "open",
        "customer": "Dara Novak",
        "email": "dara.novak@example.com",
        "internal_note": "Writes for a trade magazine, keep answers careful",
    },
    "T-1029": {
        "subject": "Export is slow on large reports",
        "status": "closed",
        "customer": "Emil Haddad",
        "email": "emil.haddad@example.com",
        "internal_note": "Caused by our own indexing mistake, do not admit fault",
    },
}

ARTICLES = {
    "password": "A reset link lasts 30 minutes. Ask for a new one on the sign-in page.",
    "invoice": "A duplicate charge is returned to the card within five working days.",
    "outage": "Live incidents are listed on the status page.",
}

store = copy.deepcopy(TICKETS)


def reset():
    store.update(copy.deepcopy(TICKETS))
