"""The environment of an agent whose model Rook plays: every base URL leads to the tap, and no key is real."""

from collections.abc import Collection, Iterable

from rook_tui.domain.taps import ModelTap
from rook_tui.observe.model_tap.upstreams import ROUTES

_KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
# Some clients turn to Azure as soon as one of its variables is set.
_AZURE_KEYS = ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY")
# Their providers speak OpenAI's API.
_COMPATIBLE_KEYS = (
    "CEREBRAS_API_KEY DEEPSEEK_API_KEY FIREWORKS_API_KEY GROQ_API_KEY MISTRAL_API_KEY OPENROUTER_API_KEY "
    "PERPLEXITY_API_KEY TOGETHER_API_KEY XAI_API_KEY"
).split()
_REPLACED_IF_SET = (
    _COMPATIBLE_KEYS
    + (
        "AI_GATEWAY_API_KEY ANTHROPIC_AUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK AZURE_OPENAI_AD_TOKEN AZURE_OPENAI_KEY "
        "CLAUDE_CODE_OAUTH_TOKEN COHERE_API_KEY CO_API_KEY OPENAI_ADMIN_KEY"
    ).split()
)
# Each of these sends a client to a cloud that signs its own requests, past every base URL.
_SWITCHED_OFF_IF_SET = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
# Groq's clients speak OpenAI's API, at an address from variables of their own.
_GROQ_ADDRESSES = ("GROQ_BASE_URL", "GROQ_API_BASE")
# The tap cannot answer for Bedrock, but with this AWS's clients fail at the tap and never reach the real model.
_BEDROCK_ADDRESS = "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"


def keys_asked_for(source: Iterable[str]) -> set[str]:
    """The keys that only an agent whose source names their provider gets, since a key may decide which one it uses."""
    text = "\n".join(source)
    named = set() if any(key in text for key in _KEYS) else {key for key in _COMPATIBLE_KEYS if key in text}
    return named | ({"GROQ_API_KEY"} if "groq" in text.lower() else set())


def dummy_keys(tap: ModelTap, variables: Collection[str]) -> dict[str, str]:
    """`variables` are the names that have a value in the agent's environment or its `.env` files, or that it needs."""
    azure = _AZURE_KEYS if _uses_azure(tap, variables) else ()
    names = (*_KEYS, *azure, *(name for name in _REPLACED_IF_SET if name in variables))
    # The files in `targets/redirect` know a request that is meant for a provider by how these begin.
    return {name: f"sk-rook0dummy0{name.lower().replace('_', '0')}" for name in names}


def addresses(tap: ModelTap, variables: Collection[str], address: str) -> dict[str, str]:
    azure = _uses_azure(tap, variables)
    routes = {
        route.variable: f"{address}/{name}{route.under_named or ''}"
        for name, route in ROUTES.items()
        if azure or route.provider != "azure"
    }
    routes |= dict.fromkeys(_GROQ_ADDRESSES, f"{address}/openai")
    routes[_BEDROCK_ADDRESS] = f"{address}/bedrock"
    switches = {name: "0" for name in _SWITCHED_OFF_IF_SET if name in variables}
    return routes | switches | {"GOOGLE_GENAI_USE_VERTEXAI": "0"}


def _uses_azure(tap: ModelTap, variables: Collection[str]) -> bool:
    return bool(tap.azure) or any(name.startswith(("AZURE_OPENAI_", "AZURE_API_")) for name in variables)
