"""What can go wrong with a model, each with its remedy and exit code."""

import re
from urllib.parse import urlsplit

from rook_tui.errors import Exit, NextStep, Remedy, RookError, Step
from rook_tui.llm.offer import found_key, step_to_use
from rook_tui.llm.settings import KEY_VARIABLE, Endpoint
from rook_tui.text.strings import one_line

LONGEST_WAIT_SECONDS = 30
_BAD_KEY = re.compile(r"(?i)API key not valid|(?:pass|provide) a valid API key|API key expired")
_NO_CREDIT = {400: ("credit balance", "usage limits"), 429: ("insufficient_quota",)}


class UnusableError(RookError):
    """The model is there, but this one request got no answer that can be used."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The model's answer cannot be used: {cause}.", "retry")
        self.cause = cause


class TransientError(RookError):
    """A failure that may be over in a moment, or after `delay` seconds if the server said so."""

    def __init__(self, message: str, remedy: Remedy, delay: float | None = None, next_step: Step | None = None) -> None:
        super().__init__(message, remedy, next_step=next_step)
        self.delay = delay


def no_model(need: str, offline: bool = False) -> RookError:
    step: Step | NextStep = Step.ALLOW_MODEL if offline else Step.LOG_IN_OR_SET_KEY.on(KEY_VARIABLE)
    if not offline and (found := found_key()):
        step = step_to_use(*found)
    return RookError(f"{need} needs a model, and there is none.", "login", next_step=step, exit_code=Exit.UNAUTHORIZED)


def unreachable(endpoint: Endpoint, cause: str) -> TransientError:
    return TransientError(f"The model at {endpoint.place} {cause}.", "retry", next_step=Step.CHECK_MODEL)


def not_the_api(endpoint: Endpoint, answer: str) -> RookError:
    api = "Messages" if endpoint.provider == "anthropic" else "Chat Completions"
    return RookError(
        f"{endpoint.base_url} answered with {answer}, which is not the {api} API. A proxy or a sign-in page "
        "may be in the way, or the address may be wrong.",
        "server_error",
        next_step=Step.SET_BASE_URL,
    )


def usable_key(endpoint: Endpoint) -> str:
    """Raises the error for a rejected key if it could not even be put in a header."""
    if not (endpoint.key and endpoint.key.isascii() and endpoint.key.isprintable()):
        raise from_status(endpoint, 401, "it holds characters that no key has")
    return endpoint.key


def from_status(endpoint: Endpoint, status: int, detail: str, retry_after: str | None = None) -> RookError:
    detail = detail.replace(endpoint.key or "\0", "[key]")
    said = f"{status}: {one_line(detail, 200).rstrip('.')}" if detail else str(status)
    where = endpoint.place
    if status == 401 or (status == 400 and _BAD_KEY.search(detail)):
        if endpoint.key_source == "environment":
            message = f"{where} rejected the key in {endpoint.key_variable} ({said})."
            return RookError(message, "repair_auth", next_step=Step.REPLACE_KEY, exit_code=Exit.UNAUTHORIZED)
        message = f"{where} rejected the key ({said})."
        return RookError(message, "login", next_step=Step.LOG_IN_AT.on(where), exit_code=Exit.UNAUTHORIZED)
    if status == 402 or (status in (400, 429) and any(words in detail for words in _NO_CREDIT[status])):
        message = f"The account at {where} is out of credit ({said}). Finished work is kept. Top it up, then try again."
        return RookError(message, "topup", exit_code=Exit.BUDGET)
    if status == 403:
        message = f"The key may not use {endpoint.model} at {where} ({said})."
        return RookError(message, "request_access", next_step=Step.REQUEST_MODEL_ACCESS, exit_code=Exit.UNAUTHORIZED)
    if status in (404, 405):
        lacks_path = endpoint.provider == "openai" and not urlsplit(where).path
        hint = " The address of such a server usually ends in /v1." if lacks_path else ""
        return RookError(f"{where} has no model {endpoint.model} ({said}).{hint}", next_step=Step.CHOOSE_OTHER_MODEL)
    if status in (408, 409, 429) or status >= 500:
        return _busy(where, status, said, retry_after)
    if status < 400:
        return not_the_api(endpoint, f"a redirect ({status})")
    return UnusableError(f"{where} declined the request ({said})")


def _busy(where: str, status: int, said: str, retry_after: str | None) -> RookError:
    delay = _seconds(retry_after)
    if delay is not None and delay > LONGEST_WAIT_SECONDS:
        return RookError(f"{where} asks for a wait of {delay:,.0f} s ({said}). Try again after that.", "wait")
    if status == 429:
        message = f"{where} is limiting requests ({said})."
        return TransientError(message, "wait", delay, Step.LOWER_CONCURRENCY)
    message = f"{where} is overloaded or failing ({said})."
    return TransientError(message, "server_error", delay, Step.RETRY_OR_WORK_OFFLINE)


def _seconds(retry_after: str | None) -> float | None:
    try:
        return max(0.0, float(retry_after or ""))
    except ValueError:
        return None
