"""What is said to the agent in one attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from rook_tui.domain.job import AttemptCallbacks
from rook_tui.domain.record import Failure, Record, Turn
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.runner.attempt.evidence import EvidenceCollector
from rook_tui.runner.attempt.scrub import Scrubber
from rook_tui.targets.base import Conversation, Target


@dataclass
class Talk:
    target: Target
    scenario: Scenario
    callbacks: AttemptCallbacks
    record: Record
    evidence: EvidenceCollector
    scrubber: Scrubber

    async def hold(self, conversation: Conversation, root: Path) -> None:
        """The prior conversation, the scripted turns, then the simulated user. A turn that fails is the last."""
        attachments = [root / name for name in self.scenario.attachments]
        if missing := [name for name in self.scenario.attachments if not (root / name).is_file()]:
            message = f"The attachment `{missing[0]}` is not a file. Its path is relative to the workspace."
            self.record.failure = Failure(kind="never_ran", message=message, remedy="fix_input")
            return
        if self.scenario.prior_conversation and not await self._prior(conversation):
            return
        messages = self.scenario.messages
        total = max(len(messages), self.scenario.max_turns if self.callbacks.user else 0)
        for number in range(1, total + 1):
            scripted = number <= len(messages)
            said = messages[number - 1] if scripted else await self._simulated()
            if said is None:
                return
            files = attachments if number == len(messages) else []
            turn = await self._send(conversation, said, f"turn {number}/{total}", files)
            turn.simulated = not scripted
            self.record.turns.append(turn)
            if turn.failure:
                return

    async def _prior(self, main: Conversation) -> bool:
        conversation = replace(main, session=str(uuid4()), turns=[], memory={})
        messages = self.scenario.prior_conversation
        for number, message in enumerate(messages, 1):
            turn = await self._send(conversation, message, f"prior turn {number}/{len(messages)}")
            self.record.prior_turns.append(turn)
            if turn.failure and turn.failure.kind != "declined":
                text = f"The prior conversation did not finish: {turn.failure.message}"
                self.record.failure = Failure(kind="never_ran", message=text, remedy=turn.failure.remedy)
                return False
        return True

    async def _send(self, conversation: Conversation, message: str, label: str, files: Sequence[Path] = ()) -> Turn:
        self.evidence.begin_turn(label, message)
        turn = await self.target.send(conversation, message, files)
        self.evidence.end_turn(turn)
        # The target builds later requests from its own turns, so what is masked and added here goes on a copy.
        return turn.model_copy()

    async def _simulated(self) -> str | None:
        if self.callbacks.user is None:
            return None
        turns = [turn.model_copy(deep=True) for turn in self.record.turns]
        self.evidence.add_calls(turns, first=len(self.record.prior_turns))
        try:
            return await self.callbacks.user(self.scenario, [self.scrubber.model(turn) for turn in turns])
        except RookError as error:
            self.record.failure = Failure(kind="outcome_unknown", message=error.message)
            return None
