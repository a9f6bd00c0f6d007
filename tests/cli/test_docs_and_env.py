"""`docs`, `whoami`, `env show` and `env set --from`."""

import pytest

from rook_tui.store import manual
from tests.support.workspaces import http_profile, make_agent


@pytest.fixture
def pages(tmp_path, monkeypatch):
    texts = {
        "start": "# Begin\n[b]x[/b]\n",
        "how-to/guard": "# Guard an agent\n",
        "reference/guard": "# Guard\nshard\n",
    }
    for topic, text in texts.items():
        (path := tmp_path / "docs" / f"{topic}.md").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.setattr(manual, "shipped_folder", lambda name: tmp_path / name)
    return texts


def test_docs_lists_shows_and_searches_the_pages(pages, rook):
    def listed(*words):
        return [page["topic"] for page in rook("docs", *words, "--json").json["pages"]]

    assert listed() == list(pages)
    assert listed("guard") == ["how-to/guard", "reference/guard"]
    assert listed("SHARD") == ["reference/guard"]
    assert rook("docs", "Start").out == pages["start"]
    for words in (["../how-to/guard.md#top"], ["guard", "an", "agent"]):
        assert rook("docs", *words, "--json").json["text"] == pages["how-to/guard"]
    assert "`rook help sync` explains the command" in rook("docs", "sync").err


def test_the_real_manual_is_found(rook):
    assert rook("docs", "architecture").out.startswith("# Architecture\n")


@pytest.mark.parametrize("words", [["env", "set", "--from"], ["audit"], ["explore"]])
def test_the_home_of_a_user_who_does_not_exist_is_a_wrong_path_and_no_crash(rook, words):
    assert rook(*words, "~nobody-here/file", "--json").json["remedy"] == "fix_input"


def test_whoami_names_what_is_active_and_no_key(project, rook, monkeypatch):
    assert rook("whoami", "--json").json["workspace"] is None
    assert not (project / ".testmuai").exists()
    make_agent(project, profile=http_profile("http://127.0.0.1:1"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-c4nary")
    monkeypatch.setenv("GIT_COMMITTER_NAME", "Ada")
    monkeypatch.setenv("GIT_COMMITTER_EMAIL", "ada@example.invalid")
    shown = rook("whoami").out
    assert all(part in shown for part in ("Ada <ada@example.invalid>", "helper", "local", "ANTHROPIC_API_KEY"))
    assert "c4nary" not in shown


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# keys\r\nexport PIN=4821\r\nSHOP_URL='http://a.invalid/#x' # test\r\nDB_URL=pg://u:c4nary99@db/x\r\n",
        '{"PIN": 4821, "SHOP_URL": "http://a.invalid/#x", "DB_URL": "pg://u:c4nary99@db/x"}',
    ],
)
def test_values_are_kept_from_a_file_and_only_settings_are_shown(project, rook, content):
    def values(*words):
        return {entry["name"]: entry["value"] for entry in rook("env", "show", *words, "--json").json["variables"]}

    (project / "values").write_text(content)
    assert rook("env", "set", "--from", "values").out == "Kept PIN, SHOP_URL, DB_URL for this workspace.\n"
    assert values() == {"DB_URL": None, "PIN": None, "SHOP_URL": "http://a.invalid/#x"}
    assert not any(secret in rook("env", "show").out for secret in ("4821", "c4nary"))
    assert values("PIN", "--reveal") == {"PIN": "4821"}


@pytest.mark.parametrize(
    ("content", "said"),
    [("A=1\n\nc4nary words\n", "values:3:"), ('{"A": ["c4nary"]}', "value of A"), ("# none\n", "no variable")],
)
def test_a_file_with_a_bad_line_keeps_nothing_and_is_not_quoted(project, rook, content, said):
    (project / "values").write_text(content)
    refused = rook("env", "set", "--from", "values")
    assert said in refused.err
    assert "c4nary" not in refused.err
    assert rook("env", "list", "--json").json["variables"] == []


@pytest.mark.parametrize("value", ["pg://u:pw@db/x", "u:pw@tcp(db)/x", "Server=db;Pwd=pw"])
def test_a_short_password_inside_an_address_is_hidden(project, rook, value):
    rook("env", "set", "DB_HOST", value)
    assert rook("env", "show", "--json").json["variables"][0]["hidden"]
