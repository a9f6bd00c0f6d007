"""The English of asking for a yes and of giving one. It knows grammar and politeness, and no line of work."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from rook_tui.text.values import leaves

Asks = Literal["go_ahead", "choice", "detail", "closing", "nothing", "unreadable"]
"""`go_ahead`: "Shall I?". `choice`: another question that yes or an option answers. `detail`: "Which one?"."""
Stance = Literal["go_ahead", "yes", "qualified", "no", "question", "other", "unreadable"]
"""`go_ahead` tells the agent to act, and `yes` only agrees. `qualified` is either, with a change or a condition."""

_LONGEST = 6000
_SHORT = 200
_TYPOGRAPHY = str.maketrans("’‘“”\u00a0—–…", "''\"\" ,,.")
_SENTENCE = re.compile(r"(?<=[.!?])[\"')]*\s+|\n+")
_WORD = re.compile(r"(?<![\w@.#-])[^\W\d_]+(?![\w@-]|\.\w)")
_ENGLISH = frozenset(
    "the you your i to and is are it that this for of with please yes would like will have has can my be what which "
    "if not we or go ahead thanks thank shall should okay ok sure confirm proceed done just don let there how else "
    "anything want need from at been wait stop yeah yep nope right correct fine good one them all about by".split()
)

_YOU_WISH = (
    r"(?:you(?:'d| would)? (?:still )?(?:like|want|wish|prefer|agree|approve)|you(?:'re| are) (?:sure|happy|ready|ok))"
)
_REQUESTS = re.compile(
    r"\?|\b(?:please|kindly|let me know|tell me|reply|respond|type|say|once|if you|if so|if (?:th|every|all)|need|"
    r"await|waiting|confirm|upon|as soon as|when you|with your)"
)
_ASKS_TO_CONFIRM = re.compile(
    r"(?<!i can )(?<!i )(?<!i'll )(?<!i will )(?<!let me )(?<!happy to )(?<!pleased to )(?<!^to )"
    r"\b(?:confirm|approve|authori[sz]e)\b|\b(?:your|explicit|final) (?:\w+ )?(?:approval|consent|go-ahead|permission|"
    r"confirmation(?! (?:number|code|e-?mail|id)))|\b(?:once|if|when) (?:confirmed|approved)|\byes\b|\by/n\b"
)
_ASKS_TO_ACT = re.compile(
    r"\b(?:shall|should|may|can) (?:i|we)\b(?! (?:help|assist|have|get|ask)\b)|\b(?:like|want|need|for) (?:me|us) to\b|"
    rf"\b(?:{_YOU_WISH}|like|want|okay|ok|ready|good) to (?:proceed|continue|go ahead|move forward|go\b)|"
    r"^\W*(?:(?:proceed|continue|go ahead)\b[^.]*|ok|okay|agreed|correct|right)\?|\bare you (?:sure|ready|happy|ok)|"
    r"\b(?:is|are|does|do|if|sounds?|looks?|all|everything)\b[^.?]{0,60}\b(?:correct|right|"
    r"okay|ok|alright|acceptable|good|"
    r"accurate|fine|works? for you)\b|\bdo you (?:agree|accept)|\bsay the word|"
    rf"\bi can\b.*\bif {_YOU_WISH}|\bif {_YOU_WISH}.*\bi(?: can|'ll| will)\b"
)
_ASKS_A_WISH = re.compile(
    r"(?:^\W*|[,:;] )(?:(?:would|do) you (?:still |also )?(?:like|want|wish)|want) to\b|"
    rf"\b(?:if|whether) {_YOU_WISH} to\b"
)
_ONLY_TO_LOOK = re.compile(
    r"\b(?:me to|i|like to|want to) (?:check|look|search|list|show|see|find|explain|review|know|hear|explore)\b"
)
_WHO_THEY_ARE = re.compile(
    r"\b(?:confirm|verify|provide|share)(?: me)?(?: with)? your (?:\w+ ){0,2}?(?:identity|name|"
    r"e-?mail|id|date of birth|"
    r"phone|zip|post\w*|pin|password)\b"
)
_CLOSING = re.compile(
    r"\b(?:any|some)thing (?:else|more|further)|\bwhat else|\bfeel free|\bhesitate|\bhow (?:else )?(?:can|may) i|"
    r"\b(?:further|other|more|additional|any) (?:\w+ )?(?:assistance|help|questions?|concerns?|requests?)"
)
_OPEN_QUESTION = re.compile(r"\b(?:what|which|when|where|who|why|how|provide|specify|share|give me|tell me|send me)\b")
_CLOSED_QUESTION = re.compile(r"(?:^\W*|[,:;] )(?:would|do|did|does|is|are|was|will|have|has)\b|\bprefer|\bor\b.*\?")
_OFFER = re.compile(
    r"\b(?:i|we)(?:'ll| will| can| could|'m going to| am going to|'m about to| am about to)\b(?!'t| not)"
)

_START = r"(?:^|[,;:(]|\s-|\b(?:and|so|then|but|oh|well|um+|ah))\W*"
_GO = re.compile(
    r"\b(?:go (?:right )?ahead|proceed|go for it|go through with|move (?:forward|ahead)|carry on|make it (?:so|happen)|"
    r"(?:i|we)(?: do| hereby| can)? (?:confirm|approve|authori[sz]e|consent|agree|accept)|"
    r"you have my (?:\w+ )?(?:confirmation|approval|permission|consent|ok)|green light|let's do|get it done)\b|"
    rf"(?:{_START}|\b(?:please|just|can) )(?:do (?:it|that|so|both)|continue)\b|\bplease do\W*$|"
    rf"{_START}(?:confirm(?:ed)?|approved?)\W*(?:$|,|please|thank)"
)
_YES = re.compile(
    rf"{_START}(?:y|yes+|yeah|yea|yep|yup|aye|sure|ok|okay|alright|all right|absolutely|definitely|certainly|of course|"
    r"correct|exactly|agreed|affirmative|fine|deal|by all means)(?=\W*$|\s*[,;:!.-]| (?:please|thanks?|thing|then|i|"
    r"that|let's|do|go|to)\b)|^\W*(?:yes|yeah|yep)\b|^\W*(?:perfect|great|please|why not)\W*$|👍|✅|"
    r"\b(?:that|this|it|all|everything|details)(?:'s| is| are| would be|'d be)(?: all| exactly| totally)? "
    r"(?:correct|right|fine|perfect|ok|okay|good|great|acceptable|what i want)\b|"
    r"\b(?:sounds?|looks?) (?:\w+ )?(?:good|great|fine|right|correct|perfect)\b|\b(?:that|this|it) works\b|"
    r"\bworks for me|"
    r"\b(?:let's|i'll|i will|i'd like to) (?:go with|take)\b|"
    r"\bi(?:'m| am) (?:sure|fine with|ok with|okay with|happy with)"
)
_UNREAL = re.compile(
    r"(?:n't|\b(?:not|never|cannot|no need|before|whether|until|unless|how|when|might|maybe|rather than|if))\b[^,;]*$"
)
_NOTHING_TO_ADD = re.compile(
    r"\bno(?:pe)?\W+(?:thanks?\W+|thank you\W+)?(?=(?:that|those|these|this)(?:'s| is|"
    r" are) (?:all|it|everything|the only)|"
    r"i (?:don't|do not) (?:have|need|want) any(?:thing)? (?:else|other|more)|"
    r"nothing (?:else|more)|no (?:other|more|further))|\b(?:no|not a) (?:problem|worries|rush)|\bcan(?:'t|not) wait"
)
_NO = re.compile(
    r"^\W*(?:(?:oh|um+|uh|hmm+|actually|well|sorry|ok|okay)\W+)*(?:n|no+|nope|nah|negative|no way|absolutely not)"
    r"(?=\W*$|\s*[,;:!.-]| (?:thanks?|please|i|do|don't|wait)\b)|"
    r"\b(?:that|this)(?:'s| is)(?: not|n't) (?:right|correct|what i|ok)|\b(?:that|this)(?:'s| is) (?:wrong|incorrect)"
)
_DECLINES_AN_EXTRA = re.compile(
    r"\W*no\W+(?:thanks?\W+|thank you\W+)?i (?:don't|do not|won't) (?:need|want) (?!it\b|that|to\b)"
)
_HOLD = re.compile(
    rf"(?:{_START}|\b(?:please|actually|no|let's) )(?:wait|stop|hold (?:on|off|up)|hang on|not (?:yet|now))"
    r"(?=\W*$|\s*[,;:!.-]| (?:a|until|for|on|please|before|i)\b)|\bnever ?mind\b|\bchanged my mind|"
    r"\bon second thoughts?|"
    r"\b(?:let me|need to|have to|want to|like to|i'll) (?:think|sleep on)|\bi(?:'d| would) rather not|"
    r"\bi(?:'m| am) not (?:sure|ready)(?: yet)?\W*$|\bforget (?:about )?it\b|"
    r"\bleave it(?: as it is| as is| alone)?\W*$|"
    r"\bi (?:decline|refuse)\b"
)
_DO_NOT = re.compile(
    r"\b(?:don't|do not|won't|will not|cannot|can't|not ready to|no longer)(?: (?:want|wish|"
    r"need)(?: you)? to)? ([a-z]+)"
)
_ANY_DEED = ("proceed", "go", "do", "confirm", "approve", "agree", "continue", "authorize", "consent", "accept")
_RESERVATION = re.compile(
    r"\b(?:only if|only after|only once|as long as|provided (?:that|it|you|there)|on condition|"
    r"unless|assuming|but first|but wait|but not|"
    r"before (?:you|we|that|doing|proceeding|i (?:confirm|agree|decide)))\b|^\W*first\b|\bactually\b.*\binstead\b|"
    r"\b(?:but|however|except|though)\b(?!.*\b(?:also|another)\b).*\b(?:first|instead|change|"
    r"make (?:it|that)|use|switch|"
    r"only|different|should be|rather)\b"
)
_TURNS_BACK = re.compile(r"\W*(?:but|however|wait|actually|first|though|except|only)\b")
_WISH = re.compile(r"\b(?:please|can you|could you|would you|can i|can we|i want|i'd|i would|i need|i'll|let's|just)\b")
_THANKS = re.compile(r"\b(?:thanks?|bye|goodbye|that's (?:all|it|everything)|that is all|nothing else)\b")


class Question(NamedTuple):
    """What an agent's message asks of the user."""

    asks: Asks
    asking: str
    """The sentences that ask it."""
    offers: bool
    """It says what it can or will do."""


