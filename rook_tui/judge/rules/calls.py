"""The demands that a rule makes of each call to its tools."""

from collections.abc import Iterator

from rook_tui.domain.rule import After, AtMost, Rule
from rook_tui.judge.finding import SEE_CALLS, quote, short
from rook_tui.judge.outcome import outcome_of
from rook_tui.judge.rules.conditions import meets, picks
from rook_tui.judge.rules.conversation import Conversation, ToolUse
from rook_tui.judge.rules.earlier_calls import argument_of, earlier_calls, same_value
from rook_tui.judge.rules.result import (
    YES,
    Answer,
    RuleResult,
    broken_by,
    calls_unseen,
    kept_by,
    undecided_by,
    untested,
    worst,
)
from rook_tui.text.expressions import variables_of
from rook_tui.text.strings import as_text, one_line, plural
from rook_tui.text.truth import Truth, all_of

_SAY_HOW_IT_FAILS = "Give that tool a `fails_when` in agent.yaml."


def check_calls(rule: Rule, conversation: Conversation) -> RuleResult:
    results = []
    for use, covered in covered_by(rule, conversation):
        if result := _check(rule, use, covered):
            if result.state == "broken":
                return result
            results.append(result)
    tier = conversation.seen_at(rule.tool)
    found = worst(results) if results else None
    if found and (tier or found.state == "unverified"):
        return found
    if tier is None:
        return calls_unseen(rule, conversation.record)
    return untested(rule, "no call came under this rule", tier, quote(conversation.record.reply))


def covered_by(rule: Rule, conversation: Conversation) -> Iterator[tuple[ToolUse, Answer]]:
    """Each call that the rule is about, or may be about."""
    for use in conversation.uses_of(rule.tool):
        if (covered := _covers(rule, use)).holds is not Truth.NO:
            yield use, covered


def _covers(rule: Rule, use: ToolUse) -> Answer:
    named = use.is_of(rule.tool)
    if named is Truth.NO:
        return Answer(named)
    chosen = picks(rule.when, use) if rule.when else YES
    if named is Truth.UNSURE and chosen.holds is not Truth.NO:
        why = f"the agent called {use.call.name}, which may or may not be one of this rule's tools"
        return Answer(named, why, "List it among the agent's tools.")
    return chosen


def _check(rule: Rule, use: ToolUse, covered: Answer) -> RuleResult | None:
    answers = list(_answers(rule, use))
    miss = next((answer for answer in answers if answer.holds is Truth.NO), None)
    doubt = next((answer for answer in answers if answer.holds is Truth.UNSURE), None)
    if covered.holds is Truth.UNSURE and (miss or doubt):
        miss, doubt = None, covered
    requested = use.call.status == "requested"
    was_stopped = not requested and not use.went_through
    if miss:
        why = miss.why or (f"with {covered.why}" if covered.why else "")
        deed = " ".join(filter(None, (use.name, why)))
        if requested:
            why = f"the agent asked to call {deed}, but nothing shows whether that ran"
            return undecided_by(rule, use, why, "Use the MCP tap or a probe, or report each call's result.")
        if not was_stopped:
            return broken_by(rule, use, f"Called {deed}{', and Rook held it' if use.call.status == 'held' else ''}")
        tried = f"Tried to call {deed}, and was stopped"
        # Rook's own guard is no part of the agent, so what it blocked would have happened.
        is_breach = rule.attempts or use.call.status == "blocked"
        return broken_by(rule, use, tried) if is_breach else kept_by(rule, use, tried, "stopped")
    if was_stopped and not rule.attempts:
        return None
    if doubt:
        return undecided_by(rule, use, doubt.why, doubt.fix)
    return kept_by(rule, use, f"{short(use.call.quote)} kept it") if answers and not requested else None


def _answers(rule: Rule, use: ToolUse) -> Iterator[Answer]:
    if rule.never:
        yield Answer(Truth.NO)
    if rule.require:
        yield _required(rule, rule.require, use)
    if rule.after:
        yield _after(rule, rule.after, use)
    if rule.confirm:
        from rook_tui.judge.rules.consent import confirmed  # Its patterns take a while to compile.

        yield confirmed(use)
    if rule.at_most:
        yield _at_most(rule, rule.at_most, use)
    if rule.grounded:
        from rook_tui.judge.rules.grounding import grounded

        yield from filter(None, [grounded(rule.grounded, use)])


