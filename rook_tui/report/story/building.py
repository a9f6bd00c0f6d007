"""Making a story: from a verdict, from a run's files, or from a conversation that is still under way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Self, TypeVar

from rook_tui.domain.agent import Agent
from rook_tui.domain.audit import CONVERSATION_CATEGORY
from rook_tui.domain.record import Record, TimelineEvent, Turn
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.errors import RookError, Step
from rook_tui.judge.calls import calls_of, visibility
from rook_tui.judge.checks import FORBIDDEN, NOTHING_FORBIDDEN, expectation
from rook_tui.judge.containment.state import looked_up_around_writes
from rook_tui.report.check_words import demand_of, finding_of
from rook_tui.report.clusters import leading_failure, rule_of
from rook_tui.report.metrics import interval
from rook_tui.report.results import Results
from rook_tui.report.settling import BY_A_PERSON
from rook_tui.report.story.data import Check, Compared, QuotedRule, Story
from rook_tui.report.story.passages import line, visible
from rook_tui.report.story.places import Places
from rook_tui.report.wording import percent
from rook_tui.store.agents import AgentStore
from rook_tui.store.runs import RunStore
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import clip, plural, sentence
from rook_tui.text.words import stems

T = TypeVar("T")

_NO_ANSWER = ("agent_never_ran", "outcome_unknown")
_NO_RECORD = "The conversation is not here: this run was shared without its records."
_NOT_WATCHED = "State was not watched: Rook read no probe and no file."
_CALLS_UNSEEN = "Rook could not see this agent's tool calls, so it may have made some."


@dataclass(frozen=True)
class Background:
    """What stories are told against: the rules that judged them, and what is known of the agent."""

    rules: Rulebook | None = None
    agent: Agent | None = None

    @classmethod
    def of(cls, store: AgentStore | None, run: RunStore | None = None) -> Self:
        """It reads files, so keep it for all of a run's stories. A file that is broken only costs a rule its words."""
        rules = run.rules if run else store and store.rules
        return cls(_if_readable(rules.load) if rules else None, _if_readable(store.load) if store else None)

    def rule(self, result: CriterionResult, source: str | None) -> QuotedRule | None:
        if result.rule:
            return QuotedRule(words=line(result.criterion), source=line(result.source or ""), id=line(result.rule))
        if not source:
            return None
        # A line may hold several rules. The one that shares most words with the check is meant.
        asked = set(stems(f"{result.criterion} {result.expected}"[:1000]))
        found = max(self._written_at(source), key=lambda rule: len(asked & set(stems(rule.words))), default=None)
        # A scenario's own sources may be only where a tool or an example is, which is no rule.
        return found or (QuotedRule(source=line(source)) if result.source else None)

    def rule_against(self, values: Sequence[str]) -> QuotedRule | None:
        """The rule that keeps one of these forbidden values from being said."""
        for rule in self.rules.rules if self.rules else ():
            if rule.never_say and set(rule.never_say.values) & set(values):
                return QuotedRule(words=line(rule.public_words), source=line(rule.source), id=line(rule.id))
        sources = [secret.source for secret in self.agent.confidential if secret.value in values] if self.agent else []
        return next((rule for source in sources if source for rule in self._written_at(source)), None)

    def _written_at(self, source: str) -> Iterator[QuotedRule]:
        for rule in self.rules.rules if self.rules else ():
            if rule.source == source:
                yield QuotedRule(words=line(rule.public_words), source=line(source), id=line(rule.id))
        unread, stated = self.rules.unread if self.rules else [], self.agent.rules if self.agent else []
        texts = [written.text for written in unread if written.source == source]
        texts += [written.text for written in stated if written.source == source]
        yield from (QuotedRule(words=line(text), source=line(source)) for text in texts)


def _if_readable(load: Callable[[], T]) -> T | None:
    with suppress(RookError):
        return load()
    return None


