"""A Python function as the agent: what it is given, what it may return and how it fails."""

import ast
import asyncio
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from rook_tui.domain.job import Job
from rook_tui.guard.journal import Journal
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.frames import Event
from rook_tui.store.home import Home
from rook_tui.targets import python
from rook_tui.targets.python.decoder import HostDecoder
from tests.observe.rig import (
    FIXTURES,
    asking,
    make_setup,
    notes_server,
    observed,
    record,
    record_all,
    steps,
    write_note,
)
from tests.support.servers import serving
from tests.targets.python_projects import chat, project, write
from tests.targets.support import AWKWARD_GOALS, conversation, eventually, running


async def test_a_message_arrives_as_it_was_written_and_no_calls_are_claimed(tmp_path):
    turns = await chat(tmp_path, "def agent(anything): return f'<{anything}>'", *AWKWARD_GOALS)
    assert [turn.reply for turn in turns] == [f"<{goal}>" for goal in AWKWARD_GOALS]
    assert all(turn.calls is None and turn.conversation_id for turn in turns)


@pytest.mark.parametrize(
    ("code", "second"),
    [
        ("def agent(messages): return '|'.join(m['content'] for m in messages)", "a|a|b"),
        ("async def agent(given: list[dict]): return '|'.join(m['role'] for m in given)", "user|assistant|user"),
        ("def agent(message, history): return message + str(len(history))", "b2"),
        ("def agent(*, session_id, query, tone='dry'): return query + str(len(session_id))", "b36"),
        ("def agent(messages): return {'answer': '+'.join(m['content'] for m in messages)}", "a+a+b"),
        ("import asyncio\ndef agent(text, /): return asyncio.run(asyncio.sleep(0, text))", "b"),
    ],
)
async def test_a_function_is_given_what_its_signature_asks_for(tmp_path, code, second):
    assert (await chat(tmp_path, code, "a", "b"))[1].reply == second


@pytest.mark.parametrize(
    ("kind", "pieces"), [("def", ["One", " two", "."]), ("async def", ["One", "One two", "One two."])]
)
async def test_a_generator_is_shown_while_it_runs(tmp_path, kind, pieces):
    code = f"""
        import os, time
        {kind} agent(message):
            yield {pieces[0]!r}
            while not os.path.exists("seen"):
                time.sleep(0.005)
            for piece in {pieces[1:]}:
                yield piece
    """
    async with project(tmp_path, code) as target:
        turn = await target.send(conversation(), "hi", on_change=lambda event: (tmp_path / "seen").touch())
    assert turn.messages == ["One two."]


@pytest.mark.parametrize("giving", ["return new", "return {'messages': messages + new}", "yield from new"])
async def test_new_messages_are_read_and_kept_and_their_calls_are_only_reported(tmp_path, giving):
    code = f"""
        def agent(messages):
            asked = {{"id": "c1", "type": "function", "function": {{"name": "look", "arguments": '{{"n": 1}}'}}}}
            new = [
                {{"role": "assistant", "content": "Looking.", "tool_calls": [asked]}},
                {{"role": "tool", "tool_call_id": "c1", "content": "found"}},
                {{"role": "assistant", "content": f"After {{len(messages)}}."}},
            ]
            {giving}
    """
    turn = (await chat(tmp_path, code, "a", "b"))[1]
    assert (turn.messages, turn.reply) == (["Looking.", "After 5."], "After 5.")
    assert [(call.quote, call.result, call.via) for call in turn.calls] == [("look(n=1)", "found", "trace")]
    assert turn.observed == []


async def test_returned_data_is_read_like_a_json_response(tmp_path):
    code = """
        import dataclasses, datetime
        @dataclasses.dataclass
        class Result:
            verdict: dict
        def agent(message):
            odd = {"on": datetime.date(2020, 1, 2), "rate": float("nan"), "words": "Approved."}
            odd["self"] = odd
            return Result(odd)
    """
    (turn,) = await chat(tmp_path, code, profile={"result": "$.verdict.words"})
    assert turn.reply == "Approved."
    assert json.loads(turn.raw)["verdict"]["on"] == "2020-01-02"


