from rook_tui.domain.record import Call
from rook_tui.text.strings import storable
from tests.support.workspaces import scenario
from tests.tui.library import REFUSES, add_run
from tests.tui.user import opened

HOSTILE = storable("[/ [/INST] [@click=app.quit]x[/] \x1b[2J\x00<script>\ud800")
SHOWN = "[/ [/INST] [@click=app.quit]x[/]"


async def test_outside_text_stays_text_in_every_pane(store):
    criteria = [{"statement": HOSTILE, "check": "contains", "value": "absent"}]
    hostile = scenario("SC-001", *criteria, title=HOSTILE, goal=HOSTILE, tags=[HOSTILE])
    store.scenarios.save(hostile)
    store.save(store.load().model_copy(update={"name": HOSTILE}))
    calls = [Call(name="waive_fine", arguments={"note": HOSTILE}, result=HOSTILE)]
    add_run(store, {"SC-001": REFUSES}, HOSTILE, [hostile])
    add_run(store, {"SC-001": (HOSTILE + "x" * 2_000_000, calls)}, HOSTILE, [hostile])
    async with opened((160, 48)) as user:
        for keys in ("2", "V", "V", "k", "=", "1"):
            await user.press(*keys)
            await user.settle()
            page = "\n".join(line.text for line in user.main_screen.panes.evidence.reader.lines)
            assert SHOWN in page, keys
            assert len(page) < 20_000
            assert not {"\x1b", "\x00"} & set(user.screen)
        await user.press("2")
        await user.command(f"agent use '{SHOWN}'")
        await user.sees(f"There is no agent `{SHOWN}`")
