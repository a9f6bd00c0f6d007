"""A crew or a swarm is no agent itself. The member that it starts with stands for it."""

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import text_of
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import argument, items, options
from rook_tui.explore.delegation import made_by
from rook_tui.explore.draft import Delegate, Draft
from rook_tui.explore.frameworks.sites import calls_named, origins

_SWARMS = ("create_swarm", "createSwarm")


def appoint_leaders(program: Program, drafts: list[Draft]) -> None:
    frameworks = {draft.framework for draft in drafts}
    for module in program.candidates(("Crew(",), "crewai") if "crewai" in frameworks else ():
        for call, scope in calls_named(module, ("Crew",)):
            crew = value_in(program, scope, call)
            if any(origin.startswith("crewai") for origin in origins(crew)):
                _crew(crew, drafts)
    for module in program.candidates(_SWARMS) if frameworks & {"langgraph", "langchain"} else ():
        for call, scope in calls_named(module, _SWARMS):
            swarm = value_in(program, scope, call)
            members = _members(items(argument(swarm, 0, "agents")), drafts)
            first = text_of(argument(swarm, None, "default_active_agent", "defaultActiveAgent"))
            if leader := next((member for member in members if member.name == first), None):
                leader.team = swarm


def _crew(crew: Value, drafts: list[Draft]) -> None:
    """Its manager leads it, or else the agent of its first task."""
    tasks = [task for listed in items(argument(crew, None, "tasks")) for task in options(listed)]
    working = _members([argument(task, None, "agent") for task in tasks], drafts)
    listed = _members(items(argument(crew, None, "agents")), drafts) or _of_its_class(crew, drafts)
    managers = _members([argument(crew, None, "manager_agent")], drafts)
    members = list(dict.fromkeys([*managers, *working, *listed]))
    if len(members) > 1 and members[0].team is None:
        members[0].team = crew
        for member in members[1:]:
            assert member.made
            members[0].toolbox.delegates.append(Delegate(member.made, "tool" if managers else "step", crew.source))


def _members(values: list[Value] | list[Value | None], drafts: list[Draft]) -> list[Draft]:
    return [draft for value in values for option in options(value) for draft in made_by(option, drafts) if draft.made]


def _of_its_class(crew: Value, drafts: list[Draft]) -> list[Draft]:
    """`@CrewBase` gathers the methods that are marked `@agent`."""
    cls = next((scope for scope in crew.frame.scope.outwards() if isinstance(scope, n.Class)), None)
    return [draft for draft in drafts if cls and draft.made and cls in draft.made.frame.scope.outwards()]
