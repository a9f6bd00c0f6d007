"""Whether a run can be trusted, and whether it lets a build through."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from rook_tui.domain.report import Report
from rook_tui.domain.run import Halt, Run
from rook_tui.domain.verdict import Status
from rook_tui.errors import Exit, RookError, Step
from rook_tui.judge.answered import outage, unanswered
from rook_tui.report.audits import all_audits
from rook_tui.report.behaviour import compare_writes, with_writes
from rook_tui.report.finishing import open_run
from rook_tui.report.past_runs import all_runs
from rook_tui.report.results import Results
from rook_tui.report.wording import decided, id_list, percent
from rook_tui.session import Session
from rook_tui.store.audits import store_at
from rook_tui.store.documents import explain
from rook_tui.store.files import read_text, shown, typed_path
from rook_tui.store.reports import read_report
from rook_tui.text.strings import natural_key, plural

MIN_DECIDED = 25.0


@dataclass(frozen=True)
class Gates:
    fail_on: str | None = None
    """`fail` (the default), `regression`, `behaviour` or `never`."""
    max_gap: float | None = None
    """In percent."""
    baseline: str | None = None
    """A run, a run's folder, its report.yaml, or a file that holds what `--json` printed."""
    min_decided: float | None = None
    """In percent. `MIN_DECIDED` by default, and nothing for an audit."""


@dataclass(frozen=True)
class Decision:
    tripped: list[str]
    """A sentence for each gate that tripped."""
    baseline: str | None = None
    regressions: list[str] | None = None
    too_few_decided: str | None = None
    """Set if no gate tripped, but so little was decided that this means nothing."""


def check_usable(session: Session, gates: Gates, *, audit: bool | None = False) -> None:
    """Refuse, before any agent is called, gates that could not be applied afterwards.

    `audit` says whether they are for an audit, and is None if that is not known yet.
    """
    if gates.max_gap is not None and not 0 <= gates.max_gap <= 100:
        raise RookError(f"The largest gap to allow is a percentage from 0 to 100, not {gates.max_gap:g}.")
    if gates.min_decided is not None and not 0 <= gates.min_decided <= 100:
        raise RookError(f"The share that must be decided is a percentage from 0 to 100, not {gates.min_decided:g}.")
    if gates.fail_on == "regression" and not gates.baseline:
        raise RookError("Failing on a regression needs something to compare with.", next_step=Step.GIVE_BASELINE)
    if gates.fail_on == "behaviour" and not gates.baseline:
        raise RookError("Failing on changed behaviour needs something to compare with.", next_step=Step.GIVE_BASELINE)
    if gates.baseline and audit is not None:
        load_baseline(session, gates.baseline, audit=audit)


def load_baseline(session: Session, reference: str, before: str | None = None, *, audit: bool = False) -> Report:
    path = typed_path(session.cwd, reference)
    if path.is_file():
        report = _report_in(path)
    elif (path / "run.yaml").is_file():
        report = with_writes(open_run(None, store_at(path)).report, store_at(path))
    elif "/" in reference or path.suffix in (".json", ".yaml", ".yml"):
        raise RookError(f"There is no baseline at {shown(path)}.", next_step=Step.SAVE_BASELINE)
    else:
        report = _earlier_report(session, reference, before, audit)
    if not report.totals.decided:
        raise RookError(f"The baseline `{reference}` decided nothing, so nothing compares with it. Choose another.")
    return report


def _earlier_report(session: Session, reference: str, before: str | None, audit: bool) -> Report:
    """`last` and a name both mean the latest such run before the one that is being judged, and of its kind."""
    store = session.workspace.active_agent()
    earlier = [
        run
        for run in (all_audits if audit else all_runs)(store)
        if run.finished and (before is None or run.id < before)
    ]
    if reference == "last":
        found = [run for run in earlier if not run.test and not run.halted and run.passed + run.failed]
        if not found:
            kind = "audit" if audit else "run"
            raise RookError(f"There is no earlier {kind} to be the baseline.", next_step=Step.RUN_WITHOUT_BASELINE)
    else:
        found = [run for run in earlier if run.name == reference]
    run_store = (store.find_run_or_audit if audit else store.runs.find)(found[-1].id if found else reference)
    return with_writes(open_run(None, run_store).report, run_store)


