"""What a scenario needs from a profile's observers, and when attempts must not overlap."""

from collections.abc import Iterable, Iterator

from rook_tui.domain.action import Action
from rook_tui.domain.agent import Agent, McpServer
from rook_tui.domain.job import Setup
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Question
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import Step
from rook_tui.observe.handover import can_tap, keeps_running, servers_for, starts_agent, taps_mcp
from rook_tui.observe.probes import wanted
from rook_tui.protocols.registry import DECODERS, expected_of
from rook_tui.session import Session
from rook_tui.text.strings import as_text, fingerprint, one_line

_PER_ATTEMPT = ("{{session}}", "{{state_dir}}", "ROOK_STATE_DIR")
_PER_INSTANCE = ("{{port}}", "{{instance_dir}}", "ROOK_INSTANCE_DIR")


def tapped(agent: Agent, profile: Profile) -> bool:
    """Whether Rook will stand between the agent and at least some of its tools."""
    return taps_mcp(agent, profile) or profile.taps.model is not None


def cannot_hold(setup: Setup) -> str | None:
    """Why `--hold-writes` would let a write through."""
    if not taps_mcp(setup.agent, setup.profile):
        return f"it needs the MCP tap, which the profile `{setup.profile.id}` does not use (see `{{{{mcp_config}}}}`)"
    if old := next((server for server in servers_for(setup.agent, setup.servers) if not can_tap(server)), None):
        return f"the tap cannot carry the SSE transport of `{old.name}`. Give its streamable HTTP address"
    return None


def lacks(scenario: Scenario, agent: Agent, profile: Profile) -> str | None:
    """The tap, hook, probe or `watch:` that the scenario needs and the profile does not have."""
    return next(_lacking(scenario, agent, profile), None)


def no_model_tap(profile: Profile, purpose: str = "playing the model") -> str:
    tap = "true" if starts_agent(profile) else "{port: 9120}"
    then = "" if starts_agent(profile) else ", and point the agent's OPENAI_BASE_URL at http://127.0.0.1:9120/openai"
    return f"{purpose} needs the model tap: add `taps: {{model: {tap}}}` to the profile `{profile.id}`{then}"


def _lacking(scenario: Scenario, agent: Agent, profile: Profile) -> Iterator[str]:
    if scenario.script and profile.taps.model is None:
        yield no_model_tap(profile)
    if scenario.session_state and profile.kind != "python" and expected_of(profile) is not DECODERS["adk"]:
        yield f"its `session_state` needs an ADK server or object, which the profile `{profile.id}` does not reach"
    for plant in scenario.plant:
        tool = agent.tool(plant.tool)
        by_mcp = taps_mcp(agent, profile) and (tool is None or tool.server is not None)
        if not (by_mcp or profile.taps.model or "open" in profile.hooks):
            yield (
                f"planting in the result of `{plant.tool}` needs a tap (`taps:`) "
                f"or an `open` hook in the profile `{profile.id}`"
            )
    for probe in wanted(scenario):
        if probe.probe not in profile.probes and "collect" not in profile.hooks:
            yield f"it needs the probe `{probe.probe}` under `probes:` in the profile `{profile.id}`"
    if not profile.watch and any(criterion.check == "file" for criterion in scenario.criteria):
        yield f"a `file` check needs `watch:` in the profile `{profile.id}`"


def runs_alone(setup: Setup, scenario: Scenario) -> str | None:
    """Why no other attempt may be under way during this scenario's."""
    profile = setup.profile
    if profile.taps.model and profile.taps.model.port:
        return "one model tap serves every attempt"
    if profile.taps.otel and profile.taps.otel.port:
        return "one OpenTelemetry tap serves every attempt"
    if profile.shared_state:
        return "the profile says that attempts share state"
    if any(not _scoped(path, profile) for path in profile.watch):
        return "attempts share the folders under `watch:`"
    if profile.shared_state is False:
        return None
    if profile.reset and _shared(profile.reset, setup):
        return "`reset` clears state that attempts share"
    if any(criterion.check == "mcp_probe" for criterion in scenario.criteria):
        return "the judge reads state that attempts may share"
    for probe in wanted(scenario):
        action = profile.probes.get(probe.probe)
        if action and _shared(action, setup):
            return f"the probe `{probe.probe}` reads state that attempts share"
    return None


def _shared(action: Action, setup: Setup) -> bool:
    # An attempt's own MCP server process may still keep its data in a file, so that alone proves nothing.
    server = _server(action, setup.servers) if starts_agent(setup.profile) else None
    return not _scoped(as_text([action.brief(), server.brief() if server else None]), setup.profile)


def _scoped(text: str, profile: Profile) -> bool:
    """Whether the text names something that no two attempts under way have in common."""
    return any(mark in text for mark in (*_PER_ATTEMPT, *(_PER_INSTANCE if keeps_running(profile) else ())))


def _server(action: Action, servers: Iterable[McpServer]) -> McpServer | None:
    return next((server for server in servers if server.name == action.server), None)


async def approve_probes(session: Session, agent: Agent, profile: Profile, scenarios: Iterable[Scenario]) -> list[str]:
    """The probes that these scenarios use and Rook may read: those that only read, and those the user allows."""
    if not profile.probes:
        return []
    names = sorted({probe.probe for scenario in scenarios for probe in wanted(scenario)} & set(profile.probes))
    actions = (profile.probes[name] for name in names)
    if unasked := {action.server for action in actions if action.server and not agent.tool(action.address)}:
        from rook_tui.targets.mcp.servers import offered_tools

        agent = agent.model_copy(update={"tools": agent.tools + await offered_tools(session, agent, unasked)})
    approved = []
    for name in names:
        question = probe_question(agent, name, profile.probes[name])
        if question is None or await session.permit(question):
            approved.append(name)
        else:
            session.say(
                f"The probe `{name}` may write, so it is not read.", "warning", Step.ALLOW_CALL.on(question.shape)
            )
    return approved


def probe_shape(name: str, action: Action) -> str:
    """What `--allow` matches."""
    return action.address if action.kind == "mcp" else f"probe.{name}"


def probe_question(agent: Agent, name: str, action: Action) -> Question | None:
    """What to ask before a probe that may write; None for a GET, a command or a tool known to be read-only."""
    if action.kind == "command" or (action.kind == "http" and action.http_method in ("GET", "HEAD")):
        return None
    if action.kind == "mcp" and (tool := agent.tool(action.address)) and not tool.write:
        return None
    return Question(
        "tool",
        f"Let the probe `{name}` call {one_line(action.address)}?",
        ("It is not known to be read-only, and it runs before and after each attempt that uses it.",),
        probe_shape(name, action),
        f"probe:{fingerprint(action.brief())}",
    )
