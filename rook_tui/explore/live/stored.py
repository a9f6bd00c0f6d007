"""The folder `live` beside agent.yaml: the findings, and each prompt as a file whose lines a rule can cite."""

import shutil
from pathlib import Path

from rook_tui.domain.live import LiveFindings
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import FORMAT, read_model, write_yaml
from rook_tui.store.files import write_file
from rook_tui.text.strings import slug

FOLDER = "live"
FINDINGS = "findings.yaml"


def load_findings(store: AgentStore) -> LiveFindings | None:
    path = store.dir / FOLDER / FINDINGS
    return read_model(LiveFindings, path) if path.is_file() else None


def save_findings(store: AgentStore, findings: LiveFindings) -> None:
    folder = store.dir / FOLDER
    write_yaml(folder / FINDINGS, {"format": FORMAT, **findings.brief()})
    prompts = {folder / prompt_file(findings, seen.name): seen.prompt for seen in findings.agents if seen.prompt}
    for path, prompt in prompts.items():
        write_file(path, prompt + "\n")
    for path in set(folder.glob("*.md")) - prompts.keys():
        path.unlink(missing_ok=True)


def drop_findings(store: AgentStore) -> None:
    shutil.rmtree(store.dir / FOLDER, ignore_errors=True)


def prompt_file(findings: LiveFindings, name: str) -> str:
    alike = [seen.name for seen in findings.agents if _stem(seen.name) == _stem(name)]
    return f"{_stem(name)}{f'-{alike.index(name) + 1}' if alike.index(name) else ''}.md"


def _stem(name: str) -> str:
    return slug(name, "prompt")


def cited_folder(store: AgentStore, root: Path) -> str:
    """As a `source` names it."""
    return (store.dir / FOLDER).relative_to(root).as_posix()
