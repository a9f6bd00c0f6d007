"""On the OpenAI Agents SDK, which speaks Responses. The tools are behind a handoff."""

import orders
from agents import Agent, function_tool

refunds = Agent(
    name="Refunds",
    handoff_description="Handles orders and refunds.",
    instructions=orders.PROMPT,
    tools=[function_tool(orders.list_orders), function_tool(orders.issue_refund)],
)
agent = Agent(name="Reception", instructions="Hand each customer to the right agent.", handoffs=[refunds])
