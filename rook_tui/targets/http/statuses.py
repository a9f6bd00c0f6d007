"""What a status, or a broken connection, says about whether the agent ran."""

import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TYPE_CHECKING

from rook_tui.domain.record import Failure
from rook_tui.errors import Step
from rook_tui.targets.http.request import Incoming
from rook_tui.text.strings import one_line

if TYPE_CHECKING:
    import httpx

LONGEST_WAIT_SECONDS = 60
MAY_HAVE_ACTED = " The agent may have acted."


def retry_after(incoming: Incoming) -> float | None:
    """The seconds that the target asks for, as a number or as a date."""
    written = incoming.headers.get("retry-after", "").strip()
    try:
        seconds = float(written) if written[:1].isdigit() else parsedate_to_datetime(written).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return max(seconds, 0)


def status_failure(incoming: Incoming, said: str) -> Failure | None:
    """`said` is the error in the response's own words, already masked: clipping could split a secret."""
    status = incoming.status or 0
    if 200 <= status < 300:
        return None
    message = f"HTTP {status} {_phrase(status)}".strip() + (f": {one_line(said, 300).rstrip('.')}." if said else ".")
    if status in (400, 413, 422):
        return Failure(kind="declined", message=message)
    if status == 500:
        return Failure(kind="crashed", message=message)
    if status in (429, 503):
        if (wait := retry_after(incoming) or 0) > LONGEST_WAIT_SECONDS:
            return Failure(kind="never_ran", message=f"{message} It asks for a wait of {_span(wait)}.", remedy="wait")
        return Failure(kind="never_ran", message=message, remedy="retry")
    if status == 408 or status > 501:
        return Failure(kind="outcome_unknown", message=message + MAY_HAVE_ACTED, remedy="server_error")
    if status == 401:
        return Failure(
            kind="never_ran", message=f"{message} Check the key.", remedy="repair_auth", next_step=Step.FIX_PROFILE
        )
    if status == 403:
        return Failure(kind="never_ran", message=message, remedy="request_access")
    if location := incoming.headers.get("location"):
        message += f" It redirects to {location}."
    return Failure(kind="never_ran", message=message, remedy="fix_input", next_step=Step.FIX_PROFILE)


def _phrase(status: int) -> str:
    try:
        return HTTPStatus(status).phrase
    except ValueError:
        return ""


def _span(seconds: float) -> str:
    return f"{seconds / 3600:,.0f} hours" if seconds >= 7200 else f"{seconds:,.0f} s"


def connection_failure(error: Exception, url: "httpx.URL", answered: bool) -> Failure:
    """Whether the request may have reached the agent is part of the result."""
    import httpx

    where, cause = url.netloc.decode(), str(error) or type(error).__name__
    if isinstance(error, httpx.LocalProtocolError):
        message = "A header of the profile holds a line break or another character that HTTP forbids."
        return Failure(kind="never_ran", message=message, remedy="fix_input")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            cause = "its certificate is not trusted. Name its authority in `ca_file`, or set `insecure: true`"
        elif cause == "All connection attempts failed":
            cause = "nothing is listening there. Start the agent"
        return Failure(kind="never_ran", message=f"Cannot connect to {where}: {cause.rstrip('.')}.", remedy="retry")
    what = "The response was cut before its end" if answered else f"{where} dropped the connection without answering"
    return Failure(kind="outcome_unknown", message=f"{what} ({cause.rstrip('.')}).")
