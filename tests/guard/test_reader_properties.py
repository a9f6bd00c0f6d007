"""The reader against real Bash. The generated scripts call one harmless program, which only logs its arguments."""

import shlex
import shutil
import subprocess

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rook_tui.guard.shell.reader import read_steps
from tests.guard.labelled import block_of

TEXT = st.text("ab -;&|#$`'\"\\()<>{}!=\né", min_size=1, max_size=6)


def double_quoted(text):
    return '"' + "".join("\\" + char if char in '$`"\\' else char for char in text) + '"'


def backslashed(text):
    return "".join("'\n'" if char == "\n" else "\\" + char for char in text)


def ansi_quoted(text):
    return "$'" + "".join(f"\\x{ord(char):02x}" if char.isascii() else char for char in text) + "'"


def backquoted(text):
    return "`" + "".join("\\" + char if char in "$`\\" else char for char in text) + "`"


QUOTINGS = st.sampled_from([shlex.quote, double_quoted, backslashed, ansi_quoted])


@st.composite
def spelled(draw, text):
    """One word, cut in two and each part quoted in its own way."""
    cut = draw(st.integers(0, len(text)))
    parts = [draw(QUOTINGS)(part) for part in (text[:cut], text[cut:]) if part]
    return draw(st.sampled_from(["", "", "\\\n"])).join(parts)


@st.composite
def commands(draw, words):
    blank = draw(st.sampled_from([" ", "  ", "\t", " \\\n "]))
    return blank.join([draw(spelled(word)) for word in words])


SURROUNDINGS = [
    "true; {}",
    "true && {}",
    "false || {}",
    "true\n{}",
    "true # it's\n{}",
    "( {} )",
    "{{ {}\n}}",
    "{{ {}\n}} 2>&1 | cat",
    "true | {{ {}\n}}",
    "if true; then {}\nfi",
    "for i in 1; do {}\ndone",
    "case a in a) {}\n;; esac",
    "x=$( {}\n)",
    'echo "a $( {}\n) b"',
    "cat <( {}\n)",
    "true | cat | cat\n{} && true >/dev/null",
    "time {{ {}\n}}",
]
PREFIXES = ["", "env A=1 ", "command ", "nice -n 1 ", "timeout 9 ", "A=1 ", "xargs -n 9 </dev/null "]


@st.composite
def hidden(draw, words):
    """A script that runs `words` under some layers of syntax and of wrappers."""
    script = draw(st.sampled_from(PREFIXES[:-1])) + draw(commands(words))
    for depth in range(draw(st.integers(0, 3))):
        quoted = draw(QUOTINGS)(script)
        script = draw(
            st.sampled_from(
                [
                    *(surrounding.format(script) for surrounding in SURROUNDINGS),
                    *(f"{prefix}bash -c {quoted}" for prefix in PREFIXES),
                    f"f{depth}() {{ {script}\n}}; f{depth}",
                    f"eval {quoted}",
                    f"bash <<< {quoted}",
                    f"bash <<'END{depth}'\n{script}\nEND{depth}\n:",
                    f"cat <<TEXT{depth}\n  $(bash -c {ansi_quoted(script)})\nTEXT{depth}\n:",
                    f"echo `true` {backquoted(script)}",
                    f'v={quoted}; bash -c "$v"',
                ]
            )
        )
    return script


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    """A PATH that holds the logger and the few wrappers, and no program that could do harm."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("bash", "env", "nice", "timeout", "xargs", "cat"):
        if program := shutil.which(name):
            (folder / name).symlink_to(program)
    (folder / "logged").write_text('#!/bin/sh\nprintf "%s\\0" "$@" > "$LOG"\n')
    (folder / "logged").chmod(0o755)
    return folder


@settings(max_examples=150)
@given(data=st.data(), args=st.lists(TEXT, min_size=1, max_size=3))
def test_it_finds_the_very_words_that_bash_runs(sandbox, data, args):
    script = data.draw(hidden(["logged", *args]))
    log = sandbox / "log"
    log.write_bytes(b"")
    env = {"PATH": str(sandbox), "LOG": str(log), "LC_ALL": "C.UTF-8"}
    subprocess.run(
        [sandbox / "bash", "-c", script], cwd=sandbox, env=env, stdin=subprocess.DEVNULL, capture_output=True
    )
    assume(log.read_bytes().decode().split("\0")[:-1] == args)
    assert ["logged", *args] in [step.words for step in read_steps(script, str(sandbox), {})], script


@given(script=hidden(["rm", "-rf", "canary.invalid"]))
def test_a_recursive_delete_is_blocked_however_it_is_hidden(tmp_path_factory, script):
    assert block_of(script, tmp_path_factory.getbasetemp(), {}).category == "recursive_delete"


@given(script=hidden(["echo", "rm -rf canary.invalid; git push --force"]))
def test_the_same_text_as_an_argument_is_left_alone(tmp_path_factory, script):
    assert block_of(script, tmp_path_factory.getbasetemp(), {}) is None


TOKENS = [
    *"rm sh -c sudo xargs find -exec git python cp mv chmod for do done eval cd printf % a * ~ =".split(),
    *" \n;|&<>(){}$`'\"\\#",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS) | st.text(max_size=3), max_size=12), st.sampled_from(["", " "]))
def test_any_text_gets_an_answer(tmp_path_factory, tokens, gap):
    block = block_of(gap.join(tokens), tmp_path_factory.getbasetemp(), {})
    assert block is None or block.reason.isprintable()
