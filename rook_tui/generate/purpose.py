"""What a tool is for, in words that a user would say. They come from its name or its description, or there are none."""

import re
from typing import NamedTuple

from rook_tui.domain.agent import Tool
from rook_tui.generate.actions import READ_VERBS, SET_VERBS, VERBS, Action
from rook_tui.generate.words import FILLER, says, spoken, stems, words
from rook_tui.text.words import singular, vocabulary

COMPUTES = vocabulary("calculate compute convert estimate translate summarize summarise compare analyze analyse count")
_INTERNAL = (
    r"think\w*|thoughts?|reflect\w*|reasoning|scratchpad|final (answer|result|output|response)|(exit|end|stop) loop"
    r"|write todos|(create|update|make) plan( step)?|^plan(ner|ning)?$|^(finish|done|respond|terminate)$"
    r"|hand ?(off|back)(?! to (an? )?human)|(transfer|delegate|route|return) (back )?to (?!(an? )?(human|live)).*"
    r"|memori[sz]e|artifacts?|checkpoints?|callbacks?|(session|predict|agent) state|(get|set|save|load|to) state$"
    r"|ask (user|human|clarification)|user (input|choice)"
)
_PLUMBING = vocabulary(
    "state context session db database sql json html xml csv api http https request url crm config index embedding "
    "vector node cache schema dataframe dataset payload params id ids lat lng uuid token prompt llm model facets "
    "agent assistant screen screenshot element browser webpage"
)
VAGUE = vocabulary(
    "info information data detail result document documentation doc knowledge base kb web internet content faq "
    "question answer article section memory file page text query response agent assistant website source chunk "
    "record item thing output input value object string list dictionary dict part summary message material reference"
)
QUALIFIERS = vocabulary("current available relevant general detailed all search latest new random given specific")
_DESCRIBES_A_READ = (
    r"(?i)(?:useful (?:to|for) |(?:use )?this (?:tool|function) (?:to )?)?"
    r"(?:get|fetch|return|retrieve|look ?up|list|show|display|find|provide|read|check)(?:e?s)? "
)
_ENDS_THE_OBJECT = (
    r"[.,;:(]| (?:from|for|in|at|as|to|by|on|with|using|based|via|when|if|so|that|which|given|about|between"
    r"|and return)\b"
)
_OWNED = "cart|basket|account|order|trip|booking|balance|profile|reservation|subscription|calendar|inbox"
_THE_USERS = r"(?i)\b(?:the |a )?(?:current )?(?:user|customer|client|caller|member|patient)['’]s\b"


class Topic(NamedTuple):
    """What a look-up finds, as in "the top news headlines" or "a random joke"."""

    article: str
    noun: str

    @property
    def is_plural(self) -> bool:
        last = self.noun.split(" of ")[0].rpartition(" ")[2].lower()
        return last != singular(last) and last != "news"

    def __str__(self) -> str:
        return f"{self.article} {self.noun}"


def is_internal(tool: Tool) -> bool:
    """Whether it serves the agent's own thinking, memory or routing, which no user asks for."""
    name = spoken(tool.name)
    # A harness's own list of steps is read whole. One that can be filtered is the user's.
    reads_its_plan = says("read todos", name) and not tool.parameters
    return not tool.examples and (reads_its_plan or says(_INTERNAL, name))


def has_verb(action: Action) -> bool:
    """A description mostly opens with a verb, so a name that opens with the same word does too."""
    opening = words(action.tool.description)[:1]
    is_described = bool(opening) and stems(opening) == stems([action.verb])
    return action.verb in VERBS or is_described or (action.tool.write and action.subject is not None)


def can_be_ordered(action: Action) -> bool:
    """Whether its name reads as an order that a person would give, such as "cancel the flight"."""
    nouns = set(action.nouns)
    if not has_verb(action) or not action.verb.isascii() or len(action.nouns) > 4 or "." in action.name:
        return False
    if action.subject:
        return True
    has_object = bool(nouns - FILLER) or (action.verb in COMPUTES and bool(action.slots))
    return has_object and not nouns & _PLUMBING and not (action.verb in SET_VERBS and not action.slots)


