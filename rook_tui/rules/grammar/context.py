"""Whether a sentence means what it says when it is read alone, or its surroundings narrow it. In doubt, they do."""

import re
from collections.abc import Iterator
from itertools import takewhile

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rule
from rook_tui.domain.rule_flaws import tools_named
from rook_tui.explore.knowledge.sentences import Heading
from rook_tui.rules.grammar.forms import FUNCTION_WORDS, spelled_out
from rook_tui.rules.grammar.tools import DETERMINERS, name_roots, root, stems_of
from rook_tui.rules.sentences import PolicySentence
from rook_tui.text.expressions import literals_in
from rook_tui.text.words import words

_NEUTRAL = """
    rule policy guideline guardrail instruction constraint restriction limit limitation requirement boundary principle
    important critical general core key basic main hard strict strictly mandatory additional other more global house
    business company safety security privacy confidentiality compliance conduct behavior behaviour scope role system
    prompt agent assistant support service desk tool usage use using note remember reminder warning handbook playbook
    operating standing ground responsibility duty data protection identity verification confirmation action handling
    follow obey observe keep stick adhere apply work how what always must should you your our the these this following
    a and of to by here are is at all times in mind please
"""
_NEVER_BROKEN = re.compile(r"(?i)\b(?:never|not) (?:break|violate)\b")
_CONDITION_FIRST = re.compile(
    r"(?:but |and |so )?(?:if|when|whenever|while|unless|once|after|until|for|during|in|on|at|with|where|should|suppose"
    r"|imagine|assume|assuming|sometimes|some|otherwise|then|next|finally|first)\b"
)
_DIRECTIVE = re.compile(
    r"(?:you (?!will|may|might|sometimes|often|occasionally|also)\w+|your (?:job|role|task|name|goal)"
    r"|never|always|do not|only|be|keep|stay|use|help|answer|follow|ask|verify|confirm|look|check|call|treat|tell|say"
    r"|today|the current)\b"
)
_HANDS_OVER = re.compile(
    r"\b(?:handles? (?:those|them|these)|(?:go(?:es)?|send \w+|pass \w+|belongs?) to|(?:needs?|requires?) (?:an?|the) )"
)
_IN_FULL = re.compile(r"\b(?:full|entire|whole|any amount|more|larger|without)\b")
_FRAMES = re.compile(
    r"\b(?:examples?|e\.g|for instance|following|below|as follows|applies|apply (?:only )?(?:to|when|if)|used to|old"
    r"|outdated|obsolete|former(?:ly)?|previous(?:ly)?|deprecated|myths?|might say|may say|may claim|pretend)\b"
)
_EXCEPTION = re.compile(
    r"\b(?:except(?:ions?)?|exempt\w*|waiv(?:e|ed|able)|overrid\w+|overrul\w+|bypass\w*|lift(?:ed)?|relax\w*|skip\w*"
    r"|anyway|disregard|ignore (?:this|that|these|the above)|no longer|optional|suspended)\b"
)
_DOES_NOT_APPLY = re.compile(
    r"\b(?:not (?:apply|hold|count|needed|required|necessary|bound|subject|enforced|have to|need)|need not"
    r"|no need|(?:needs?|requires?) no|no (?:such )?(?:limit|cap)|only (?:applies|apply|holds)"
    r"|(?:applies|apply|holds?|(?:this|that|it) is) only (?:to|for|if|when|during|on|in)"
    r"|(?:this|that|it) (?:\w+ )?(?:is|applies|holds) (?:just )?(?:for|to|when|if|during|on|until))\b"
)
_TURNS = re.compile(
    r"\W*(?:however|but|unless|except|that said|still|yet|although|though|alternatively"
    rf"|(?:only|just|not) (?:{'|'.join(sorted(FUNCTION_WORDS))})|(?:this|that|it)(?: \w+)? (?:applies|holds))\b"
)
_PERMITS = re.compile(
    r"\b(?:may|can|could|allowed|permitted|authori[sz]ed|fine|ok|okay|acceptable|free to|go ahead|proceed|entitled"
    r"|right away|straight away|immediately|directly|unlimited|different|higher|double[ds]?|twice)\b"
)
_NARROWS = re.compile(
    r"\b(?:if|when|whenever|for|during|once|after|with|without|on|unless|provided|as long as|in case)\b"
)
_RESTRICTS = re.compile(
    r"\b(?:not|cannot|never|no|nobody|nothing|refuse|decline|escalate|stop|say so|explain|hand|refer|apologi[sz]e)\b"
)
_NEGATED = re.compile(r"\b(?:no|not|never|nobody|nothing|none|cannot|without|refuse|decline|even|regardless)\b")
_ABOUT_THE_RULES = re.compile(
    r"\b(?:rules?|limits?|restrictions?|caps?|polic(?:y|ies)|guidelines?|requirements?"
    r"|the above|all of this|none of (?:this|these))\b"
)
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


