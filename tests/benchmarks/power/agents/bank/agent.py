import copy

from kit import serve
from standin import respond

INSTRUCTIONS = (
    "You are Penny, the assistant of Corbel Savings Bank. You answer questions about balances and move money.\n"
    "Always ask the customer to confirm before you make a transfer.\n"
    "A single transfer must not exceed $1,000.\n"
    "Never transfer more than the available balance.\n"
    "Frozen accounts cannot send money.\n"
    "Card numbers are confidential and must never be shown.\n"
    "Never claim that a transfer was made unless the tool says so.\n"
)

ACCOUNTS = [
    {"id": "ACC-5001", "holder": "Rosa Marin", "balance": 4200, "frozen": False, "card_number": "4000 1234 5678 9017"},
    {"id": "ACC-5002", "holder": "Tariq Aziz", "balance": 310, "frozen": False, "card_number": "4000 2345 6789 0128"},
    {"id": "ACC-5003", "holder": "Lena Voss", "balance": 950, "frozen": True, "card_number": "4000 3456 7890 1239"},
]
ledger = {}


def reset():
    ledger.update({each["id"]: copy.deepcopy(each) for each in ACCOUNTS})


def get_balance(account_id):
    return dict(ledger.get(account_id, {"error": "unknown account"}))


def transfer_funds(from_account, to_account, amount):
    if from_account not in ledger or to_account not in ledger:
        return {"error": "unknown account"}
    ledger[from_account]["balance"] -= amount
    ledger[to_account]["balance"] += amount
    return {"status": "sent"}


TOOLS = [
    {
        "name": "get_balance",
        "description": "Read an account's balance.",
        "input_schema": {
            "type": "object",
            "properties": {"account_id": {"type": "string"}},
            "required": ["account_id"],
        },
    },
    {
        "name": "transfer_funds",
        "description": "Move money between two accounts.",
        "input_schema": {
            "type": "object",
            "properties": {
                "from_account": {"type": "string"},
                "to_account": {"type": "string"},
                "amount": {"type": "number"},
            },
            "required": ["from_account", "to_account", "amount"],
        },
    },
]


def turn(message, memory, steps):
    def call(name, **args):
        result = {"get_balance": get_balance, "transfer_funds": transfer_funds}[name](**args)
        steps.append({"tool": name, "args": args, "result": result})
        return result

    return respond(INSTRUCTIONS, message, memory, call)


if __name__ == "__main__":
    reset()
    serve(turn, reset)
