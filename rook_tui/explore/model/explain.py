"""A likely cause, a checked line and a fix for each cluster of failures."""

from collections.abc import Sequence
from typing import Any

from rook_tui.domain.agent import Agent
from rook_tui.domain.cause import Cause
from rook_tui.domain.report import Cluster
from rook_tui.explore.model.extend import open_source
from rook_tui.judge.calls import calls_in
from rook_tui.llm.access import available, open_client
from rook_tui.llm.errors import no_model
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.fanout import for_each
from rook_tui.session import Session
from rook_tui.store.runs import RunStore
from rook_tui.text.strings import as_text, clip

_EXAMPLES = 2


async def root_causes(
    session: Session, agent: Agent, run_store: RunStore, clusters: Sequence[Cluster]
) -> dict[str, Cause]:
    """By cluster id. If the model fails, what was finished is returned."""
    if not available(session, "explain"):
        raise session.trouble or no_model("Finding root causes", session.options.offline)
    cost = step_cost(session, "explain", len(clusters))
    client = await open_client(session, "explain", cost) if clusters else None
    if client is None:
        return {}
    from rook_tui.explore.model.causes import find_cause

    root = session.workspace.root
    source = await open_source(session, root / agent.file if agent.file and (root / agent.file).exists() else root)

    async def explain(cluster: Cluster) -> Cause:
        tool = agent.tool(cluster.tool) if cluster.tool else None
        places = [place for place in (cluster.source, tool and tool.source) if place]
        examples = [_example(run_store, scenario_id) for scenario_id in cluster.scenario_ids[:_EXAMPLES]]
        failures = {"what": cluster.title, "expected": cluster.expected, "got": cluster.achieved, "examples": examples}
        return await find_cause(client, source, agent, failures, places)

    return {
        cluster.id: cause
        for cluster, cause in await for_each(session, clusters, explain, lambda cluster: cluster.title)
    }


def _example(run_store: RunStore, scenario_id: str) -> list[dict[str, Any]]:
    verdict = run_store.verdict(scenario_id)
    record = run_store.record(scenario_id, verdict.attempt if verdict else 1)
    if record is None:
        return []
    return [
        {
            "user": clip(turn.user, 1500),
            "calls": [clip(f"{call.quote} -> {as_text(call.result)}", 400) for call in calls_in(record, turn)[:20]],
            "reply": clip(turn.reply, 1500),
            **({"error": clip(f"{turn.failure.message}\n{turn.stderr[-1500:]}", 2000)} if turn.failure else {}),
        }
        for turn in record.all_turns[-8:]
    ]
