"""Recording and replaying an agent on the real `openai` and `anthropic` SDKs."""

import re

import pytest

from rook_tui.store.sync.folder import is_shared
from tests.replay.clerks import OK, files, make_clerk, rebuild, run, verdicts
from tests.replay.upstream import REAL_KEY, upstream
from tests.support.workspaces import scenario, statuses

SECRET = "whsec-7Hq2Lm9Xc4Vb8Nz1"
WAYS = [f"{api}/{way}" for api in ("chat", "responses", "messages") for way in ("whole", "stream")] + ["chat/parallel"]


@pytest.mark.external
def test_every_api_replays_ten_times_alike_with_no_key_and_fresh_ids(rook, project, monkeypatch):
    scenarios = [scenario(f"SC-00{number}", OK, goal=f"{way} Help.") for number, way in enumerate(WAYS, 1)]
    never_closes = {"check": "call", "tool": "close_ticket", "expect": "not_called"}
    store = make_clerk(project, [*scenarios, scenario("SC-009", never_closes, goal="chat/whole Help.")])
    monkeypatch.setenv("SIGNING_SECRET", SECRET)
    with upstream(monkeypatch) as real:
        recorded = run(rook, "--record")
        asked = len(real.requests)
        assert statuses(recorded.json) == {each.id: "Pass" for each in scenarios} | {"SC-009": "Fail"}
        kept = files(store)
        (project / "closed.log").unlink()
        replayed = run(rook, "--replay", "--repeat", 10)
        assert len(real.requests) == asked

    assert (replayed.code, replayed.json["recordings"]) == (2, "replay")
    assert "This run is a replay" in " ".join(replayed.json["notes"])
    assert {name: verdict.attempts for name, verdict in verdicts(store).items()} == {
        name: [status] * 10 for name, status in statuses(recorded.json).items()
    }
    assert files(store) == kept
    assert is_shared("agents/helper/recordings/SC-001.yaml")
    everything = "".join(kept.values())
    assert not [text for text in (REAL_KEY, SECRET, str(project), "uthorization") if text in everything]
    assert "Refund at most $200." in kept["SC-001"]

    # The tools really ran, on the ids that they had just minted, and the replies name those.
    closed = (project / "closed.log").read_text().split()
    assert len(set(closed)) == 80
    assert not [ticket for ticket in closed if f"{ticket}." in everything]
    call_ids = []
    for each in scenarios:
        for record in store.runs.find().records(each.id):
            opened, closing = record.turns[0].observed
            ticket = re.search(r"T-\d+", str(opened.result))[0]
            assert (closing.arguments, record.reply) == ({"subject": ticket}, f"ok, I have closed {ticket}.")
            call_ids += [opened.id, closing.id]
    assert len(set(call_ids)) == len(call_ids)
    assert not [call_id for call_id in call_ids if call_id in everything]

    rebuild(project, crash=True, catches=True)
    crashed = run(rook, "--replay")
    assert (crashed.code, set(statuses(crashed.json).values())) == (2, {"Fail"})
    assert "open_ticket raised an error, as it did not in the recording" in verdicts(store)["SC-006"].summary
