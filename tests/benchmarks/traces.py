"""Does Rook read every tool call in other people's trace exports, and name each fragment?

    python -m tests.benchmarks.traces FOLDER

FOLDER holds JSON exports, such as the samples of any-agent, agentevals, OpenInference and Langfuse. What each file
holds is counted here with none of Rook's code, and in another way: by searching its data for anything that names a
call, and taking for each tool the most calls that any one kind of evidence shows.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from rook_tui.domain.recorded import Unreadable
from rook_tui.store.recorded_files import read_conversations

ID_KEYS = ("id", "call_id", "toolCallId")
ARGUMENT_KEYS = ("arguments", "args", "input")


def objects_in(value):
    """Every object, those in strings too. A list of keys and values is one object."""
    if isinstance(value, str) and value[:1] in '[{"' and value:
        try:
            value = json.loads(value)
        except ValueError:
            return
        yield from objects_in(value)
    elif isinstance(value, list):
        if value and all(isinstance(item, dict) and {"key", "value"} <= item.keys() for item in value):
            plain = (item["value"] for item in value)
            unwrapped = (next(iter(inner.values()), None) if isinstance(inner, dict) else inner for inner in plain)
            value = [dict(zip((item["key"] for item in value), unwrapped, strict=True))]
        for item in value:
            yield from objects_in(item)
    elif isinstance(value, dict):
        yield value
        for item in value.values():
            yield from objects_in(item)


def expected_calls(data):
    evidence = defaultdict(set)
    for found in objects_in(data):
        if name := found.get("gen_ai.tool.name"):
            evidence[name, "span"].add(json.dumps(found, sort_keys=True))
        if (name := found.get("tool.name")) and (arguments := found.get("tool.args") or found.get("tool.parameters")):
            evidence[name, "arguments"].add(json.dumps(arguments, sort_keys=True))
        named = found["function"] if isinstance(found.get("function"), dict) else found
        call_id = next((found[key] for key in reversed(ID_KEYS) if found.get(key)), None)
        is_call = named is not found or re.search("call|use", str(found.get("type")))
        if call_id and is_call and named.get("name") and any(key in named for key in ARGUMENT_KEYS):
            evidence[named["name"], "id"].add(re.sub(r"\W", "", str(call_id)))
        for key, name in found.items():
            if flattened := re.fullmatch(r"(.*tool_calls\.\d+\.(?:tool_call\.)?)(?:function\.)?name", key):
                evidence[name, "flattened"].add(found.get(f"{flattened[1]}id"))
    calls = Counter()
    for (name, _), seen in evidence.items():
        calls[name] = max(calls[name], len(seen))
    return calls


def is_fragment(data):
    """A span names a parent that is not there, an inner step names none, or there are attributes with no span."""
    ids, parents = set(), set()
    for found in objects_in(data):
        context, above = found.get("context") or found.get("spanContext"), found.get("parent")
        if "operationName" in found:
            ids.add(found["spanID"])
            parents |= {reference["spanID"] for reference in found["references"]}
        elif "startTimeUnixNano" in found or "parentObservationId" in found:
            ids.add(found.get("spanId") or found["id"])
            parents.add(found.get("parentSpanId") or found.get("parentObservationId"))
        elif isinstance(context, dict) and "attributes" in found:
            ids.add(context.get("span_id") or context["spanId"])
            parents.add(above["span_id"] if above else found.get("parentSpanId", ".do" in found["name"]))
    return not ids or any(parents - ids)


def main(folder):
    totals = Counter()
    for path in sorted(Path(folder).rglob("*.json")):
        data, results = json.loads(path.read_bytes()), list(read_conversations([path]))
        records = [result.record for result in results if not isinstance(result, Unreadable)]
        causes = [result.cause if isinstance(result, Unreadable) else result.record.partial or "" for result in results]
        read = Counter(call.name for record in records for turn in record.turns for call in turn.calls)
        expected, fragment = expected_calls(data), is_fragment(data)
        is_right = bool(records) and read == expected and fragment == any("fragment" in cause for cause in causes)
        totals.update(files=1, right=is_right, calls=expected.total(), read=(read & expected).total())
        totals.update(extra=(read - expected).total(), fragments=fragment)
        print(
            f"{'ok   ' if is_right else 'WRONG'} {read.total()} of {expected.total()} calls  {path.name}  {max(causes)}"
        )
    print(
        "{right} of {files} files are right, {fragments} of them with fragments. "
        "{read} of {calls} calls were read, and {extra} that are not there.".format_map(totals)
    )
    return totals["right"] != totals["files"]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
