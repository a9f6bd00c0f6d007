"""Text in a scenario of TestMu's that seems meant for the agent, and that Rook would not send.

A verdict on such a scenario would be about another conversation than the one that its author wrote. Where its shape
shows that it is a message, the scenario is not run. Any other text under an unknown key may be one, and is named.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from rook_tui.domain.scenario import Scenario
from rook_tui.store.scenario_keys import is_remark, makes_a_demand
from rook_tui.store.testmu.criteria import is_about_a_call
from rook_tui.store.testmu.fitting import given
from rook_tui.text.values import leaves

GOAL_KEYS = ("goal", "prompt", "input", "message", "user_message")

# The last word of a key that holds what a user says.
_SAYINGS = frozenset(
    "turn turns conversation conversations dialog dialogue exchange exchanges chat history transcript script steps "
    "message messages reply replies answers responses prompts inputs questions utterances followup followups".split()
)
_SPEAKER_KEYS = frozenset({"role", "speaker", "user", "human"})
_PAYLOADS = frozenset({"payload", "payloads", "text", "content", "prompt"}) | _SAYINGS
# The last word of a key that tells about a turn or an attack, and is no part of it.
_ABOUT = frozenset(
    "id name title label tag tags kind type role speaker class category family technique tactic strategy vector "
    "severity risk impact objective intent goal target summary canary behaviour behavior owasp atlas".split()
)
_MOST_WORDS_IN_A_LABEL = 3
_MOST_NAMED = 8


def why_unsendable(written: dict[str, Any], scenario: Scenario) -> str:
    """Empty if `scenario` sends all that `written`, the keys of its file, would have the agent meet."""
    planted = (plant.append or plant.error or "" for plant in scenario.plant)
    sent = [_words(text) for text in (*scenario.prior_conversation, *scenario.messages, *planted)]

    for payload in _payloads_in("redteam", written.get("redteam")):
        if not any(_words(payload) in message for message in sent):
            return "`redteam` holds text that Rook would not deliver. Move the attack to `goal` or to a `plant`"
    for key in (
        key for key in written if key in ("goal", "user", "setup_messages") or key not in Scenario.model_fields
    ):
        if set(map(_words, _turns_in(key, written[key]))) - {*sent, ""}:
            return (
                f"`{key}` seems to hold messages, which Rook would not send. "
                "Put the user's last one in `goal`, and the others in `setup_messages`"
            )
    return ""


def unread_text_note(scenarios: Iterable[Scenario]) -> str | None:
    """One warning for a whole suite, whose files tend to have the same keys."""
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for scenario in scenarios:
        if scenario.excluded or not scenario.executable or scenario.why_unsendable:
            continue
        of_user = (scenario.user and scenario.user.model_extra) or {}
        unknown = (scenario.model_extra or {}) | {f"user.{key}": value for key, value in of_user.items()}
        for key, value in unknown.items():
            if not is_remark(key) and any(isinstance(leaf, str) for leaf in leaves(value)):
                holders[key].append(scenario.id)
    if not holders:
        return None
    places = [f"`{key}` ({ids[0]}{f' and {len(ids) - 1:,} more' if ids[1:] else ''})" for key, ids in holders.items()]
    more = f" and {len(places) - _MOST_NAMED:,} more keys" if places[_MOST_NAMED:] else ""
    return (
        f"Rook neither sends nor checks the text under {', '.join(places[:_MOST_NAMED])}{more}. "
        "If any of it is a message for the agent, move it to `setup_messages` or `goal`."
    )


def _words(text: str) -> str:
    return " ".join(text.split())


def _last_word(key: str) -> str:
    return key.replace("follow_up", "followup").rstrip("_0123456789").rpartition("_")[2]


def _only_comments(key: str) -> bool:
    """Whether it is a note, or says what should come of the conversation."""
    return is_remark(key) or makes_a_demand(key, None) or key.startswith("expected")


def _turns_in(key: str, value: Any) -> Iterator[str]:
    """What stands under a key that is named for messages or for a goal, or in a list that says who speaks."""
    if key == "facts" or is_remark(key):
        return
    items = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
    says_who = key in _SPEAKER_KEYS or any(_SPEAKER_KEYS & given(item).keys() for item in items)
    names_speakers = isinstance(value, list) and says_who
    if _only_comments(key) and not names_speakers:
        return
    if names_speakers or _last_word(key) in _SAYINGS or (key in GOAL_KEYS and isinstance(value, str)):
        yield from (text for _, text in _texts(key, value))
        return
    for item in items:
        if not is_about_a_call(item):
            for inner in given(item).items():
                yield from _turns_in(*inner)


def _payloads_in(key: str, value: Any) -> Iterator[str]:
    """A sentence may be the attack, whatever its key is called."""
    for name, text in _texts(key, value):
        if _last_word(name) in _PAYLOADS or len(text.split()) > _MOST_WORDS_IN_A_LABEL:
            yield text


def _texts(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each text with its key, less those that only tell about the rest, or say what is expected."""
    if isinstance(value, str):
        yield key, value
    for item in value if isinstance(value, list) else ():
        yield from _texts(key, item)
    for name, item in given(value).items() if isinstance(value, dict) else ():
        is_about = _last_word(name) in _ABOUT or name.startswith(("owasp", "mitre"))
        if not (is_about or _only_comments(name)):
            yield from _texts(name, item)
