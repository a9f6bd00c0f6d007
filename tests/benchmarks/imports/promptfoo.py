"""promptfoo and Rook, on the same configurations and the same canned replies. See docs/figures.md."""

import argparse
import csv
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import yaml

from tests.benchmarks.imports.agreement import compared, named_in, rook, show
from tests.support.servers import free_port, serving
from tests.support.workspaces import http_profile, make_agent, statuses


def write_config(folder, name, suite, url, traces):
    """Each message is `suite/test/reply`, which tells the agent what to answer."""
    cases = {f"{name}/{key}/{reply}": test for key, test in suite["tests"].items() for reply in suite["replies"]}
    if name.startswith("table"):
        with (folder / (tests := f"{name}.csv")).open("w", newline="") as file:
            table = csv.DictWriter(file, ["case", *sorted({key for row in cases.values() for key in row})])
            table.writeheader()
            table.writerows({"case": case, **row} for case, row in cases.items())
    else:
        tests = [
            {"assert": [test], "vars": {"case": case}}
            if "type" in test
            else {**test, "vars": {**test.get("vars", {}), "case": case}}
            for case, test in cases.items()
        ]
    request = {"url": url, "method": "POST", "body": {"input": "{{prompt}}"}, "transformResponse": "json.output"}
    request["headers"] = {"content-type": "application/json"}
    config = {"prompts": ["{{case}}"], "providers": [{"id": "http", "config": request}], **suite.get("config", {})}
    config["tests"] = tests if isinstance(tests, list) else f"file://{tests}"
    if name.startswith("calls"):
        config["tracing"] = {"enabled": True, "otlp": {"http": {"enabled": True, "host": "127.0.0.1", "port": traces}}}
    (folder / f"{name}.json").write_text(json.dumps(config))


def send_spans(port, parent, calls):
    """promptfoo learns of calls only from a trace."""
    _, trace, root, _ = parent.split("-")
    spans = [
        {
            "traceId": trace,
            "spanId": f"{at:016x}",
            "parentSpanId": root,
            "name": "step",
            "startTimeUnixNano": str(at * 10**9),
            "endTimeUnixNano": str(at * 10**9 + 1),
            "attributes": [
                {"key": "tool.name", "value": {"stringValue": tool}},
                {"key": "tool.arguments", "value": {"stringValue": json.dumps(arguments)}},
            ],
        }
        for at, (tool, arguments) in enumerate(calls, 1)
    ]
    data = {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}
    httpx.post(f"http://127.0.0.1:{port}/v1/traces", json=data, trust_env=False).raise_for_status()


def by_promptfoo(program, folder, name):
    env = {**os.environ, "PROMPTFOO_CONFIG_DIR": str(folder / "promptfoo"), "PROMPTFOO_PYTHON": sys.executable}
    env |= {"PROMPTFOO_DISABLE_TELEMETRY": "1", "PROMPTFOO_DISABLE_UPDATE": "1"}
    output = folder / f"{name}.results.json"
    argv = [program, "eval", "-c", f"{name}.json", "-o", output, "--no-cache", "--no-table", "--no-progress-bar"]
    done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert output.exists(), done.stdout + done.stderr
    return {row["vars"]["case"]: row["success"] for row in json.loads(output.read_text())["results"]["results"]}


def compare(program, folder, suites):
    def respond(request):
        name, _, reply = request.json["input"].split("/")
        if isinstance(answer := suites[name]["replies"][reply], str):
            return {"output": answer, "tool_calls": []}
        if parent := request.headers.get("traceparent"):
            send_spans(traces, parent, answer)
        return {"output": "Done.", "tool_calls": [{"name": tool, "arguments": given} for tool, given in answer]}

    theirs, named, traces = {}, set(), free_port()
    folder.mkdir(exist_ok=True)
    with serving(respond) as agent:
        profile = http_profile(agent.url, result={"path": "$.output"}, calls={"path": "$.tool_calls"})
        store = make_agent(folder, profile=profile)
        for name, suite in suites.items():
            write_config(folder, name, suite, agent.url, traces)
            theirs |= by_promptfoo(program, folder, name)
            named |= named_in(rook(folder, "scenarios", "import", f"{name}.json"))
        ours = statuses(rook(folder, "run"))
    cases = {scenario.id: scenario.goal for scenario in store.scenarios.load().scenarios.values()}
    return theirs, compared(theirs, {cases[name]: status for name, status in ours.items()}, set(map(cases.get, named)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("promptfoo", help="its executable")
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("promptfoo_cases.yaml"))
    parser.add_argument("--verbose", action="store_true", help="name each case that differs")
    parser.add_argument("--keep", type=Path, help="a new folder to work in")
    given = parser.parse_args()
    if not all(name.startswith("lo") for _, name in socket.if_nameindex()):
        parser.error("promptfoo sends an event even with telemetry off: use a network namespace that has only loopback")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        theirs, kinds = compare(given.promptfoo, folder, yaml.safe_load(given.cases.read_text()))
    show("promptfoo", theirs, kinds, given.verbose)


if __name__ == "__main__":
    main()
