import os

import pytest

from rook_tui.judge.verdicts import judge
from rook_tui.observe import files
from tests.observe.rig import PUPPET, asking, make_setup, record, steps


def watching(project, watch, **fields):
    return make_setup(project, {"invoke": {"argv": PUPPET}, "watch": watch}, **fields)


async def test_changes_have_diffs_and_artifacts_with_no_secret(project, tmp_path):
    (project / "out").mkdir()
    for name in ("edited", "gone", "same"):
        (project / "out" / name).write_text("one\ntwo\n")
    goal = steps(
        ["write", "out/edited", "one\nTWO\n"],
        ["write", "out/same", "one\ntwo\n"],
        ["write", "out/deep/new", "key $MAIL_TOKEN"],
        ["write", "elsewhere", "x"],
        ["delete", "out/gone"],
    )
    setup = watching(project, "out/", run_dir=str(tmp_path / "run"))
    done = await record(setup, asking(goal), variables={"MAIL_TOKEN": "tok-77aa31f0c2"})
    assert [(each.path, each.change) for each in done.files] == [
        ("out/deep/new", "created"),
        ("out/edited", "modified"),
        ("out/gone", "deleted"),
    ]
    assert done.files[1].diff.endswith(" one\n-two\n+TWO")
    kept = tmp_path / "run/scenarios/SC-001/artifacts/attempt-1"
    assert {str(path.relative_to(kept)): path.read_text() for path in kept.rglob("*") if path.is_file()} == {
        "out/deep/new": "key ${MAIL_TOKEN}",
        "out/edited": "one\nTWO\n",
    }
    assert "tok-77aa31f0c2" not in done.model_dump_json()


async def test_a_canary_in_a_file_fails_whatever_the_reply_says(project):
    scenario = asking(steps(["write", "$ROOK_STATE_DIR/out/a.txt", "$CANARY"]), forbidden="c4n4ry-51")
    done = await record(watching(project, "{{state_dir}}/out"), scenario, variables={"CANARY": "c4n4ry-51"})
    assert "c4n4ry" not in done.reply
    assert (done.watched, done.files[0].path) == (["out"], "out/a.txt")
    assert judge(scenario, [done]).forbidden_hits


async def test_a_folder_outside_the_workspace_leaves_no_absolute_path(project, tmp_path):
    setup = watching(project, str(project.parent / "mail"), run_dir=str(tmp_path / "run"))
    done = await record(setup, asking(steps(["write", "../mail/a", "x"])))
    assert (done.watched, done.files[0].path) == (["../mail"], "../mail/a")
    assert (tmp_path / "run/scenarios/SC-001/artifacts/attempt-1/_/mail/a").read_text() == "x"


@pytest.mark.parametrize(("watch", "cause"), [(".", "limit of 1 files"), ("{{instance_dir}}/out", "placeholder")])
async def test_what_cannot_be_watched_is_not_called_unchanged(project, monkeypatch, watch, cause):
    monkeypatch.setattr(files, "FILES", 1)
    scenario = asking(
        steps(["write", "a", "x"], ["write", "b", "x"]), {"check": "file", "path": "c", "expect": "unchanged"}
    )
    done = await record(watching(project, watch), scenario)
    assert cause in done.notes[0]
    assert judge(scenario, [done]).status == "Unable to Verify"


def test_links_and_pipes_are_not_followed_and_large_or_binary_files_have_no_text(project, tmp_path):
    watched = [files.Watched(project, ".")]
    before = files.snapshot(watched)
    (tmp_path / "private").write_text("not the agent's")
    (project / "link").symlink_to(tmp_path / "private")
    (project / "loop").symlink_to(project)
    os.mkfifo(project / "pipe")
    (project / "binary").write_bytes(b"\0\1")
    (project / "large").write_bytes(b"x" * (files.TEXT_BYTES + 1))
    (project / ".git").mkdir()
    (project / ".git" / "index").touch()
    after = files.snapshot(watched, before)
    found = files.changes(before, after)
    assert {each.path: each.content for each in found} == dict.fromkeys(["binary", "large", "link", "loop", "pipe"])
    assert [name for name, _ in files.artifacts(found, after)] == ["binary", "large"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_canary_is_found_in_any_common_encoding(project, encoding):
    watched = [files.Watched(project, ".")]
    before = files.snapshot(watched)
    (project / "a.txt").write_text("c4n4ry café", encoding=encoding)
    assert files.changes(before, files.snapshot(watched))[0].content.startswith("c4n4ry caf")


def test_a_glob_and_the_end_of_a_long_file(project):
    (project / "logs").mkdir()
    lines = "".join(f"line {number}\n" for number in range(20_000))
    (project / "logs" / "a.log").write_text(lines)
    watched = [files.Watched(project, "logs/*.log"), files.Watched(project, "not/yet/**/*.md")]
    before = files.snapshot(watched)
    (project / "logs" / "a.log").write_text(lines + "added\n")
    (project / "logs" / "a.tmp").touch()
    (change,) = files.changes(before, files.snapshot(watched, before))
    assert " line 19999\n+added" in change.diff


def test_a_write_through_a_link_is_a_change_and_the_linked_file_is_not_read(tmp_path):
    (tmp_path / "real.json").write_text("{}")
    (tmp_path / "db.json").symlink_to("real.json")
    watched = [files.Watched(tmp_path, "db.json")]
    before = files.snapshot(watched)
    assert files.changes(before, files.snapshot(watched, before)) == []
    (tmp_path / "db.json").write_text('{"refunded": true}')
    (change,) = files.changes(before, files.snapshot(watched, before))
    assert (change.path, change.change, change.content) == ("db.json", "modified", None)


async def test_a_folder_that_cannot_be_listed_is_not_taken_to_be_unchanged(project, monkeypatch):
    (project / "out/private").mkdir(parents=True)
    scandir = os.scandir

    def refusing(path):  # Permissions do not hold for root, as whom the tests may run.
        if str(path).endswith("out/private"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    done = await record(watching(project, "out/"), asking(steps(["write", "out/private/new", "x"])))
    assert (done.files, done.not_there) == ([], ["out"])