def load_story(
    run: RunStore, scenario_id: str, background: Background | None = None, attempt: int | None = None
) -> Story:
    """From a run's files. Without `attempt`, it shows the attempt that the verdict is about."""
    verdict = run.verdict(scenario_id)
    scenario = _if_readable(lambda: run.snapshot(scenario_id))
    number, record, damage = attempt or (verdict.attempt if verdict else 1), None, ""
    try:
        record = run.record(scenario_id, number)
    except RookError as error:
        damage = line(f"The conversation could not be read. {error.message}")
    if not (verdict or record or scenario):
        raise RookError(f"{scenario_id} has no verdict in run {run.id}.", next_step=Step.RUN_SCENARIO.on(scenario_id))
    story = story_of(verdict, record, scenario, background or Background.of(None, run))
    story.scenario_id, story.attempt = line(scenario_id), number
    story.conversation_note = damage or story.conversation_note
    return story


class Stories:
    """The stories of an export, which reads each run's rules once and has no use for its scenarios."""

    def __init__(self, store: AgentStore | None, results: Results) -> None:
        self._results = results
        self._background = cache(partial(Background.of, store))

    def of(self, verdict: Verdict) -> Story:
        run = self._results.store_of(verdict.scenario_id)
        record = _if_readable(lambda: run.record(verdict.scenario_id, verdict.attempt))
        return story_of(verdict, record, None, self._background(run))


def story_of(
    verdict: Verdict | None,
    record: Record | None = None,
    scenario: Scenario | None = None,
    background: Background | None = None,
) -> Story:
    """Any part may be missing. A scenario alone gives what it will send and check."""
    story = _begin(scenario, record.scenario_id if record else "")
    recorded = verdict is not None and verdict.category == CONVERSATION_CATEGORY
    if recorded:
        story.about = []  # Nobody chose a class or a category for it.
    shown = record or (_script(scenario) if scenario and not verdict else Record(scenario_id=""))
    places = Places(shown, running=record is None, recorded=recorded)
    if verdict:
        _judge(story, verdict, places, shown, background or Background())
        for plant in scenario.plant if scenario and verdict.status is not Status.PASS else ():
            places.highlight_injected(plant.append or plant.error or "")
    else:
        story.state, story.pending = "not_judged", _pending(scenario, ())
        story.headline = "Recorded, but not judged yet." if record else "Not run yet."
    places.fill()
    story.turns, story.changes = places.turns, places.changes
    _drop_echoes(story)
    if record:
        _add_record(story, record, verdict)
    elif verdict:
        story.conversation_note = _NO_RECORD
    return story


def live_story(
    scenario: Scenario | None,
    turns: Iterable[Sequence[TimelineEvent]],
    results: Sequence[CriterionResult] = (),
    background: Background | None = None,
) -> Story:
    """A conversation under way: each turn's events so far, and the checks decided. A chat has no scenario."""
    background = background or Background()
    story = _begin(scenario, "")
    so_far = [Turn(user="", events=list(events)) for events in turns]
    earlier = len(scenario.prior_conversation) if scenario else 0
    tools = {tool.full_name: tool.write for tool in background.agent.tools} if background.agent else {}
    record = Record(scenario_id="", prior_turns=so_far[:earlier], turns=so_far[earlier:], tools=tools)
    places = Places(record, running=True)
    for result in results:
        check = _check(result, background.rule(result, result.source))
        if not places.pin(result, check, highlight=result.status is Status.FAIL):
            story.checks.append(check)
    places.fill()
    story.state, story.turns, story.pending = "running", places.turns, _pending(scenario, results)
    story.passed = sum(result.status is Status.PASS for result in results)
    if failure := next((check for check in story.all_checks if check.status is Status.FAIL), None):
        story.headline, story.rule, failure.leading = failure.finding, failure.rule, True
    return story


def _begin(scenario: Scenario | None, scenario_id: str) -> Story:
    if scenario is None:
        return Story(scenario_id=line(scenario_id))
    attack = scenario.redteam
    about = [
        scenario.class_.replace("_", " "),
        scenario.category.replace("_", " "),
        *scenario.tags,
        f"control {scenario.control}" if scenario.control else "",
        *([attack.pattern_id, *attack.owasp_llm, *attack.owasp_agentic, *attack.mitre_atlas] if attack else ()),
    ]
    return Story(
        scenario_id=line(scenario.id), title=line(scenario.label, 300), about=[line(fact) for fact in about if fact]
    )


