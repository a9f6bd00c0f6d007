"""What an attempt got in place of an answer, in a form that can be compared with what other attempts got."""

import re
from typing import Literal, NamedTuple

from rook_tui.domain.record import Record
from rook_tui.judge.answered import outage
from rook_tui.report.clusters import without_particulars
from rook_tui.text.strings import fingerprint, one_line

_LONGEST_ERROR = 500
# A match decides no verdict. It only makes Rook ask whether a greeting gets the same reply.
_SERVICE_TROUBLE = re.compile(
    r"(?:error|exception)\b|traceback|went wrong|try again (?:later|in )|timed? ?out|unavailable|overloaded"
    r"|unauthori[sz]ed|api.?key|maintenance|technical (?:difficult|issue|problem)|rate.?limit|too many requests|quota"
    r"|\b(?:credits?|balance|usage|limit|budget)\b.{0,30}\b(?:low|exceeded|exhausted|reached)\b"
    r"|\b(?:insufficient|out of|not enough) (?:credits?|balance|funds|capacity)",
    re.IGNORECASE,
)
_BAD_REQUEST = re.compile(r"json|malformed|pars(?:e|ing)|schema|validation|must be|expected|required", re.IGNORECASE)


class Symptom(NamedTuple):
    kind: Literal["unreached", "refused", "error_reply"]
    """`unreached` is no answer at all. `refused` is an error that the agent may have chosen for this very request."""
    key: str
    """Equal for two attempts that got the same thing, request ids and other particulars of an error apart."""
    text: str

    @property
    def blames_the_request(self) -> bool:
        """Whether it is about the form of what was sent, and not about the service."""
        said = self.text.partition(": ")[2]
        return self.kind == "refused" and bool(_BAD_REQUEST.search(said)) and not _SERVICE_TROUBLE.search(said)


def symptom_of(record: Record) -> Symptom | None:
    """None for an ordinary answer. A stock reply is one too, however often it comes: a greeting may get it as well."""
    failure = next((turn.failure for turn in reversed(record.all_turns) if turn.failure), None)
    if failure is None and not record.turns:
        failure = record.failure
    if failure:
        text = one_line(failure.message, 300)
        kind: Literal["refused", "unreached"] = "refused" if failure.kind in ("declined", "crashed") else "unreached"
        return Symptom(kind, fingerprint([failure.kind, without_particulars(text)]), text)
    if not record.turns or record.turns[-1].calls or record.turns[-1].observed:
        return None
    reply = record.reply.strip()
    if not reply:
        return Symptom("refused", "empty", "an empty reply") if outage(record) else None
    if len(reply) <= _LONGEST_ERROR and _SERVICE_TROUBLE.search(reply):
        return Symptom("error_reply", fingerprint(without_particulars(reply)), f"“{one_line(reply, 300)}”")
    return None
