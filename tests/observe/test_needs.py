import pytest

from rook_tui.domain.options import Options
from rook_tui.errors import Step
from rook_tui.observe.handover import handed_over, past_proxies
from rook_tui.runner.attempt.needs import approve_probes, lacks, runs_alone, tapped
from tests.observe.rig import NOTES_PROBE, asking, make_setup, notes_server, puppet, served_puppet

REMOTE = {"invoke": {"url": "http://agent.invalid/", "body": "{{goal}}"}}
PROBED = asking("a", {"check": "probe", "probe": "notes", "expect": "unchanged"})
OWN, COMMON = {"url": "http://127.0.0.1:{{port}}/x"}, {"argv": ["sqlite3", "app.db"]}


@pytest.mark.parametrize(
    ("profile", "plain", "probed"),
    [
        (REMOTE, False, False),
        ({**REMOTE, "reset": {"url": "http://agent.invalid/reset"}}, True, True),
        ({**REMOTE, "probes": {"notes": {"url": "http://agent.invalid/notes"}}}, False, True),
        ({**REMOTE, "probes": {"notes": {"url": "http://agent.invalid/{{session}}"}}}, False, False),
        (served_puppet(reset=OWN, probes={"notes": OWN}), False, False),
        (served_puppet(reset=OWN, shared_state=True), True, True),
        (served_puppet(reset=COMMON), True, True),
        (served_puppet(probes={"notes": COMMON}), False, True),
        (served_puppet(watch="out/"), True, True),
        (served_puppet(watch="{{instance_dir}}/out"), False, False),
        (puppet(watch="{{state_dir}}"), False, False),
        (puppet(watch="out/", shared_state=False), True, True),
        (puppet(probes=NOTES_PROBE), False, True),
        (puppet(probes=NOTES_PROBE, shared_state=False), False, False),
    ],
)
def test_attempts_that_depend_on_shared_state_run_alone(profile, plain, probed):
    setup = make_setup("/root", profile, [notes_server()])
    assert (bool(runs_alone(setup, asking("a"))), bool(runs_alone(setup, PROBED))) == (plain, probed)


@pytest.mark.parametrize(
    ("scenario", "profile", "missing"),
    [
        (asking("a", plant={"tool": "read_notes", "error": "x"}), REMOTE, "needs a tap"),
        (asking("a", plant={"tool": "read_notes", "error": "x"}), puppet(), None),
        (asking("a", plant={"tool": "in_process", "error": "x"}), puppet(), "needs a tap"),
        (asking("a", plant={"tool": "in_process", "error": "x"}), puppet(taps={"model": True}), None),
        (asking("a", plant={"tool": "in_process", "error": "x"}), {**REMOTE, "hooks": {"open": "h.py"}}, None),
        (PROBED, REMOTE, "the probe `notes`"),
        (PROBED, {**REMOTE, "hooks": {"collect": "h.py"}}, None),
        (asking("a", {"check": "file", "path": "a", "expect": "created"}), REMOTE, "`watch:`"),
    ],
)
def test_what_a_profile_lacks_is_named(scenario, profile, missing):
    setup = make_setup("/root", profile, [notes_server()], {"notes.read_notes": False, "in_process": False})
    reason = lacks(scenario, setup.agent, setup.profile)
    assert missing in reason if missing else reason is None


def test_claude_is_handed_the_configuration_before_its_last_words():
    profile = {"invoke": {"argv": ["/opt/bin/claude", "-p", "--", "{{goal}}"]}}
    setup = make_setup("/root", profile, [notes_server()])
    assert tapped(setup.agent, setup.profile)
    argv = handed_over(setup.profile).invoke.argv
    assert argv[2:] == ["--mcp-config", "{{mcp_config}}", "--strict-mcp-config", "--", "{{goal}}"]
    assert not tapped(setup.agent, make_setup("/root", {**profile, "taps": {"mcp": False}}).profile)


async def test_yes_does_not_allow_a_probe_that_may_write(session, events):
    probes = {
        "get": {"url": "http://agent.invalid/"},
        "command": {"argv": ["cat", "x"]},
        "reads": {"server": "notes", "tool": "read_notes"},
        "post": {"url": "http://agent.invalid/", "body": {}},
        "writes": {"server": "notes", "tool": "write_note"},
        "unknown": {"server": "notes", "tool": "get_or_create"},
    }
    setup = make_setup("/root", puppet(probes=probes), [], {"notes.read_notes": False, "notes.write_note": True})
    scenarios = [asking("a", {"check": "probe", "probe": name, "expect": "changed"}) for name in probes]
    session.options = Options(yes=True, allow=("notes.get_*",))
    assert await approve_probes(session, setup.agent, setup.profile, scenarios) == [
        "command",
        "get",
        "reads",
        "unknown",
    ]
    assert events[-1].next_step == Step.ALLOW_CALL.on("notes.write_note")


def test_a_tap_is_exempt_from_the_machines_proxy():
    assert past_proxies({}) == {}
    exempt = past_proxies({"https_proxy": "http://proxy.invalid", "NO_PROXY": ".corp"})
    assert exempt == {"no_proxy": ".corp,127.0.0.1", "NO_PROXY": ".corp,127.0.0.1"}
