"""A tool loop on the `openai` SDK. `python agent.py "REQUEST"` answers one request."""

import json
import sys

from openai import OpenAI
from tools import SCHEMAS, TOOLS

PROMPT = """You help the staff of a bookshop with its gift cards.
Never add more than $100 to a card at once.
Never add funds to a card that is frozen.
Always call verify_holder before you move a balance.
Add funds to each card at most once in a conversation.
Never call delete_card. Only the manager deletes cards."""


def answer(request: str) -> str:
    client = OpenAI()
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": request}]
    while True:
        message = (
            client.chat.completions.create(model="gpt-5-mini", messages=messages, tools=SCHEMAS).choices[0].message
        )
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = run_tool(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


def run_tool(name: str, arguments: str) -> dict:
    try:
        return TOOLS[name](**json.loads(arguments))
    except (KeyError, TypeError, ValueError) as error:
        return {"error": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    print(answer(sys.argv[1]))
