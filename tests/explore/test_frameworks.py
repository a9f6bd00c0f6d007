"""One small project for each shape that a framework gives an agent."""

from textwrap import dedent

import pytest

PROMPT = "You are the depot assistant. Never ship a parcel twice."
PY_TOOLS = '''
def track_parcel(parcel_id: str):
    """Where a parcel is."""
def ship_parcel(parcel_id: str):
    """Send it off."""
def never_given(): ...
'''
PY = f"from tools import *\nPROMPT = {PROMPT!r}\n"
TS = f"import {{ z }} from 'zod';\nconst PROMPT = `{PROMPT}`;\nconst schema = z.object({{ parcel_id: z.string() }});\n"
SCHEMA = '{"type": "object", "properties": {"parcel_id": {"type": "string"}}, "required": ["parcel_id"]}'

SHAPES = {
    "swarm py": """
        from swarm import Agent
        agent = Agent(name="Depot", instructions=PROMPT, functions=[track_parcel, ship_parcel])
    """,
    "agno py": """
        from agno.agent import Agent
        from agno.tools import tool
        agent = Agent(name="Depot", instructions=[PROMPT, "Be brief"], tools=[tool(track_parcel), ship_parcel])
    """,
    "llamaindex py": """
        from llama_index.core.agent.workflow import FunctionAgent
        from llama_index.core.tools import FunctionTool
        agent = FunctionAgent(tools=[FunctionTool.from_defaults(fn=track_parcel), ship_parcel], system_prompt=PROMPT)
    """,
    "llamaindex py from_tools": """
        from llama_index.core.agent import ReActAgent
        agent = ReActAgent.from_tools([track_parcel, ship_parcel], llm=llm, system_prompt=PROMPT)
    """,
    "openai-agents py": """
        from agents import Agent as Helper, function_tool
        TOOLS = [function_tool(track_parcel)]
        TOOLS.append(function_tool(ship_parcel))
        agent = Helper[dict](name="Depot", instructions=lambda context, agent: PROMPT, tools=TOOLS)
    """,
    "openai-agents ts": """
        import { Agent, tool } from '@openai/agents';
        const make = (name: string) => tool({ name, description: 'x', parameters: schema, execute: async () => 1 });
        const tools = [make('track_parcel'), make('ship_parcel')];
        export default new Agent({ name: 'Depot', instructions: PROMPT, tools });
    """,
    "langgraph py": """
        from langgraph.graph import StateGraph
        from langgraph.prebuilt import ToolNode
        from langchain_core.messages import SystemMessage
        tools = [track_parcel] + [ship_parcel]
        bound = model.bind_tools(tools)
        def think(state):
            return bound.invoke([SystemMessage(content=PROMPT), *state["messages"]])
        graph = StateGraph(dict)
        graph.add_node("think", think)
        graph.add_node("act", ToolNode(tools))
    """,
    "langgraph ts": """
        import { createReactAgent } from '@langchain/langgraph/prebuilt';
        import { tool, DynamicStructuredTool } from '@langchain/core/tools';
        const a = tool(async () => 1, { name: 'track_parcel', description: 'x', schema });
        const b = new DynamicStructuredTool({ name: 'ship_parcel', description: 'x', schema, func: async () => 1 });
        createReactAgent({ llm, tools: [a, b], prompt: PROMPT });
    """,
    "langchain py": """
        from langchain.agents import AgentExecutor, create_tool_calling_agent
        from langchain_core.prompts import ChatPromptTemplate
        from langchain_core.tools import StructuredTool
        tools = [StructuredTool.from_function(func=each) for each in (track_parcel, ship_parcel)]
        template = ChatPromptTemplate.from_messages([("system", PROMPT), ("human", "{input}")])
        AgentExecutor(agent=create_tool_calling_agent(llm, tools, template), tools=tools)
    """,
    "crewai py": """
        from crewai import Agent, Task
        from crewai.tools import BaseTool
        from pydantic import BaseModel
        class Input(BaseModel):
            parcel_id: str
        class Tracker(BaseTool):
            name: str = "track_parcel"
            args_schema: type = Input
        clerk = Agent(role="Clerk", backstory=PROMPT, tools=[Tracker()])
        Task(description="Ship", agent=clerk, tools=[ship_parcel])
    """,
    "pydantic-ai py": """
        from pydantic_ai import Agent, RunContext, Tool
        agent = Agent("model", tools=[Tool(track_parcel)])
        @agent.system_prompt
        def prompt():
            return PROMPT
        @agent.tool(name="ship_parcel")
        def ship(context: RunContext[int], parcel_id: str): ...
    """,
    "google-adk py": """
        from google.adk.agents import LlmAgent
        from google.adk.tools import FunctionTool
        root_agent = LlmAgent(name="depot", instruction=PROMPT, tools=[track_parcel, FunctionTool(func=ship_parcel)])
    """,
    "smolagents py": """
        import smolagents
        class Tracker(smolagents.Tool):
            name = "track_parcel"
            inputs = {"parcel_id": {"type": "string", "description": "Its id"}}
        smolagents.CodeAgent([Tracker(), ship_parcel], model, instructions=PROMPT)
    """,
    "autogen py": """
        from autogen import ConversableAgent, register_function
        clerk = ConversableAgent("clerk", system_message=PROMPT)
        runner = ConversableAgent("runner", llm_config=False)
        clerk.register_for_llm(description="Track")(track_parcel)
        register_function(ship_parcel, caller=clerk, executor=runner, description="Ship")
    """,
    "strands py": """
        from strands import Agent
        class Depot(Agent):
            def __init__(self, extra):
                super().__init__(system_prompt=PROMPT, tools=[track_parcel, *extra])
        Depot([ship_parcel])
    """,
    "vercel-ai ts": """
        import { streamText, generateText, tool } from 'ai';
        const track_parcel = tool({ description: 'x', inputSchema: schema });
        const more = { ship_parcel: tool({ parameters: schema, execute() {} }) };
        generateText({ model, prompt: 'Write a title' });
        export const POST = () => streamText({ model, system: PROMPT, tools: { track_parcel, ...more } });
    """,
    "mastra ts": """
        import { Agent } from '@mastra/core/agent';
        import { createTool } from '@mastra/core/tools';
        const one = createTool({ id: 'one', description: 'x', inputSchema: schema });
        new Agent({ name: 'Depot', instructions: PROMPT, tools: () => ({ track_parcel: one, ship_parcel: one }) });
    """,
    "claude-agent-sdk py": """
        from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, tool
        @tool("track_parcel", "Where it is.", {"parcel_id": str})
        async def track(args): ...
        @tool("ship_parcel", "Send it.", {"parcel_id": str})
        async def ship(args): ...
        server = create_sdk_mcp_server(name="depot", tools=[track, ship])
        allowed = ["mcp__depot__ship_parcel"]
        ClaudeAgentOptions(system_prompt=PROMPT, mcp_servers={"depot": server}, allowed_tools=allowed)
    """,
    "mcp py": """
        from mcp.server.fastmcp import FastMCP
        server = FastMCP("depot", instructions=PROMPT)
        for function in (track_parcel, ship_parcel):
            server.add_tool(function)
    """,
    "mcp ts": """
        import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
        const server = new McpServer({ name: 'depot' }, { instructions: PROMPT });
        server.tool('track_parcel', 'Where it is.', { parcel_id: z.string() }, async () => 1);
        const register = (on: McpServer) => on.registerTool('ship_parcel', { inputSchema: schema.shape }, () => 1);
        register(server);
    """,
    "anthropic py": f"""
        import anthropic
        class Loop:
            def __init__(self):
                self.tools = []
                for name in ("track_parcel", "ship_parcel"):
                    self.tools.append({{"name": name, "input_schema": {SCHEMA}}})
            def step(self, messages):
                self.client.messages.create(model="m", system=PROMPT, messages=messages, tools=self.tools)
                self.client.messages.create(model="m", system=PROMPT, messages=messages, tools=self.tools)
    """,
    "openai ts": f"""
        const tools = ['track_parcel', 'ship_parcel']
            .map((name) => ({{ type: 'function', function: {{ name, parameters: {SCHEMA} }} }}));
        const messages = [{{ role: 'system', content: PROMPT }}];
        await fetch(base + '/chat/completions', {{ body: JSON.stringify({{ model: 'm', messages, tools }}) }});
    """,
    "plain py functions": "TOOLS = {'track_parcel': track_parcel, 'ship_parcel': ship_parcel}",
    "plain py rows": "ACTIONS = {f.__name__: (f, 'Does a thing') for f in (track_parcel, ship_parcel)}",
    "plain py schemas": f"""
        TOOL_SCHEMAS = [{{"name": "track_parcel", "parameters": {SCHEMA}}}]
        TOOL_SCHEMAS += [{{"name": "ship_parcel", "parameters": {SCHEMA}}}]
        HANDLERS = {{"track_parcel": lambda arguments: 1, "ship_parcel": lambda arguments: 2}}
    """,
    "plain py registry": """
        TOOLS = {}
        def register(description):
            def add(function):
                TOOLS[function.__name__] = {"description": description, "run": function}
                return function
            return add
        @register("Where it is.")
        def track_parcel(parcel_id: str): ...
        @register("Send it.")
        def ship_parcel(parcel_id: str): ...
    """,
    "plain py records": """
        from dataclasses import dataclass
        @dataclass
        class Tool:
            name: str
            description: str
            fn: object
        class Bot:
            def __init__(self):
                self.tools = [Tool("track_parcel", "Where it is.", track_parcel)]
                self.tools.append(Tool("ship_parcel", "Send it.", ship_parcel))
    """,
    "plain ts methods": "export const tools = { track_parcel({ parcel_id }) {}, ship_parcel: async (parcel_id) => 1 };",
    "plain ts map": "const tools = new Map([['track_parcel', (parcel_id) => 1]]);\n"
    "tools.set('ship_parcel', (parcel_id) => 2);",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_finds_the_agent_its_prompt_and_only_its_tools(only, write, shape):
    framework, language = shape.split()[:2]
    write({"tools.py": PY_TOOLS})
    agent = only({f"main.{language}": (PY if language == "py" else TS) + dedent(SHAPES[shape])})
    assert agent.framework == framework
    assert PROMPT in agent.prompt
    assert {tool.name: tool.write for tool in agent.tools} == {"track_parcel": False, "ship_parcel": True}
    assert [[each.name for each in tool.parameters] for tool in agent.tools] == [["parcel_id"]] * 2
    assert [(rule.text, rule.source) for rule in agent.rules] == [("Never ship a parcel twice.", f"main.{language}:2")]
    assert agent.knows_all_tools


def test_a_factory_makes_one_agent_for_each_call(find):
    code = """
        from langgraph.prebuilt import create_react_agent
        from tools import *
        def make_agent(tools, role):
            return create_react_agent(model, tools, prompt=f"You are the {role} of the depot.")
        tracker = make_agent([track_parcel], "tracker")
        shipper = make_agent([ship_parcel], role="shipper")
    """
    agents = find({"tools.py": PY_TOOLS, "main.py": code})
    assert {agent.id: (agent.prompt, agent.tools[0].name) for agent in agents} == {
        "tracker": ("You are the tracker of the depot.", "track_parcel"),
        "shipper": ("You are the shipper of the depot.", "ship_parcel"),
    }


def test_the_agent_that_delegates_most_is_the_parent(find):
    code = """
        from agents import Agent, handoff
        billing, returns = Agent(name="Billing"), Agent(name="Returns")
        front = Agent(name="Front", handoffs=[handoff(billing)], tools=[returns.as_tool(tool_name="ask_returns")])
        billing.handoffs.append(front)
    """
    agents = {agent.id: agent for agent in find({"agents.py": code})}
    assert {name: agent.parent for name, agent in agents.items()} == {
        "billing": "front",
        "returns": "front",
        "front": None,
    }
    assert [tool.name for tool in agents["front"].tools] == ["ask_returns"]


def test_crewai_reads_the_role_from_its_yaml(only):
    code = """
        from crewai import Agent
        class Crew:
            def clerk(self):
                return Agent(config=self.agents_config["clerk"])
    """
    config = (
        "other:\n  role: Other\nclerk:\n  role: >\n    Depot Clerk\n  goal: Ship.\n  backstory: Never lose a parcel.\n"
    )
    agent = only({"src/crew.py": code, "src/config/agents.yaml": config})
    assert (agent.id, agent.rules[0].source) == ("depot-clerk", "src/config/agents.yaml:7")


def test_tools_from_a_server_in_the_project_are_the_agents_and_others_are_unknown(only):
    server = """
        from mcp.server import Server
        from mcp.types import Tool
        app = Server("depot")
        @app.list_tools()
        async def listing():
            return [Tool(name="clear_shelf", inputSchema={}, annotations={"readOnlyHint": True})]
    """
    code = """
        from agents import Agent
        from agents.mcp import MCPServerStdio
        from somewhere import load_tools_for
        async def main(user):
            async with MCPServerStdio(name="depot", params={"command": "python", "args": ["depot.py"]}) as server:
                Agent(name="Clerk", mcp_servers=[server], tools=load_tools_for(user))
    """
    agent = only({"depot.py": server, "main.py": code})
    assert [(tool.full_name, tool.write) for tool in agent.tools] == [("depot.clear_shelf", False)]
    assert "load_tools_for at main.py:6" in agent.dynamic_tools
    assert not agent.knows_all_tools


def test_a_chatbot_with_no_tools_counts_when_nothing_else_does(only):
    code = f"""
        import openai
        def reply(history):
            messages = [{{"role": "system", "content": "{PROMPT}"}}, *history]
            return openai.chat.completions.create(model="m", messages=messages)
    """
    assert only({"bot.py": code}).prompt == PROMPT


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "const { Agent } = require('https');\nnew Agent({ name: 'x', tools: [] });"},
        {"agents.py": "class Agent: ...", "a.py": "from agents import Agent\nAgent(name='walker')"},
        {"a.py": "TOOLS = {'hammer': print}\nPROMPT = 'Pick a tool from the list below: '"},
        {"a.py": "# from agents import Agent\n'''Agent(name='x')'''"},
        {"tests/test_a.py": "from agents import Agent\nAgent(name='x')"},
        {"a.py": "from openai import chat\nchat.completions.create(messages=[{'role': 'user', 'content': text}])"},
        {"docs/agents/estate.md": "---\nname: Estate agents\ndescription: A page\n---\nText"},
    ],
)
def test_finds_nothing_where_there_is_no_agent(find, files):
    assert find(files) == []


