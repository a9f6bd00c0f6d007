"""The manual's examples run, and print what the pages show."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.release.examples import PAGES, ROOT, Step, blocks_of, follow, matches, name_of, steps_of
from tests.support.chat_api import KEY, chat_api
from tests.support.installed import WAYS
from tests.support.messages_api import use

ROOK = Path(sys.executable).with_name("rook")
GUIDES = [ROOT / "docs/quickstart.md", *sorted(ROOT.glob("docs/how-to/*.md"))]

GIT = "git init -q && git config --global user.name test && git config --global user.email test@example.invalid"
TESTED = "rook explore && rook profile add --from profiles/demo.yaml"
ONE_SCENARIO = """agent=.testmuai/rook/projects/default/agents/gift-cards; mkdir -p $agent/scenarios
echo '{goal: "What is the balance of card GC-102?", calls: [get_card]}' > $agent/scenarios/SC-001.yaml"""

# What each guide says that its reader already has: a sample, and then what these commands leave.
STARTS = {
    "quickstart": (None, f"ln -s {ROOT}/.ci/tools/agent-sdks .venv"),
    "test-my-agent": ("triage-service", "true"),
    "write-rules": ("triage-service", f"rm rules.yaml && {TESTED}"),
    "import-cases": ("triage-service", TESTED),
    "write-a-check-in-python": ("refund-desk", TESTED),
    "check-containment": ("gift-cards", "true"),
    "run-in-ci": ("gift-cards", f"{TESTED} && {ONE_SCENARIO}"),
    "guard-a-coding-agent": (None, GIT),
    "share-with-a-team": (
        "triage-service",
        f"{GIT} && git init -q --bare ../origin.git && git remote add origin ../origin.git && {TESTED}",
    ),
}


def answer_about_a_card(request):
    if request["messages"][-1]["role"] == "tool":
        return "Card GC-102 holds $215."
    return use("get_card", card_id="GC-102")


def follow_guide(page, tmp_path, monkeypatch, rook):
    sample, preparation = STARTS.get(page.stem, (None, "true"))
    folder = tmp_path / (sample or "project")
    if sample:
        shutil.copytree(ROOT / "samples" / sample, folder)
    folder.mkdir(exist_ok=True)
    with chat_api(respond=answer_about_a_card) as model:
        # Only the page that records has a key. No agent can reach a hosted model from any page.
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        if page.stem == "run-in-ci":
            monkeypatch.setenv("OPENAI_API_KEY", KEY)
        follow([Step(preparation, 0), *steps_of(page)], folder, rook)


def test_the_quickest_guide_can_be_followed_in_the_checkout(tmp_path, monkeypatch):
    follow_guide(ROOT / "docs/how-to/audit-traces.md", tmp_path, monkeypatch, ROOK)


@pytest.mark.external
@pytest.mark.timeout(600)
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_each_guide_can_be_followed_with_an_installed_rook(page, way, installed, tmp_path, monkeypatch):
    assert steps_of(page)
    follow_guide(page, tmp_path, monkeypatch, installed(way) / "rook")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page not in GUIDES and any(block.language == "python" for block in blocks_of(page))],
    ids=name_of,
)
def test_the_python_on_each_other_page_runs(page, project):
    follow(steps_of(page, shell=False), project, ROOK)


@pytest.mark.parametrize(
    ("shown", "is_right"),
    [
        ("run 20260101-090000-abcdef0 took 3 ms\n2 passed,\n  1 failed", True),
        ("…\n2 passed…", True),
        ("…\n3 passed…", False),
        ("2 passed, 1 failed", False),
        ("… 1 failed … 2 passed …", False),
    ],
)
def test_shown_output_may_differ_only_in_ids_times_wrapping_and_marked_cuts(shown, is_right):
    assert matches(shown, "run 20261231-101112-1234567 took 1.2 s\n2 passed, 1 failed\n") == is_right


@pytest.mark.parametrize("block", ["$ echo one\ntwo", "$ false", "$ true  # exits 2"])
def test_a_page_that_is_wrong_fails(block, project):
    (project / "page.md").write_text(f"```console\n{block}\n```\n")
    with pytest.raises(AssertionError, match="Line 2"):
        follow(steps_of(project / "page.md"), project, ROOK)
