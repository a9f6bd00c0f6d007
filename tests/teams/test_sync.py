import shutil
import subprocess

import pytest

from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.report.past_runs import load_history
from rook_tui.store.sync.upstream import Upstream
from rook_tui.store.triage import load_marks
from rook_tui.store.workspace import Workspace
from tests.support.runs import make_run
from tests.support.servers import free_port
from tests.support.workspaces import make_agent, scenario

REF = "refs/rook/default"
SHARED = "agents/helper/scenarios/SC-001.yaml"


def git(folder, *words, stdin=None):
    command = ["git", "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.invalid", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True, input=stdin).stdout.strip()


class Clone:
    def __init__(self, root, bare, rook, monkeypatch):
        git(root.parent, "clone", "-q", bare, root)
        self.root, self.store = root, Workspace(root).agent("helper")
        self.rook, self.monkeypatch = rook, monkeypatch

    def __call__(self, *words):
        self.monkeypatch.chdir(self.root)
        return self.rook(*words, "--json").json

    def state(self):
        return self("status")["state"]

    def write(self, scenario_id, goal):
        self.store.scenarios.save(scenario(scenario_id, goal=goal))

    def goals(self):
        return {key: each.goal for key, each in self.store.scenarios.load().scenarios.items()}


@pytest.fixture
def bare(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    git(tmp_path, "init", "-q", "--bare", "upstream.git")
    return tmp_path / "upstream.git"


@pytest.fixture
def ada(bare, tmp_path, rook, monkeypatch):
    clone = Clone(tmp_path / "ada", bare, rook, monkeypatch)
    make_agent(clone.root, [scenario("SC-001"), scenario("SC-002")])
    return clone


@pytest.fixture
def bob(ada, bare, tmp_path, rook, monkeypatch):
    """In step with Ada."""
    clone = Clone(tmp_path / "bob", bare, rook, monkeypatch)
    assert ada("sync")["ok"]
    assert clone("sync")["received"] == {"agent file": 1, "scenario": 2}
    return clone


def upstream_files(bare):
    return git(bare, "ls-tree", "-r", "--name-only", REF).split()


def test_two_clones_exchange_scenarios_triage_and_history(ada, bob):
    make_run(ada.store, {"SC-001": "no", "SC-002": "no"})
    assert (ada.state(), bob.state()) == ("ahead", "clean")
    ada("sync")
    assert (ada.state(), bob.state()) == ("clean", "behind")
    bob("sync")
    ada("triage", "SC-001", "accept")
    ada.write("SC-003", "from Ada")
    ada("sync")
    bob("triage", "SC-002", "dispute")
    assert make_run(bob.store, {"SC-001": "ok"}).changes.fixed == ["SC-001"]
    assert (bob.state(), bob("status")["conflicts"]) == ("diverged", [])
    assert bob("sync")["ok"]
    ada("sync")
    for clone in (ada, bob):
        assert clone.state() == "clean"
        assert clone.goals()["SC-003"] == "from Ada"
        assert {key: mark.state for key, mark in load_marks(clone.store).items()} == {
            "SC-001": "accepted",
            "SC-002": "disputed",
        }
        assert load_history(clone.store).sparkline("SC-001") == "█▁"


@pytest.mark.parametrize(
    ("keep", "goals"),
    [("ours", {"SC-001": "Bob's"}), ("theirs", {"SC-001": "Ada's"}), ("both", {"SC-001": "Ada's", "SC-004": "Bob's"})],
)
def test_a_conflict_loses_neither_side(ada, bob, bare, keep, goals):
    ada.write("SC-001", "Ada's")
    ada.write("SC-003", "new")
    ada("sync")
    bob.write("SC-001", "Bob's")
    head = git(bare, "rev-parse", REF)
    refused = bob("sync")
    assert (refused["ok"], refused["remedy"], refused["conflicts"]) == (False, "reconcile", [SHARED])
    assert (bob.state(), bob.goals()["SC-001"], git(bare, "rev-parse", REF)) == ("diverged", "Bob's", head)
    private = bob.store.dir.parents[1] / ".sync"
    assert "Ada's" in (private / "theirs" / SHARED).read_text()

    assert bob("sync", "--keep", keep)["ok"]
    ada("sync")
    assert ada.goals() == bob.goals() == {"SC-002": "SC-002", "SC-003": "new", **goals}
    kept = git(bare, "log", "-p", REF) + "".join(path.read_text() for path in private.glob(f"ours/*/{SHARED}"))
    assert "Ada's" in kept
    assert "Bob's" in kept


def test_the_same_mark_changed_on_both_sides_is_a_conflict(ada, bob):
    make_run(ada.store, {"SC-001": "no", "SC-002": "no"})
    ada("sync")
    bob("sync")
    ada("triage", "SC-001", "accept")
    ada("sync")
    bob("triage", "SC-001", "SC-002", "dispute")
    assert "the marks of SC-001)" in bob("sync")["error"]
    bob("sync", "--keep", "theirs")
    assert [mark.state for mark in load_marks(bob.store).values()] == ["accepted", "disputed"]


def test_a_deletion_travels_unless_the_other_side_edited_the_file(ada, bob):
    (ada.store.scenarios.dir / "SC-002.yaml").unlink()
    ada("sync")
    assert "Deleted here" in bob("sync")["notes"][0]
    assert list(bob.goals()) == ["SC-001"]
    (ada.store.scenarios.dir / "SC-001.yaml").unlink()
    ada("sync")
    bob.write("SC-001", "edited")
    assert "they deleted it" in bob("sync")["error"]


def test_the_branch_and_the_index_are_not_touched(ada, bare):
    (ada.root / "staged.txt").write_text("one")
    git(ada.root, "add", "staged.txt")
    git(ada.root, "commit", "-qm", "First")
    (ada.root / "staged.txt").write_text("two")
    git(ada.root, "add", "staged.txt")

    def seen():
        return (ada.root / ".git/index").read_bytes(), git(ada.root, "show-ref", "--head", "--heads")

    before = seen()
    assert (ada.state(), ada("sync")["ok"], seen()) == ("unsynced", True, before)
    assert git(bare, "for-each-ref", "--format=%(refname)") == REF
    assert ".sync" not in git(ada.root, "status", "--porcelain", "-uall")


def test_test_runs_records_and_links_stay_local(ada, bare, tmp_path):
    kept, trial = make_run(ada.store, {"SC-001": "ok"}), make_run(ada.store, {"SC-001": "ok"}, test=True)
    (tmp_path / "private.yaml").write_text("goal: private\nforbidden: x\n")
    (ada.store.scenarios.dir / "link.yaml").symlink_to(tmp_path / "private.yaml")
    ada("sync")
    assert any(kept.run_id in path for path in upstream_files(bare))
    assert not any("attempt" in path or "link" in path for path in upstream_files(bare))
    ada("sync", "--records")
    assert any("attempt-1.json" in path for path in upstream_files(bare))
    assert not any(trial.run_id in path for path in upstream_files(bare))
    assert ada.state() == "clean"


def test_scenarios_that_name_a_missing_feature_stop_it(ada, bare):
    for scenario_id in ("SC-003", "SC-004"):
        ada.store.scenarios.save(scenario(scenario_id, feature_id="F-009"))
    refused = ada("sync")
    assert [problem[:6] for problem in refused["problems"]] == ["SC-003", "SC-004"]
    assert "F-009, which helper lacks. Remove `feature_id`." in refused["error"]
    assert git(bare, "for-each-ref") == ""


def test_a_wiped_side_deletes_nothing_on_the_other(ada, bob, bare):
    run_id = make_run(ada.store, {"SC-001": "ok"}).run_id
    ada("sync")
    shutil.rmtree(ada.store.runs.dir / run_id)
    assert (ada.state(), ada("sync")["received"]) == ("clean", {})
    git(ada.root, "clean", "-fdq")
    assert ada("sync")["received"] == {"agent file": 1, "scenario": 2, "run": 1}
    git(bare, "update-ref", "-d", REF)
    assert bob("sync")["sent"] == {"agent file": 1, "scenario": 2}


def test_losing_a_race_to_push_takes_the_winners_work_and_tries_again(ada, bob, bare, monkeypatch):
    before = git(bare, "rev-parse", REF)
    ada.write("SC-003", "Ada's")
    ada("sync")
    winner, push = git(bare, "rev-parse", REF), Upstream.push
    git(bare, "update-ref", REF, before)

    async def overtaken(*arguments):
        git(bare, "update-ref", REF, winner)
        return await push(*arguments)

    monkeypatch.setattr(Upstream, "push", overtaken)
    bob.write("SC-004", "Bob's")
    result = bob("sync")
    assert (result["received"], result["sent"]) == ({"scenario": 1}, {"scenario": 1})
    assert sum("scenarios/" in path for path in upstream_files(bare)) == 4


def test_an_unreachable_remote_is_unknown_and_its_token_is_not_shown(ada, bob):
    git(ada.root, "remote", "remove", "origin")
    assert "no git remote" in ada("sync")["error"]
    refused = ada("sync", "--remote", f"http://ada:t0ken@127.0.0.1:{free_port()}/x.git")
    assert refused["remedy"] == "retry"
    assert "t0ken" not in refused["error"]
    git(bob.root, "remote", "set-url", "origin", bob.root / "gone.git")
    status = bob("status")
    assert (status["ok"], status["state"], status["agents"][0]["state"]) == (True, "unknown", "unknown")


def test_a_workspace_in_no_repository_can_name_a_remote(bob, project, rook, monkeypatch):
    monkeypatch.chdir(project)
    assert rook("sync", "--remote", "../upstream.git", "--json").json["received"]["scenario"] == 2
    assert rook("status", "--json").json["state"] == "clean"
    assert not any(str(project.parent) in path.read_text() for path in project.rglob("*.json"))


def plant(bare, files):
    git(bare, "read-tree", REF)
    for path, (mode, content) in files.items():
        blob = git(bare, "hash-object", "-w", "--stdin", stdin=content)
        git(bare, "update-index", "--add", "--cacheinfo", f"{mode},{blob},{path}")
    git(bare, "update-ref", REF, git(bare, "commit-tree", git(bare, "write-tree"), "-p", REF, "-m", "Planted"))


def test_only_rooks_own_files_are_taken(bob, bare):
    plant(bare, {"agents/helper/hook.sh": (100755, "x"), "agents/helper/scenarios/l.yaml": (120000, "../agent.yaml")})
    assert bob("sync")["received"] == {}
    bob.write("SC-003", "new")
    bob("sync")
    assert "agents/helper/hook.sh" in upstream_files(bare)


def test_a_newer_format_upstream_is_refused(bob, bare):
    plant(bare, {"rook.json": (100644, '{"format": 99}')})
    assert bob("sync")["remedy"] == "update"


def test_rules_settled_verdicts_and_recordings_are_shared(ada, bob):
    names = ["rules.yaml", "settled/0123.yaml", "recordings/SC-001.yaml"]
    for name in names:
        (ada.store.dir / name).parent.mkdir(exist_ok=True)
        (ada.store.dir / name).write_text("format: 1\n")
    ada("sync")
    bob("sync")
    assert [name for name in names if (bob.store.dir / name).is_file()] == names


def test_a_run_is_shared_with_the_rules_that_it_was_judged_by(ada, bob):
    make_run(ada.store, {"SC-001": "ok"})
    ada.store.runs.find().rules.save(Rulebook(rules=[Rule(id="no-deletes", tool="delete", never=True)]))
    ada("sync")
    bob("sync")
    assert bob.store.runs.find().rules.load().get("no-deletes")


def test_one_agent_is_synced_alone_and_the_others_changes_wait(ada, bob):
    other = make_agent(ada.root, [scenario("SC-001")], agent_id="other")
    ada.write("SC-001", "changed by Ada")
    assert ada("sync", "--agent", "other")["sent"] == {"agent file": 1, "scenario": 1}
    assert [agent["id"] for agent in ada("status", "--agent", "helper")["agents"]] == ["helper"]
    assert (ada("status", "--agent", "helper")["state"], ada("status", "--agent", "other")["state"]) == (
        "ahead",
        "clean",
    )
    ada("sync")
    assert bob("sync", "--agent", "other")["received"] == {"agent file": 1, "scenario": 1}
    assert bob.goals()["SC-001"] == "SC-001"
    # Each agent is compared with its own last sync, so neither of these is a conflict, and nothing is undone.
    other.scenarios.save(scenario("SC-001", goal="later"))
    ada("sync")
    assert bob("sync")["sent"] == {}
    assert bob.goals()["SC-001"] == "changed by Ada"
    assert Workspace(bob.root).agent("other").scenarios.load().get("SC-001").goal == "later"
    assert bob("sync", "--agent", "nobody")["remedy"] == "agent_missing"