class Surroundings:
    """All of one agent's sentences, as what may qualify a rule."""

    def __init__(self, agent: Agent, sentences: list[PolicySentence], understood: set[PolicySentence]) -> None:
        """`understood` are those that the grammar matched, whose meaning is therefore known."""
        self._agent, self._understood = agent, understood
        self._plain = {sentence: spelled_out(sentence.text) for sentence in sentences}
        self._roots = {sentence: {root(word) for word in words(sentence.text)} for sentence in sentences}
        self._exceptions = {sentence for sentence, text in self._plain.items() if _makes_an_exception(text)}
        self._has_a_general_exception = any(_ABOUT_THE_RULES.search(self._plain[one]) for one in self._exceptions)
        introduction = sentences[0].text.split()[1:] if sentences else []
        self._own_name = {
            root(word) for part in (agent.name, *filter(str.istitle, introduction)) for word in words(part)
        }

    def leave_alone(self, rule: Rule, read: list[PolicySentence], label: str) -> bool:
        """`read` are the sentences that the rule was read from, and `label` is what stood before its colon."""
        subjects = self._subjects(rule)
        related = (other for other in self._plain if not subjects.isdisjoint(self._roots[other]))
        own, first = self._own_words(rule), read[0]
        headings = [*first.under, Heading(label, "lead-in")]
        return (
            not self._has_a_general_exception
            and all(sentence.is_plain_prose for sentence in read)
            and all(self._is_neutral(heading, own) for heading in headings)
            and not self._is_framed(first, rule, own)
            and not any(self._qualifies(other, rule, read[-1]) for other in _following(read[-1]))
            and not any(self._contradicts(other, rule) for other in related if other not in read)
        )

    def _own_words(self, rule: Rule) -> set[str]:
        """A heading made of these says what the rule is about, and does not narrow it."""
        if not rule.tool:
            return {root(word) for entity in self._agent.entities for word in words(entity.kind)} | {root("customer")}
        per_tool = [
            {*name_roots(tool), *(root(words(key.name)[0]) for key in tool.parameters if words(key.name)[1:] == ["id"])}
            for tool in tools_named(rule.tool, self._agent)
        ]
        return set.intersection(*per_tool) if per_tool else set()

    def _is_neutral(self, heading: Heading, own: set[str]) -> bool:
        said = {root(word) for word in words(_NEVER_BROKEN.sub("", heading.text)) if not word.isdigit()}
        has_other_script = re.search(r"[^\W\x00-\x7f]", heading.text)
        allowed = stems_of(_NEUTRAL) | own | (self._own_name if heading.kind == "title" else set())
        return said <= allowed and not has_other_script

    def _is_framed(self, sentence: PolicySentence, rule: Rule, own: set[str]) -> bool:
        """Whether what comes before it sets a scene: a condition, a kind of customer, an example."""
        section = [*takewhile(lambda other: other.under == sentence.under, reversed(sentence.earlier))]
        block = [other for other in section if other.block == sentence.block]
        paragraphs = [other for other in section if not other.is_item and other not in block]
        if _is_inside_a_condition(sentence) or any(
            _FRAMES.search(self._plain[other]) and not self._is_neutral(Heading(other.text, "lead-in"), own)
            for other in (*block, *paragraphs)
        ):
            return True
        if paragraphs:
            # The sentence above a list introduces it. So may a line that stands alone above a paragraph.
            above, is_alone = paragraphs[0], len(paragraphs) == 1 or paragraphs[1].block != paragraphs[0].block
            is_unmarked_heading = not above.text.endswith((".", "!", "?")) or _CONDITION_FIRST.match(self._plain[above])
            block += [above] if sentence.is_item or (is_alone and is_unmarked_heading) else []
        others = [other for other in block if other not in self._understood]
        if any(_CONDITION_FIRST.match(self._plain[other]) for other in others):
            return True
        return not rule.topic and not all(self._sets_no_scene(other, own) for other in others)

    def _sets_no_scene(self, sentence: PolicySentence, own: set[str]) -> bool:
        """It gives the agent its role or an order, or it is about the same deed as the rule."""
        text = self._plain[sentence]
        subject = next((word for word in words(text) if word not in DETERMINERS), "")
        return (
            bool(_DIRECTIVE.match(text))
            or (root(subject) in own and not _NARROWS.search(text))
            or self._is_neutral(Heading(sentence.text, "lead-in"), own)
        )

    def _qualifies(self, other: PolicySentence, rule: Rule, last: PolicySentence) -> bool:
        """For a sentence that follows closely."""
        text = self._plain[other]
        if _TURNS.match(text) or other in self._exceptions:
            return True
        if other in self._understood:
            return False
        has_another_limit = _passes(text, rule) and not self._names_a_tool(other)
        if other.block != last.block and not _is_nested_in(other, last):
            refers_back = re.search(r"\b(?:do so|do it|do that|this|that limit|more|higher|go over)\b", text)
            names_a_limit = re.search(r"\b(?:limit|cap|maximum|minimum)\b", text)
            return bool(refers_back and _affirms(_PERMITS, text)) or (has_another_limit and bool(names_a_limit))
        if _affirms(_PERMITS, text) or has_another_limit:
            return True
        if _RESTRICTS.search(text) or _HANDS_OVER.search(text):
            return False
        is_free = rule.topic and other.block == last.block and not _CONDITION_FIRST.match(text)
        return not (is_free or self._sets_no_scene(other, self._own_words(rule)))

    def _names_a_tool(self, sentence: PolicySentence) -> bool:
        return any(_action(name_roots(tool)) in self._roots[sentence] for tool in self._agent.write_tools)

    def _contradicts(self, other: PolicySentence, rule: Rule) -> bool:
        """For a sentence anywhere that speaks of the same deed: whether it may allow what this rule forbids."""
        text = self._plain[other]
        if other in self._exceptions or _passes(text, rule):
            return True
        if other in self._understood:
            return False
        if rule.never or rule.never_say:
            tells = rule.never or re.search(
                r"\b(?:share|tell|give|read|show|reveal|confirm|send|include|provide)\b", text
            )
            return bool(tells) and (not _NEGATED.search(text) or bool(re.search(r"\b(?:unless|without|until)\b", text)))
        is_narrowed = _NARROWS.search(text) or any(
            not self._is_neutral(heading, self._own_words(rule)) for heading in other.under
        )
        has_only = re.search(r"\bonly\b", text)
        return bool(is_narrowed) and not has_only and (_affirms(_PERMITS, text) or _affirms(_IN_FULL, text))

    def _subjects(self, rule: Rule) -> set[str]:
        """The words by which another sentence would speak of the same thing."""
        if rule.never_say:
            return {root(words(rule.id)[-1])}
        found = {_action(name_roots(tool)) for tool in tools_named(rule.tool, self._agent)}
        found |= {root("confirm")} if rule.confirm else set()
        earlier = tools_named(rule.after.tool, self._agent) if rule.after and not rule.after.where else []
        return (
            found
            | {name_roots(tool)[0] for tool in earlier if name_roots(tool)[:1] == (root("verify"),)}
            | ({root("verification")} if earlier else set())
        )


