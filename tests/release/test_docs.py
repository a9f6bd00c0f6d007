"""The manual's examples load, parse and link to things that exist."""

import re
import shlex

import pytest

from rook_tui.commands.catalog import CATALOG
from rook_tui.domain.profile import Profile
from rook_tui.domain.scenario import Scenario
from rook_tui.store import profiles, scenarios
from rook_tui.store.documents import parse_model
from rook_tui.store.rules import parse_rules
from rook_tui.store.yaml_reader import parse_yaml
from tests.release.examples import PAGES, ROOT, blocks_of, name_of

BLOCKS = [(f"{name_of(page)}:{block.line}", block.language, block.body) for page in PAGES for block in blocks_of(page)]


def commands():
    for name, language, body in BLOCKS:
        if language in ("sh", "bash", "console", "yaml", ""):
            if language == "console":
                body = "\n".join(re.findall(r"^\$ .*", body.replace("\\\n", " "), re.M))
            pattern = r"(?:^|&& |; |\| |run: )\s*(?:\$ )?(?:\S*/)?rook (.*)"
            for line in re.findall(pattern, body.replace("\\\n", " "), re.M):
                words = shlex.shlex(re.sub(r"\$\{\{.*?\}\}", "1", line), posix=True, punctuation_chars=True)
                words.whitespace_split = True
                parts = [[]]
                for word in words:
                    parts.append([]) if word in ("&&", ";", "|", ">", "<", "<<", "||") else parts[-1].append(word)
                for part in [parts[0], *(part[1:] for part in parts[1:] if part[:1] == ["rook"])]:
                    yield pytest.param(part, id=f"{name} {' '.join(part)[:40]}")


@pytest.mark.parametrize("words", commands())
def test_each_command_parses(words):
    assert words == ["--version"] or CATALOG.parse(words).command.name.split()[0] in words


@pytest.mark.parametrize(
    ("name", "body"), [pytest.param(n, b, id=n) for n, language, b in BLOCKS if language == "yaml"]
)
def test_each_yaml_example_loads(name, body):
    data = parse_yaml(body, name)
    assert data
    if "goal" in data:
        assert parse_model(Scenario, body, name, scenarios.DIALECT, "id").criteria_count
    elif "rules" in data:
        assert parse_rules(body, name).rules
    elif "invoke" in data or (isinstance(data, dict) and "execute" in data.get("hooks", ())):
        assert parse_model(Profile, body, name, profiles.DIALECT, "id").kind


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_each_link_leads_somewhere(page):
    prose = re.sub(r"^ *```.*?^ *```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = (ROOT / "README.md").read_text()
    pages = [name_of(page) for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if page not in readme] == []
    command = next(line for line in readme.splitlines() if "bin/pytest" in line)
    assert command in (ROOT / ".ci/run").read_text()
