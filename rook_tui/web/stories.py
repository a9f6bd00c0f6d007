"""The stories of a run's verdicts, as the page draws them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any

from rook_tui.domain.report import Row
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.errors import RookError, Step
from rook_tui.report.history import History
from rook_tui.report.results import Results
from rook_tui.report.story.building import Background, load_story, story_of
from rook_tui.report.story.data import Entry, Story, StoryTurn
from rook_tui.report.story.folding import Folded, fold
from rook_tui.report.story.passages import line
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import fingerprint, map_strings
from rook_tui.web.markdown import markdown_tree

Json = dict[str, Any]

POINTS = 60
"""How many past runs a page shows."""
_ATTEMPTS = 10
_MOST_READ = 2000
_LONGEST_ID = 200


def page_id(scenario_id: str) -> str:
    """A recorded conversation's id is any text. One that cannot be shown as it is gets a spelling of its own."""
    shown = line(scenario_id, _LONGEST_ID)
    return shown if shown and shown == scenario_id else f"{line(scenario_id, 60)}~{fingerprint(scenario_id)[:8]}"


class Storyteller:
    """It reads each run's rules once, so keep it for as long as the results hold."""

    def __init__(self, store: AgentStore | None, results: Results) -> None:
        self.results = results
        self._background = cache(partial(Background.of, store))

    @cached_property
    def ids(self) -> dict[str, str]:
        """Each verdict's own id, by the id that the page knows it by."""
        return {page_id(row.scenario_id): row.scenario_id for row in self.results.report.scenarios}

    @cached_property
    def most_urgent(self) -> list[Row]:
        """As many rows as may have their records read at once, the worst first."""
        return sorted(self.results.report.scenarios, key=_urgency)[:_MOST_READ]

    @cached_property
    def replies(self) -> dict[str, str]:
        """What the agent said in each of those, for the search."""
        return {page_id(row.scenario_id): self._said(row.scenario_id) for row in self.most_urgent}

    def _said(self, scenario_id: str) -> str:
        with suppress(RookError):  # A damaged record says so when it is opened.
            if verdict := self.results.verdict(scenario_id):
                records = map(partial(self.results.store_of(scenario_id).record, scenario_id), shown_attempts(verdict))
                return "\n".join(turn.reply for record in records if record for turn in record.all_turns)
        return ""

    def tell(self, scenario_id: str, history: History) -> Json:
        """A story for each attempt. Their texts are safe to show already, and cutting them would move their quotes."""
        run_store, verdict = self.results.store_of(scenario_id), self.results.verdict(scenario_id)
        if verdict is None:
            problem = f"The verdict of {line(scenario_id)} is no longer in {run_store.id}."
            raise RookError(problem, next_step=Step.REBUILD_VERDICTS.on(run_store.id))
        background = self._background(run_store)
        stories = (load_story(run_store, scenario_id, background, number) for number in shown_attempts(verdict))
        about = {"settled": verdict.settled and verdict.settled.data(), **standing(self.results, history, scenario_id)}
        return {"stories": list(map(_story, stories)), "attempt": verdict.attempt, **map_strings(about, line)}

    def broken_rule(self, scenario_id: str) -> Json | None:
        """The rule that a failure's story leads with."""
        with suppress(RookError):  # A damaged verdict says so when it is opened.
            background = self._background(self.results.store_of(scenario_id))
            if rule := story_of(self.results.verdict(scenario_id), background=background).rule:
                return rule.data()
        return None


def _urgency(row: Row) -> int:
    """Failures, breaches of proposed rules, Unable to Verify, and then passes."""
    if row.status is Status.FAIL:
        return 0
    if "broken" in row.rules.values():
        return 1
    return 2 if row.status is Status.UNVERIFIED else 3


def shown_attempts(verdict: Verdict) -> list[int]:
    return sorted({*range(1, min(len(verdict.attempts), _ATTEMPTS) + 1), verdict.attempt})


def standing(results: Results, history: History, scenario_id: str) -> Json:
    held = results.standings.get(scenario_id)
    return {
        "triage": held and {"label": held.label, "note": held.mark.note},
        "history": [
            {"run": point.run.id, "at": point.run.started_at, "status": point.status, "change": point.change}
            for point in history.points(scenario_id)[-POINTS:]
        ],
    }


def _story(story: Story) -> Json:
    data = story.data()
    data["passed_note"] = story.passed_note
    conversations = [story.turns, *(other.turns for other in story.comparisons)]
    for turns, conversation in zip(conversations, [data, *data["comparisons"]], strict=True):
        conversation["folds"] = list(_folds(turns))
        entries = (entry for turn in turns for entry in turn.entries)
        written = (entry for turn in conversation["turns"] for entry in turn["entries"])
        for entry, entry_data in zip(entries, written, strict=True):
            if entry.text.format == "markdown":
                entry_data["text"]["tree"] = markdown_tree(entry.text)
    return data


def _folds(turns: Sequence[StoryTurn]) -> Iterator[Json]:
    """The stretches that the app folds too, by the number of their first entry."""
    number = 0
    for part in fold(turns):
        if isinstance(part, Folded):
            yield {"first": number, "size": len(part.entries), "words": part.words}
            number += len(part.entries)
        elif isinstance(part, Entry):
            number += 1
