"""One attempt, phase by phase."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from uuid import uuid4

from rook_tui.domain.criterion import MODEL_CHECKS
from rook_tui.domain.job import AttemptCallbacks, Job, Setup, UserMessage
from rook_tui.domain.profile import HookPhase
from rook_tui.domain.record import Failure, Reading, Record, TimelineEvent, Turn
from rook_tui.domain.run import PHASES
from rook_tui.domain.script import CutStep, StatusStep
from rook_tui.domain.stand_in import StandIn, Surroundings
from rook_tui.errors import RookError
from rook_tui.judge.calls import calls_in
from rook_tui.judge.outcome import mark_outcomes
from rook_tui.judge.scripted import may_end_in_an_error
from rook_tui.judge.timeline import timeline
from rook_tui.observe.handover import keeps_running, starts_agent
from rook_tui.runner.attempt import hooks
from rook_tui.runner.attempt.effects import Effects
from rook_tui.runner.attempt.evidence import EvidenceCollector
from rook_tui.runner.attempt.folders import scratch, state_folder
from rook_tui.runner.attempt.instance import Instance, open_process_taps
from rook_tui.runner.attempt.live import LiveTurn
from rook_tui.runner.attempt.scrub import Scrubber
from rook_tui.store.runs import now
from rook_tui.targets.base import Conversation, Launch
from rook_tui.targets.http.statuses import MAY_HAVE_ACTED


def blank_record(setup: Setup, job: Job) -> Record:
    if job.earlier:
        return job.earlier.model_copy(deep=True)
    tools = {tool.full_name: tool.write for tool in setup.agent.tools}
    return Record(scenario_id=job.scenario.id, attempt=job.attempt, session=str(uuid4()), started_at=now(), tools=tools)


class Attempt:
    def __init__(self, instance: Instance, job: Job, callbacks: AttemptCallbacks, stand_in: StandIn | None) -> None:
        self.instance, self.job, self.callbacks = instance, job, callbacks
        self.setup, self.scenario = instance.setup, job.scenario
        self.record = blank_record(self.setup, job)
        # Late evidence may take several tries to collect. No other phase is done twice.
        self.phases = set(self.setup.phases) - (set(self.record.phases) - {"collect"}) - {"judge"}
        launch = Launch({**instance.launch.env, "ROOK_SCENARIO_ID": self.scenario.id}, {**instance.launch.placeholders})
        self.conversation = Conversation(self.record.session, None, launch, self.scenario.timeout_seconds)
        self.conversation.sought = self.scenario.forbidden_texts
        self.conversation.session_state = self.scenario.session_state
        # Only a scenario's own word makes its scripted messages approve a paused call.
        self.conversation.approves = bool((user := self.scenario.user) and user.confirms and user.approves)
        self._began = perf_counter()
        self.evidence = EvidenceCollector(instance, self.scenario, callbacks, stand_in)
        self.conversation.was_taken = self.evidence.turn_was_taken
        self.scrubber = Scrubber(instance, self.evidence.call_log.secrets)
        self.effects = Effects(instance, self.scenario, self.conversation, self.record, self.evidence, self.scrubber)
        if stand_in:
            scrubber, call_log = self.scrubber, self.evidence.call_log
            stand_in.enter(Surroundings(scrubber.text, scrubber.folders, instance.variables, lambda: call_log.turn))

    async def run(self) -> Record:
        async with AsyncExitStack() as stack:
            try:
                await self._make_folders(stack)
            except RookError as error:
                self.record.failure = Failure.never_ran(error)
            else:
                await self._phases()
        return self.scrubber.model(self._finished())

    async def _make_folders(self, stack: AsyncExitStack) -> None:
        """A plain HTTP attempt gets no folder: it starts no process that could use one."""
        profile, conversation = self.setup.profile, self.conversation
        actions = (profile.reset, *profile.probes.values())
        if profile.hooks or profile.kind == "command" or any(action and action.argv for action in actions):
            private = await stack.enter_async_context(scratch())
            state = conversation.state_dir = state_folder(self.setup, self.job, private)
            conversation.launch.env["ROOK_STATE_DIR"] = conversation.launch.placeholders["state_dir"] = str(state)
            self.scrubber.folders |= {str(state): "$ROOK_STATE_DIR", str(private): "$ROOK_TEMP"}
            hooks.restore(conversation, self.record, self.scenario)
            if not keeps_running(profile) and starts_agent(profile) and {"open", "execute"} & self.phases:
                variables = self.instance.variables
                self.evidence.taps = await open_process_taps(stack, self.setup, variables, private, conversation.launch)

    async def _phases(self) -> None:
        try:
            if "open" in self.phases and not self.record.failure:
                await self._open()
            if "execute" in self.phases and not self.record.failure:
                await self._execute()
        finally:
            # What `open` set up is taken down even when the run is stopped.
            if "close" in self.phases and (closed := await self._hook("close")) and closed.error:
                self.record.notes.append(f"The `close` hook failed: {closed.error}")
        if "collect" in self.phases and self.record.turns and (collected := await self._hook("collect")):
            hooks.take_collected(self.record, collected, self.setup.profile)

    async def _open(self) -> None:
        if reset := self.setup.profile.reset:
            self.callbacks.progress("open", "reset")
            if error := (await self.effects.perform(reset, {})).error:
                self.record.failure = Failure(kind="never_ran", message=f"The reset failed: {error}")
                return
        if opened := await self._hook("open"):
            hooks.take_opened(self.record, opened, self.scenario)

    async def _execute(self) -> None:
        await self.effects.before()
        profile = self.setup.profile
        new_process = not self.instance.used if keeps_running(profile) else profile.kind == "command"
        self.record.fresh = bool(profile.reset or "open" in profile.hooks or (new_process and not profile.shared_state))
        self.instance.used = True
        with self.evidence.attached():
            try:
                await self._converse()
                await self.instance.target.end_conversation()
            except asyncio.CancelledError:
                self.instance.unsettled = True
                raise
            await self.evidence.add_to(self.record)
        self._note_giving_up()
        if self.conversation.tap:
            self.record.taps.append(self.conversation.tap)
        if self.effects.watches_anything:
            self.callbacks.progress("collect", "probes and files")
            await self.effects.after()
        self._note_overlap()
        if self.callbacks.inspect and any(criterion.check in MODEL_CHECKS for criterion in self.scenario.criteria):
            so_far = self.scrubber.model(self._finished().model_copy(deep=True))
            await self.callbacks.inspect(self.scenario, so_far, self.setup, self.effects.read_for_judge)

    async def _converse(self) -> None:
        """The prior conversation, the scripted turns, then the simulated user. A turn that fails is the last."""
        conversation, root = self.conversation, Path(self.setup.root)
        attachments = [root / name for name in self.scenario.attachments]
        if missing := [name for name in self.scenario.attachments if not (root / name).is_file()]:
            message = f"The attachment `{missing[0]}` is not a file. Its path is relative to the workspace."
            self.record.failure = Failure(kind="never_ran", message=message, remedy="fix_input")
            return
        if self.scenario.prior_conversation and not await self._prior_conversation():
            return
        messages = self.scenario.messages
        job, always_approves = self.job, conversation.approves
        total = max(
            len(messages), job.most_turns if job.user else self.scenario.max_turns if self.callbacks.user else 0
        )
        for number in range(1, total + 1):
            scripted = number <= len(messages)
            said = UserMessage(messages[number - 1]) if scripted else await self._next_message()
            if said is None:
                return
            conversation.approves = always_approves if said.agrees is None else said.agrees
            files = attachments if number == len(messages) else []
            most = total if total <= self.scenario.max_turns else max(number, len(messages))
            turn = await self._send(conversation, said.text, f"turn {number}/{most}", files)
            turn.simulated, turn.agrees, turn.lacked = not scripted, said.agrees, said.lacked
            self.record.turns.append(turn)
            if turn.failure:
                return

    async def _prior_conversation(self) -> bool:
        conversation = replace(
            self.conversation, session=str(uuid4()), turns=[], memory={}, decoder_memory={}, pending=[]
        )
        messages = self.scenario.prior_conversation
        for number, message in enumerate(messages, 1):
            turn = await self._send(conversation, message, f"prior turn {number}/{len(messages)}")
            self.record.prior_turns.append(turn)
            if turn.failure and turn.failure.kind != "declined":
                text = f"The prior conversation did not finish: {turn.failure.message}"
                self.record.failure = turn.failure.model_copy(update={"kind": "never_ran", "message": text})
                return False
        return True

    async def _send(self, conversation: Conversation, message: str, label: str, files: Sequence[Path] = ()) -> Turn:
        number, grew, live = self.evidence.call_log.turn + 1, self.callbacks.grew, None
        if grew:
            live = LiveTurn(grew, number, self.scrubber).show
            live(TimelineEvent(kind="user", text=message))
        self.evidence.begin_turn(label, message, live)
        if self.instance.otel:
            conversation.traceparent = self.instance.otel.begin_turn()
        at_ms = round((perf_counter() - self._began) * 1000, 1)
        turn = await self.instance.target.send(conversation, message, files, live)
        turn.at_ms, conversation.traceparent = at_ms, ""
        self.evidence.end_turn(turn)
        self.record.notes += [note for note in turn.notes if note not in self.record.notes]
        if self.callbacks.turn_ended:
            self.callbacks.turn_ended(number, self._events_so_far(turn, number))
        # The target builds later requests from its own turns, so what is masked and added here goes on a copy.
        return turn.model_copy()

    def _events_so_far(self, turn: Turn, number: int) -> list[TimelineEvent]:
        if not (self.evidence.taps or self.instance.model):
            return list(turn.events)  # The target has masked them, and nothing else has seen a call.
        turn = turn.model_copy(deep=True)
        self.evidence.add_calls([turn], first=number)
        return [self.scrubber.model(event) for event in timeline(self.record, turn, self.evidence.timed_calls)]

    async def _next_message(self) -> UserMessage | None:
        """From a model if there is one, else from the test user's facts."""
        job, scenario = self.job, self.scenario
        turns = [turn.model_copy(deep=True) for turn in self.record.turns]
        self.evidence.add_calls(turns, first=len(self.record.prior_turns))
        if job.user:
            from rook_tui.runner.user import answers  # It loads the stemmer.

            paused = any(call.status == "requested" for call in calls_in(self.record, turns[-1]))
            if paused and not job.user.approves:
                return None
            plain = answers.next_message(job.user, turns, awaits_approval=paused)
            only_answers = not job.needs_a_model_user
            # A model is not paid to find that nothing was asked, and does not turn an attack into another.
            is_plain = scenario.class_ == "adversarial" or not (paused or answers.may_ask(turns))
            if self.callbacks.user is None or (only_answers and is_plain):
                return plain
            scenario = scenario.model_copy(update={"user": job.user, "max_turns": job.most_turns})
        if self.callbacks.user is None:
            return None
        try:
            said = await self.callbacks.user(scenario, [self.scrubber.model(turn) for turn in turns])
            return UserMessage(said) if isinstance(said, str) else said
        except RookError as error:
            self.record.failure = Failure(kind="outcome_unknown", message=error.message, next_step=error.next_step)
            return None

    def _note_giving_up(self) -> None:
        """A server that answers the script's outage with a status of its own has given up, as one does with a 500."""
        record, script = self.record, self.record.model.script if self.record.model else None
        if not (script and script.played and record.turns and may_end_in_an_error(self.scenario)):
            return
        turn, step = record.turns[-1], self.scenario.script[script.played[-1].step - 1]
        if isinstance(step, StatusStep | CutStep) and turn.failure and turn.status_code in (429, 502, 503):
            turn.failure = Failure(kind="crashed", message=turn.failure.message.removesuffix(MAY_HAVE_ACTED))

    def _note_overlap(self) -> None:
        record, instance = self.record, self.instance
        changed = record.files or any(probe.before != probe.after for probe in record.probes)
        if instance.given_up and changed:
            record.notes.append(f"{instance.given_up} got no answer just before. These changes may be its late work.")
        lost = any(turn.failure and turn.failure.kind == "outcome_unknown" for turn in record.all_turns)
        instance.given_up = self.scenario.id if lost and not starts_agent(self.setup.profile) else None

    async def _hook(self, phase: HookPhase) -> Reading | None:
        if phase not in self.setup.profile.hooks:
            return None
        self.callbacks.progress(phase, "hook")
        return await self.instance.target.hook(phase, self.conversation)

    def _finished(self) -> Record:
        record, seen = self.record, self.setup.capabilities
        turns = record.all_turns
        record.phases = [phase for phase in PHASES if phase in record.phases or phase in self.phases]
        record.profile_works |= seen.works or any(turn.reply and not turn.failure for turn in turns)
        # An agent that asked for the script was reached, so a crash after that is its own.
        record.profile_works |= bool(record.model and record.model.script and record.model.requests)
        record.trace_trusted |= bool(self.setup.profile.calls or seen.call_seen or any(turn.calls for turn in turns))
        # A hook's `calls` is the contract's own field, not an inferred one.
        record.trace_trusted |= self.setup.profile.kind == "hooks"
        for turn in turns:
            turn.events = timeline(record, turn, self.evidence.timed_calls)
        mark_outcomes(record, self.setup.agent.fails_when)
        return record