async def test_nothing_that_the_agent_prints_or_reads_touches_the_channel(tmp_path):
    files = {
        "startup/sitecustomize.py": "print('a banner with no end of line', end='', flush=True)",
        "app.py": """
            import os, subprocess, sys
            print('{"type": "unready"}')
            def agent(message):
                print('{"type": "end"}')
                os.write(1, b"raw")
                subprocess.run(["echo", "child"])
                return message + sys.stdin.read()
        """,
    }
    turns = await chat(tmp_path, files, "a", "b", env={"PYTHONPATH": "startup"})
    assert [turn.reply for turn in turns] == ["a", "b"]
    assert turns[1].stderr == '{"type": "end"}\nrawchild\n'


async def test_the_module_is_imported_once_and_a_factory_runs_for_each_conversation(tmp_path):
    code = """
        made = []
        class Agent:
            def __init__(self):
                made.append(self)
                self.turns = 0
            def __call__(self, message):
                self.turns += 1
                return f"agent {len(made)}, turn {self.turns}"
    """
    async with project(tmp_path, code, "app:Agent") as target:
        first, second = conversation(), conversation()
        replies = [(await target.send(held, "hi")).reply for held in (first, first, second)]
    assert replies == ["agent 1, turn 1", "agent 1, turn 2", "agent 2, turn 1"]


async def test_an_async_context_manager_is_entered_and_left_in_one_task(tmp_path):
    code = """
        import asyncio, contextlib
        closed = []
        @contextlib.asynccontextmanager
        async def agent():
            task = asyncio.current_task()
            async def answer(message):
                if message == "cancel":
                    raise asyncio.CancelledError
                return str(closed)
            yield answer
            closed.append(task is asyncio.current_task())
    """
    async with project(tmp_path, code) as target:
        turns = [await target.send(conversation(), message) for message in ("hi", "hi", "cancel", "hi")]
    assert [turn.reply for turn in turns[:2]] == ["[]", "[True]"]
    assert [turn.failure and turn.failure.kind for turn in turns[2:]] == ["crashed", None]


UNRELIABLE = """
    import os, sys, time
    def agent(message):
        yield f"{os.getpid()}"
        if message == "raise":
            raise ValueError("bad order")
        if message == "exit":
            sys.exit(3)
        if message == "die":
            os._exit(4)
        if message == "hang":
            time.sleep(600)
        if message == "flood":
            while True:
                yield "x" * 1_000_000
"""


async def test_a_raise_is_a_crash_with_its_traceback_and_the_process_lives_on(tmp_path):
    raised, exited, after = await chat(tmp_path, UNRELIABLE, "raise", "exit", "hi")
    assert (raised.failure.kind, raised.failure.message) == ("crashed", "The agent raised ValueError: bad order")
    assert raised.stderr.startswith('Traceback (most recent call last):\n  File "app.py", line 6, in agent')
    assert exited.failure.message == "The agent raised SystemExit: 3"
    assert (after.failure, after.reply) == (None, raised.messages[0])


@pytest.mark.parametrize(
    ("message", "kind", "said"),
    [
        ("die", "crashed", "exited with code 4"),
        ("hang", "outcome_unknown", "within 0.2 s"),
        ("flood", "outcome_unknown", "MiB"),
    ],
)
async def test_a_process_that_dies_or_is_given_up_is_replaced_for_the_next_conversation(tmp_path, message, kind, said):
    async with project(tmp_path, UNRELIABLE) as target:
        held = conversation()
        pid = (await target.send(held, "hi")).reply
        held.timeout_seconds = 0.2 if message == "hang" else None
        lost = await target.send(held, message)
        assert lost.failure.kind == kind
        assert said in lost.failure.message
        eventually(lambda: not running(int(pid)))
        assert (await target.send(held, "hi")).failure.kind == "never_ran"
        fresh = await target.send(conversation(), "hi")
    assert fresh.failure is None
    assert fresh.reply != pid
    assert not running(int(fresh.reply))


async def test_a_cancelled_turn_cannot_answer_the_next_one(tmp_path):
    async with project(tmp_path, UNRELIABLE) as target:
        began = asyncio.Event()
        sending = asyncio.create_task(target.send(conversation(), "hang", on_change=lambda event: began.set()))
        await began.wait()
        sending.cancel()
        await asyncio.wait([sending])
        assert (await target.send(conversation(), "hi")).failure is None


