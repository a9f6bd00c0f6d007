import asyncio
import re
import socket

import httpx
import pytest

from rook_tui.commands.catalog import CATALOG
from rook_tui.commands.execute import execute
from rook_tui.store.view_lock import address
from rook_tui.web.server import serving
from tests.support.runs import answer, begin_run, make_run


@pytest.fixture
async def client(store, session):
    async with serving(session.workspace, session.home) as url:
        base, token = url.split("?token=")
        async with httpx.AsyncClient(base_url=base, params={"token": token}) as opened:
            yield opened


async def test_nothing_is_served_without_the_token_or_under_another_name(client):
    for path in ("/", "/api/state", "/api/run", "/api/scenario", "/elsewhere"):
        for token in ("", "wrong", "é"):
            assert (await client.get(path, params={"token": token})).status_code == 403
        assert (await client.get(path, headers={"host": "rebound.invalid"})).status_code == 403
    page = await client.get("/")
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert (await client.post("/api/state")).status_code == 405


async def test_a_request_cannot_name_a_path(client, store):
    make_run(store, {"SC-001": "ok"})
    assert (await client.get("/api/scenario", params={"scenario": "SC-001"})).json()["verdict"]["status"] == "Pass"
    assert (await client.get("/api/scenario", params={"scenario": "../scenarios/SC-001"})).json() is None
    for asked in ({"run": "../runs"}, {"agent": "../agents/helper"}):
        assert (await client.get("/api/run", params=asked)).status_code == 404


async def test_a_run_under_way_is_followed(client, store):
    run_store, _ = begin_run(store, ["SC-001", "SC-002"])
    with run_store.live():
        for done, scenario in enumerate(list(store.scenarios.load().scenarios.values())[:2], 1):
            answer(run_store, scenario, "ok")
            data = (await client.get("/api/run")).json()
            assert (data["live"], data["totals"]["passed"], data["trouble"]) == (True, done, None)
    assert "killed" in (await client.get("/api/run")).json()["trouble"]


async def test_ui_says_its_address_is_seen_by_doctor_and_stops(session, project):
    said = asyncio.Queue()
    session.emit = said.put_nowait
    command = asyncio.create_task(execute(CATALOG.parse(["ui", "--no-open"]), session))
    url = re.search(r"http://\S+", (await said.get()).text)[0]
    assert url.startswith(address(session.home, project) + "/?token=")
    async with httpx.AsyncClient() as client:
        assert (await client.get(url)).status_code == 200
    session.control.stop()
    assert (await command).exit_code == 0
    assert address(session.home, project) is None


def test_a_port_in_use_is_named(rook):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on port {port}" in rook("ui", "--no-open", "--port", port).err