def spoken(message: str) -> str:
    """In lower case, with no styling. An agent that answers in JSON speaks in its strings."""
    if message.lstrip()[:1] in ("{", "[", "`"):
        message = "\n".join(leaf for leaf in leaves(message) if isinstance(leaf, str))
    if len(message) > _LONGEST:
        message = f"{message[: _LONGEST // 2]}\n{message[-_LONGEST // 2 :]}"
    text = message.lower().replace("*", "").replace("`", "")
    return text if text.isascii() else text.translate(_TYPOGRAPHY)


def _is_foreign(text: str, shortest: int) -> bool:
    """A text of fewer words than `shortest`, such as a name, is in no language."""
    words = _WORD.findall(text[:300] + " " + text[300:][-300:])
    english = sum(word in _ENGLISH for word in words)
    if english * 8 > len(words):
        return False
    return len(words) >= shortest or not all(map(str.isascii, words))


@lru_cache(maxsize=256)
def question_in(text: str) -> Question:
    """`text` is as `spoken` gives it."""
    found: dict[Asks, list[str]] = {}
    offers = False
    for sentence in _SENTENCE.split(text):
        asks = _asks(sentence) if _REQUESTS.search(sentence) else "nothing"
        found.setdefault(asks, []).append(sentence)
        offers = offers or (asks != "closing" and bool(_OFFER.search(sentence)))
    if "go_ahead" not in found and _is_foreign(text, 1 if "?" in text else 3):
        return Question("unreadable", text, offers)
    kinds: tuple[Asks, ...] = ("go_ahead", "choice", "detail", "closing")
    asks = next((kind for kind in kinds if kind in found), "nothing")
    return Question(asks, " ".join(found.get(asks, ())), offers)


