"""What can go wrong with a model, each with its remedy and exit code."""

from rook_tui.errors import Exit, Remedy, RookError, Step
from rook_tui.llm.settings import KEY_VARIABLE, Endpoint
from rook_tui.text.strings import one_line

LONGEST_WAIT_SECONDS = 30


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
    step = Step.ALLOW_MODEL if offline else Step.LOG_IN_OR_SET_KEY.on(KEY_VARIABLE)
    return RookError(f"{need} needs a model, and there is none.", "login", next_step=step, exit_code=Exit.UNAUTHORIZED)


def unreachable(endpoint: Endpoint, cause: str) -> TransientError:
    return TransientError(f"The model at {endpoint.base_url} {cause}.", "retry", next_step=Step.CHECK_MODEL)


def not_the_api(endpoint: Endpoint, answer: str) -> RookError:
    return RookError(
        f"{endpoint.base_url} answered with {answer}, which is not the Messages API. A proxy or a sign-in page "
        "may be in the way, or the address may be wrong.",
        "server_error",
        next_step=Step.SET_BASE_URL,
    )


def from_status(endpoint: Endpoint, status: int, detail: str, retry_after: str | None = None) -> RookError:
    detail = one_line(detail.replace(endpoint.key or "\0", "[key]"), 200).rstrip(".")
    said = f"{status}: {detail}" if detail else str(status)
    where = endpoint.base_url
    if status == 401:
        if endpoint.key_source == "environment":
            message = f"{where} rejected the key in {KEY_VARIABLE} ({said})."
            return RookError(message, "repair_auth", next_step=Step.REPLACE_KEY, exit_code=Exit.UNAUTHORIZED)
        message = f"{where} rejected the key ({said})."
        return RookError(message, "login", next_step=Step.LOG_IN_AT.on(where), exit_code=Exit.UNAUTHORIZED)
    if status == 402 or (status == 400 and any(words in detail for words in ("credit balance", "usage limits"))):
        message = f"The account at {where} is out of credit ({said}). Finished work is kept. Top it up, then try again."
        return RookError(message, "topup", exit_code=Exit.BUDGET)
    if status == 403:
        message = f"The key may not use {endpoint.model} at {where} ({said})."
        return RookError(message, "request_access", next_step=Step.REQUEST_MODEL_ACCESS, exit_code=Exit.UNAUTHORIZED)
    if status in (404, 405):
        return RookError(f"{where} has no model {endpoint.model} ({said}).", next_step=Step.CHOOSE_OTHER_MODEL)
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