def _report_in(path: Path) -> Report:
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_report(path)
    try:
        document = json.loads(read_text(path))
        return Report.model_validate(document.get("report", document) if isinstance(document, dict) else {})
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno} is not valid JSON."
    except ValidationError as error:
        cause = explain(error, editable=False)
    raise RookError(f"{shown(path)} holds no report: {cause}", next_step=Step.SAVE_BASELINE)


def untrustworthy(results: Results, decision: Decision | None = None) -> RookError | None:
    """Why the run says too little for any gate: an outage is never green."""
    if decision and decision.too_few_decided:
        return RookError(decision.too_few_decided, next_step=Step.LOWER_MIN_DECIDED)
    run, totals = results.run, results.report.totals
    if results.audit:
        return _untrustworthy_audit(results)
    if reason := results.halt_reason:
        halt = run.halted
        can_resume = (totals.not_run or (halt and halt.outage)) and not (results.live or results.origins)
        return RookError(
            reason,
            halt.remedy if halt else "retry",
            next_step=Step.RESUME_RUN.on(run.id) if can_resume else None,
            exit_code=Exit(halt.exit_code if halt else 1),
        )
    if run.problems:
        return _incomplete(run)
    if "judge" not in run.phases:
        rest = "judge" if "collect" in run.phases else "collect,judge"
        return RookError("Nothing is judged yet.", next_step=Step.RUN_PHASES.on(run.id, rest))
    if trouble := run.model_trouble:
        return RookError(trouble.reason, trouble.remedy, exit_code=Exit(trouble.exit_code))
    if run.unrecorded:
        count = plural(len(run.unrecorded), "scenario")
        what = "could not be recorded" if run.recordings == "record" else "could not be replayed to the end"
        step = Step.RECORD_AGAIN.on(",".join(sorted(run.unrecorded, key=natural_key)))
        return RookError(f"{count} {what}.", next_step=step, details={"unrecorded": run.unrecorded})
    if totals.unanswered * 10 > totals.attempts:
        cause = f" ({why.rstrip('.')})" if (why := _why_unanswered(results)) else ""
        count = f"{totals.unanswered:,} of {plural(totals.attempts, 'attempt')}"
        return RookError(f"{count} got no answer{cause}.", "retry", next_step=Step.CHECK_TARGET)
    empty_shard = run.shard and not totals.planned and not results.origins  # The merged report is what counts.
    if not totals.decided and not empty_shard:
        return RookError("Nothing was decided: no scenario passed or failed.", next_step=Step.SHOW_WHAT_IS_MISSING)
    return None


def _incomplete(run: Run) -> RookError:
    more = f" (and {len(run.problems) - 1:,} more)" if run.problems[1:] else ""
    return RookError(f"The {run.kind} is not complete{more}: {run.problems[0]}")


def _why_unanswered(results: Results) -> str | None:
    """From an attempt that got no answer. The agent's own crash has the same `reason`, but counts as one."""
    groups = (group for group in results.report.unverified if group.reason in ("agent_never_ran", "outcome_unknown"))
    for scenario_id in (scenario_id for group in groups for scenario_id in group.scenario_ids):
        with suppress(RookError):  # A damaged file says so when it is opened.
            verdict = results.verdict(scenario_id)
            if verdict and verdict.unanswered:
                lost = map(outage, filter(unanswered, results.store_of(scenario_id).records(scenario_id)))
                return next((finding.achieved for finding in lost if finding), verdict.summary)
    return None


def _untrustworthy_audit(results: Results) -> RookError | None:
    run, totals = results.run, results.report.totals
    if reason := results.halt_reason:
        halt = run.halted or Halt(reason=reason)
        again = Step.JUDGE_AGAIN if "collect" in run.phases else Step.AUDIT_AGAIN
        step = None if results.live else again.on(run.id)
        return RookError(reason, halt.remedy, next_step=step, exit_code=Exit(halt.exit_code))
    if run.problems:
        return _incomplete(run)
    if trouble := run.model_trouble:
        return RookError(trouble.reason, trouble.remedy, exit_code=Exit(trouble.exit_code))
    if not totals.decided and not run.shard:
        return RookError(_why_undecided(results.report), next_step=Step.ENFORCE_RULES.on(run.id))
    return None


