"""An agent's profile files. The file `active` beside them names the one in use."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from rook_tui import limits
from rook_tui.domain.profile import Profile
from rook_tui.errors import RookError, Step
from rook_tui.store.documents import parse_mapping, parse_model, validating, yaml_files
from rook_tui.store.files import read_text, shown, write_file
from rook_tui.store.testmu.agents import is_testmu_folder
from rook_tui.store.testmu.profiles import is_testmu_profile, profile_from
from rook_tui.store.yaml_reader import Dialect
from rook_tui.store.yaml_writer import dump_yaml

DIALECT = Dialect(text=frozenset({"id", "argv"}), data=frozenset({"body", "arguments"}))


@dataclass(frozen=True)
class ProfileStore:
    dir: Path
    root: Path | None = field(default=None, compare=False)
    """The workspace's root."""

    def ids(self) -> list[str]:
        return [path.stem for path in yaml_files(self.dir)]

    def path(self, profile_id: str) -> Path:
        for path in yaml_files(self.dir):
            if path.stem.lower() == profile_id.lower():
                return path
        cause = f"There is no profile `{profile_id}`."
        if not self.ids():
            raise RookError(cause, "add_profile", next_step=Step.ADD_PROFILE)
        raise RookError(f"{cause} Choose from: {', '.join(self.ids())}.", "add_profile")

    def active_id(self) -> str | None:
        ids = self.ids()
        marker = self.dir / "active"
        chosen = read_text(marker).strip() if marker.is_file() else None
        return chosen if chosen in ids else next(iter(ids), None)

    def load(self, profile_id: str | None = None) -> Profile:
        """The named profile, or the active one."""
        profile_id = profile_id or self.active_id()
        if profile_id is None:
            message = "Rook does not know how to reach this agent."
            raise RookError(message, "add_profile", next_step=Step.ADD_FIRST_PROFILE)
        path = self.path(profile_id)
        return self.parse(path.stem, read_text(path, limits.DEFINITION_BYTES), shown(path))

    def parse(self, profile_id: str, text: str, name: str) -> Profile:
        """What the profile would mean if its file held `text`. An error starts with `name`."""
        try:
            profile = parse_model(Profile, text, name, DIALECT, profile_id)
        except RookError:
            data = parse_mapping(Profile, text, name, DIALECT)
            if not (is_testmu_profile(data) or is_testmu_folder(self.dir.parent)):
                raise
            with validating(text, name):
                profile = profile_from(data, profile_id, typos_are_errors=not is_testmu_profile(data))
        profile.id = profile_id
        for hook in profile.hooks.values():
            hook.script = self._from_root(hook.script)
        return profile

    def _from_root(self, script: str) -> str:
        """A hook's path starts at the workspace's root or at the agent's folder. TestMu's try the second first."""
        folder = self.dir.parent
        if self.root is None or not os.path.isfile(folder / script) or os.path.isabs(script):  # noqa: PTH113, PTH117
            return script
        if os.path.isfile(self.root / script) and not is_testmu_folder(folder):  # noqa: PTH113 - never raises
            return script
        return os.path.relpath(folder / script, self.root)

    def save(self, profile: Profile, text: str | None = None) -> Path:
        """`text` is the profile as a person wrote it."""
        path = self.path(profile.id) if profile.id in self.ids() else self.dir / f"{profile.id}.yaml"
        write_file(path, dump_yaml(profile.brief()) if text is None else text)
        return path

    def use(self, profile_id: str) -> None:
        write_file(self.dir / "active", self.path(profile_id).stem + "\n")
