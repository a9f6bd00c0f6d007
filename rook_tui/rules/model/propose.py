"""Adding a model's rules for the sentences that are still unread. They start proposed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.rule import Rule, Rulebook, Sentence
from rook_tui.judge.rules.conversation import Conversation
from rook_tui.llm.access import available, open_client
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.fanout import for_each
from rook_tui.llm.loop import consult
from rook_tui.llm.prices import Cost
from rook_tui.rules.authorship import meaning, stamped
from rook_tui.rules.model.proposals import Proposal, Proposals, inquiry
from rook_tui.rules.model.vetting import RejectedError, vetted
from rook_tui.rules.source_files import with_policies
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.conversations import stored_conversations
from rook_tui.text.strings import one_line, plural, unused_name

SENTENCES_A_REQUEST = 20
_SEARCHED_FOR_RESULTS = 200


class Rejection(NamedTuple):
    id: str
    text: str
    source: str
    reason: str


@dataclass
class Proposed:
    model: str
    added: list[Rule] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)


def drafting_cost(session: Session, book: Rulebook) -> Cost | None:
    requests = ceil(len(book.unread) / SENTENCES_A_REQUEST)
    # With two examples for each rule, an answer is about twice as long as one with scenarios.
    cost = step_cost(session, "generate", 2 * requests)
    return cost and cost._replace(calls=requests)


async def propose_rules(session: Session, store: AgentStore, agent: Agent) -> Proposed | None:
    """None if no model was asked. If the model fails, the rules from the answers that it did give are still added."""
    book = store.rules.load(agent)
    if not book.unread or not available(session, "generate"):
        return None
    batches = [book.unread[at : at + SENTENCES_A_REQUEST] for at in range(0, len(book.unread), SENTENCES_A_REQUEST)]
    results = await asyncio.to_thread(_sample_results, store, agent)
    if results:
        session.say(f"The model is also shown one stored result of each of these tools: {', '.join(results)}.")
    client = await open_client(session, "generate", drafting_cost(session, book))
    if client is None:
        return None
    described = with_policies(store, agent)

    async def ask(batch: list[Sentence]) -> Proposals:
        return await consult(client, inquiry(described, batch, book.rules, results))

    answers = await for_each(
        session, batches, ask, lambda batch: f"{plural(len(batch), 'sentence')} from {batch[0].source}"
    )
    proposed = Proposed(client.endpoint.model)
    await asyncio.to_thread(_add, store, agent, [rule for _, answer in answers for rule in answer.rules], proposed)
    return proposed


def _add(store: AgentStore, agent: Agent, proposals: Sequence[Proposal], proposed: Proposed) -> None:
    book = store.rules.load(agent)  # A person may have edited it while the model was answering.
    for proposal in proposals:
        rules = [*book.rules, *proposed.added]
        try:
            rule = vetted(proposal, agent, book.unread)
            if twin := next((other for other in rules if meaning(other) == meaning(rule)), None):
                raise RejectedError(f"`{twin.id}` demands the same")
        except RejectedError as error:
            cited = one_line(proposal.text, 300), one_line(proposal.source, 200)
            proposed.rejected.append(Rejection(one_line(proposal.id, 60), *cited, one_line(str(error), 400)))
        else:
            proposed.added.append(stamped(rule, "model", id=unused_name(rule.id, [other.id for other in rules])))
    if proposed.added:
        read = {(rule.text, rule.source) for rule in proposed.added}
        unread = [sentence for sentence in book.unread if (sentence.text, sentence.source) not in read]
        store.rules.change({rule.id: rule for rule in proposed.added}, unread)


def _sample_results(store: AgentStore, agent: Agent) -> dict[str, Any]:
    """The latest result of each tool that worked. Records are masked before they are stored."""
    found: dict[str, Any] = {}
    for _, _, record in stored_conversations(store, _SEARCHED_FOR_RESULTS):
        for use in Conversation(record, agent).uses:
            is_real = use.call.status == "executed" and not use.call.planted
            if use.tool and is_real and use.result is not None and use.outcome == "ok":
                found.setdefault(use.tool.name, use.result)
    return found