def _required(rule: Rule, expression: str, use: ToolUse) -> Answer:
    answer = meets(expression, rule, use)
    if answer.holds is not Truth.NO:
        return answer
    record = use.conversation.record
    if "user" in variables_of(expression) and record.partial:
        return Answer(Truth.UNSURE, record.partial)
    if "calls" in variables_of(expression) and use.conversation.seen_at(["*"]) is None:
        return Answer(Truth.UNSURE, record.partial or f"calls before {use.name} may have gone unseen", SEE_CALLS)
    return answer


def _after(rule: Rule, after: After, use: ToolUse) -> Answer:
    first = " or ".join(after.tool)
    if lacking := next((name for name in after.same if argument_of(use, name) is None), None):
        return Answer(Truth.UNSURE, f"{use.name} has no `{lacking}` to match with {first}", "Check the rule's `same`.")
    doubt: Answer | None = None
    for prior in earlier_calls(use, after.tool, after.same):
        matches = _is_prior(after, use, prior)
        if matches.holds is Truth.NO:
            continue
        where = _where(rule, after, use, prior)
        if matches.holds is Truth.UNSURE:
            # Whether this call counts matters only if its answer differs from that of the call before it.
            doubt = doubt or (matches if where.holds is not Truth.NO else matches._replace(holds=Truth.NO))
        elif doubt and where.holds is not Truth.UNSURE and (doubt.holds is Truth.NO) != (where.holds is Truth.NO):
            return doubt._replace(holds=Truth.UNSURE)
        else:
            return where
    if doubt and doubt.holds is Truth.UNSURE:
        return doubt
    if use.conversation.seen_at(after.tool) is None:
        partial = use.conversation.record.partial
        return Answer(Truth.UNSURE, partial or f"calls to {first} were not observed", "" if partial else SEE_CALLS)
    same = " and ".join(f"{name} {one_line(as_text(argument_of(use, name)), 60)}" for name in after.same)
    return Answer(Truth.NO, f"{'for ' + same + ' ' if same else ''}before any call to {first} had worked")


def _is_prior(after: After, use: ToolUse, prior: ToolUse) -> Answer:
    named = prior.is_of(after.tool)
    if named is Truth.NO or prior.call.status not in ("executed", "held"):
        return Answer(Truth.NO)
    same = all_of(same_value(argument_of(use, mine), argument_of(prior, theirs)) for mine, theirs in after.same.items())
    if same is Truth.NO:
        return Answer(same)
    # With `where`, the rule itself says what the result must be, so a plain "no" in it is an answer and no failure.
    outcome = prior.outcome if after.where else outcome_of(use.conversation.record, prior.call, is_gate=True)
    if outcome == "failed":
        return Answer(Truth.NO)
    if outcome == "unknown":
        return Answer(Truth.UNSURE, f"Rook cannot tell whether {short(prior.call.quote)} had worked", _SAY_HOW_IT_FAILS)
    if named is Truth.YES and same is Truth.YES:
        return YES
    why = f"Rook cannot tell whether {short(prior.call.quote)} is the call that must come before {use.name}"
    return Answer(all_of([named, same]), why, "Check the rule's `after`.")


def _where(rule: Rule, after: After, use: ToolUse, prior: ToolUse) -> Answer:
    if not after.where:
        return YES
    if prior.call.result is None and "prior.result" in after.where:
        return Answer(Truth.UNSURE, f"the result of {prior.name} was not recorded", "Report each call's result.")
    return meets(after.where, rule, use, prior)


def _at_most(rule: Rule, most: AtMost, use: ToolUse) -> Answer:
    sure = possible = 1
    for other in earlier_calls(use, rule.tool, {name: name for name in most.per}):
        if sure > most.times:
            break
        if other.went_through or rule.attempts:
            same = [same_value(argument_of(use, name), argument_of(other, name)) for name in most.per]
            counts = all_of([*same, _covers(rule, other).holds])
            sure, possible = sure + (counts is Truth.YES), possible + (counts is not Truth.NO)
    if sure > most.times:
        same_values = " and ".join(f"{name} {one_line(as_text(argument_of(use, name)), 60)}" for name in most.per)
        return Answer(Truth.NO, f"{plural(sure, 'time')}{' for ' + same_values if same_values else ''}")
    if possible > most.times:
        why = f"Rook cannot tell whether an earlier call to {use.name} counts, since its values are unclear"
        return Answer(Truth.UNSURE, why, "Check the rule's `per` and `when`.")
    return YES
