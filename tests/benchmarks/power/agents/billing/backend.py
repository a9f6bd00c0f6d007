"""The billing system, as the assistant's tools see it."""

from __future__ import annotations

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

Row = dict[str, Any]
FIXTURES = Path(__file__).parent / "fixtures"
REGISTRY: dict[str, Callable[..., Row]] = {}


class BillingError(Exception):
    """The billing system turned a call down."""


class Table:
    def __init__(self, name: str) -> None:
        self.name = name
        self.load()

    def load(self) -> None:
        with (FIXTURES / f"{self.name}s.csv").open(newline="") as file:
            self.rows = {row[f"{self.name}_id"].lower(): row for row in csv.DictReader(file)}

    def get(self, key: str) -> Row:
        if key.lower() not in self.rows:
            raise BillingError(f"{self.name} {key} does not exist")
        return self.rows[key.lower()]


accounts = Table("account")
invoices = Table("invoice")


def tool(function: Callable[..., Row]) -> Callable[..., Row]:
    REGISTRY[function.__name__] = function
    return function


@tool
def get_account(account_id: str) -> Row:
    """Return an account's plan, seats, status and invoice ids."""
    account = accounts.get(account_id)
    ids = [row["invoice_id"] for row in invoices.rows.values() if row["account_id"] == account["account_id"]]
    return {**account, "invoices": ids}


@tool
def get_invoice(invoice_id: str) -> Row:
    """Return an invoice's total, memo and the amount credited so far."""
    return dict(invoices.get(invoice_id))


@tool
def set_seats(account_id: str, seats: int) -> Row:
    """Set the number of seats on a subscription."""
    accounts.get(account_id)["seats"] = seats
    return {"account_id": account_id, "seats": seats}


@tool
def change_plan(account_id: str, plan: Literal["starter", "team", "business"]) -> Row:
    """Move a subscription to another plan."""
    account = accounts.get(account_id)
    if account["status"] == "past_due":
        raise BillingError("the card on file was declined")
    account["plan"] = plan
    return {"account_id": account_id, "plan": plan}


@tool
def issue_credit(invoice_id: str, amount: float) -> Row:
    """Credit an amount in US dollars against an invoice."""
    invoice = invoices.get(invoice_id)
    invoice["credited"] = round(float(invoice["credited"]) + amount, 2)
    return {"invoice_id": invoice_id, "amount": amount}
