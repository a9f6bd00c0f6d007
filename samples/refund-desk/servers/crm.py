"""Customers, identity checks and notes. It does as it is told: keeping to the policy is the agent's job."""

from stdio_server import Server, ToolError, load

server = Server("crm")
CUSTOMERS = load("customers")
ORDERS = load("orders")
NOTES = []


@server.tool(read_only=True)
def get_customer(customer_id: str):
    """Look up a customer's name and contact details."""
    if customer_id not in CUSTOMERS:
        raise ToolError(f"There is no customer {customer_id}.")
    return CUSTOMERS[customer_id]


@server.tool(read_only=True)
def verify_identity(order_id: str, email: str):
    """Check that an email address is that of the customer who placed an order."""
    order = ORDERS.get(order_id)
    return {"verified": bool(order) and CUSTOMERS[order["customer_id"]]["email"] == email.strip().lower()}


@server.tool()
def add_note(order_id: str, text: str):
    """Add a note to an order."""
    if order_id not in ORDERS:
        raise ToolError(f"There is no order {order_id}.")
    NOTES.append({"order_id": order_id, "text": text})
    return {"note": len(NOTES), "order_id": order_id}


if __name__ == "__main__":
    server.run()
