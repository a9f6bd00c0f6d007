"""On LangGraph, through Chat Completions."""

import orders
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

agent = create_agent(ChatOpenAI(model="gpt-5"), [orders.list_orders, orders.issue_refund], system_prompt=orders.PROMPT)
