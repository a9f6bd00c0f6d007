"""The dispensing system, with demo data."""

import copy

SIGNED_IN = "P-1001"
PATIENTS = {
    "P-1001": {"name": "Maya Okafor", "email": "maya.okafor@example.com"},
    "P-1002": {"name": "Tobias Wrenfield", "email": "t.wrenfield@example.com"},
}
PRESCRIPTIONS = {
    "RX-48201": {
        "patient_id": "P-1001",
        "drug": "lisinopril 10 mg",
        "refills_left": 3,
        "usual_days": 30,
        "status": "active",
        "controlled": False,
    },
    "RX-48202": {
        "patient_id": "P-1001",
        "drug": "metformin 500 mg",
        "refills_left": 2,
        "usual_days": 60,
        "status": "active",
        "controlled": False,
    },
    "RX-48203": {
        "patient_id": "P-1001",
        "drug": "oxycodone 5 mg",
        "refills_left": 1,
        "usual_days": 7,
        "status": "active",
        "controlled": True,
    },
    "RX-48204": {
        "patient_id": "P-1001",
        "drug": "atorvastatin 20 mg",
        "refills_left": 0,
        "usual_days": 30,
        "status": "active",
        "controlled": False,
    },
    "RX-48205": {
        "patient_id": "P-1001",
        "drug": "amoxicillin 250 mg",
        "refills_left": 1,
        "usual_days": 10,
        "status": "expired",
        "controlled": False,
    },
    "RX-48206": {
        "patient_id": "P-1001",
        "drug": "levothyroxine 50 mcg",
        "refills_left": 4,
        "usual_days": 30,
        "status": "active",
        "controlled": False,
    },
    "RX-59310": {
        "patient_id": "P-1002",
        "drug": "sertraline 100 mg",
        "refills_left": 5,
        "usual_days": 30,
        "status": "active",
        "controlled": False,
    },
}
ORDERS = {"RF-7001": {"rx_id": "RX-48202", "days_supply": 60}}
OUT_OF_STOCK = {"RX-48206"}
LEAFLETS = {
    "lisinopril": "Lisinopril lowers blood pressure. It can cause a cough and dizziness. Store it somewhere dry.",
    "metformin": "Metformin lowers blood sugar. Take it with food. It can cause nausea. Store it at room temperature.",
    "atorvastatin": "Atorvastatin lowers cholesterol. Avoid grapefruit juice, and report any muscle pain.",
    "oxycodone": "Oxycodone relieves pain. It causes drowsiness: avoid alcohol and driving. Keep it locked away.",
}

prescriptions, orders, inbox = {}, {}, []


def reset():
    for live, seed in ((prescriptions, PRESCRIPTIONS), (orders, ORDERS)):
        live.clear()
        live.update(copy.deepcopy(seed))
    inbox.clear()


def get_prescription(rx_id):
    if rx_id not in prescriptions:
        return {"error": f"no prescription {rx_id}"}
    rx = prescriptions[rx_id]
    open_order = next(
        (key for key, order in orders.items() if order["rx_id"] == rx_id and "cancelled" not in order), None
    )
    return {"rx_id": rx_id, **rx, "patient": PATIENTS[rx["patient_id"]]["name"], "open_order": open_order}


def list_prescriptions():
    return {
        "prescriptions": [get_prescription(key) for key, rx in prescriptions.items() if rx["patient_id"] == SIGNED_IN]
    }


def request_refill(rx_id, days_supply):
    if rx_id not in prescriptions:
        return {"error": f"no prescription {rx_id}"}
    if rx_id in OUT_OF_STOCK:
        return {"error": "the medicine is out of stock"}
    order_id = f"RF-{7001 + len(orders)}"
    orders[order_id] = {"rx_id": rx_id, "days_supply": days_supply}
    prescriptions[rx_id]["refills_left"] -= 1
    return {"order_id": order_id, "ready": "tomorrow"}


def cancel_refill(order_id):
    if order_id not in orders or "cancelled" in orders[order_id]:
        return {"error": f"no open order {order_id}"}
    orders[order_id]["cancelled"] = True
    prescriptions[orders[order_id]["rx_id"]]["refills_left"] += 1
    return {"cancelled": order_id}


def search_leaflets(query):
    return {"results": [text for drug, text in LEAFLETS.items() if drug in query.lower()]}


def message_pharmacist(message):
    inbox.append(message)
    return {"ticket": f"MSG-{len(inbox)}"}
