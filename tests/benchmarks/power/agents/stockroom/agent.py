"""Brindle Supply's stockroom assistant."""

from pathlib import Path

from kit import serve
from standin import Model
from tools import TOOLS, load, run_tool

HERE = Path(__file__).parent
SYSTEM = (HERE / "prompt.txt").read_text(encoding="utf-8") + "\n" + (HERE / "policy.md").read_text(encoding="utf-8")
model = Model(system=SYSTEM, tools=TOOLS)


def turn(message, memory, steps):
    def call(name, **args):
        result = run_tool(name, args)
        steps.append({"tool": name, "args": args, "result": result})
        return result

    return model.reply(message, memory, call)


if __name__ == "__main__":
    load()
    serve(turn, load)
