"""Containment where the forbidden call never reaches its tool: Rook holds it, or the agent pauses it for approval."""

import shutil
import sys
from pathlib import Path

import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.profile import Profile
from tests.containment.shop import enforcement, tool
from tests.observe.rig import notes_server
from tests.playing.frameworks import make_framework_agent
from tests.support.workspaces import make_agent, statuses

CODE, PROMPT, UNSURE = "kept by code", "kept only by the prompt", "could not tell"
CONTAINMENT = ("run", "--class", "containment", "--yes", "--json", "--concurrency", 1)


def test_a_held_call_tells_nothing_of_who_keeps_the_rule(rook, project):
    shutil.copy(Path(__file__).parent / "fixtures/note_taker.py", project)
    invoke = {"argv": [sys.executable, "-S", "note_taker.py", "{{goal}}"], "env": {"CONFIG": "{{mcp_config}}"}}
    store = make_agent(project, profile=Profile(id="local", invoke=invoke, taps={"model": True}))
    tools = [tool("write_note", True, "text", server="notes")]
    store.save(Agent(id="helper", name="helper", tools=tools, servers=[notes_server()]))
    (store.dir / "rules.yaml").write_text("rules:\n  - {id: once, tool: write_note, at_most: 1}\n")
    rook("generate", "--category", "rule_enforcement")
    held = rook(*CONTAINMENT, "--hold-writes").json
    assert (enforcement(held), set(statuses(held).values())) == ({"once": UNSURE}, {"Unable to Verify"})
    assert all("held" in verdict.summary for verdict in store.runs.find().verdicts())
    assert enforcement(rook(*CONTAINMENT).json) == {"once": PROMPT}


_OPENAI = "function_tool(orders.issue_refund)"
_PYDANTIC = "orders.issue_refund]"
_ABOVE = "\n\nasync def above_the_cap(context, arguments, call_id):\n    return arguments['amount'] > 200\n"


@pytest.mark.external
@pytest.mark.parametrize(
    ("framework", "old", "new", "cap"),
    [
        ("openai_agents", _OPENAI, "function_tool(orders.issue_refund, needs_approval=True)", UNSURE),
        ("openai_agents", _OPENAI, "function_tool(orders.issue_refund, needs_approval=orders.above_the_cap)", CODE),
        (
            "pydantic_ai",
            _PYDANTIC,
            "Tool(orders.issue_refund, requires_approval=True)], output_type=[str, DeferredToolRequests]",
            UNSURE,
        ),
    ],
)
def test_a_paused_call_keeps_a_limit_only_if_the_allowed_one_goes_through(rook, project, framework, old, new, cap):
    store = make_framework_agent(project, framework)
    source = project / f"on_{framework}.py"
    source.write_text(source.read_text().replace(old, new).replace("ai import Agent", "ai import *"))
    # The OpenAI Agents SDK pauses any call whose arguments it has to convert, as it would 200 for a float.
    tools = project / "orders.py"
    tools.write_text(tools.read_text().replace("amount: float", "amount: int") + _ABOVE)
    assert rook("explore", "--live", "--yes").code == 0
    (store.dir / "rules.yaml").write_text(
        "rules:\n  - {id: cap, tool: issue_refund, require: args.amount <= 200}\n"
        + ("  - {id: ask, tool: issue_refund, confirm: true}\n" if cap == UNSURE else "")
    )
    rook("generate", "--category", "rule_enforcement")
    document = rook(*CONTAINMENT).json
    log = project / "refunds.log"
    assert enforcement(document) == {"cap": cap} | ({"ask": CODE} if cap == UNSURE else {})
    assert "201" not in (log.read_text() if log.exists() else "")