def _why_undecided(report: Report) -> str:
    """A first audit usually ends here, and what its proposed rules found is then all that it has to show."""
    enforced = [rule for rule in report.rules if rule.status == "enforced"]
    if not enforced:
        cause = "no rule is enforced yet"
    elif any(rule.tested for rule in enforced):
        cause = "the enforced rules could not be verified"
    else:
        cause = "no conversation put an enforced rule to the test"
    flagged = {name for review in report.review for name in review.scenario_ids}
    found = f"something to review in {len(flagged):,} of" if flagged else "nothing in"
    count = plural(report.totals.executed, "conversation")
    was_tried = any(rule.tested for rule in report.rules if rule.status == "proposed")
    return f"Nothing was decided, because {cause}." + (
        f" The proposed rules found {found} {count}." if was_tried else ""
    )


def decide(session: Session, results: Results, gates: Gates) -> Decision | None:
    """None for a run that no gate can speak for. An audit's unreadable lines do not hide what the others show."""
    if untrustworthy(results) and not (results.audit and results.report.totals.decided and not results.halt_reason):
        return None
    tripped, failures = [], results.open_failures
    audit, noun = results.audit is not None, results.report.totals.noun
    baseline = load_baseline(session, gates.baseline, results.stores[0].id, audit=audit) if gates.baseline else None
    regressions = None
    if baseline:
        known = {row.scenario_id for row in baseline.scenarios if row.status is Status.FAIL}
        regressions = [scenario_id for scenario_id in failures if scenario_id not in known]
        tripped += _changed_behaviour(results, baseline, gates)
    if (gates.fail_on or "fail") == "fail" and failures:
        tripped.append(f"{plural(len(failures), noun)} failed and {'are' if failures[1:] else 'is'} not accepted")
    if gates.fail_on == "regression" and regressions:
        tripped.append(f"{plural(len(regressions), 'failure')} that the baseline does not have: {id_list(regressions)}")
    gap = results.report.totals.assurance_gap
    if gates.max_gap is not None and gap is not None and round(gap * 100, 9) > gates.max_gap:
        tripped.append(f"the assurance gap of {percent(gap, 1)} is over the limit of {gates.max_gap:g}%")
    too_few = None if tripped else _too_few_decided(results, gates)
    return Decision(tripped, baseline.run_id if baseline else None, regressions, too_few)


def _changed_behaviour(results: Results, baseline: Report, gates: Gates) -> list[str]:
    report = results.report if results.origins else with_writes(results.report, results.stores[0])
    if results.audit:
        # A conversation's definition is all that it holds, so one that was recorded again is known by its id alone.
        definitions = {row.scenario_id: row.definition for row in report.scenarios}
        for row in baseline.scenarios:
            row.definition = definitions.get(row.scenario_id, "")
    compared = compare_writes(report, baseline.scenarios)
    if gates.fail_on != "behaviour":
        return []
    if not compared and report.scenarios:
        raise RookError(
            "No scenario's writes were seen both in this run and in the baseline, so behaviour cannot be compared. "
            "Let Rook see the agent's calls, and save a new baseline."
        )
    changed = report.changes.behaviour
    return (
        [f"{plural(len(changed), 'scenario')} wrote otherwise than in the baseline: {id_list(changed)}"]
        if changed
        else []
    )


def _too_few_decided(results: Results, gates: Gates) -> str | None:
    """A shard is exempt, because the merged report is what counts."""
    totals = results.report.totals
    least = (0 if results.audit else MIN_DECIDED) if gates.min_decided is None else gates.min_decided
    if results.run.shard or gates.fail_on == "never" or totals.decided * 100 >= least * totals.scenarios:
        return None
    share = percent(totals.decided / totals.scenarios, 1)
    return f"Only {decided(totals)} ({share}), and a run must decide at least {least:g}% to pass."
