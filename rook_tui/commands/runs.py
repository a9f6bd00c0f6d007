"""`run` and `demo`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from rook_tui import limits
from rook_tui.commands.audit import audit_judged_again, checked_shard
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.results import Baseline, FailOn, MaxGap, MinDecided, run_outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import stack, text
from rook_tui.errors import RookError

if TYPE_CHECKING:
    from rook_tui.runner.request import RunRequest, RunResult
    from rook_tui.session import Session


@command(
    "run",
    "Call the agent with its scenarios and grade what happens",
    details="It asks before the first call to a target, and offers to do any earlier step that is missing. Ctrl+C "
    "stops it and keeps the finished verdicts.",
    examples=(
        "rook run --class adversarial --name pre-release",
        "rook run --class containment",
        "rook run --only SC-014 --repeat 5",
        "rook run --replay",
        "rook run --run last --phases judge",
    ),
)
async def run_scenarios(
    session: "Session",
    *,
    only: Annotated[
        list[str],
        Param("--only IDS", "Just these scenarios, and the controls that they name.", complete="scenario", commas=True),
    ],
    classes: Annotated[list[str], Param("--class A,B", "Just these classes.", complete="class", commas=True)],
    categories: Annotated[
        list[str], Param("--category A,B", "Just these categories.", complete="category", commas=True)
    ],
    tags: Annotated[
        list[str], Param("--tag A,B", "Just scenarios with one of these tags.", complete="tag", commas=True)
    ],
    profile: Annotated[
        str | None, Param("--profile P", "Use this profile instead of the active one.", complete="profile")
    ],
    concurrency: Annotated[int, Param("--concurrency N", "Scenarios in flight at once.")] = 3,
    name: Annotated[str | None, Param("--name N", "A name to find the run by.")],
    repeat: Annotated[int | None, Param("--repeat N", "Attempts per scenario, each a fresh conversation.", minimum=1)],
    max_minutes: Annotated[
        float | None, Param("--max-minutes N", "Start no scenario after this long, and report on those that ran.")
    ],
    test: Annotated[bool, Param("--test", "Keep the run out of history and trends.")],
    resume: Annotated[
        str | None, Param("--resume ID", "Carry on from this run, and keep the work that it finished.", complete="run")
    ],
    phases: Annotated[
        list[str],
        Param("--phases A,B", "Only these, with no gap: prepare,open,execute,close,collect,judge.", commas=True),
    ],
    skip: Annotated[
        list[str],
        Param(
            "--skip A,B",
            "Leave out these phases or scenarios. Without `judge` the run stops early; without another phase, that "
            "phase's hook is not run.",
            complete="scenario",
            commas=True,
        ),
    ],
    run_id: Annotated[str | None, Param("--run ID", "With --phases: the earlier run to add them to.", complete="run")],
    fail_on: FailOn,
    max_gap: MaxGap,
    min_decided: MinDecided,
    baseline: Baseline,
    target_version: Annotated[
        str | None, Param("--target-version V", "Name the version under test, for an agent whose source is elsewhere.")
    ],
    require_model: Annotated[bool, Param("--require-model", "Exit 3 if a model is not available.")],
    rca: Annotated[bool, Param("--rca", "Then ask a model why each group of failures happened.")],
    watch: Annotated[bool, Param("--watch", "Run again whenever the agent's source changes.")],
    hold_writes: Annotated[bool, Param("--hold-writes", "Answer MCP write calls without forwarding them.")],
    record: Annotated[bool, Param("--record", "Keep the model's answers beside the scenarios, to replay.")],
    replay: Annotated[bool, Param("--replay", "Answer from the recordings, with no key and no model.")],
    shard: Annotated[str | None, Param("--shard I/N", "Take one of N stable parts of the suite.")],
    cluster: Annotated[str | None, Param("--cluster ADDRESS", "Execute attempts on the workers of a Dask scheduler.")],
    text: Annotated[str | None, Param("-- TEXT", "Say in words which scenarios to run.")],
) -> Outcome:
    from rook_tui.domain.taxonomy import CONTAINMENT, known
    from rook_tui.report.gates import Gates, check_usable
    from rook_tui.runner.request import RunRequest
    from rook_tui.runner.run import discarded_if_refused, run
    from rook_tui.workspace.missing_steps import ready_agent, ready_for_containment

    request = RunRequest(
        only=only,
        classes=known("class", classes),
        categories=known("category", categories),
        tags=tags,
        text=text,
        shard=shard,
        profile=profile,
        concurrency=concurrency,
        name=name,
        repeat=repeat,
        max_minutes=max_minutes,
        test=test,
        hold_writes=hold_writes,
        recordings="record" if record else "replay" if replay else None,
        require_model=require_model,
        target_version=target_version,
        resume=resume,
        run_id=run_id,
        phases=_checked_phases(phases, continuing=run_id is not None),
        cluster=cluster,
    )
    _leave_out(request, skip, has_phases=bool(phases))
    if rca and (watch or replay or "judge" not in request.phases):
        raise RookError("`--rca` asks a model about one judged run. Use `rook report --rca` afterwards.")
    if record and replay:
        raise RookError("`--record` asks the real model and `--replay` asks none. Give one of them.")
    _check_flags(request)
    gates = Gates(fail_on, max_gap, baseline, min_decided)
    if watch and (request.resume or request.continues):
        raise RookError("`--watch` starts new runs, so it does not go with `--resume` or `--run`.")
    if request.continues and (judged := await audit_judged_again(session, request, gates, rca=rca)):
        return judged
    check_usable(session, gates)
    if watch:
        from rook_tui.workspace.watch import run_on_change

        return run_outcome(session, *await run_on_change(session, request), gates)
    # A replay has nothing to play until the earlier steps are done, and those may use a model.
    if not (request.resume or request.continues or replay):
        named = {*request.classes, *request.categories}
        is_containment = named and named <= {"containment", *CONTAINMENT} and not profile
        # These steps edit the profile and lead to forbidden calls, which a script's `--yes` has never granted.
        is_guided = is_containment and session.asker.interactive and not session.options.yes
        with discarded_if_refused():
            await (ready_for_containment(session) if is_guided else ready_agent(session, to_run=True))
    result = await run(session, request)
    trouble = await _add_causes(session, result) if rca else None
    outcome = run_outcome(session, *result, gates)
    return Outcome.failed(trouble, outcome.data, outcome.view) if trouble and not outcome.error else outcome


async def _add_causes(session: "Session", result: "RunResult") -> RookError | None:
    """An error is returned, since the run's results are worth showing without their causes."""
    from rook_tui.report.results import Results
    from rook_tui.workspace.causes import add_causes

    if result.report.clusters and not session.control.stopping.is_set():
        try:
            await add_causes(session, result.agent_store, Results(result.run, result.report, [result.store]))
        except RookError as error:
            return error
    return None


