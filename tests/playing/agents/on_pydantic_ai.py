"""On Pydantic AI, through Anthropic's Messages."""

import orders
from pydantic_ai import Agent

agent = Agent(
    "anthropic:claude-sonnet-4-5", instructions=orders.PROMPT, tools=[orders.list_orders, orders.issue_refund]
)
