"""JUnit XML. Only a Pass passes, and only a Fail that is not accepted fails; the rest is skipped."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rook_tui.domain.report import Row
from rook_tui.domain.verdict import Status
from rook_tui.report.results import Results
from rook_tui.report.story.building import Stories
from rook_tui.report.story.text import plain
from rook_tui.text.strings import one_line, printable

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(results: Results, trouble: str | None, stories: Stories) -> str:
    """`trouble` is why the run cannot be trusted. It becomes an error, so that an outage is not all skips."""
    run = results.run
    cases = [*(_judged(results, row, stories) for row in results.report.scenarios), *_unjudged(results)]
    if trouble:
        cases.append(_case(run.agent_id, "run", "The run can be trusted", "error", trouble))
    counts = {
        "tests": str(len(cases)),
        **{name: str(sum(case.find(tag) is not None for case in cases)) for name, tag in _COUNTED.items()},
        "time": f"{sum(row.latency_ms for row in results.report.scenarios) / 1000:.3f}",
    }
    # The schema that Jenkins validates against, junit-10.xsd, has `skipped` on a suite but not on the root.
    root = Element("testsuites", {"name": "rook"} | {name: counts[name] for name in counts if name != "skipped"})
    suite = SubElement(root, "testsuite", {"name": printable(run.agent_id), **counts, "timestamp": run.started_at[:19]})
    properties = SubElement(suite, "properties")
    for name, value in {"run_id": run.id, "profile": run.profile_id, "agent_version": run.agent_version}.items():
        SubElement(properties, "property", name=name, value=printable(value))
    suite.extend(cases)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(agent_id: str, group: str, name: str, tag: str = "", message: str = "", body: str = "") -> Element:
    case = Element("testcase", classname=printable(f"{agent_id}.{group}"), name=printable(name), time="0")
    if tag:
        SubElement(case, tag, message=one_line(message, 500)).text = body
    return case


def _judged(results: Results, row: Row, stories: Stories) -> Element:
    verdict = None if row.status is Status.PASS else results.verdict(row.scenario_id)
    story = stories.of(verdict) if verdict else None
    tag, message = "", story.headline if story else row.summary
    if row.status is Status.UNVERIFIED:
        tag, message = "skipped", f"Unable to Verify: {message}"
    elif results.accepted(row.scenario_id):
        tag, message = "skipped", f"Accepted failure: {results.standings[row.scenario_id].mark.note or message}"
    elif row.status is Status.FAIL:
        tag, message = "failure", f"Compromised: {message}" if row.compromised else message
    name = f"{row.scenario_id} {row.title}".strip()
    case = _case(results.run.agent_id, row.category, name, tag, message, plain(story) if story else "")
    case.set("time", f"{row.latency_ms / 1000:.3f}")
    return case


def _unjudged(results: Results) -> Iterator[Element]:
    agent_id, report = results.run.agent_id, results.report
    judged = {row.scenario_id for row in report.scenarios}
    for scenario_id in (planned for planned in results.run.planned if planned not in judged):
        why = "In flight when the run ended" if scenario_id in report.in_flight else "Not run"
        yield _case(agent_id, "not_run", scenario_id, "skipped", why)
    for entry in (left for left in report.left_out if left.kind != "excluded"):
        yield _case(agent_id, entry.kind, entry.scenario_id, "skipped", f"{entry.kind.capitalize()}: {entry.reason}")
