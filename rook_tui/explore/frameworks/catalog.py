"""How each framework's constructor is spelled, and which argument holds what."""

from rook_tui.explore.frameworks import autogen, claude_sdk, crewai
from rook_tui.explore.frameworks.constructors import Constructor

_LANGCHAIN = r"langchain\w*|@langchain"
_LANGGRAPH = r"langgraph\w*|@langchain/langgraph[\w-]*|deepagents"
_PROMPTS = "prompt system_prompt systemPrompt state_modifier stateModifier messages_modifier messageModifier"

CONSTRUCTORS = (
    Constructor(
        "openai-agents",
        r"agents|@openai/agents[\w-]*",
        "Agent RealtimeAgent SandboxAgent",
        name="name 0",
        delegates="handoffs",
        servers="mcp_servers mcpServers",
    ),
    Constructor("swarm", "swarm", "Agent", tools="functions"),
    Constructor(
        "langgraph",
        _LANGGRAPH,
        "create_react_agent createReactAgent create_deep_agent createDeepAgent",
        f"{_PROMPTS} instructions",
        tools="tools 1",
        delegates="subagents",
        delegation="tool",
    ),
    Constructor("langgraph", _LANGGRAPH, "create_supervisor createSupervisor", _PROMPTS, delegates="agents 0"),
    Constructor("langchain", _LANGCHAIN, "create_agent createAgent", _PROMPTS, tools="tools 1"),
    Constructor("langchain", _LANGCHAIN, "AgentExecutor", "prompt system_message", tools="tools 1", inner="agent"),
    Constructor(
        "langchain",
        _LANGCHAIN,
        "initialize_agent initializeAgentExecutorWithOptions",
        "system_message prefix",
        tools="tools 0",
        inner="agent_kwargs",
    ),
    Constructor(
        "langchain", _LANGCHAIN, "create_sql_agent create_pandas_dataframe_agent", "prefix", tools="toolkit extra_tools"
    ),
    Constructor(
        "crewai",
        "crewai",
        "Agent",
        "role goal backstory",
        name="role",
        servers="mcps",
        settings=crewai.settings,
        finish=crewai.with_task_tools,
    ),
    Constructor(
        "pydantic-ai",
        "pydantic_ai",
        "Agent",
        "system_prompt instructions",
        tools="tools toolsets builtin_tools",
        servers="mcp_servers",
        tool_methods="tool tool_plain",
        prompt_methods="system_prompt instructions",
    ),
    Constructor(
        "google-adk",
        r"google\.adk|@google/adk",
        "Agent LlmAgent",
        "global_instruction static_instruction instruction",
        delegates="sub_agents subAgents",
    ),
    Constructor(
        "google-adk",
        r"google\.adk|@google/adk",
        "SequentialAgent ParallelAgent LoopAgent",
        "instruction",
        delegates="sub_agents subAgents",
        delegation="step",
    ),
    Constructor(
        "smolagents",
        "smolagents",
        "CodeAgent ToolCallingAgent",
        "instructions system_prompt prompt_templates",
        tools="tools 0",
        delegates="managed_agents",
        delegation="tool",
    ),
    Constructor(
        "autogen",
        r"autogen\w*|ag2",
        "AssistantAgent ConversableAgent GPTAssistantAgent OpenAIAssistantAgent MultimodalConversableAgent "
        "MultimodalWebSurfer FileSurfer MagenticOneCoderAgent",
        "system_message instructions",
        name="name 0",
        tools="tools functions workbench",
        delegates="handoffs",
        tool_methods="register_for_llm",
        finish=autogen.finish,
    ),
    Constructor("strands", r"strands|@strands-agents", "Agent", "system_prompt systemPrompt"),
    Constructor("vercel-ai", "ai", "ToolLoopAgent Experimental_Agent Agent", "instructions system", name="id"),
    Constructor("vercel-ai", "ai", "generateText streamText streamUI", "system instructions", "", needs_tools=True),
    Constructor("mastra", "@mastra", "Agent", name="name id", delegates="agents", delegation="tool"),
    Constructor(
        "claude-agent-sdk",
        r"claude_(?:agent|code)_sdk",
        "ClaudeAgentOptions ClaudeCodeOptions",
        "system_prompt append_system_prompt",
        tools="",
        finish=claude_sdk.finish,
    ),
    Constructor(
        "claude-agent-sdk",
        r"@anthropic-ai/claude-(?:agent-sdk|code)",
        "query",
        "systemPrompt appendSystemPrompt",
        tools="",
        finish=claude_sdk.finish,
        inner="options",
    ),
    Constructor(
        "agno", "agno|phi", "Agent", "description instructions system_message", delegates="team", delegation="tool"
    ),
    Constructor("llamaindex", "llama_index", "FunctionAgent ReActAgent", "system_prompt", tools="tools 0"),
)