def topic_of(action: Action) -> Topic | None:
    """For a look-up that names no entity. With arguments to add, the name is the safer source, being the shorter."""
    if says("by|for", spoken(action.name)) and not action.slots:
        return None  # It is about something that no argument names.
    topics = [_from_description(action.tool.description), _from_name(action)]
    if any(slot.parameter.required and slot.role != "text" for slot in action.slots):
        topics.reverse()
    elif topics[0] and topics[1] and topics[1].noun.endswith(f" {topics[0].noun}"):
        topics.reverse()  # The name has the word that the description puts in a clause.
    topic = next((topic for topic in topics if topic and _is_concrete(topic.noun)), None)
    is_unqualified = not any(slot.role != "text" and slot.parameter.required for slot in action.slots if not slot.kind)
    if topic and topic.article == "the" and is_unqualified and says(f"^(?:{_OWNED})s?", topic.noun):
        return Topic("my", re.sub(" info(rmation)?$", "", topic.noun))
    return topic


def _from_name(action: Action) -> Topic | None:
    if action.verb not in READ_VERBS and has_verb(action):
        return None
    nouns = action.nouns if action.verb in READ_VERBS else [action.verb, *action.nouns]
    is_described = re.match(_DESCRIBES_A_READ, action.tool.description) and stems(nouns) <= stems(
        action.tool.description
    )
    if action.verb not in READ_VERBS and not (nouns[1:] and is_described):
        return None  # Such a name may be what the tool is, as "price checker" is, and not what it finds.
    if words(action.name)[:1] != [action.verb] and not stems(nouns) <= stems(action.tool.description):
        return None
    noun = re.split(r" (?:by|for|from|in|of|with|at|to|as)\b", " ".join(nouns))[0].removeprefix("all ")
    if noun.startswith(("my ", "user ", "customer ")):
        return Topic("my", noun.partition(" ")[2])
    return Topic("a" if noun.startswith("random ") else "the", noun) if noun else None


def _from_description(description: str) -> Topic | None:
    if not (opening := re.match(_DESCRIBES_A_READ, description)):
        return None
    phrase = re.sub(_THE_USERS, "my", re.split(_ENDS_THE_OBJECT, description[opening.end() :])[0]).strip()
    first, _, rest = phrase.partition(" ")
    article, noun = (first.lower(), rest) if first.lower() in ("a", "an", "the", "my") else ("the", phrase)
    noun = re.sub(r"^(?:list of )?(?:all )?(?:the )?", "", noun)
    article = "the" if phrase.startswith("a list of ") else article
    is_plain = re.fullmatch(r"[A-Za-z][A-Za-z -]{2,50}", noun) and len(noun.split()) <= 6
    is_about_code = says("given|specified|specific|mock|fake|dummy|canned|sample|whether|how|what|this|its", noun)
    return Topic(article, noun) if is_plain and not is_about_code else None


def _is_concrete(noun: str) -> bool:
    parts = [singular(word) for word in words(noun)]
    telling = set(parts) - VAGUE - FILLER - QUALIFIERS
    ends_well = bool(parts) and (parts[-1] not in VAGUE or parts[-1] in ("detail", "info", "information", "summary"))
    return bool(telling) and ends_well and not set(words(noun)) & _PLUMBING and noun.isascii() and len(parts) <= 6


def purpose_of_handoff(purpose: str) -> str | None:
    """The first thing that another agent is said to help with, as in "Handles refunds and returns"."""
    lead = r"(?i)\b(?:handles?|(?:help|assist)s? (?:\w+ )?with|questions about|speciali(?:st|[sz]es) (?:for|in)) "
    if not (found := re.search(lead, purpose)):
        return None
    noun = re.split(rf"{_ENDS_THE_OBJECT}| (?:and|or) ", purpose[found.end() :])[0].strip()
    noun = re.sub(
        r"(?i)^(?:all|any|the) |[ -](?:related )?(?:requests|questions|queries|inquiries|issues|tasks)$", "", noun
    )
    return noun if re.fullmatch(r"[A-Za-z -]{3,40}", noun) and _is_concrete(noun) else None
