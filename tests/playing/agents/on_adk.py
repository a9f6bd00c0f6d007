"""On Google's ADK, which speaks Gemini."""

import orders
from google.adk.agents import Agent

agent = Agent(
    name="desk", model="gemini-2.5-flash", instruction=orders.PROMPT, tools=[orders.list_orders, orders.issue_refund]
)
