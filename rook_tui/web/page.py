"""The page: one document with its script and style inside, under a policy that lets nothing else load or run."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from rook_tui.domain.verdict import Status
from rook_tui.report.past_runs import history_until
from rook_tui.report.results import Results
from rook_tui.store.agents import AgentStore
from rook_tui.web.data import as_shown, run_data, scenario_data

_SCRIPTS = ("dom.js", "charts.js", "summary.js", "evidence.js", "scenarios.js", "app.js")
_EVIDENCE_BYTES = 24 * 1024 * 1024
_EVIDENCE_SCENARIOS = 2000
_WORST_FIRST = (Status.FAIL, Status.UNVERIFIED, Status.PASS)


@cache
def _asset(*names: str) -> str:
    return "\n".join((files("rook_tui.web") / "static" / name).read_text("utf-8") for name in names)


def policy(connect: str) -> str:
    script, style = (
        b64encode(sha256(text.encode()).digest()).decode() for text in (_asset(*_SCRIPTS), _asset("page.css"))
    )
    return (
        f"default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}'; img-src data:;"
        f" connect-src {connect}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def page(embedded: object = None) -> str:
    """With no data inside, it asks the server that it came from."""
    parts = {
        "policy": policy("'self'" if embedded is None else "'none'"),
        "style": _asset("page.css"),
        "script": _asset(*_SCRIPTS),
        "data": json.dumps(embedded).replace("<", "\\u003c"),
    }
    return _asset("page.html").format_map(parts)


def one_file(store: AgentStore | None, results: Results) -> str:
    """Every verdict is listed. The evidence goes in worst first, until the file would be too large to pass around."""
    history = history_until(store, results)
    scenarios, room = {}, _EVIDENCE_BYTES
    for row in sorted(results.report.scenarios, key=lambda row: _WORST_FIRST.index(row.status))[:_EVIDENCE_SCENARIOS]:
        evidence = as_shown(scenario_data(results, history, row.scenario_id))
        if (room := room - len(json.dumps(evidence))) < 0:
            break
        scenarios[row.scenario_id] = evidence
    return page({"run": as_shown(run_data(results, history)), "scenarios": scenarios})
