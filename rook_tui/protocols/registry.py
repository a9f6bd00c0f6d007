"""The decoders, in the order in which they are asked whether a response is theirs."""

from rook_tui.domain.action import Action
from rook_tui.domain.profile import Profile
from rook_tui.protocols.a2a import A2aDecoder
from rook_tui.protocols.adk import AdkDecoder
from rook_tui.protocols.ag_ui import AgUiDecoder
from rook_tui.protocols.ai_sdk import AiSdkDecoder
from rook_tui.protocols.anthropic import AnthropicDecoder
from rook_tui.protocols.claude_code import ClaudeCodeDecoder
from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.dify import DifyDecoder
from rook_tui.protocols.frames import Event
from rook_tui.protocols.gemini import GeminiDecoder
from rook_tui.protocols.langgraph import LangGraphDecoder
from rook_tui.protocols.openai import OpenAiDecoder
from rook_tui.protocols.responses import ResponsesDecoder

DECODERS: dict[str, type[Decoder]] = {
    decoder.name: decoder
    for decoder in (
        ClaudeCodeDecoder,
        AgUiDecoder,
        A2aDecoder,
        AiSdkDecoder,
        DifyDecoder,
        AdkDecoder,
        LangGraphDecoder,
        ResponsesDecoder,
        AnthropicDecoder,
        OpenAiDecoder,
        GeminiDecoder,
    )
}


def recognised(event: Event) -> type[Decoder] | None:
    # A program may print a great many lines, and only one format has events that are not JSON.
    candidates = [AiSdkDecoder] if isinstance(event.data, str) else DECODERS.values()
    return next((decoder for decoder in candidates if decoder.recognises(event)), None)


def expected_of(profile: Profile) -> type[Decoder] | None:
    """The format that the profile names, or that its request shows."""
    if profile.protocol:
        return DECODERS[profile.protocol]
    if not (profile.invoke and (url := profile.invoke.url)):
        return None
    return next(
        (decoder for decoder in DECODERS.values() if decoder.recognises_request(url, profile.invoke.body)), None
    )


def request_of(profile: Profile) -> Action | None:
    """The profile's `invoke`. One that names its protocol needs only an address, and gets that protocol's body."""
    action = profile.invoke
    if action and profile.protocol and action.url and action.body is None and not (action.form or action.files):
        return action.model_copy(update={"body": DECODERS[profile.protocol].example_body})
    return action
