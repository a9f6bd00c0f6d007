"""An imported curl sends what the real curl sends."""

import asyncio
import shlex
import ssl
import subprocess
import threading
from pathlib import Path
from urllib.parse import unquote

import pytest

from rook_tui.errors import RookError
from rook_tui.profiles.importing import sources
from rook_tui.profiles.importing.secret_extractor import SecretExtractor
from tests.support.servers import serving
from tests.targets.support import ask

pytestmark = pytest.mark.usefixtures("project")


async def run(line):
    return await asyncio.to_thread(subprocess.run, shlex.split(line), capture_output=True, text=True, check=False)


async def by_rook(line):
    extractor = SecretExtractor("p", Path.cwd(), {})
    profile = extractor.profile(sources.from_curl(line, Path.cwd()).data)
    assert "c4nary" not in str(profile)
    return await ask(profile.pop("invoke"), "hi", variables=extractor.values, **profile)


@pytest.mark.parametrize(
    ("path", "options"),
    [
        (r"/a\[1\]?filter\[tag\]=\{x\}", ""),
        (r"/a?filter[tag]=1&b=\[", "-g"),
        ("/", "-H 'X-Tag: a' -H 'x-tag: b' -H 'X-Tag: a'"),
        ("/", "-H 'User-Agent: mine' -A other"),
        ("/", "-A first -A second"),
    ],
)
async def test_the_address_and_the_headers(path, options):
    with serving(lambda request: "ok") as server:
        line = f"curl --noproxy '*' -A test {options} '{server.url}{path}' -d q=hi"
        assert (await run(line)).returncode == 0
        await by_rook(line)
    theirs, ours = [
        (unquote(request.path), [", ".join(request.headers.get_all(name, ())) for name in ("x-tag", "user-agent")])
        for request in server.requests
    ]
    assert ours == theirs


async def test_a_time_limit_under_a_second():
    release = threading.Event()
    with serving(lambda request: release.wait(30) and "late") as server:
        line = f"curl --noproxy '*' -m 0.5 {server.url} -d q=hi"
        theirs, ours = await asyncio.gather(run(line), by_rook(line))
        release.set()
    assert theirs.returncode == 28
    assert "0.5 s" in ours.failure.message


async def test_a_time_limit_that_is_no_number_is_refused():
    line = "curl -m soon http://agent.invalid -d q=hi"
    with pytest.raises(RookError, match="not a number of seconds"):
        await by_rook(line)


async def test_a_client_certificate_with_a_password(project):
    made = await run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=me -days 1 "
        "-keyout key.pem -out cert.pem -passout pass:c4nary:pw"
    )
    assert made.returncode == 0, made.stderr
    for name in ("c.pem", "a:b.pem"):
        (project / name).write_text((project / "cert.pem").read_text() + (project / "key.pem").read_text())
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile="cert.pem")
    tls.load_cert_chain("c.pem", password="c4nary:pw")
    tls.verify_mode = ssl.CERT_REQUIRED

    async def answer(reader, writer):
        await reader.readuntil(b"q=hi")
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 5\r\nconnection: close\r\n\r\nknown")
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls) as server:
        url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        for options in (
            "--cert c.pem:c4nary:pw",
            r"-E 'a\:b.pem:c4nary:pw'",
            "-E cert.pem --key key.pem --pass c4nary:pw",
        ):
            line = f"curl --noproxy '*' -k {options} {url} -d q=hi"
            assert ((await run(line)).stdout, (await by_rook(line)).reply) == ("known", "known")
