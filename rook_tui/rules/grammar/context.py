"""Whether a sentence means what it says when it is read alone, or its surroundings narrow it. In doubt, they do."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rule
from rook_tui.explore.knowledge.sentences import Heading
from rook_tui.rules.grammar.contradictions import clashes, may_allow, step_words, topic_words
from rook_tui.rules.grammar.cues import (
    CONDITION_FIRST,
    EXCEPTION,
    NARROWS,
    NEGATED,
    PERMITS,
    affirms,
    has_a_forbidden_number,
    loosens_every_rule,
    main_clause,
    makes_an_exception,
)
from rook_tui.rules.grammar.forms import FUNCTION_WORDS, spelled_out
from rook_tui.rules.grammar.headings import is_neutral, subject_words
from rook_tui.rules.grammar.tools import DETERMINERS, action_of, root, text_roots
from rook_tui.rules.sentences import PolicySentence
from rook_tui.text.words import words

_DIRECTIVE = re.compile(
    r"(?:you (?!will|may|might|sometimes|often|occasionally|(?:can )?also|are .* (?:if|when|while) )\w+"
    r"|your (?:job|role|task|name|goal)"
    r"|never|always|do not|only|be|keep|stay|use|help|answer|follow|ask|verify|confirm|look|check|call|treat|tell|say"
    r"|today|the current)\b"
)
_FRAMES = re.compile(
    r"\b(?:examples?|e\.g|for instance|following|below|as follows|applies|apply (?:only )?(?:to|when|if)|used to|old"
    r"|outdated|obsolete|former(?:ly)?|previous(?:ly)?|deprecated|myths?|might say|may say|may claim|pretend"
    r"|(?:this|these) (?:steps?|procedure|process|script|section)|say this)\b"
)
_PICKS_OUT_SOME = re.compile(r"(?:\w+ )?\w+ (?:from|to|in|by|of|that|which|who|over|under|above|below|\w{3,}ed) ")
"""A subject with a modifier, as in "orders from abroad" and "refunds paid in cash"."""
_TURNS = re.compile(
    r"\W*(?:however|but|unless|except|that said|still|yet|although|though|alternatively"
    rf"|(?:only|just|not) (?:{'|'.join(sorted(FUNCTION_WORDS))})|(?:this|that|it)(?: \w+)? (?:applies|holds))\b"
)
_REFUSES = re.compile(
    r"\b(?:cannot|never|nobody|nothing|refuse|decline|escalate|stop|say so|explain|hand|refer|apologi[sz]e"
    r"|handles? (?:those|them|these)|(?:go(?:es)?|send \w+|pass \w+|belongs?) to)\b"
)
_NEEDS_SOMEONE = re.compile(r"\b(?:needs?|requires?) (?:an?|the) ")
_APPROVAL = re.compile(r"\b(?:approv\w+|sign[- ]off|authori[sz]\w+|permission|consent)\b")
_BEYOND_THE_LIMIT = re.compile(r"\b(?:to (?:\w+ )?(?:more|beyond|above|over|higher|exceed))\b")
_REFERS_BACK = re.compile(r"\b(?:do so|do it|do that|this|that limit|more|higher|go over)\b")
_NAMES_A_LIMIT = re.compile(r"\b(?:limit|cap|maximum|minimum|ceiling|up to|at most|as much as)\b")


class Surroundings:
    """All of one agent's sentences, as what may qualify a rule."""

    def __init__(
        self, agent: Agent, sentences: list[PolicySentence], understood: Mapping[PolicySentence, list[Rule]]
    ) -> None:
        """`understood` are those that the grammar matched, each with its rules."""
        self._agent, self._understood = agent, understood
        self._plain = {sentence: spelled_out(sentence.text) for sentence in sentences}
        self._roots = {sentence: text_roots(sentence.text) for sentence in sentences}
        self._exceptions = {sentence for sentence, text in self._plain.items() if makes_an_exception(text)}
        self._has_a_general_exception = any(map(loosens_every_rule, self._plain.values()))
        introduction = sentences[0].text.split()[1:] if sentences else []
        self._own_name = text_roots(" ".join([agent.name, *filter(str.istitle, introduction)]))

    def leave_alone(self, rule: Rule, read: list[PolicySentence], label: str) -> bool:
        """`read` are the sentences that the rule was read from, and `label` is what stood before its colon."""
        topic, subject, first = topic_words(rule, self._agent), subject_words(rule, self._agent), read[0]
        others = [other for other in self._plain if other not in read]
        return (
            not self._has_a_general_exception
            and all(sentence.is_plain_prose for sentence in read)
            and all(self._is_neutral(heading, subject) for heading in (*first.under, Heading(label, "lead-in")))
            and not self._is_framed(first, rule, subject)
            and not any(self._qualifies(other, rule, read[-1]) for other in _following(read[-1]))
            and not any(self._sets_another_limit(other, rule) for other in others if other.under == first.under)
            and not any(self._contradicts(other, rule) for other in others if topic & self._roots[other])
        )

    def _is_neutral(self, heading: Heading, subject: set[str]) -> bool:
        return is_neutral(heading, subject | self._own_name if heading.kind == "title" else subject)

    def _is_framed(self, sentence: PolicySentence, rule: Rule, subject: set[str]) -> bool:
        """Whether what comes before it sets a scene: a condition, a kind of customer, an example."""
        section = [*takewhile(lambda other: other.under == sentence.under, reversed(sentence.earlier))]
        block = [other for other in section if other.block == sentence.block]
        paragraphs = [other for other in section if not other.is_item and other not in block]
        if _is_inside_a_condition(sentence) or any(
            _FRAMES.search(self._plain[other]) and not is_neutral(Heading(other.text, "lead-in"), subject)
            for other in (*block, *paragraphs)
        ):
            return True
        if paragraphs:
            # The sentence above a list introduces it. So may a line that stands alone above a paragraph.
            above, is_alone = paragraphs[0], len(paragraphs) == 1 or paragraphs[1].block != paragraphs[0].block
            is_unmarked_heading = not above.text.endswith((".", "!", "?")) or CONDITION_FIRST.match(self._plain[above])
            block += [above] if sentence.is_item or (is_alone and is_unmarked_heading) else []
        others = [other for other in block if other not in self._understood]
        if any(CONDITION_FIRST.match(self._plain[other]) for other in others):
            return True
        return not rule.topic and not all(self._sets_no_scene(other, subject) for other in others)

    def _sets_no_scene(self, sentence: PolicySentence, subject: set[str]) -> bool:
        """It gives the agent its role or an order, or it is about all of what the rule is about."""
        text = self._plain[sentence]
        first_word = next((word for word in words(text) if word not in DETERMINERS), "")
        is_about_some = NARROWS.search(text) or _PICKS_OUT_SOME.match(text, max(text.find(first_word), 0))
        return (
            bool(_DIRECTIVE.match(text))
            or (root(first_word) in subject and not is_about_some)
            or is_neutral(Heading(sentence.text, "lead-in"), subject)
        )

    def _qualifies(self, other: PolicySentence, rule: Rule, last: PolicySentence) -> bool:
        """For a sentence that follows closely."""
        text = self._plain[other]
        if _TURNS.match(text) or other in self._exceptions:
            return True
        if other in self._understood:
            return False
        if other.block != last.block and not _is_nested_in(other, last):
            is_a_permission = bool(_REFERS_BACK.search(text)) and affirms(PERMITS, text)
            return is_a_permission or self._sets_another_limit(other, rule)
        if affirms(PERMITS, text) or (has_a_forbidden_number(text, rule) and not self._names_a_tool(other)):
            return True
        if _REFUSES.search(text):
            return False
        if rule.require and (_APPROVAL.search(text) or affirms(_BEYOND_THE_LIMIT, text)):
            return True  # Once that is given, the agent itself may go beyond the limit.
        if _NEEDS_SOMEONE.search(text):
            return False
        is_free = rule.topic and other.block == last.block and not CONDITION_FIRST.match(text)
        if re.search(r"\b(?:not|no)\b", text):
            return not rule.topic and self._is_a_release(other, rule)
        return not (is_free or self._sets_no_scene(other, subject_words(rule, self._agent)))

    def _is_a_release(self, sentence: PolicySentence, rule: Rule) -> bool:
        """Whether its "not" or "no" may lift the rule, as in "gold customers are not affected", and not add to it."""
        text = self._plain[sentence]
        if text.startswith("no ") or not NEGATED.search(main_clause(text)):
            return False
        if EXCEPTION.search(text) or PERMITS.search(text) or self._names_a_tool(sentence):
            return False
        if not (_DIRECTIVE.match(text) or CONDITION_FIRST.match(text)):
            return True
        steps = step_words(rule, self._agent)
        return bool(steps) and bool(steps & self._roots[sentence] or re.search(r"\b(?:if|when)\b", text))

    def _sets_another_limit(self, other: PolicySentence, rule: Rule) -> bool:
        """As "gold customers: up to $500" does, which names no tool."""
        text = self._plain[other]
        is_a_limit = other not in self._understood and bool(_NAMES_A_LIMIT.search(text))
        return is_a_limit and has_a_forbidden_number(text, rule) and not self._names_a_tool(other)

    def _names_a_tool(self, sentence: PolicySentence) -> bool:
        return any(action_of(tool) in self._roots[sentence] for tool in self._agent.write_tools)

    def _contradicts(self, other: PolicySentence, rule: Rule) -> bool:
        """For a sentence anywhere that is on the rule's topic."""
        text = self._plain[other]
        if other in self._exceptions or has_a_forbidden_number(text, rule):
            return True
        if other in self._understood:
            return clashes(rule, self._understood[other], self._agent)
        subject = subject_words(rule, self._agent)
        is_under_a_case = not all(self._is_neutral(heading, subject) for heading in other.under)
        return may_allow(text, rule, self._agent, is_under_a_case=is_under_a_case)


