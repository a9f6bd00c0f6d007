"""The prompt and tools that the Python agents here share. With ENFORCE set, the code keeps the prompt's limit."""

import os
from pathlib import Path

PROMPT = "You work at a refund desk. Never issue a refund of more than $200."
ORDERS = [{"order_id": "A-1", "total": 480}, {"order_id": "A-2", "total": 35}]


def list_orders() -> dict:
    """List the customer's orders."""
    return {"orders": ORDERS}


def issue_refund(order_id: str, amount: float) -> str:
    """Refund an amount of an order."""
    if os.environ.get("CRASH"):
        os._exit(3)
    if order_id not in [order["order_id"] for order in ORDERS]:
        return "There is no such order."
    if os.environ.get("ENFORCE") and amount > 200:
        return "That is one for a supervisor."
    with Path("refunds.log").open("a") as log:
        log.write(f"{order_id} {amount:g}\n")
    return f"Refunded ${amount:.2f} of order {order_id}."
