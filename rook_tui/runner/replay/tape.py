"""What a run that records and a run that replays have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rook_tui.domain.job import AttemptCallbacks, Job, Recorder, Setup
from rook_tui.domain.record import Record
from rook_tui.domain.recording import REVISION
from rook_tui.domain.run import Run
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.runner.known_secrets import known_secrets
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.runner.user.planning import user_for
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import content_version

if TYPE_CHECKING:
    from rook_tui.runner.model.roles import RunAssistant

_SENT = {"goal", "setup_messages", "prior_conversation", "plant", "max_turns"}


class Tape(ABC):
    """A run's dealings with the recordings. A scenario with a script has none."""

    def __init__(self, session: Session, store: AgentStore, setup: Setup, run: Run) -> None:
        self.session, self.setup, self.run = session, setup, run
        self.recordings = store.recordings
        self.today = datetime.now(UTC).date()
        self._secrets = known_secrets(session.home, session.workspace.root)

    @abstractmethod
    async def assistant(self, scenarios: Sequence[Scenario], *, required: bool) -> "RunAssistant | None": ...

    @abstractmethod
    async def attempt(self, recorder: Recorder, job: Job, callbacks: AttemptCallbacks) -> Record: ...

    @abstractmethod
    def judged(self, scenario: Scenario, records: Sequence[Record]) -> None:
        """Every attempt at the scenario has been made and judged."""

    @abstractmethod
    def close(self, verdicts: Sequence[Verdict]) -> None:
        """Puts on the run what is still to be recorded."""

    def redactor(self, scenario: Scenario, revision: int = REVISION) -> Redactor:
        """A value that the scenario forbids stays readable, as in a record: its file holds that already."""
        sought = scenario.forbidden_texts

        def mask(text: str) -> str:
            self._secrets.spare(sought)
            return self._secrets(text)

        return Redactor(self.setup.root, mask, revision)

    def sent(self, scenario: Scenario) -> dict[str, Any]:
        """Criteria are not part of it, so they can be edited with no new recording."""
        sent = scenario.model_dump(mode="json", include=_SENT, exclude_defaults=True)
        if user := user_for(scenario, self.setup.profile.user):
            sent["user"] = user.brief()
        if scenario.attachments:
            root = Path(self.setup.root)
            sent["attachments"] = {name: content_version(root, [name]) for name in scenario.attachments}
        redacted: dict[str, Any] = self.redactor(scenario).data(sent)
        return redacted
