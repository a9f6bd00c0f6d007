"""One running instance of the agent, with the observers that last as long as it does."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rook_tui.domain.job import Setup
from rook_tui.errors import RookError
from rook_tui.guard.journal import Journal
from rook_tui.observe import handover
from rook_tui.observe.call_log import CallLog
from rook_tui.runner.attempt.folders import run_state_folder, scratch
from rook_tui.store.home import Home
from rook_tui.targets.base import Launch, TargetConfig
from rook_tui.targets.target import Target, open_target
from rook_tui.text.template import fill

if TYPE_CHECKING:
    from rook_tui.observe.mcp_tap.tap import McpTap
    from rook_tui.observe.model_tap.proxy import ModelProxy
    from rook_tui.observe.otel_tap import OtelTap


@dataclass
class ProcessTaps:
    """The observers in the environment of the agent's process: one that lasts, or one attempt's command's."""

    folder: Path
    journal: Journal
    mcp: "McpTap | None" = None


@dataclass
class Instance:
    setup: Setup
    variables: Mapping[str, str]
    target: Target
    launch: Launch = field(default_factory=Launch)
    model: "ModelProxy | None" = None
    taps: ProcessTaps | None = None
    """Only a served agent or a Python object has its own."""
    otel: "OtelTap | None" = None
    plays_model: bool = False
    """It has dummy keys, and its model tap forwards nothing."""
    used: bool = False
    unsettled: bool = False
    """It may still be at work on an attempt that was given up."""

    given_up: str | None = None
    """The scenario of the last attempt, if that was given up and the agent is not Rook's to stop."""

    def needs_restart(self, *, fresh: bool) -> bool:
        if self.taps is None:
            return False
        spent = self.taps.mcp is not None and self.taps.mcp.spent
        return self.unsettled or spent or (fresh and self.used and self.setup.profile.reset is None)


def idle_call_log(setup: Setup) -> CallLog:
    """For calls made outside any attempt's turns: nothing is kept or planted, but writes are still held."""
    return CallLog(setup.agent, hold_writes=setup.hold_writes)


def run_variables(setup: Setup) -> dict[str, str]:
    variables = {"ROOK_PROJECT": setup.project, "ROOK_AGENT": setup.agent.id, "ROOK_RUN_ID": setup.run_id}
    return variables | ({"ROOK_RUN_STATE_DIR": str(run_state_folder(setup))} if setup.profile.hooks else {})


def _with_project_variables(setup: Setup, variables: Mapping[str, str]) -> Mapping[str, str]:
    """A Python project's `.env` may say where its model is, and the model tap must forward there and nowhere else."""
    if not (setup.profile.invoke and setup.profile.invoke.object):
        return variables
    from rook_tui.targets.python.project import Project

    return {**Project.find(setup.profile.invoke, Path(setup.root), variables).variables(), **variables}


@asynccontextmanager
async def open_instance(setup: Setup, variables: Mapping[str, str], *, plays_model: bool) -> AsyncIterator[Instance]:
    profile = setup.profile
    if not {"open", "execute", "close"} & set(setup.phases):
        profile = profile.model_copy(update={"serve": None})
    if handover.taps_mcp(setup.agent, profile):
        profile = handover.handed_over(profile)
    variables = _with_project_variables(setup, variables)
    launch, taps = Launch(run_variables(setup)), None
    async with AsyncExitStack() as stack:
        if model := await model_proxy(stack, setup, variables, plays_model=plays_model):
            from rook_tui.runner.attempt.model_access import point_at

            variables = point_at(model, setup, variables, launch)
        if otel := await otel_tap(stack, setup):
            launch.env |= otel.environment(variables) | handover.past_proxies(variables)
        if handover.keeps_running(profile):
            folder = await stack.enter_async_context(scratch())
            (folder / "instance").mkdir()
            launch.env["ROOK_INSTANCE_DIR"] = launch.placeholders["instance_dir"] = str(folder / "instance")
            taps = await open_process_taps(stack, setup, variables, folder, launch)
        config = TargetConfig(profile, Path(setup.root), variables, setup.servers, launch)
        target = await stack.enter_async_context(open_target(config))
        yield Instance(setup, variables, target, launch, model, taps, otel, plays_model)


async def otel_tap(stack: AsyncExitStack, setup: Setup) -> "OtelTap | None":
    tap = setup.profile.taps.otel
    if tap is None or "execute" not in setup.phases:
        return None
    if tap.port is None and not handover.starts_agent(setup.profile):
        raise RookError(
            "Rook does not start this agent, so it cannot tell it where to send its spans. "
            "Write `taps: {otel: {port: 4318}}`, and have the agent export OTLP to http://127.0.0.1:4318."
        )
    from rook_tui.observe.otel_tap import open_otel_tap

    return await stack.enter_async_context(open_otel_tap(tap.port))


async def model_proxy(
    stack: AsyncExitStack, setup: Setup, variables: Mapping[str, str], *, plays_model: bool
) -> "ModelProxy | None":
    profile, tap = setup.profile, setup.profile.taps.model
    if tap is None or "execute" not in setup.phases:
        return None
    from rook_tui.observe.model_tap.proxy import open_proxy
    from rook_tui.observe.model_tap.upstreams import left_alone, upstreams

    variables = _with_project_variables(setup, variables)
    root = Path(setup.root)
    if plays_model and not tap.port:
        opening = open_proxy({}, None)
    else:
        # A tap with a fixed port also serves the attempts that are forwarded.
        opening = open_proxy(upstreams(profile, variables, root), tap.port, left_alone(profile, variables, root))
    proxy = await stack.enter_async_context(opening)
    proxy.bystander = None
    if plays_model:
        from rook_tui.runner.playing.offer import Bystander

        proxy.bystander = Bystander(setup.agent)
    return proxy


async def open_process_taps(
    stack: AsyncExitStack, setup: Setup, variables: Mapping[str, str], folder: Path, launch: Launch
) -> ProcessTaps:
    """Open the observers for a process that is about to start, and add to `launch` what points it at them."""
    taps = ProcessTaps(folder, Journal(folder / "guard.jsonl"))
    if handover.taps_mcp(setup.agent, setup.profile):
        from rook_tui.observe.mcp_tap.tap import open_tap

        # An agent hands its environment on to its servers, and that may be what points them at test data.
        process = setup.profile.serve or setup.profile.invoke
        own = {name: value for name, value in (process.env if process else {}).items() if "{{port}}" not in value}
        env = {**variables, **fill(own, launch.placeholders, variables), **launch.env}
        servers = handover.servers_for(setup.agent, setup.servers)
        taps.mcp = await stack.enter_async_context(
            open_tap(servers, folder, Path(setup.root), env, idle_call_log(setup))
        )
        launch.env[handover.VARIABLE] = launch.placeholders["mcp_config"] = str(taps.mcp.config)
        launch.env |= handover.past_proxies(variables)
    launch.env |= taps.journal.environment(Home.find())
    return taps
