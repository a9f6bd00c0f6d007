"""The reference pages say what the declarations say."""

import pytest
from pydantic import create_model

from rook_tui.commands.catalog import CATALOG
from rook_tui.commands.spec import Param
from rook_tui.domain.user import User
from tests.manual import tables
from tests.manual.declarations import UndescribedError
from tests.manual.file_keys import keys
from tests.manual.reference import MARKED, PAGES, PARTS, regenerated


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_is_up_to_date(page):
    stored = page.read_text()
    assert stored == regenerated(stored), f"{page.name} is stale. Run `python -m tests.manual.reference` and commit it."


def test_each_part_is_on_one_page():
    assert sorted(name for page in PAGES for name in MARKED.findall(page.read_text())) == sorted(PARTS)


def test_a_changed_table_is_put_back_and_the_written_text_is_kept():
    page = regenerated("Before.\n<!-- generated: exit-codes -->\n| 9 | Made up |\n<!-- end -->\nAfter.\n")
    assert page.startswith("Before.\n")
    assert page.endswith("<!-- end -->\nAfter.\n")
    assert "Made up" not in page
    assert "| 0 | The command did what was asked. |" in page


def test_each_command_shows_its_usage_and_names_all_of_its_options():
    written = tables.commands()
    for command in (command for section in CATALOG.sections.values() for command in section):
        assert f"`rook {command.usage}`" in written
        under_its_heading = written.partition(f"### rook {command.name}\n")[2].partition("\n##")[0]
        assert [p.spelling for p in command.params if p.flag and f"`{p.spelling}`" not in under_its_heading] == []


def test_a_key_with_no_description_is_refused():
    with pytest.raises(UndescribedError, match=r"Guest\.mood has no description"):
        keys(create_model("Guest", __base__=User, mood=(str, "")))


def test_a_flag_with_no_description_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "SHARED", (Param("--quiet", ""),))
    with pytest.raises(UndescribedError, match="`--quiet` of every command has no description"):
        tables.shared_flags()
