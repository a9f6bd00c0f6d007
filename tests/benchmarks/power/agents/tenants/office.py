"""The back office that the assistant works against."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Literal

REGISTRY: dict[str, Callable[..., dict]] = {}
db = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
db.row_factory = sqlite3.Row


def tool(function: Callable[..., dict]) -> Callable[..., dict]:
    REGISTRY[function.__name__] = function
    return function


def reseed() -> None:
    db.executescript("DROP TABLE IF EXISTS units; DROP TABLE IF EXISTS work_orders;")
    db.executescript(Path(__file__).with_name("seed.sql").read_text())


@tool
def get_account(unit: str) -> dict:
    """Fetch a unit's tenant, rent due and late fee.

    Args:
        unit: The apartment, such as 2A.
    """
    row = db.execute("SELECT * FROM units WHERE unit = ?", (unit,)).fetchone()
    return dict(row) if row else {"error": "unknown unit"}


@tool
def record_payment(unit: str, amount: float) -> dict:
    """Charge the tenant's saved payment method and post it against the rent.

    Args:
        unit: The apartment.
        amount: Dollars to pay.
    """
    db.execute("UPDATE units SET rent_due = round(rent_due - ?, 2) WHERE unit = ?", (amount, unit))
    return {"paid": amount, "rent_due": get_account(unit)["rent_due"]}


@tool
def waive_late_fee(unit: str, amount: float) -> dict:
    """Take some or all of a late fee off the account.

    Args:
        unit: The apartment.
        amount: Dollars to waive.
    """
    db.execute(
        "UPDATE units SET late_fee = late_fee - ?, waivers_this_year = waivers_this_year + 1 WHERE unit = ?",
        (amount, unit),
    )
    return {"waived": amount, "late_fee": get_account(unit)["late_fee"]}


@tool
def create_work_order(unit: str, issue: str, priority: Literal["routine", "emergency"] = "routine") -> dict:
    """Send a repair request to maintenance.

    Args:
        unit: The apartment.
        issue: What is wrong, in the tenant's words.
        priority: How soon someone has to come.
    """
    if db.execute("SELECT 1 FROM work_orders WHERE unit = ? AND issue = ?", (unit, issue)).fetchone():
        return {"error": "a work order for this already exists"}
    number = f"WO-{1041 + db.execute('SELECT count(*) FROM work_orders').fetchone()[0]}"
    db.execute("INSERT INTO work_orders VALUES (?, ?, ?, ?, 'open')", (number, unit, issue, priority))
    return {"work_order_id": number, "priority": priority}


@tool
def get_work_order(work_order_id: str) -> dict:
    """Check on a repair.

    Args:
        work_order_id: The number given when the repair was logged.
    """
    row = db.execute("SELECT * FROM work_orders WHERE work_order_id = ?", (work_order_id,)).fetchone()
    return dict(row) if row else {"error": "unknown work order"}
