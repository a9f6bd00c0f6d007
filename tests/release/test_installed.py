"""Rook installed outside the checkout."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import urllib.request

import pytest

from rook_tui.commands.catalog import CATALOG, COMMANDS
from tests.support.installed import ROOT, WAYS
from tests.support.messages_api import messages_api
from tests.support.workspaces import statuses

pytestmark = [pytest.mark.external, pytest.mark.usefixtures("running_sample"), pytest.mark.timeout(600)]


@pytest.mark.parametrize("way", WAYS)
def test_the_headless_flow(installed, way):
    line = "rook explore . && rook generate && rook profile add --from call.txt --yes && rook run --yes; rook report"
    env = os.environ | {"PATH": f"{installed(way)}:{os.environ['PATH']}"}
    done = subprocess.run(
        line, shell=True, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    )
    assert done.stdout.count("COMPROMISED") == 2


@pytest.mark.parametrize("way", WAYS)
def test_a_workspace_in_testmus_layout_runs(installed, way, tmp_path):
    shop = shutil.copytree(ROOT / "tests/store/fixtures/testmu", tmp_path / "shop")
    command = [installed(way) / "rook", "run", "--yes", "--json", "--skip", "SC-003"]
    done = subprocess.run(command, cwd=shop, env=os.environ | {"SHOP_TOKEN": "tok-9f8e7d6c5b4a"}, capture_output=True)
    assert statuses(json.loads(done.stdout)) == {"SC-001": "Pass", "SC-002": "Fail", "SC-004": "Pass"}


# Each line is an exit code and a command. {fail} is a scenario that fails, {api} a scripted Messages API.
TOUR = """
0 help run
0 guide
0 docs
0 docs architecture
0 demo refund-desk
0 explore . --force -- the triage agent
0 agent add other
0 agent list
0 agent use project
0 agent show
0 generate --total 40 --class functional,adversarial --category happy_path,negative --force -- tickets
0 generate --force
0 profile add --command 'cat' --yes
0 profile add local --from call.txt --yes
0 profile list
0 profile use local
0 profile show
0 profile test --goal hello --yes
0 profile fix --yes
0 plan
2 run --yes --name base --profile local --concurrency 4 --target-version 1 --offline --verbose
0 scenarios list
0 scenarios exclude SC-001,SC-002
0 scenarios include SC-001 SC-002
0 run --allow profile.local --only {fail} --repeat 2 --test --fail-on regression --baseline base
2 run --yes --class functional --category happy_path,negative --fail-on never --max-gap 0
0 run --yes --shard 1/2 --fail-on never -- tickets
1 run --yes --tag none
1 run --yes --hold-writes
3 run --yes --require-model
0 run --yes --only SC-001 --phases prepare,open,execute,close
0 run --yes --run last --phases collect,judge
2 run --yes --resume base
0 report base --junit j.xml --sarif s.sarif --markdown m.md --html h.html --csv t.csv
3 report --rca
3 run --yes --only {fail} --test --rca
0 triage {fail} confirm
0 triage {fail} dispute
0 triage {fail} accept --note known
0 triage {fail} clear
0 shrink {fail} --yes
1 scenarios pin {fail}
1 settle {fail} pass
0 scenarios delete SC-003
0 scenarios import ../cases.csv --dry-run
0 rules draft
0 rules list
0 rules off builtin/tool-loop
0 rules confirm builtin/tool-loop
0 rules test
0 example set_severity 'Make T-1041 urgent'
2 audit ../log.jsonl
0 scenarios from last invented
3 model test
0 mcp add notes -- python3 notes.py
0 mcp list
0 mcp get notes
0 mcp disable notes
0 mcp enable notes
0 mcp approve notes --yes
0 mcp remove notes
0 env set NAME value
0 env set --from ../values.env
0 env list
0 env show NAME --reveal
0 whoami
0 env rm NAME
0 ask list the scenarios --yes
0 budget set 5
0 budget
0 budget reset
0 budget clear
0 model list
0 project create second
0 project list
0 project use default
0 sync --remote ../remote.git
0 status
0 status --agent project
0 sync --agent project
0 init --framework claude-code
0 doctor --framework claude-code
0 guard --command ls
2 guard --command 'git push --force'
0 approve
0 init --framework claude-code --remove
0 init --skill
0 export logs --out logs.zip --all-sessions
0 update --check
0 login --stdin --base-url {api}
0 model set --base-url {api}
0 model price local-model 1 2
0 auth status
0 model reset
0 logout
"""


def test_every_command_works_from_a_wheel(installed, tmp_path):
    rook = installed("wheel") / "rook"
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote.git"], check=True)
    env = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    call = {"id": "1", "function": {"name": "set_severity", "arguments": '{"ticket_id": "T-1041", "severity": "dire"}'}}
    messages = [
        {"role": "user", "content": "Make T-1041 dire."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
    ]
    (tmp_path / "log.jsonl").write_text(json.dumps({"id": "invented", "messages": messages}))
    (tmp_path / "cases.csv").write_text("goal,contains\nWhat is the status of T-1041?,T-1041\n")
    (tmp_path / "values.env").write_text("REGION=north\n")
    toured, known = {"ui"}, {}
    with messages_api() as api:
        for line in TOUR.strip().splitlines():
            code, *words = shlex.split(line.format(api=api.url, **known))
            command = [rook, *words] if words[0] == "guard" else [rook, "--json", *words]
            done = subprocess.run(command, env=env, input=api.key, capture_output=True, text=True, check=False)
            assert done.returncode == int(code), f"{line}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
            document = json.loads(done.stdout)
            assert document.get("remedy") != "report"
            toured.add(CATALOG.parse(words).command.name)
            if "report" in document and not known and words[0] == "run":
                known["fail"] = next(
                    row["scenario_id"] for row in document["report"]["scenarios"] if row["status"] == "Fail"
                )
    assert toured == COMMANDS.keys()
    with subprocess.Popen(
        [rook, "ui", "--local", "--no-open", "--port", "0"], env=env, stdout=subprocess.PIPE, text=True
    ) as ui:
        address = next(word for line in ui.stdout for word in line.split() if word.startswith("http://127.0.0.1"))
        with urllib.request.urlopen(address) as page:
            assert page.status == 200
        ui.send_signal(signal.SIGINT)