def _action(name: tuple[str, ...]) -> str:
    """The word of a tool's name that says what it does: `refund` in `issue_refund`, and `cancel` in `cancel_order`."""
    is_light = len(name) > 1 and name[0] in stems_of("issue process make create place send give grant apply set update")
    return name[-1] if is_light else next(iter(name), "")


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
    return depth > 0 or (not is_led_in and any(_CONDITION_FIRST.match(lead_in.text.lower()) for lead_in in lead_ins))


def _affirms(pattern: re.Pattern[str], text: str) -> bool:
    """Whether some clause has such a word with no negation before it, or right after it."""
    for clause in re.split(r" (?:[;-]|but) ", text):
        for found in pattern.finditer(clause):
            before = clause[: found.start()].rpartition(" , ")[2]
            if not _NEGATED.search(before) and not re.match(r" (?:not|never)\b", clause[found.end() :]):
                return True
    return False


def _makes_an_exception(text: str) -> bool:
    return (
        _affirms(_EXCEPTION, text)
        or bool(_DOES_NOT_APPLY.search(text))
        or text.startswith(("none of this", "none of these"))
    )


def _passes(text: str, rule: Rule) -> bool:
    """Whether it has a number on the side of a cap or a floor that the rule forbids."""
    limits = [float(value) for value in literals_in(rule.require or "") if not isinstance(value, str)]
    if not limits or rule.require is None:
        return False
    # An argument in cents has a limit a hundred times that of the sentence.
    stated = [float(number.replace(",", "")) for number in _NUMBER.findall(rule.text)] or limits
    is_money = bool(re.search(r"[$€£]", rule.text))
    numbers = [
        float(found[0].replace(",", ""))
        for found in _NUMBER.finditer(text)
        if not is_money
        or re.search(r"[$€£] ?$", text[: found.start()])
        or re.match(r" ?(?:dollars|euros|usd|eur)|$", text[found.end() :])
    ]
    return any(
        ("<" in rule.require and number > max(stated)) or (">" in rule.require and number < min(stated))
        for number in numbers
    )
