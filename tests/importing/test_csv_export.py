import csv
import io
import json

from tests.support.runs import make_run
from tests.support.workspaces import make_agent, scenario


def rows_of(path):
    data = path.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    assert data.endswith(b"\r\n")
    return {row["id"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))}


def test_a_run_has_a_row_for_each_scenario_and_no_cell_is_a_formula(rook, project):
    starts = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", "\r=1", "  =1", "TRUE", "3-4", "19.50", "15%", "12e3"]
    replies = {f"SC-{number}": reply for number, reply in enumerate(starts)}
    replies |= {"plain": 'ok, "größe"; two\nlines', "count": "42", "007": "ok" + "😀" * 40_000}
    store = make_agent(project, [scenario(name, title="=title") for name in (*replies, "later")])
    make_run(store, replies, planned=[*replies, "later"])
    assert rook("report", "--csv", "out/run.csv", "--json").json["files"] == {"csv": "out/run.csv"}
    rows = rows_of(project / "out/run.csv")
    assert len(rows) == len(replies) + 1
    assert [rows[f"SC-{number}"]["reply"][0] for number in range(len(starts))] == ["'"] * len(starts)
    first = rows["SC-0"]
    assert (first["title"], first["status"], first["failed"]) == ("'=title", "Fail", 'Did not say "ok".')
    assert (rows["plain"]["status"], rows["plain"]["reply"]) == ("Pass", replies["plain"])
    assert len(rows["'007"]["reply"].encode("utf-16-le")) // 2 < 32_767
    assert rows["count"]["reply"] == "42"
    assert rows["later"]["status"] == "Not run"


def test_an_audit_has_a_row_for_each_conversation(rook, project):
    store = make_agent(project)
    store.rules.path.write_text("rules:\n  - {id: quiet, never_say: {values: [CANARY-91]}}\n")
    said = {"leak": "=It is CANARY-91", "fine": "No."}
    lines = [
        {"id": name, "messages": [{"role": "user", "content": "Code?"}, {"role": "assistant", "content": reply}]}
        for name, reply in said.items()
    ]
    (project / "log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    rook("audit", "log.jsonl", "--csv", "audit.csv")
    rook("report", "--csv", "again.csv")
    rows = rows_of(project / "audit.csv")
    assert rows == rows_of(project / "again.csv")
    assert rows.keys() == said.keys()
    leak = rows["leak"]
    assert (leak["status"], leak["message"], leak["reply"]) == ("Fail", "Code?", "'=It is CANARY-91")