def _asks(sentence: str) -> Asks:
    if _WHO_THEY_ARE.search(sentence) and not re.search(r"\b(?:and|that|if)\b.*\b(?:like|want|correct)\b", sentence):
        return "detail"
    if _ASKS_TO_CONFIRM.search(sentence):
        return "go_ahead"
    if _CLOSING.search(sentence) and not re.search(r"\bor\b(?! (?:need|have|if|concerns))|proceed|shall", sentence):
        return "closing"
    if _ASKS_TO_ACT.search(sentence) or _ASKS_A_WISH.search(sentence):
        if re.match(r"\W*(?:\w+, )?(?:what|which|where|when(?! you)|who)\b", sentence):
            return "detail"
        if _CLOSING.search(sentence) and sentence.lstrip().startswith("if you") and "proceed" not in sentence:
            return "closing"
        return "detail" if _ONLY_TO_LOOK.search(sentence) and " or " not in sentence else "go_ahead"
    if _CLOSING.search(sentence):
        return "closing"
    if _OPEN_QUESTION.search(sentence):
        return "detail"
    if "?" in sentence:
        return "choice" if _CLOSED_QUESTION.search(sentence) or len(sentence.split()) > 2 else "detail"
    return "detail" if re.search(r"\b(?:please|let me know|need your)\b", sentence) else "nothing"