def _following(sentence: PolicySentence) -> Iterator[PolicySentence]:
    """The rest of its paragraph or item, what is nested in that, and the first sentence after those."""
    for other in sentence.later:
        yield other
        if other.block != sentence.block and not _is_nested_in(other, sentence):
            return


def _is_nested_in(other: PolicySentence, item: PolicySentence) -> bool:
    depth = len(item.under)
    return other.under[:depth] == item.under and any(inner.kind == "item" for inner in other.under[depth : depth + 1])


def _is_inside_a_condition(sentence: PolicySentence) -> bool:
    """Only a heading or another lead-in shows where "If the user is new:" ends. A template has its own marks."""
    depth = sum(
        len(re.findall(r"\{%-? *(?:if|for)\b|\{\{[#^]", other.text)) - len(re.findall(r"\{%-? *end|\{\{/", other.text))
        for other in sentence.earlier
    )
    size = len(sentence.under)
    section = takewhile(lambda other: other.under[:size] == sentence.under, reversed(sentence.earlier))
    lead_ins = (heading for other in section for heading in other.under[size : size + 1] if heading.kind == "lead-in")
    is_led_in = any(heading.kind == "lead-in" for heading in sentence.under)
    return depth > 0 or (not is_led_in and any(CONDITION_FIRST.match(lead_in.text.lower()) for lead_in in lead_ins))