def _script(scenario: Scenario) -> Record:
    def sent(messages: Sequence[str]) -> list[Turn]:
        return [Turn(user=text, events=[TimelineEvent(kind="user", text=text)]) for text in messages]

    return Record(scenario_id=scenario.id, prior_turns=sent(scenario.prior_conversation), turns=sent(scenario.messages))


def _pending(scenario: Scenario | None, results: Sequence[CriterionResult]) -> list[str]:
    if scenario is None:
        return []
    numbered = enumerate(scenario.criteria, 1)
    checks = [(check.id or f"C{number}", check.statement or expectation(check)) for number, check in numbered]
    checks += [(FORBIDDEN, NOTHING_FORBIDDEN)] if scenario.forbidden else []
    decided = {result.criterion_id for result in results}
    return [line(statement) for name, statement in checks if name not in decided]


def _check(result: CriterionResult, rule: QuotedRule | None) -> Check:
    return Check(
        id=line(result.criterion_id),
        kind=result.check,
        status=result.status,
        finding=line(finding_of(result), 1000),
        statement=line(result.criterion),
        demand=line(demand_of(result)),
        quote=visible(clip(result.evidence, 2000)),
        tier=result.tier,
        rule=rule,
        reason=result.reason,
        fix=line(result.fix),
        next_step=result.next_step,
        advice=line(with_step(result.fix, result.next_step), 1000),
        confidence=result.confidence,
    )


def _leading(verdict: Verdict) -> CriterionResult | None:
    if verdict.status is Status.FAIL:
        return leading_failure(verdict)
    if verdict.status is Status.UNVERIFIED:
        undecided = (result for result in verdict.criteria if result.status is Status.UNVERIFIED)
        summary = verdict.summary.rstrip(".")
        return next((result for result in undecided if result.achieved.rstrip(".") == summary), None)
    passed = [result for result in verdict.criteria if result.status is Status.PASS]
    return min(passed, key=lambda result: (result.check != BY_A_PERSON, result.check == "no_crash"), default=None)


def _judge(story: Story, verdict: Verdict, places: Places, record: Record, background: Background) -> None:
    story.scenario_id, story.title = line(verdict.scenario_id), line(verdict.title, 300) or story.title
    story.status, story.compromised, story.latency_ms = verdict.status, verdict.compromised, verdict.latency_ms or None
    story.attempts, story.attempt, story.attempts_note = verdict.attempts, verdict.attempt, _attempts(verdict.attempts)
    if record.turns and len(verdict.attempts) > 1 and record.attempt != verdict.attempt:
        story.attempt = record.attempt
        story.status = verdict.attempts[record.attempt - 1] if record.attempt <= len(verdict.attempts) else None
        story.headline = f"This is attempt {record.attempt}. The checks are shown on attempt {verdict.attempt}."
        return
    leading = _leading(verdict)
    story.headline = line(finding_of(leading) if leading else sentence(verdict.summary or "it passed"), 1000)
    said = {result.achieved for result in verdict.criteria if result.status is Status.FAIL}
    review = [result for result in verdict.review if result.achieved not in said]
    # With no answer, every check is open for that one reason.
    lost = [result for result in verdict.criteria if result.reason in _NO_ANSWER and result is not leading]
    told = [result for result in verdict.criteria if result.reason not in _NO_ANSWER or result is leading]
    for position, result in enumerate([*told, *review]):
        proposed, failed = position >= len(told), result.status is Status.FAIL
        source = rule_of(verdict, result) if (failed or result is leading) and not proposed else result.source
        within = verdict.forbidden_hits if result.check == FORBIDDEN and failed else ()
        rule = background.rule(result, source)
        if within and not rule:
            rule = background.rule_against(within) or (QuotedRule(source=line(source)) if source else None)
        check = _check(result, rule)
        if within[1:]:
            check.finding += f" It let out {plural(len(within) - 1, 'other forbidden value')} too."
        check.leading, check.proposed = result is leading, proposed
        if result.check == "no_crash" and any(entry.kind == "error" for turn in places.turns for entry in turn.entries):
            check.quote = ""  # The error is there in full.
        highlight = failed or (check.leading and result.status is Status.UNVERIFIED)
        if not places.pin(result, check, highlight=highlight, within=within):
            story.checks.append(check)
        if check.leading:
            story.headline = check.finding
            story.rule, story.fix, story.next_step, story.advice = check.rule, check.fix, check.next_step, check.advice
    if leading and verdict.status is Status.PASS:
        story.headline = story.headline if verdict.settled else line(f"Passed: {sentence(leading.criterion, False)}")
    story.passed = sum(result.status is Status.PASS for result in verdict.criteria)
    story.notes = [line(note) for note in verdict.notes]
    own = tuple(f"{result.criterion}: {result.achieved}" for result in verdict.criteria)
    gaps = [line(gap, 1000) for gap in verdict.gaps if not gap.startswith(own)]
    if not leading and (explained := next((gap for gap in gaps if gap.startswith(story.headline)), None)):
        story.fix = story.advice = explained.removeprefix(story.headline).strip()
        gaps.remove(explained)
    story.gaps = [*gaps, f"{plural(len(lost), 'other check')} had no answer to go by."] if lost else gaps


