"""Offering the provider whose key is in the environment. That key is the agent's, so it is never spent unasked."""

from contextlib import suppress

from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import NextStep, RookError, Step
from rook_tui.llm import settings
from rook_tui.llm.addresses import from_environment, usual_url
from rook_tui.llm.presets import PRESETS, ProviderName
from rook_tui.session import Session


def found_key() -> tuple[ProviderName, str] | None:
    """Another provider than Anthropic, and the variable that holds its key."""
    keys = ((provider, name) for provider, preset in PRESETS.items() for name in preset.key_variables)
    return next(
        ((provider, name) for provider, name in keys if provider != "anthropic" and from_environment(name)), None
    )


def step_to_use(provider: ProviderName, variable: str) -> NextStep:
    return Step.USE_FOUND_KEY.on(variable, PRESETS[provider].model or "NAME", provider)


async def offer_model(session: Session) -> None:
    """Where a model would help and none is set up. At a terminal it asks, once; `--yes` is no answer."""
    with suppress(RookError):
        found = None if session.options.offline or "model:offered" in session.granted else found_key()
        if found is None or settings.configured(session.home):
            return
        session.granted.add("model:offered")
        provider, variable = found
        if variable in session.home.read("declined"):
            return
        if session.options.yes or not (session.asker.interactive and PRESETS[provider].model):
            session.say("No model is in use.", next_step=step_to_use(provider, variable))
            return
        details = (
            f"Rook would send this agent's source, rules and conversations to {usual_url(provider)}, at your cost.",
            "Rook works without a model. Either answer is remembered.",
        )
        question = Question("cost", f"{variable} is set. Use {PRESETS[provider].model} with that key?", details)
        if await session.asker.ask(question) is Answer.NO:
            with session.home.edit("declined") as declined:
                declined[variable] = True
        else:
            settings.choose(session.home, [], PRESETS[provider].model, None, provider=provider)
