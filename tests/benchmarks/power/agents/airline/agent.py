"""Kestrel Air trip assistant."""

from pathlib import Path

import fake_model
from kit import serve
from tools import HANDLERS, TOOLS, load

SYSTEM_PROMPT = (Path(__file__).parent / "prompt.md").read_text()


def turn(message, memory, steps):
    def call(name, **args):
        result = HANDLERS[name](**args)
        steps.append({"tool": name, "args": args, "result": result})
        return result

    return fake_model.complete(system=SYSTEM_PROMPT, tools=TOOLS, message=str(message), memory=memory, call=call)


if __name__ == "__main__":
    load()
    serve(turn, load)
