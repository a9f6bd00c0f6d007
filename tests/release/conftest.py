import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tests.support.servers import free_port

SAMPLE = Path(__file__).parents[2] / "samples" / "triage-service"


@pytest.fixture
def running_sample(project):
    """The sample in the current folder, serving on the port that its call.txt names."""
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    port = str(free_port())
    (project / "call.txt").write_text((project / "call.txt").read_text().replace("9110", port))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "server.py"], env=os.environ | {"PORT": port}, **quiet) as server:
        while not _answers(f"http://127.0.0.1:{port}/healthz"):
            with pytest.raises(subprocess.TimeoutExpired):
                server.wait(0.02)
        yield
        server.kill()


def _answers(url):
    try:
        with urllib.request.urlopen(url):
            return True
    except OSError:
        return False
