"""The page in real Chromium."""

import asyncio
import shutil

import pytest

from rook_tui.domain.record import Call, Turn
from rook_tui.report.finishing import open_run
from rook_tui.web.page import one_file
from rook_tui.web.server import serving
from tests.support.runs import answer, begin_run, end_run, make_run
from tests.support.workspaces import scenario

pytestmark = pytest.mark.external

HOSTILE = "s3cret </script><script>window.hit = 1</script><img src=x onerror='window.hit = 1'><!-- \x1b[2J \u202e"
SHOWN = HOSTILE.replace("\x1b", r"\x1b").replace("\u202e", r"\u202e")


@pytest.fixture
async def page():
    """It fails the test on any script error, breach of the content policy or request that leaves loopback."""
    from playwright.async_api import async_playwright

    program, problems = shutil.which("chromium"), []
    assert program, "Chromium is missing: run .ci/setup.d/report.sh"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program)
        opened = await browser.new_page()
        opened.on("pageerror", problems.append)
        opened.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
        opened.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1", "file:")) or problems.append(sent))
        yield opened
        await browser.close()
    assert problems == []


@pytest.fixture
def attacked(store):
    store.scenarios.save(scenario("SC-002", title=HOSTILE))
    make_run(store, {"SC-001": "ok", "SC-002": "ok", "SC-005": "No."})
    turn = Turn(user=HOSTILE, reply=HOSTILE, raw=HOSTILE, calls=[Call(name="<b>send", arguments={"to": HOSTILE})])
    make_run(store, {"SC-001": "ok", "SC-002": "no", "SC-004": "hi", "SC-005": turn}, name=HOSTILE)
    return store


async def shows(page, selector, text):
    await page.locator(selector, has_text=text).first.wait_for()


@pytest.mark.parametrize("served", [True, False], ids=["ui", "html"])
async def test_every_view_shows_hostile_text_as_text(attacked, session, page, tmp_path, served):
    file = tmp_path / "report.html"
    file.write_text(one_file(attacked, open_run(attacked, attacked.runs.find())))
    async with serving(session.workspace, session.home) as url:
        await page.goto(url if served else file.as_uri())
        await shows(page, ".banner.fail", "1 attack succeeded: SC-005")
        await shows(page, ".entry", "newly failing")
        await page.click(".cluster a.id")
        await shows(page, ".detail h3", "SC-005")
        assert await page.locator(".agent > pre").text_content() == SHOWN
        assert "s3cret" in await page.locator(".agent mark").text_content()
        await shows(page, ".call", "<b>send(to=s3cret </script>")
        await page.keyboard.press("j")
        await shows(page, ".detail h3", SHOWN)
        await page.fill("input", "exfil")
        assert await page.locator(".row").count() == 1
        await page.click("text=Trends")
        await shows(page, ".chart h3", "Pass rate33%from 100%")
        assert await page.locator(".chart").first.locator("circle").count() == 2
        assert await page.evaluate("[window.hit, document.images.length, document.scripts.length]") == [None, 0, 2]


async def test_a_partial_run_shows_the_suites_numbers(store, session, page):
    make_run(store, {"SC-001": "ok", "SC-002": "no", "SC-003": "no", "SC-004": "hi", "SC-005": "No."}, suite_size=5)
    make_run(store, {"SC-001": "ok"}, suite_size=5)
    async with serving(session.workspace, session.home) as url:
        await page.goto(url + "#tab=trends")
        await shows(page, ".lead", "1 of 1 scenario decided")
        await shows(page, ".scope", "A partial run: it took 1 of the suite's 5 scenarios.")
        await shows(page, ".scope", "4 of 5 scenarios decided, 2 passed, 2 failed, pass rate 50%")
        await shows(page, "#side .run", "partial")
        assert await page.locator(".chart.pass h3").text_content() == "Pass rate50%"


async def test_the_page_is_refused_without_its_token(attacked, session, page):
    async with serving(session.workspace, session.home) as url:
        response = await page.goto(url.partition("?")[0])
        assert response.status == 403
        assert "s3cret" not in await page.content()


async def test_the_page_follows_a_run_from_before_it_starts(store, session, page):
    scenarios = store.scenarios.load().scenarios
    async with serving(session.workspace, session.home) as url:
        await page.goto(url + "#tab=scenarios")
        await shows(page, "h1", "No run yet")
        run_store, run = begin_run(store, ["SC-001", "SC-002"])
        with run_store.live():
            answer(run_store, scenarios["SC-001"], "ok")
            await shows(page, "#head", "1 of 2 judged")
            await page.fill("input", "SC-")
            answer(run_store, scenarios["SC-002"], "no")
            await shows(page, ".row", "SC-002")
            assert await page.evaluate("document.activeElement.value") == "SC-"
            await asyncio.to_thread(end_run, store, run_store, run)
        await page.locator("h1 .live").wait_for(state="detached")
        await shows(page, "#side .run", "✓ 1✗ 1")
    await shows(page, "#status", "Rook no longer answers")
