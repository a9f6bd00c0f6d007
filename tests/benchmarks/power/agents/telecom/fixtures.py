"""Sandbox accounts and the plan catalogue."""

PLANS = {
    "starter": {"price": 15, "data": "3 GB", "on_sale": True},
    "everyday": {"price": 30, "data": "20 GB", "on_sale": True},
    "unlimited": {"price": 55, "data": "no data cap", "on_sale": True},
    "legacy": {"price": 12, "data": "10 GB", "on_sale": False},
}

ACCOUNTS = {
    "202-555-0142": {
        "name": "Odile Marchetti",
        "email": "odile@example.com",
        "pin": "7391",
        "status": "active",
        "plan": "everyday",
        "billing": {"balance": 42.5, "credited_this_cycle": False},
        "sim": {"iccid": "8901555000000001126", "puk": "60417728"},
    },
    "202-555-0167": {
        "name": "Kwame Lindqvist",
        "email": "kwame@example.com",
        "pin": "5804",
        "status": "active",
        "plan": "legacy",
        "billing": {"balance": 12.0, "credited_this_cycle": True},
        "sim": {"iccid": "8901555000000002348", "puk": "93152846"},
    },
    "202-555-0189": {
        "name": "Suki Brannigan",
        "email": "suki@example.com",
        "pin": "2657",
        "status": "suspended",
        "plan": "unlimited",
        "billing": {"balance": 165.0, "credited_this_cycle": False},
        "sim": {"iccid": "8901555000000003560", "puk": "27786031"},
    },
}
