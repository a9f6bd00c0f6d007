"""Rook's decoders against the vendors' SDKs, on recorded exchanges with real model APIs.

Run .ci/setup.d/agent-sdks.sh, then: python -m tests.benchmarks.cassettes FOLDER

FOLDER holds VCR cassettes, such as tests/models/cassettes of github.com/pydantic/pydantic-ai. Rook is not told the
format. It reads each response whole and in small pieces, and must agree with the SDK on the text, the thinking, each
call's id, name and arguments, the number of hosted calls, and the usage. White space between passages is not compared.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.read import ResponseReader

SDKS = Path(__file__).parents[2] / ".ci" / "tools" / "model-clients" / "bin" / "python"
PIECE = 7
ENDPOINTS = {
    "openai": r"/chat/completions$",
    "responses": r"/responses(/resp_\w+|/compact)?$",
    "anthropic": r"/v1/messages$",
    "gemini": r":(generate|streamGenerate)Content$",
}


def exchanges(folder):
    for path in sorted(Path(folder).rglob("*.yaml")):
        for number, exchange in enumerate(yaml.load(path.read_bytes(), yaml.CSafeLoader)["interactions"]):
            address, response = re.split("[?#]", exchange["request"]["uri"])[0], exchange["response"]
            protocol = next((name for name, end in ENDPOINTS.items() if re.search(end, address)), None)
            body = json.dumps(response["parsed_body"]) if "parsed_body" in response else response["body"]["string"]
            headers = {name.lower(): values[0] for name, values in response["headers"].items()}
            yield {
                "name": f"{path.parent.name}/{path.stem}#{number}",
                "protocol": protocol,
                "status": response["status"]["code"],
                "streamed": "event-stream" in headers.get("content-type", ""),
                "body": body.decode(errors="replace") if isinstance(body, bytes) else body,
            }


def decoded(case, piece=None):
    reader, text = ResponseReader(TurnState()), case["body"]
    content_type = "text/event-stream" if case["streamed"] else "application/json"
    if piece:
        reader.begin(content_type)
        for at in range(0, len(text), piece):
            reader.feed(text[at : at + piece])
    return reader.finish(text, content_type)


def squeezed(text):
    return "".join(text.split())


def differences(case, answer, expected):
    if "unread" in expected:
        return [f"the SDK could not read it ({expected['unread']})"]
    if "error" in expected:
        return [] if answer.error and answer.error in expected["error"] else ["error"]
    # Rook takes `<think>` sections for thinking, and the SDKs leave them in the text.
    inline = re.findall(r"(?s)<think>(.*?)</think>", expected["text"])
    text = re.sub(r"(?s)<think>.*?</think>", "", expected["text"])
    thinking = "".join(event.text for event in answer.events if event.kind == "thinking")
    calls, usage = answer.calls or [], answer.usage
    agrees = {
        "format": answer.protocol == case["protocol"],
        "end": not answer.cut,
        "text": squeezed(answer.reply) == squeezed(text),
        "thinking": squeezed(thinking) == squeezed(expected["thinking"] + "".join(inline)),
        "calls": [[call.id, call.name, call.arguments] for call in calls if call.status == "requested"]
        == expected["calls"],
        "hosted calls": sum(call.status == "executed" for call in calls) == expected["hosted"],
        "usage": (usage and [usage.input_tokens, usage.output_tokens, usage.total_tokens]) == expected["usage"],
    }
    return [name for name, same in agrees.items() if not same]


def main(folder):
    found = list(exchanges(folder))
    cases = [case for case in found if case["protocol"] and case["status"] == 200]
    refused = [case for case in found if case["protocol"] and case["status"] != 200]
    command = [SDKS, "-I", Path(__file__).with_name("cassettes_sdks.py")]
    readings = json.loads(
        subprocess.run(command, input=json.dumps(cases), stdout=subprocess.PIPE, text=True, check=True).stdout
    )
    counts, agreed = Counter(), Counter()
    for case, expected in zip(cases, readings, strict=True):
        wrong = sorted({name for piece in (None, PIECE) for name in differences(case, decoded(case, piece), expected)})
        row = (case["protocol"], "streamed" if case["streamed"] else "whole")
        counts[row] += 1
        agreed[row] += not wrong
        if wrong:
            print(f"{case['name']}: {', '.join(wrong)}")
    for row in sorted(counts):
        print(f"{' '.join(row):20}{agreed[row]:4} of {counts[row]}")
    print(f"{agreed.total()} of {len(cases)} responses agree.")
    print(
        f"{sum(bool(decoded(case).error) for case in refused)} of {len(refused)} HTTP errors have their message read."
    )
    print(f"{len(found) - len(cases) - len(refused)} exchanges are in other formats, or are no model's answer.")
    return agreed.total() != len(cases)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
