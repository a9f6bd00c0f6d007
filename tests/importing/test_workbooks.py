from datetime import datetime, time
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.store.cell_formats import as_shown
from rook_tui.store.workbooks import read_workbook

MOMENT = datetime(2031, 3, 4, 15, 7, 9)


def test_a_value_is_the_text_that_its_format_shows():
    for value, number_format, text in [
        (4412.0, "General", "4412"),
        (0.1 + 0.2, "General", "0.3"),
        (7, "00000", "00007"),
        (19.5, "0.00", "19.50"),
        (2.675, "0.00", "2.68"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-5, "#,##0_);[Red](#,##0)", "(5)"),
        (-5, "0.0#", "-5.0"),
        (0.125, "0.0%", "12.5%"),
        (5550100, "000\\-0000", "555-0100"),
        (2025550100, "(000) 000-0000", "(202) 555-0100"),
        (12, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$12.00"),
        (True, "General", "TRUE"),
        (MOMENT, "dd/mm/yyyy", "04/03/2031"),
        (MOMENT, "yyyy\\-mm\\-dd hh:mm:ss", "2031-03-04 15:07:09"),
        (MOMENT, "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 4, 2031"),
        (time(15, 7), "h:mm AM/PM", "3:07 PM"),
        (MOMENT, "mm-dd-yy", None),
        (MOMENT, "[$-407]d mmmm yyyy", None),
        (0.5, "# ?/?", None),
        (12000, "0.00E+00", None),
    ]:
        assert as_shown(value, number_format) == text, number_format


def rewritten(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, change(data) if name.endswith("sheet1.xml") else data)


def test_formulas_merged_cells_and_regional_dates(tmp_path):
    book, path = Workbook(), tmp_path / "cases.xlsx"
    book.active.append(["billing", "=1+1", "=2+2", "#N/A", MOMENT])
    book.active.append([None, "second"])
    book.active.merge_cells("A1:A2")
    book.active["E1"].number_format = "mm-dd-yy"
    book.save(path)
    rewritten(path, lambda xml: xml.replace(b"<f>1+1</f><v />", b"<f>1+1</f><v>2</v>"))
    first, second = read_workbook(path)[0].rows
    assert first.cells == ["billing", "2", "", "", "2031-03-04 15:07:09"]
    assert "C1 is a formula whose result" in first.unread[2]
    assert "D1 shows #N/A" in first.unread[3]
    assert list(first.doubts) == [4]
    assert second.cells[:2] == ["billing", "second"]


def test_what_is_past_a_limit_or_no_workbook_is_refused(tmp_path, monkeypatch):
    book, path = Workbook(), tmp_path / "cases.xlsx"
    book.active["A5000"] = "far"
    book.save(path)
    monkeypatch.setattr(limits, "TABLE_CELLS", 1000)
    with pytest.raises(RookError, match="limit of 1,000 cells"):
        read_workbook(path)
    rewritten(path, lambda xml: xml + b" " * limits.IMPORT_BYTES)
    with pytest.raises(RookError, match="unpacked, it is larger"):
        read_workbook(path)
    path.write_text("goal,contains\n")
    with pytest.raises(RookError, match=r"not an \.xlsx workbook"):
        read_workbook(path)
