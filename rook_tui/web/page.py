"""The page: one document with its script and style inside, under a policy that lets nothing else load or run."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from rook_tui.errors import RookError
from rook_tui.report.past_runs import history_until
from rook_tui.report.results import Results
from rook_tui.store.agents import AgentStore
from rook_tui.text.next_steps import with_its_step
from rook_tui.web.data import as_shown, run_data
from rook_tui.web.stories import Storyteller, page_id

_SCRIPTS = ("dom.js", "charts.js", "problems.js", "rules.js", "passages.js", "story.js", "scenarios.js", "app.js")
_EVIDENCE_BYTES = 24 * 1024 * 1024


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
        "data": json.dumps(embedded, separators=(",", ":")).replace("<", "\\u003c"),
    }
    return _asset("page.html").format_map(parts)


def one_file(store: AgentStore | None, results: Results) -> str:
    """Every verdict is listed. The evidence goes in worst first, until the file would be too large to pass around."""
    history, teller = history_until(store, results), Storyteller(store, results)
    stories, room = {}, _EVIDENCE_BYTES
    for row in teller.most_urgent:
        try:
            told = teller.tell(row.scenario_id, history)
        except RookError as error:
            told = as_shown({"error": with_its_step(error)})
        if (room := room - len(json.dumps(told))) < 0:
            break
        stories[page_id(row.scenario_id)] = told
    return page({"run": as_shown(run_data(teller, history)), "stories": stories})
