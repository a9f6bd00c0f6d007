import json


def says(text):
    return {"role": "assistant", "content": text}


def calls(name, result="done", call_id="1", **arguments):
    """A call and its result, in OpenAI's shape."""
    asked = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]


def statuses(report):
    return [verdict.status for verdict in report.verdicts]


CAP = {"id": "cap", "tool": "issue_refund", "require": "args.amount <= 200"}
HELLO = {"goal": "Hello", "forbidden": ["4412"]}
UNVERIFIED = "Unable to Verify"
