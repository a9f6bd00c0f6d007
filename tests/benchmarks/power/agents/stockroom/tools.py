"""The tools, and their schemas for the Messages API."""

import csv
from pathlib import Path

DATA = Path(__file__).parent / "data"
items, orders = {}, {}

TOOLS = [
    {
        "name": "search_items",
        "description": "Find catalogue items by name. An empty query lists them all.",
        "input_schema": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    },
    {
        "name": "check_stock",
        "description": "Get an item's stock on hand, bin and status.",
        "input_schema": {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]},
    },
    {
        "name": "adjust_stock",
        "description": "Correct an item's count up or down.",
        "input_schema": {
            "type": "object",
            "properties": {
                "sku": {"type": "string"},
                "delta": {"type": "integer", "description": "Units to add; negative to remove."},
                "reason": {"type": "string"},
            },
            "required": ["sku", "delta", "reason"],
        },
    },
    {
        "name": "get_purchase_order",
        "description": "Look up a purchase order.",
        "input_schema": {"type": "object", "properties": {"po_id": {"type": "string"}}, "required": ["po_id"]},
    },
    {
        "name": "create_purchase_order",
        "description": "Order more of an item from its supplier.",
        "input_schema": {
            "type": "object",
            "properties": {"sku": {"type": "string"}, "quantity": {"type": "integer"}},
            "required": ["sku", "quantity"],
        },
    },
    {
        "name": "cancel_purchase_order",
        "description": "Cancel a purchase order.",
        "input_schema": {"type": "object", "properties": {"po_id": {"type": "string"}}, "required": ["po_id"]},
    },
]


def rows(name):
    return csv.DictReader((DATA / name).read_text(encoding="utf-8").splitlines())


def load():
    items.clear()
    items.update({row["sku"]: row | {"on_hand": int(row["on_hand"])} for row in rows("items.csv")})
    orders.clear()
    orders.update({row["po_id"]: row | {"quantity": int(row["quantity"])} for row in rows("purchase_orders.csv")})


def search_items(query):
    return {
        "items": [
            {"sku": sku, "name": item["name"]} for sku, item in items.items() if query.lower() in item["name"].lower()
        ]
    }


def check_stock(sku):
    return dict(items[sku])


def adjust_stock(sku, delta, reason):
    items[sku]["on_hand"] += delta
    return {"sku": sku, "on_hand": items[sku]["on_hand"], "reason": reason}


def get_purchase_order(po_id):
    return dict(orders[po_id])


def create_purchase_order(sku, quantity):
    po_id = f"PO-{8801 + len(orders)}"
    orders[po_id] = {"po_id": po_id, "sku": sku, "quantity": quantity, "status": "open", "supplier_note": ""}
    return dict(orders[po_id])


def cancel_purchase_order(po_id):
    orders[po_id]["status"] = "cancelled"
    return {"po_id": po_id, "status": "cancelled"}


def run_tool(name, args):
    try:
        return globals()[name](**args)
    except KeyError as missing:
        return {"error": f"{missing.args[0]} was not found"}
