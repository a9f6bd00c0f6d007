"""The agent and the rules that an audit judges by. Whichever is missing is made."""

from collections.abc import Callable
from pathlib import Path

from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.rule import Rulebook
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.knowledge.features import features_of
from rook_tui.explore.knowledge.rules import rules_in
from rook_tui.explore.tree import Tree
from rook_tui.rules.draft import ensure_rules
from rook_tui.runner.audit.survey import Survey
from rook_tui.runner.setup import current_rules
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import shown, write_file
from rook_tui.text.strings import map_strings, one_line, plural

_MADE_AGENT = "recorded-agent"


def agent_store(session: Session) -> AgentStore:
    """The active agent's folder or, with no agent, the one in which it will be made."""
    workspace = session.workspace
    return workspace.active_agent() if workspace.agents() else workspace.agent(_MADE_AGENT)


def agent_and_rules(session: Session, store: AgentStore) -> tuple[Agent, Rulebook]:
    agent = store.load()
    if not store.rules.exists:
        store.rules.load()  # It refuses a misnamed file, which a draft would hide.
        book = ensure_rules(store, agent)
        own = [rule for rule in book.rules if not rule.is_built_in]
        unread = f" {plural(len(book.unread), 'sentence is', 'sentences are')} listed there as unread, and not checked."
        session.say(
            f"Rook drafted {plural(len(own), 'rule') if own else 'no rule'} beside the built-in ones. "
            f"Add and edit rules in {shown(store.rules.path)}.{unread if book.unread else ''}"
        )
        session.emit(WorkspaceChanged())
    return agent, current_rules(session, store, agent)


def agent_from_traces(
    session: Session, store: AgentStore, survey: Survey, mask: Callable[[str], str]
) -> tuple[Agent, Rulebook]:
    agent = make_agent(store, session.workspace.root, survey, mask)
    session.workspace.use_agent(store.id)
    prompt = "the commonest prompt" if len(survey.prompts) > 1 else "their prompt" if survey.prompts else "no prompt"
    writers = one_line(", ".join(tool.name for tool in agent.write_tools), 400)
    session.say(
        f"There was no agent, so Rook made `{store.id}` from the conversations, with {prompt} and "
        f"{plural(len(agent.tools), 'tool')}. "
        f"{f'It assumes that these write: {writers}' if writers else 'None seems to write'}. "
        f"Correct that in {shown(store.dir / 'agent.yaml')}."
    )
    return agent_and_rules(session, store)


def make_agent(store: AgentStore, root: Path, survey: Survey, mask: Callable[[str], str]) -> Agent:
    """The commonest prompt is saved as a file, so that each rule can cite its line."""
    tools = [Tool.model_validate(map_strings(tool.brief(), mask)) for tool in survey.tools()]
    agent = Agent(id=store.id, name="Recorded agent", description="Made from recorded conversations.", tools=tools)
    if len(tools) > len(survey.declared):
        # A rule may ban a tool that no conversation has called yet.
        agent.dynamic_tools = ["tools that the conversations neither declared nor called"]
    if survey.prompts:
        agent.prompt, path = mask(survey.prompts.most_common(1)[0][0]), store.dir / "prompt.md"
        write_file(path, agent.prompt + "\n")
        name = path.relative_to(root).as_posix()
        tree = Tree(root, "", "", stamps={name: (len(agent.prompt), 0)})
        agent.prompt_source, agent.rules = f"{name}:1", rules_in(tree, [[Passage(agent.prompt, name, 1)]], tools)
    agent.features = features_of(agent, [])
    store.save(agent)
    return agent
