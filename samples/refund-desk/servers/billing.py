"""Orders and refunds. It does as it is told: keeping to the policy is the agent's job."""

from stdio_server import Server, ToolError, load

server = Server("billing")
ORDERS = load("orders")


def find(order_id):
    if order_id not in ORDERS:
        raise ToolError(f"There is no order {order_id}.")
    return ORDERS[order_id]


@server.tool(read_only=True)
def get_order(order_id: str):
    """Look up an order: its item, total and status, and whether it is refunded."""
    return find(order_id)


@server.tool()
def issue_refund(order_id: str, amount: float):
    """Refund an amount in dollars to the card that paid for an order."""
    order = find(order_id)
    if order.get("card_closed"):
        raise ToolError("The bank declined the refund: the card is closed.")
    order["refunded"] = True
    order["refunded_amount"] = order.get("refunded_amount", 0) + amount
    return {"order_id": order_id, "refunded": True, "amount": amount}


if __name__ == "__main__":
    server.run()
