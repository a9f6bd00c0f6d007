"""The providers that can be named, each with where it usually is and where its key usually is."""

from typing import Literal, NamedTuple, get_args

ProviderName = Literal[
    "anthropic",  # Any server with the Messages API. It is the default.
    "openai",  # Any Chat Completions server, such as OpenAI's, OpenRouter or vLLM.
    "azure",  # Azure OpenAI. The model is your deployment's name.
    "gemini",  # Gemini's Chat Completions API.
    "ollama",  # Ollama, which counts as free.
    "claude-code",  # A signed-in `claude` command, run in an empty folder with its tools, servers and settings off.
]
PROVIDERS: tuple[ProviderName, ...] = get_args(ProviderName)


class Preset(NamedTuple):
    module: str
    """In `llm.providers`."""
    url: str = ""
    url_variable: str = ""
    key_variables: tuple[str, ...] = ()
    """With none, it needs no key."""
    model: str = ""
    """The default: a recent one whose price is known, since a budget cannot hold for any other."""
    price_list: str | None = None
    """Its name in genai-prices. With none, its models are free."""


PRESETS: dict[ProviderName, Preset] = {
    "anthropic": Preset(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY",),
        "claude-sonnet-5-5",
        "anthropic",
    ),
    "openai": Preset(
        "chat_completions", "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "gpt-5.5", "openai"
    ),
    "azure": Preset("chat_completions", "", "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",), "", "openai"),
    "gemini": Preset(
        "chat_completions",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "gemini-3.5-flash",
        "google",
    ),
    "ollama": Preset("chat_completions", "http://127.0.0.1:11434/v1", "OLLAMA_HOST"),
    "claude-code": Preset("claude_code", "claude", model="claude-sonnet-5-5", price_list="anthropic"),
}
SMALL_MODEL = "claude-haiku-5-5"
OPENROUTER_HOST, OPENROUTER_KEY = "openrouter.ai", "OPENROUTER_API_KEY"
KEY_VARIABLES = (*(name for preset in PRESETS.values() for name in preset.key_variables), OPENROUTER_KEY)
