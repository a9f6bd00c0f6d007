"""Probes and watched files, read before the first turn and after the last."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from rook_tui.domain.action import Action
from rook_tui.domain.record import ProbeResult, Reading, Record
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.observe import files
from rook_tui.observe.probes import wanted
from rook_tui.runner.attempt.evidence import EvidenceCollector
from rook_tui.runner.attempt.instance import Instance
from rook_tui.runner.attempt.needs import probe_shape
from rook_tui.runner.attempt.scrub import Scrubber
from rook_tui.store.files import write_file
from rook_tui.store.runs import RunStore
from rook_tui.targets.base import Conversation
from rook_tui.text.template import fill


@dataclass
class Effects:
    instance: Instance
    scenario: Scenario
    conversation: Conversation
    record: Record
    evidence: EvidenceCollector
    scrubber: Scrubber
    _watched: list[files.Watched] = field(default_factory=list)
    _were_there: list[files.Watched] = field(default_factory=list)
    _files: files.Snapshot | None = None

    @property
    def watches_anything(self) -> bool:
        return bool(self.record.probes or self._files)

    async def before(self) -> None:
        probes = self.instance.setup.profile.probes
        self.record.probes = self.record.probes or wanted(self.scenario)
        for probe in self.record.probes:
            if probe.probe in probes:
                probe.before = await self._read(probe)
        if self.instance.setup.profile.watch:
            self._files = await self._snapshot()
            self._were_there = [entry for entry in self._watched if entry.exists]

    async def after(self) -> None:
        probes = self.instance.setup.profile.probes
        for probe in self.record.probes:
            if probe.probe in probes:
                probe.after = await self._read(probe)
                if probe.after == probe.before and (doubt := self._other_process(probes[probe.probe])):
                    probe.after = Reading(error=doubt)
        if self._files and (after := await self._snapshot()):
            self.record.watched = [watched.shown for watched in self._watched]
            self.record.files = await asyncio.to_thread(files.changes, self._files, after)
            # A folder that Rook made for this attempt is empty until the agent writes to it.
            root = Path(self.instance.setup.root)
            self.record.not_there = [
                entry.shown
                for entry in self._watched
                if entry in after.unlisted or (entry.base == root and not (entry.exists or entry in self._were_there))
            ]
            await asyncio.to_thread(files.search_unread, self.record.files, after, self.scenario.forbidden)
            await asyncio.to_thread(self._keep_artifacts, after)

    async def read_for_judge(self, name: str, arguments: dict[str, Any]) -> Reading:
        """A profile's probe, or `server.tool`. The caller has the user's permission."""
        server, _, tool = name.partition(".")
        if action := self.instance.setup.profile.probes.get(name):
            reading = await self.perform(action, arguments)
        elif tool:
            # The arguments come from a model, so they go in as values and are never expanded.
            slots = {key: f"argument_{number}" for number, key in enumerate(arguments)}
            action = Action(server=server, tool=tool, arguments={key: f"{{{{{slot}}}}}" for key, slot in slots.items()})
            reading = await self.perform(action, {slot: arguments[key] for key, slot in slots.items()})
        else:
            return Reading(error=f"There is no probe `{name}`.")
        if not reading.error and (doubt := self._other_process(action)):
            reading = Reading(error=doubt)
        self.record.probes.append(ProbeResult(probe=name, with_=arguments, after=reading))
        return self.scrubber.model(reading.model_copy(deep=True))

    async def perform(self, action: Action, values: Mapping[str, Any]) -> Reading:
        """A call to a tapped stdio server goes to the process that the agent uses."""
        taps = self.evidence.taps
        try:
            if not (taps and taps.mcp and action.server in taps.mcp.stdio and action.tool):
                return await self.instance.target.perform(action, self.conversation, values)
            arguments = fill(action.arguments, {**self._placeholders, **values}, self.instance.variables)
            seconds = self.instance.setup.profile.timeout_seconds
            return await taps.mcp.read(action.server, action.tool, arguments, seconds)
        except RookError as error:
            return Reading(error=error.message)

    @property
    def _placeholders(self) -> dict[str, str]:
        return {**self.conversation.launch.placeholders, "session": self.conversation.session}

    async def _read(self, probe: ProbeResult) -> Reading:
        setup = self.instance.setup
        if probe.probe not in setup.approved_probes:
            shape = probe_shape(probe.probe, setup.profile.probes[probe.probe])
            return Reading(error=f"it may write, and `{shape}` was not allowed")
        return await self.perform(setup.profile.probes[probe.probe], probe.with_)

    def _other_process(self, action: Action) -> str | None:
        """Why a reading may not be of the agent's state: a second process of its server has a memory of its own."""
        setup, taps = self.instance.setup, self.evidence.taps
        own = any(server.name == action.server and not server.url for server in setup.agent.servers)
        is_target = setup.profile.invoke is not None and setup.profile.invoke.server == action.server
        relay = taps.mcp.stdio.get(action.server or "") if taps and taps.mcp else None
        if not own or is_target or setup.profile.shared_state or (relay and relay.interceptor.used):
            return None
        return (
            f"The probe reached another process of `{action.server}` than the agent's. Hand the agent "
            "`{{mcp_config}}`, or set `shared_state: true` if the server keeps nothing in memory."
        )

    async def _snapshot(self) -> files.Snapshot | None:
        try:
            self._watched = self._watched or [self._locate(entry) for entry in self.instance.setup.profile.watch]
            return await asyncio.to_thread(files.snapshot, self._watched, self._files)
        except RookError as error:
            self.record.not_there = list(self.instance.setup.profile.watch)
            self.record.notes.append(f"No files were compared. {error.message}")
            return None

    def _locate(self, entry: str) -> files.Watched:
        base = Path(self.instance.setup.root)
        for name in ("state_dir", "instance_dir"):
            if entry.startswith(mark := f"{{{{{name}}}}}") and name in self._placeholders:
                base, entry = Path(self._placeholders[name]), entry.removeprefix(mark).lstrip("/")
        pattern = fill(entry, self._placeholders, self.instance.variables)
        if "{{" in pattern:
            raise RookError(f"`{entry}` under `watch:` has a placeholder that this kind of profile does not fill.")
        return files.Watched(base, pattern)

    def _keep_artifacts(self, after: files.Snapshot) -> None:
        if (run_dir := self.instance.setup.run_dir) is None:
            return
        # The requests that `same_effects_as` compares an attempt with come after it, under the same number.
        kept, number = RunStore(Path(run_dir)).folder(self.scenario.id) / "artifacts", self.record.attempt
        folders = (kept / f"attempt-{number}{f'.{pair}' if pair else ''}" for pair in count())
        folder = next(folder for folder in folders if not folder.exists())
        for name, content in files.artifacts(self.record.files, after):
            if (clean := self.scrubber.content(content)) is None:
                self.record.notes.append(f"{name} holds a secret, so it is not kept with the run.")
            else:
                parts = ("_" if part == ".." else part for part in Path(self.scrubber.text(name)).parts)
                write_file(folder.joinpath(*parts), clean)