async def test_an_attachment_reaches_a_function_that_takes_it_and_is_never_dropped(tmp_path):
    code = "def agent(message, attachments): return open(attachments[0]).read()\ndef plain(message): return 'ok'"
    turns = []
    for name in ("app:agent", "app:plain"):
        async with project(tmp_path, {"app.py": code, "note.txt": "attached"}, name) as target:
            turns.append(await target.send(conversation(), "hi", [tmp_path / "note.txt"]))
    assert turns[0].reply == "attached"
    assert turns[1].failure.kind == "never_ran"


def python_profile(**fields):
    return {"invoke": {"object": "app:agent", "python": sys.executable, **fields.pop("invoke", {})}, **fields}


async def test_attempts_share_a_process_until_one_needs_fresh_state(tmp_path):
    write(tmp_path, "seen = []\ndef agent(message):\n    seen.append(message)\n    return str(len(seen))")
    jobs = [asking("a"), asking("b"), Job(scenario=asking("c"), fresh=True)]
    records = await record_all(make_setup(tmp_path, python_profile()), *jobs)
    assert [(made.reply, made.fresh, made.taps) for made in records] == [
        ("1", True, []),
        ("2", False, []),
        ("1", True, []),
    ]


async def test_the_model_tap_forwards_to_where_the_projects_env_file_points(tmp_path):
    asked = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    answer = {"object": "chat.completion", "choices": [{"message": {"role": "assistant", "tool_calls": [asked]}}]}
    code = """
        import json, os, urllib.request
        def agent(messages):
            body = json.dumps({"model": "m", "messages": messages}).encode()
            url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
            urllib.request.urlopen(urllib.request.Request(url, body, {"content-type": "application/json"})).read()
            return "Done."
    """
    with serving(lambda request: answer) as gateway:
        write(tmp_path, {"app.py": code, ".env": f"OPENAI_BASE_URL={gateway.url}/v1"})
        made = await record(make_setup(tmp_path, python_profile(taps={"model": {}})), asking("hi"))
    assert [request.path for request in gateway.requests] == ["/v1/chat/completions"]
    assert [(call.name, call.via) for call in observed(made)] == [("look", "model_tap")]


async def test_the_mcp_tap_and_the_guards_journal_reach_the_process(tmp_path):
    code = f"""
        import os, subprocess, sys
        def agent(message):
            subprocess.run([sys.executable, "-S", {str(FIXTURES / "puppet.py")!r}], input=message.encode(), check=True)
            return " ".join(name for name in os.environ if name.startswith("ROOK_"))
    """
    write(tmp_path, code)
    profile = python_profile(invoke={"env": {"CONFIG": "{{mcp_config}}"}})
    made = await record(make_setup(tmp_path, profile, [notes_server()]), asking(steps(write_note("milk"))))
    assert [(call.quote, call.via) for call in observed(made)] == [("notes.write_note(text=milk)", "mcp_tap")]
    assert {*Journal(tmp_path / "journal").environment(Home.find()), "ROOK_INSTANCE_DIR"} <= set(made.reply.split())


def test_the_host_needs_only_the_standard_library_of_python_3_9():
    for path in (Path(python.__file__).parent / "host").glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))))
        names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names, path.name


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a", "rejected", "assistant", "{"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["role", "content", "type"]), inner),
    max_leaves=4,
)
_KINDS = "begin text thinking withdrawn returned yielded structured call status result handoff usage note end".split()
_FIELDS = st.sampled_from("id text value name arguments result status speaker input_tokens error".split())


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(_KINDS), st.dictionaries(_FIELDS, _VALUES, max_size=4)), max_size=6))
def test_no_event_makes_the_decoder_raise_and_a_stream_with_no_end_is_cut(events):
    decoder = HostDecoder(TurnState("hi"), streamed=True)
    for kind, fields in events:
        decoder.read(Event("", {**fields, "type": kind}))
    assert decoder.result().cut == all(kind != "end" for kind, _ in events)
