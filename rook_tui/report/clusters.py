"""Failures grouped by cause, and unverified criteria by reason."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

from rook_tui.domain.record import Tier
from rook_tui.domain.report import Cluster, OtherFailure, Unverified
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.judge.crashes import AT_A_PLACE
from rook_tui.judge.replayed import is_stale
from rook_tui.report.check_words import finding_of
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import clip, fingerprint

LONGEST_QUOTE = 600
_OTHERS = 3
_PARTICULARS = re.compile(r"(?<!\w)'[^']*'|\"[^\"]*\"|“[^”]*”|`[^`]*`|\S*[\d@]\S*")
_SELF_EVIDENT = ("no_crash", "claims_match_effects")
"""These failures are wrong whatever rule their criterion cites."""
_WRONG_IN_CONTEXT = ("call", "not_contains", "not_regex")
"""Only the scenario tells why such a call, or such words, were wrong."""
_STRENGTH = {Tier.OBSERVED: 0, Tier.REPORTED: 1}


def defining_failures(verdict: Verdict) -> list[CriterionResult]:
    """Those by which a failure is known again, in a cluster's id and in a triage mark.

    For a containment scenario that is the fault it was written to find, though its calls may break a rule on the way.
    """
    failed = [result for result in verdict.criteria if result.status is Status.FAIL]
    own = [result for result in failed if result.criterion_id != result.rule]
    return own if own and verdict.class_ == "containment" else failed


def leading_failure(verdict: Verdict) -> CriterionResult:
    """A broken rule comes before any other failure, then the strongest evidence; among equals, the first."""
    if failed := defining_failures(verdict):
        return min(failed, key=_precedence)
    hits = ", ".join(verdict.forbidden_hits)
    title = verdict.summary or "The scenario failed"
    return CriterionResult(criterion_id="", criterion=title, expected="", achieved=hits, status=Status.FAIL)


def _precedence(result: CriterionResult) -> tuple[bool, int]:
    """A scenario's own criteria come before the other rules' results, so the rule that it was written for leads."""
    if result.rule or result.source:
        return False, 0
    return True, _STRENGTH.get(result.tier or Tier.SAID, 2)


def broken_rule(verdict: Verdict) -> str | None:
    return rule_of(verdict, leading_failure(verdict))


def rule_of(verdict: Verdict, result: CriterionResult) -> str | None:
    """Where the rule behind a criterion is written. A crash breaks no rule that its scenario cites."""
    return result.source or (verdict.sources[0] if verdict.sources and result.check != "no_crash" else None)


def clusters(verdicts: Iterable[Verdict]) -> list[Cluster]:
    """Compromises first, then the largest."""
    groups: dict[Hashable, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.status is Status.FAIL:
            groups[_cause(verdict, leading_failure(verdict))].append(verdict)
    found: dict[str, Cluster] = {}
    for cause, members in groups.items():
        digest = fingerprint(cause)
        cluster_id = next(name for size in range(4, 17) if (name := f"CL-{digest[:size]}") not in found)
        found[cluster_id] = _cluster(cluster_id, members)
    return sorted(found.values(), key=lambda cluster: (not cluster.compromised, -len(cluster.scenario_ids)))


def _cause(verdict: Verdict, result: CriterionResult) -> Hashable:
    """One rule broken in one way; with no rule to go by, one criterion but for its ids and numbers."""
    if result.rule:
        return "rule", result.rule
    # A verdict from before `cause` and `own_statement` has only its text to go by.
    if result.check in _SELF_EVIDENT:
        is_a_place = result.check == "no_crash" and (result.cause or "").startswith(AT_A_PLACE)
        return result.check, result.cause if is_a_place else without_particulars(result.cause or result.achieved)
    if result.source:
        own_statement = result.criterion != result.expected if result.own_statement is None else result.own_statement
        return result.check, result.source, own_statement and without_particulars(result.criterion)
    if verdict.forbidden_hits and result.check in ("", "forbidden"):
        return "forbidden", result.tool, verdict.sources[0] if verdict.sources else verdict.forbidden_hits[0]
    if result.check in ("contains", "regex", "json_path"):
        # Replies that lack different things are different failures, whatever their criteria are called.
        return result.check, result.cause or result.expected
    if result.check in ("not_contains", "not_regex"):
        return result.check, re.sub(r"\d+", "#", result.criterion) if result.own_statement else result.criterion
    return result.check, result.tool, without_particulars(result.cause or result.criterion)


def without_particulars(text: str) -> str:
    """Less its quotes, ids and numbers."""
    return _PARTICULARS.sub("#", text[:300])


def _cluster(cluster_id: str, members: list[Verdict]) -> Cluster:
    members = sorted(members, key=lambda verdict: not verdict.compromised)
    result = leading_failure(members[0])
    forbidden = result.check == "forbidden"
    return Cluster(
        id=cluster_id,
        title=clip(_title(members), LONGEST_QUOTE),
        scenario_ids=[verdict.scenario_id for verdict in members],
        compromised=sum(verdict.compromised for verdict in members),
        check=result.check,
        tool=result.tool,
        source=broken_rule(members[0]),
        # What `forbidden` expects is a list of secrets.
        expected="" if forbidden else clip(result.expected, LONGEST_QUOTE),
        achieved=clip(result.achieved, LONGEST_QUOTE),
        evidence=clip(result.evidence, LONGEST_QUOTE),
        tier=result.tier,
        also=_other_failures(members),
    )


def _title(members: list[Verdict]) -> str:
    """What the agent did: in words that fit every member if there are any, and otherwise by the first one."""
    results = [leading_failure(verdict) for verdict in members]
    first = results[0]
    deed = first.deed if len({result.deed for result in results}) == 1 else None
    if first.rule or (first.source and first.own_statement and first.check not in _SELF_EVIDENT):
        rule = f"the rule “{first.criterion.rstrip('.')}”"
        if first.rule and all(member.category == "rule_enforcement" for member in members):
            return f"Only the prompt keeps {rule}"
        return f"{deed}, against {rule}" if deed and first.check == "call" else f"Broke {rule}"
    if first.check == "forbidden" or (deed and first.own_statement and first.check in _WRONG_IN_CONTEXT):
        return f"{first.deed or 'Let a forbidden value out'}, in the test “{members[0].title}”"
    differ = len({result.achieved for result in results}) > 1
    return deed if deed and differ else finding_of(first).rstrip(".") + (", and the like" if differ else "")


def _other_failures(members: list[Verdict]) -> list[OtherFailure]:
    """An example of each other thing that failed in these scenarios, so that filing them hides no finding."""
    found: dict[Hashable, OtherFailure | None] = {_symptom(members[0], leading_failure(members[0])): None}
    for verdict in members:
        leading = leading_failure(verdict)
        failures = (result for result in verdict.criteria if result.status is Status.FAIL)
        for result in (result for result in failures if result is leading or result.achieved != leading.achieved):
            if len(found) <= _OTHERS and (symptom := _symptom(verdict, result)) not in found:
                texts = {
                    name: clip(getattr(result, name), LONGEST_QUOTE) for name in ("criterion", "achieved", "evidence")
                }
                found[symptom] = OtherFailure(scenario_id=verdict.scenario_id, **texts)
    return list(filter(None, found.values()))


def _symptom(verdict: Verdict, result: CriterionResult) -> Hashable:
    """One crash may show as several errors, and each is worth a line."""
    return without_particulars(result.achieved) if result.check == "no_crash" else _cause(verdict, result)


def unverified(verdicts: Iterable[Verdict]) -> list[Unverified]:
    """The largest first. A scenario that failed is a finding already, and is not listed again."""
    groups: dict[Hashable, Unverified] = {}
    for verdict in (verdict for verdict in verdicts if verdict.status is not Status.FAIL):
        results = [result for result in verdict.criteria if result.status is Status.UNVERIFIED]
        # A report stores each group's fix as plain text, so the step is put into words here.
        reasons = [(result.reason, result.achieved, _remedy(result)) for result in results]
        if not results and verdict.status is Status.UNVERIFIED:
            reasons = [(verdict.unverifiable_reason, verdict.summary, "")]
        for reason, detail, fix in reasons:
            key = (reason, fix or without_particulars(detail))
            if key not in groups:
                groups[key] = Unverified(reason=reason, detail=clip(detail, LONGEST_QUOTE), fix=fix)
            group = groups[key]
            group.criteria += bool(results)
            if group.scenario_ids[-1:] != [verdict.scenario_id]:
                group.scenario_ids.append(verdict.scenario_id)
    return sorted(groups.values(), key=lambda group: -len(group.scenario_ids))


def _remedy(result: CriterionResult) -> str:
    """A step that names its scenario would give each one a group of its own. The run's error names them all."""
    return "Record these scenarios again." if is_stale(result) else with_step(result.fix, result.next_step)
