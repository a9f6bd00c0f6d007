"""A Streamlit page and LangChain's AgentExecutor, on the real libraries. See .ci/setup.d/streamlit.sh."""

import json
import os

import pytest

from rook_tui.targets import redirect
from tests.observe.rig import TOOLS
from tests.support.servers import serving
from tests.targets.python_projects import chat, project, start_error
from tests.targets.support import conversation
from tests.targets.test_python_frameworks import call, calls, completion

pytestmark = [pytest.mark.external, pytest.mark.timeout(600)]
PYTHON = str(TOOLS / "streamlit")
PAGE = {"name": "app.py", "python": PYTHON}
CHAT = """
    import streamlit as st
    st.title("Parcel desk")
    key = st.sidebar.text_input("OpenAI API key", type="password")
    if key != st.secrets["OPENAI_API_KEY"]:
        st.stop()
    said = st.session_state.setdefault("said", [])
    for role, text in said:
        st.chat_message(role).write(text)
    if text := st.chat_input():
        st.chat_message("user").write(text)
        reply = f"{st.session_state.get('name', 'You')} said {len(said) // 2 + 1}: {1 / len(text.strip('!'))}"
        said += [("user", text), ("assistant", reply)]
        with st.chat_message("assistant"):
            st.expander("Steps").write("hidden")
            st.write(reply)
        if text == "more":
            st.rerun()
"""
FORM = """
    import os, requests, streamlit as st
    st.write("Ask the parcel desk.")
    text = st.text_input("Question")
    if st.button("Send", disabled=not text):
        st.write(f"**You:** {text}")
        st.success(requests.post(os.environ["MODEL"], json={"model": "m", "tools": []}).text)
"""
ONE_MESSAGE = """
    import streamlit as st
    if text := st.session_state.get("box"):
        st.chat_message("user").write(text)
        with st.chat_message("assistant"):
            st.write("No.")
            st.caption("from the vault")
            st.table([{"code": 4821}])
        st.success("Saved.")
    st.chat_input(key="box", disabled=bool(text))
"""
EXECUTOR = """
    from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI

    @tool
    def get_order(order: str) -> int:
        "Look up an order."
        return {"7": 40}[order]

    parts = [("placeholder", "{chat_history}"), ("user", "{question}"), ("placeholder", "{agent_scratchpad}")]
    inner = create_tool_calling_agent(ChatOpenAI(), [get_order], ChatPromptTemplate(parts))
    agent = AgentExecutor(agent=inner, tools=[get_order])
"""


async def test_a_chat_page_gets_its_key_keeps_a_session_and_shows_its_crash(tmp_path):
    async with project(tmp_path, CHAT, **PAGE, env={"OPENAI_API_KEY": "not-a-real-key"}) as target:
        first, second = conversation(), conversation(session_state={"name": "Ada"})
        turns = [await target.send(held, text) for held, text in [(first, "hi"), (first, "more"), (second, "hi")]]
        crash = (await target.send(second, "!")).failure
    assert [turn.reply for turn in turns] == ["You said 1: 0.5", "You said 2: 0.25", "Ada said 1: 0.5"]
    assert (crash.kind, crash.message) == ("crashed", "The agent raised ZeroDivisionError: division by zero")


async def test_a_page_with_a_box_and_a_button_whose_request_is_redirected(tmp_path):
    with serving(lambda request: request.path) as server:
        env = {"MODEL": f"{server.url}/own/v1/chat/completions", redirect.VARIABLE: f"{server.url}/tap"}
        turns = await chat(tmp_path, FORM, "hi", "again", **PAGE, env=env)
    assert [(turn.reply, turn.failure) for turn in turns] == [("/tap/openai/chat/completions", None)] * 2


async def test_whatever_the_page_shows_is_the_reply_and_a_disabled_input_is_no_crash(tmp_path):
    first, second = await chat(tmp_path, ONE_MESSAGE, "hi", "again", **PAGE)
    assert first.reply == "No.\n\nfrom the vault\n\ncode\n4821\n\nSaved."
    assert (second.failure.kind, "has disabled" in second.failure.message) == ("never_ran", True)


async def test_a_page_with_nowhere_to_type_says_what_it_shows(tmp_path):
    assert "It shows “Log in first.”" in await start_error(
        tmp_path, "import streamlit\nstreamlit.info('Log in first.')", **PAGE
    )
    assert "SyntaxError" in await start_error(tmp_path, "import streamlit\nif", **PAGE)


async def test_an_executors_calls_are_observed_and_it_is_given_the_history(tmp_path):
    script = [call("get_order", order="7"), {"content": "It is $40."}, call("other"), call("get_order", order="0")]
    with serving(lambda request: completion(script.pop(0), request.json.get("stream"))) as server:
        env = {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": "not-a-real-key", "LANGSMITH_TRACING": "false"}
        options = {"python": PYTHON, "env": env, "variables": os.environ, "profile": {"timeout_seconds": 300}}
        first, second = await chat(tmp_path, EXECUTOR, "Order 7?", "And 0?", **options)
    assert (first.reply, calls(first)) == ("It is $40.", [("get_order(order=7)", "executed")])
    assert (second.failure.kind, calls(second)) == ("crashed", [("get_order(order=0)", "failed")])
    assert "It is $40." in json.dumps(server.requests[-1].json["messages"])
