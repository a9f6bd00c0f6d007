"""The verbs and nouns that any line of work uses, as stems. The words of an agent's own trade come from its tools."""

import re

from rook_tui.text.words import stems

# The verbs of one kind can stand for each other.
CHANGE = stems("update change modify edit set adjust amend replace switch swap move reschedule rename correct upgrade")
CHANGE |= stems("downgrade revise patch increase decrease reduce lower extend assign reassign reset")
BOOK = stems("book schedule reserve register")
CREATE = stems("create add open file raise log record post put save write insert") | BOOK
REMOVE = stems("cancel delete remove clear revoke close drop terminate void erase empty")
SEND = stems("send email notify forward message text invite alert")
HAND_OVER = stems("escalate transfer handoff forward")
PAY = stems("pay charge credit debit deduct transfer bill reimburse withdraw deposit send")
PART = stems("add remove")
"""To do these to a part of a thing is to change the thing."""
KINDS = (CHANGE, CREATE, REMOVE, SEND, HAND_OVER, PAY)
GENERIC = stems("issue process complete initiate execute perform make place apply approve grant do arrange submit")
GENERIC |= stems("request finalize finalise finish handle start trigger run give proceed done")
"""These say that something was done, and leave it to a noun to say what."""
NO_DEED = stems(
    "check look find search review verify confirm try attempt note ask receive notice encounter experience need want "
    "locate retrieve pull access examine detect identify identity prepare hope miss authenticate validate calculate "
    "estimate quote list include outline mention explain summarise summarize translate draft compile gather consider "
    "understand misunderstand determine reach provide show suggest recommend compare narrow highlight appreciate "
    "assume overlook learn count expect decide use fail decline deny reject refuse enjoy help assist leave "
    "recalculate recheck retry mistake information number unaffected unchanged untouched allow require"
)
"""Looking, thinking and speaking change nothing."""
WORDING = stems(
    "list summary answer reply text paragraph version code example table plan wording option filter result below"
)
"""What an agent can make or change within its own reply."""
REQUEST = stems("request application form query inquiry instruction preference selection choice")
"""To take down a request is not to do what it asks."""
PAPERWORK = stems("note comment log ticket case message email link code escalate handoff human notify confirmation")
"""A write of this kind tells somebody about a thing, and does not do the thing."""
FILLER = stems("to for a an the by of tool new with from id your my our that this these those any no it them both all")
FILLER |= stems("full please everything amount money sum total you nothing none anything")
DEEDS = frozenset().union(*KINDS)
"""The verbs that tell of a change."""
PARTICLES = ("back", "out", "up", "off", "down", "over")
"""A tool's name joins these to its verb, as in rollback."""
_ASIDE = re.compile(r"(?:\b(?:ending|ends)(?: (?:in|with))?|\b(?:from|than|instead of|within|was)|[*•x]{3})\W*$", re.I)


def is_aside(text: str, at: int) -> bool:
    """Whether the value that begins here describes or compares, and is not what was acted on."""
    return bool(_ASIDE.search(text[max(0, at - 20) : at]))