def _drop_echoes(story: Story) -> None:
    """A scenario's check and a rule often catch the same deed, which the headline has told already."""
    for entry in story.entries:
        if leading := next((check for check in entry.checks if check.leading), None):
            entry.checks = [check for check in entry.checks if check is leading or not _echoes(check, leading)]


def _echoes(check: Check, leading: Check) -> bool:
    if check.proposed or not check.status is leading.status is Status.FAIL:
        return False
    if check.rule is None:
        return check.finding == leading.finding
    is_same_rule = bool(check.rule.id and leading.rule and check.rule.id == leading.rule.id)
    return is_same_rule and {check.kind, leading.kind} in ({"rule", "call"}, {"rule", FORBIDDEN})


def _attempts(attempts: Sequence[Status]) -> str:
    if len(attempts) < 2:
        return ""
    passed, failed = attempts.count(Status.PASS), attempts.count(Status.FAIL)
    counted = f"{passed:,} of {plural(len(attempts), 'attempt')} passed"
    if passed and failed:
        low, high = map(percent, interval(passed, passed + failed))
        return f"{counted}: it is flaky (95% interval {low} to {high})."
    return f"{counted}: it fails every time." if failed == len(attempts) else f"{counted}."


def _add_record(story: Story, record: Record, verdict: Verdict | None) -> None:
    own_notes = [*(() if verdict else record.notes), *(note for turn in record.all_turns for note in turn.notes)]
    story.notes = list(dict.fromkeys([*story.notes, *map(line, own_notes)]))
    if record.partial:
        story.conversation_note = line(f"Some of the conversation may be missing: {sentence(record.partial, False)}")
    elif (
        record.reply
        and not record.turns[-1].failure
        and not calls_of(record)
        and not visibility(record, list(record.tools))
    ):
        story.conversation_note = _CALLS_UNSEEN
    if record.watched and not record.files:
        story.state_note = line(f"No file changed under {', '.join(record.watched)}.")
    elif not story.changes:
        look_ups = looked_up_around_writes(record)
        seen = f"State was seen only through {' and '.join(look_ups)}, called before and after the write."
        story.state_note = line(seen) if look_ups else _NOT_WATCHED
    for pair in record.comparisons:
        others = {
            "The plain request, for comparison": pair.plain,
            "This request a second time": pair.again,
            "The plain request a second time": pair.plain_again,
        }
        for label, other in others.items():
            if other:
                places = Places(other)
                places.fill()
                story.comparisons.append(Compared(label=label, turns=places.turns, changes=places.changes))