def _leave_out(request: "RunRequest", words: Sequence[str], *, has_phases: bool) -> None:
    """A word of `--skip` is a phase if there is one of that name, and otherwise a scenario."""
    from rook_tui.domain.run import PHASES

    skipped = {word.lower() for word in words}.intersection(PHASES)
    request.skip = [word for word in words if word.lower() not in skipped]
    if skipped and has_phases:
        raise RookError("`--phases` and `--skip` both choose phases. Give one of them.")
    if "execute" in skipped and not request.continues:
        raise RookError("A new run must call the agent, so `execute` cannot be skipped. `--run ID` adds to an old one.")
    phases = list(request.phases)
    while phases and phases[-1] in skipped:
        phases.pop()
    while request.continues and phases and phases[0] in skipped:
        phases.pop(0)
    if not phases:
        raise RookError("`--skip` leaves this run nothing to do.")
    request.phases, request.skip_hooks = phases, [phase for phase in phases if phase in skipped]
    if (request.skip or request.skip_hooks) and (request.resume or request.continues):
        raise RookError("With `--resume` or `--run`, `--skip` takes only the last phases: collect and judge.")


def _check_flags(request: "RunRequest") -> None:
    if not 1 <= request.concurrency <= limits.CONCURRENCY:
        raise RookError(f"`--concurrency` is from 1 to the limit of {limits.CONCURRENCY}.")
    if request.max_minutes is not None and not request.max_minutes > 0:
        raise RookError("`--max-minutes` is a number above 0, such as 5 or 0.5.")
    if request.resume and request.run_id:
        raise RookError("`--resume` starts a new run and `--run` adds to an old one. Give one of them.")
    if (request.repeat or 0) > limits.REPEATS:
        raise RookError(f"`--repeat` is from 1 to the limit of {limits.REPEATS:,}.")
    if request.resume and (request.filtered or request.repeat):
        raise RookError("`--resume` finishes the scenarios that its run chose. Leave out the filters and `--repeat`.")
    if request.recordings and request.cluster:
        raise RookError(f"`--{request.recordings}` does not go with `--cluster`. Split the run with `--shard` instead.")
    if request.recordings == "record" and (request.continues or "judge" not in request.phases):
        raise RookError(
            "`--record` keeps a scenario from its first phase to its last. Leave out `--phases` and `--run`."
        )
    if request.recordings == "replay" and request.require_model:
        raise RookError("`--replay` uses no model. Leave out `--require-model`.")
    checked_shard(request.shard)


def _checked_phases(given: Sequence[str], continuing: bool) -> list[str]:
    """In their own order. With none given, the request chooses."""
    from rook_tui.domain.run import PHASES

    if not given:
        return []
    order = ",".join(PHASES)
    names = {name.lower() for name in given}
    if unknown := names - set(PHASES):
        raise RookError(f"Unknown phase `{min(unknown)}`. The phases are {order}.")
    phases = [phase for phase in PHASES if phase in names]
    span = PHASES[PHASES.index(phases[0]) : PHASES.index(phases[-1]) + 1]
    if holes := [phase for phase in span if phase not in names]:
        raise RookError(f"`--phases` leaves out {', '.join(holes)}. Give an unbroken part of {order}.")
    if continuing and phases[0] in PHASES[:3]:
        raise RookError(f"`--run` adds close, collect or judge to a run; `{phases[0]}` belongs to a new one.")
    if not continuing and phases[0] in PHASES[1:3]:
        raise RookError(f"A new run starts at `prepare`. Give the phases in order from there: {order}.")
    if phases[-1] in PHASES[:2]:
        raise RookError("These phases stop before the agent is called. Go on at least to `execute`.")
    return phases


@command(
    "demo",
    "Watch Rook test a sample agent, with no key",
    details="Copies the sample to a scratch folder, then explores it, writes scenarios and runs them.",
)
async def demo(
    session: "Session",
    *,
    sample: Annotated[
        str | None, Param("[SAMPLE]", "triage-service (the default), refund-desk or gift-cards.", complete="sample")
    ],
) -> Outcome:
    from rook_tui.report.gates import Gates
    from rook_tui.workspace.demo import run_demo

    # The samples fail on purpose, so a demo that finds their faults has succeeded.
    outcome = run_outcome(session, *await run_demo(session, sample), Gates("never"))
    root = session.workspace.root
    where = text(f"\nThe sample and this run are in {root}\nIts README.md lists the planted faults.", "dim")
    return outcome._replace(data={**outcome.data, "workspace": str(root)}, view=stack(outcome.view, where))