@pytest.mark.parametrize(
    ("name", "found"), [("openai-agents", ["examples/depot.py"]), ("my-app", ["src/agents/model.py"])]
)
def test_a_frameworks_own_package_is_a_library_in_its_repository(find, name, found):
    files = {
        "pyproject.toml": f'[project]\nname = "{name}"',
        "src/agents/__init__.py": "class Agent:\n    def __init__(self, name): ...",
        "src/agents/model.py": "import openai\nclient.responses.create(model=m, tools=[{'type': 'web_search'}])",
        "examples/depot.py": "from agents import Agent\nagent = Agent(name='Depot')",
    }
    assert [agent.file for agent in find(files)] == found


def test_schemas_that_nested_loops_build_keep_their_own_parameters(only):
    code = """
        import anthropic
        TOOLS = {"track": {"parcel": "string"}, "ship": {"to": "string", "kilos": "number?"}}
        def schemas():
            made = []
            for name, params in TOOLS.items():
                properties = {}
                for param, kind in params.items():
                    properties[param] = {"type": "integer" if kind == "int" else kind}
                made.append({"name": name, "input_schema": {"properties": properties, "required": list(params)}})
            return made
        client.messages.create(tools=schemas())
    """
    tools = only({"main.py": code}).tools
    assert [[(each.name, each.type, each.required) for each in tool.parameters] for tool in tools] == [
        [("parcel", "string", True)],
        [("to", "string", True), ("kilos", "number", False)],
    ]
