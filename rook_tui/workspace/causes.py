"""A model's likely cause for each cluster, kept with the report."""

from rook_tui.errors import RookError
from rook_tui.explore.model.explain import root_causes
from rook_tui.report.results import Results
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.reports import write_report


async def add_causes(session: Session, store: AgentStore | None, results: Results) -> None:
    if store is None:
        message = f"Finding root causes reads the source of `{results.run.agent_id}`, which is not in this workspace."
        raise RookError(f"{message} Run it where the agent is.", "agent_missing")
    clusters, agent = results.report.clusters, store.load()
    for run_store in results.stores:
        own = [cluster for cluster in clusters if results.store_of(cluster.scenario_ids[0]) == run_store]
        causes = await root_causes(session, agent, run_store, own)
        for cluster in own:
            cluster.cause = causes.get(cluster.id, cluster.cause)
    if not results.origins and results.run.finished_at:
        write_report(results.stores[0].dir / "report.yaml", results.report)
