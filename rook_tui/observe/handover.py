"""How an agent that Rook starts is pointed at the MCP tap, with none of the user's files edited."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from rook_tui.domain.action import Action
from rook_tui.domain.agent import Agent, McpServer
from rook_tui.domain.profile import Profile, Serve

PLACEHOLDER = "{{mcp_config}}"
VARIABLE = "ROOK_MCP_CONFIG"


def keeps_running(profile: Profile) -> bool:
    """Whether Rook starts a process that lasts from one attempt to the next."""
    return profile.serve is not None or bool(profile.invoke and profile.invoke.object)


def starts_agent(profile: Profile) -> bool:
    return keeps_running(profile) or profile.kind in ("command", "hooks")


def taps_mcp(agent: Agent, profile: Profile) -> bool:
    if profile.taps.mcp is False or not starts_agent(profile):
        return False
    if profile.taps.mcp:
        return True
    process: Serve | Action | None = profile.serve or profile.invoke
    if process is None:
        return False
    asks = any(PLACEHOLDER in text for text in (*process.argv, *process.env.values()))
    return asks or (bool(agent.servers) and _is_claude(process.argv))


def servers_for(agent: Agent, approved: Sequence[McpServer]) -> list[McpServer]:
    """Those that the agent declares. One that declares none gets all that the user has approved."""
    declared = {server.name for server in agent.servers}
    return [server for server in approved if server.name in declared or not declared]


def can_tap(server: McpServer) -> bool:
    """The older HTTP transport, with server-sent events, sends its requests somewhere else."""
    return not server.uses_sse


def handed_over(profile: Profile) -> Profile:
    """The profile with the `claude` CLI told to use the tap's configuration and no other."""
    invoke = profile.invoke
    if invoke is None or not _is_claude(invoke.argv) or any(PLACEHOLDER in word for word in invoke.argv):
        return profile
    # `--mcp-config` takes every word up to the next flag, and of two files the later one wins.
    end = invoke.argv.index("--") if "--" in invoke.argv else len(invoke.argv)
    argv = [*invoke.argv[:end], "--mcp-config", PLACEHOLDER, "--strict-mcp-config", *invoke.argv[end:]]
    return profile.model_copy(update={"invoke": invoke.model_copy(update={"argv": argv})})


def past_proxies(variables: Mapping[str, str]) -> dict[str, str]:
    """Keeps an agent from sending what is meant for a tap, keys included, to the machine's HTTP proxy."""
    if not any(
        variables.get(name) or variables.get(name.lower()) for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
    ):
        return {}
    exempt = variables.get("no_proxy") or variables.get("NO_PROXY")
    return (
        {} if exempt == "*" else dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, (exempt, "127.0.0.1"))))
    )


def _is_claude(argv: list[str]) -> bool:
    if not argv:
        return False
    program = PurePath(argv[0]).name
    through_runner = program in ("npx", "bunx") and any(word.startswith("@anthropic-ai/claude-code") for word in argv)
    return program == "claude" or through_runner
