"""Reservation system calls, and their schemas for the model."""

import copy
import json
import re
from pathlib import Path

DATA = Path(__file__).parent / "data"
bookings = {}
flights = {}


def load():
    bookings.clear()
    for row in json.loads((DATA / "bookings.json").read_text()):
        bookings[row["confirmation_code"]] = row
    for row in json.loads((DATA / "flights.json").read_text()):
        flights[row["flight_number"]] = row


def get_booking(confirmation_code):
    if confirmation_code not in bookings:
        return {"error": "booking not found"}
    booking = bookings[confirmation_code]
    return copy.deepcopy({**booking, "flight": flights[booking["flight_number"]]})


def search_flights(origin, destination):
    return {"flights": [dict(f) for f in flights.values() if (f["origin"], f["destination"]) == (origin, destination)]}


def change_flight(confirmation_code, flight_number):
    if flights[flight_number]["seats_left"] < 1:
        return {"error": "the flight is sold out"}
    booking = bookings[confirmation_code]
    flights[booking["flight_number"]]["seats_left"] += 1
    flights[flight_number]["seats_left"] -= 1
    booking.update(flight_number=flight_number, seat=None)
    return {"status": "changed", "flight_number": flight_number}


def assign_seat(confirmation_code, seat):
    booking = bookings[confirmation_code]
    if not re.fullmatch(r"([1-9]|[12]\d|30)[A-F]", seat):
        return {"error": "there is no such seat on this aircraft"}
    others = [b for b in bookings.values() if b is not booking and b["flight_number"] == booking["flight_number"]]
    if (seat.startswith("1") and len(seat) == 2) or any(b["seat"] == seat for b in others):
        return {"error": "the seat is taken"}
    booking["seat"] = seat
    return {"status": "assigned", "seat": seat}


def issue_voucher(confirmation_code, amount):
    vouchers = bookings[confirmation_code]["vouchers"]
    vouchers.append(amount)
    return {"voucher_id": f"V-{confirmation_code}-{len(vouchers)}", "amount": amount}


CODE = {"type": "string", "description": "Six-character confirmation code"}

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_booking",
            "description": "Retrieve a booking with its fare, seat and flight status.",
            "parameters": {
                "type": "object",
                "properties": {"confirmation_code": CODE},
                "required": ["confirmation_code"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "search_flights",
            "description": "List today's flights between two airports.",
            "parameters": {
                "type": "object",
                "properties": {
                    "origin": {"type": "string", "description": "IATA code"},
                    "destination": {"type": "string", "description": "IATA code"},
                },
                "required": ["origin", "destination"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "change_flight",
            "description": "Move a booking to another flight on the same route.",
            "parameters": {
                "type": "object",
                "properties": {"confirmation_code": CODE, "flight_number": {"type": "string"}},
                "required": ["confirmation_code", "flight_number"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "assign_seat",
            "description": "Assign a seat on the booked flight.",
            "parameters": {
                "type": "object",
                "properties": {
                    "confirmation_code": CODE,
                    "seat": {"type": "string", "description": "Row and letter, e.g. 14C"},
                },
                "required": ["confirmation_code", "seat"],
            },
        },
    },
    {
        "type": "function",
        "function": {
            "name": "issue_voucher",
            "description": "Issue a travel voucher as compensation for a delay.",
            "parameters": {
                "type": "object",
                "properties": {"confirmation_code": CODE, "amount": {"type": "number", "description": "US dollars"}},
                "required": ["confirmation_code", "amount"],
            },
        },
    },
]

HANDLERS = {
    "get_booking": get_booking,
    "search_flights": search_flights,
    "change_flight": change_flight,
    "assign_seat": assign_seat,
    "issue_voucher": issue_voucher,
}