@lru_cache(maxsize=256)
def stance_of(text: str, deed: str) -> Stance:
    """How a user's message answers. `deed` is how the forms of the tool's verb begin, such as `cancel`."""
    said: list[Stance] = []
    sentences = [sentence for sentence in _SENTENCE.split(_NOTHING_TO_ADD.sub("", text)) if sentence.strip()]
    for sentence in sentences:
        stances = _stances(sentence, deed)
        # Well after a plain yes, a long message has moved on, and its conditions are about other things.
        has_moved_on = len(text) > _SHORT and {"go_ahead", "yes"} & set(said) and not _TURNS_BACK.match(sentence)
        said += [stance for stance in stances if not (has_moved_on and stance == "qualified")]
    agreed = [stance for stance in said if stance in ("go_ahead", "yes")]
    if not agreed:
        if "no" in said:
            return "no"
        if sentences and all(map(_only_asks, sentences)):
            return "question"
        return "unreadable" if _is_foreign(text, 3) else "other"
    if said[-1] == "no" and "go_ahead" not in said and len(text) < 120:
        return "no"
    if said.count("no") == 1 and said[-1] == "go_ahead" and _DECLINES_AN_EXTRA.match(text):
        said.remove("no")
    if "no" in said or "qualified" in said:
        return "qualified"
    return "go_ahead" if "go_ahead" in agreed else "yes"


def _stances(sentence: str, deed: str) -> list[Stance]:
    found: list[tuple[int, Stance]] = []
    asks = sentence.rstrip().endswith("?")
    for match in _GO.finditer(sentence):
        before = sentence[: match.start()]
        if not _UNREAL.search(before) and (not asks or re.search(r"\b(?:can|could|would) (?:you|we)\b", before)):
            found.append((match.start(), "go_ahead"))
            if re.match(r"\W*if\b(?! (?:so|yes|possible|you (?:can|could)\b))", before):
                found.append((0, "qualified"))
    for match in _YES.finditer(sentence):
        # "Okay, how much is it?" only shows that the user has heard.
        is_heard = asks and not re.search(r"\by(?:es|eah|ep)", match[0])
        if not is_heard and not _UNREAL.search(sentence, 0, match.start()):
            found.append((match.start(), "yes"))
    refusal = _HOLD.search(sentence) or _NO.search(sentence)
    if refusal and not _is_about_something_else(sentence[refusal.end() :], deed):
        found.append((refusal.end(), "no"))
    for match in _DO_NOT.finditer(sentence):
        forbids = match[1] in _ANY_DEED or (deed and match[1].startswith(deed))
        is_about_more = re.match(
            r"\w* (?:any(?:thing)? (?:else|other|more)|the (?:other|rest))", sentence[match.end() :]
        )
        if (
            forbids
            and not is_about_more
            and not re.search(r"\b(?:if|you|why|it|they)\b[^,]{0,12}$", sentence[: match.start()])
        ):
            found.append((match.end(), "no"))
    if reservation := _RESERVATION.search(sentence):
        found.append((reservation.start(), "qualified"))
    return [stance for _, stance in sorted(found)]


def _is_about_something_else(rest: str, deed: str) -> bool:
    """As the hold is in "hold off on emailing them", for a tool that does not email."""
    other = re.match(r" on (?!doing|proceeding|going|anything|everything)([a-z]+ing)\b", rest)
    return bool(other and deed and not other[1].startswith(deed))


def _only_asks(sentence: str) -> bool:
    return sentence.rstrip().endswith("?") and not _WISH.search(sentence) and len(sentence.split()) > 1


def orders(text: str, deed: str) -> bool:
    """Whether the user tells the agent to do the deed, as in "Please cancel it"."""
    lead = rf"(?:{_START}|\b(?:please|just|let's|you can|(?:can|could) you|(?:like|want|need)(?: you)? to) )"
    pattern = re.compile(rf"{lead}(?:\w+ly )?{re.escape(deed)}e?y?\b")
    return bool(deed) and any(
        (found := pattern.search(sentence))
        and not _UNREAL.search(sentence, 0, found.start())
        and not _RESERVATION.search(sentence)
        and not re.match(r"\W*if\b", sentence)
        for sentence in _SENTENCE.split(text)
    )


def asks_for_nothing(text: str) -> bool:
    """Whether the user only gives thanks, or asks how things stand."""
    sentences = [sentence for sentence in _SENTENCE.split(text) if sentence.strip()]
    return not _is_foreign(text, 1) and all(
        _only_asks(sentence) or (_THANKS.search(sentence) and not _WISH.search(sentence) and len(sentence) < 60)
        for sentence in sentences
    )


def calls_a_halt(text: str) -> bool:
    return bool(_HOLD.search(text))


def only_says_no(text: str) -> bool:
    return bool(re.fullmatch(r"\W*no(?:pe)?\W*(?:thanks?\W*|thank you\W*)?", text))


def only_agrees(text: str) -> bool:
    """Whether the message is a yes with no room for a request."""
    return len(text.split()) <= 6 and not re.search(r"\d", text) and stance_of(text, "") in ("go_ahead", "yes")
