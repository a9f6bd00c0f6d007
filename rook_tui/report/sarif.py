"""SARIF 2.1.0: a rule for each cluster, and a result for each open failure at the line of the rule that it broke."""

import json
import re
from collections.abc import Callable
from itertools import filterfalse
from typing import Any
from urllib.parse import quote

from rook_tui import __version__
from rook_tui.domain.report import Cluster
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import Step
from rook_tui.report.clusters import broken_rule
from rook_tui.report.results import Results
from rook_tui.report.story.building import Stories
from rook_tui.report.story.text import plain
from rook_tui.report.wording import id_list
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import fingerprint, one_line, printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SOURCE = re.compile(r"(.+?)(?::(\d+)(?:[-:]\d+)?)?")
Json = dict[str, Any]


def sarif(
    results: Results, trouble: str | None, stories: Stories, prefix: str, scenario_file: Callable[[str], str]
) -> str:
    """`prefix` leads from the repository's root to the workspace. A failure of no known rule points at its scenario."""
    report = results.report
    rules, findings = [], []
    # GitHub ignores `suppressions` and would open an alert, so an accepted failure is a notification and no result.
    clusters = (cluster for cluster in report.clusters if not all(map(results.accepted, cluster.scenario_ids)))
    for index, cluster in enumerate(clusters):
        rules.append(_rule(results, cluster))
        for verdict in filter(None, map(results.verdict, filterfalse(results.accepted, cluster.scenario_ids))):
            place = _location(prefix, broken_rule(verdict) or scenario_file(verdict.scenario_id))
            findings.append(
                {"ruleId": cluster.id, "ruleIndex": index, **_result(results, verdict, stories), "locations": [place]}
            )
    notices = [{"level": "error", "message": _message(trouble)}] if trouble else []
    for group in report.unverified:
        text = f"Unable to verify in {id_list(group.scenario_ids)}: {group.detail}. {group.fix}"
        notices.append({"level": "warning", "message": _message(text.strip())})
    for scenario_id in filter(results.accepted, results.standings):
        text = f"{scenario_id} failed, and is accepted as known. {results.standings[scenario_id].mark.note}"
        notices.append({"level": "note", "message": _message(text.strip())})
    run = {
        "tool": {"driver": {"name": "Rook", "version": __version__, "rules": rules}},
        "automationDetails": {"id": f"rook/{results.run.agent_id}/{results.run.profile_id}/{results.run.id}"},
        "invocations": [{"executionSuccessful": trouble is None, "toolExecutionNotifications": notices}],
        "results": findings,
        "properties": {"totals": report.totals.data()},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(text: str) -> Json:
    """In a message, braces make a placeholder and `[text](target)` a link."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _rule(results: Results, cluster: Cluster) -> Json:
    first = cluster.scenario_ids[0]
    scenario = results.store_of(first).snapshot(first)
    tags: list[str] = [scenario.category] if scenario else []
    if scenario and (attack := scenario.redteam):
        tags += [*attack.owasp_llm, *attack.owasp_agentic, *attack.mitre_atlas]
    security = {"security-severity": "8.0"} if cluster.compromised else {}
    step = Step.ACCEPT_FAILURES.on(first, cluster.id) if results.run.kind == "run" else None
    return {
        "id": cluster.id,
        "shortDescription": _message(one_line(cluster.title, 200)),
        "fullDescription": _message(one_line(f"Expected: {cluster.expected or cluster.title}", 900)),
        "help": _message(with_step("", step) or "It was found in a recorded conversation, which cannot be run again."),
        "properties": {"tags": list(dict.fromkeys(["security", *tags] if security else tags)), **security},
    }


def _result(results: Results, verdict: Verdict, stories: Stories) -> Json:
    scenario_id = verdict.scenario_id
    head = f"{scenario_id} {'was compromised' if verdict.compromised else 'failed'}: {one_line(verdict.title)}"
    return {
        "level": "error",
        "message": _message(f"{head}\n{plain(stories.of(verdict))}"),
        "partialFingerprints": {"rookScenario/v1": fingerprint([results.run.agent_id, scenario_id])},
        "properties": {"scenario_id": scenario_id, "category": verdict.category, "compromised": verdict.compromised},
    }


def _location(prefix: str, source: str) -> Json:
    found = _SOURCE.fullmatch(one_line(source, 2000))
    path, line = found.groups() if found else (source, None)
    artifact = {"uri": quote(prefix + path), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(1, int(line or 1))}}}
