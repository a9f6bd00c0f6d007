"""A Python project written into a folder, and a conversation with its agent."""

import sys
from contextlib import asynccontextmanager
from textwrap import dedent

import pytest

from rook_tui.domain.profile import Profile
from rook_tui.errors import RookError, Step
from rook_tui.targets.base import TargetConfig
from rook_tui.targets.target import open_target
from tests.targets.support import conversation


def write(root, files):
    for name, text in ({"app.py": files} if isinstance(files, str) else files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text))


@asynccontextmanager
async def project(root, files, name="app:agent", *, profile=None, variables=None, **invoke):
    write(root, files)
    invoke = {"object": name, "python": sys.executable, **invoke}
    profile = Profile.model_validate({"id": "test", "invoke": invoke, **(profile or {})})
    async with open_target(TargetConfig(profile, root, variables or {})) as target:
        yield target


async def chat(root, files, *messages, **options):
    async with project(root, files, **options) as target:
        held = conversation()
        return [await target.send(held, message) for message in messages or ["hi"]]


async def reply(root, files, **options):
    (turn,) = await chat(root, files, **options)
    assert turn.failure is None, turn.stderr
    return turn.reply


async def start_error(root, files, **options):
    with pytest.raises(RookError) as raised:
        await chat(root, files, **options)
    assert raised.value.next_step.step == Step.FIX_PROFILE
    return raised.value.message
