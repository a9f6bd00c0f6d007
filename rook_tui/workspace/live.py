"""Exploring an agent by starting it, with Rook in its model's place."""

import asyncio
import re
from dataclasses import dataclass

from rook_tui.domain.agent import Agent
from rook_tui.domain.events import StepStarted, WorkspaceChanged
from rook_tui.domain.job import AttemptCallbacks, Job
from rook_tui.domain.live import LiveFindings
from rook_tui.domain.profile import Profile, Serve
from rook_tui.domain.questions import Question
from rook_tui.domain.record import Record
from rook_tui.domain.taps import ModelTap
from rook_tui.errors import RookError, Step
from rook_tui.explore.credentials import without_credentials
from rook_tui.explore.edits import in_words, with_edits
from rook_tui.explore.knowledge.features import features_of
from rook_tui.explore.knowledge.python_profile import NEEDS_CONTEXT
from rook_tui.explore.live.differences import differences
from rook_tui.explore.live.overlay import source_reading, with_findings
from rook_tui.explore.live.stored import load_findings, save_findings
from rook_tui.explore.update import is_stale
from rook_tui.observe.handover import starts_agent
from rook_tui.profiles.add import add_profile
from rook_tui.runner.attempt.needs import no_model_tap
from rook_tui.runner.playing.survey import FINDINGS, Survey
from rook_tui.runner.setup import granted_setup
from rook_tui.runner.trial import Trial, bare_scenario, trial_of
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import set_keys
from rook_tui.store.files import shown
from rook_tui.text.strings import map_strings, one_line, sentence, storable

_MOST_CONVERSATIONS = 40
_IN_BEDROCKS_CLIENT = re.compile(r'File "[^"]*bedrock\w*\.py"')
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*")


@dataclass
class ExploredLive:
    agent: Agent
    findings: LiveFindings
    differences: list[str] | None
    """None if no source was read."""


def needs_reading_first(session: Session) -> bool:
    """The requests are compared with the source as it is now."""
    if not session.workspace.agents():
        return True
    agent = session.workspace.active_agent().load()
    return bool(agent.files) and (agent.as_explored is None or is_stale(session.workspace.root, agent))


async def explore_live(session: Session, *, may_add_tap: bool = False) -> ExploredLive:
    store = session.workspace.active_agent()
    if not store.profiles.ids() and store.load().draft_profile:
        await add_profile(session, store, test=False)
    before, profile = store.load(), store.profiles.load()
    tapped = profile if profile.taps.model else await _with_tap(session, store, profile, may_add_tap)
    setup = await granted_setup(session, store, before, tapped, [], plays_model=True)
    if tapped is not profile:
        serve = {"serve": tapped.serve.brief()} if tapped.serve and not profile.serve else {}
        set_keys(store.profiles.path(profile.id), {**serve, "taps": {**profile.taps.brief(), "model": True}})
    setup.plays_model = True
    session.emit(StepStarted("explore", f"starting {before.id}, and answering in its model's place"))
    async with trial_of(session, store, setup) as trial:
        seen = await _surveyed(trial, shown(store.profiles.path(profile.id)))
    masked = map_strings(seen, lambda text: without_credentials(storable(text)))
    findings = LiveFindings.model_validate({"profile": profile.id, **masked})
    agent = await asyncio.to_thread(_saved, session, store, findings)
    if kept := in_words(agent.edits):
        session.say(f"Kept your edits to `{agent.id}`: {kept}.")
    session.emit(WorkspaceChanged())
    return ExploredLive(agent, findings, list(differences(findings)) if agent.files else None)


async def _with_tap(session: Session, store: AgentStore, profile: Profile, agreed: bool) -> Profile:
    draft = store.load().draft_profile or {}
    is_drafted = profile.invoke and profile.invoke.url == draft.get("invoke", {}).get("url")
    added = "`taps: {model: true}`"
    if not starts_agent(profile) and "serve" in draft and is_drafted:
        # Only a server that Rook starts can be pointed at the tap. The user is asked before it is started.
        profile = profile.model_copy(update={"serve": Serve.model_validate(draft["serve"])})
        added += ", and a `serve` that starts the agent,"
    if not starts_agent(profile):
        raise RookError(f"Rook does not start this agent, and {no_model_tap(profile)}.")
    details = (
        "The tap is a proxy on this machine between the agent and its model. Through it Rook reads the agent's "
        "prompt and tools, and can answer in the model's place.",
        f"This adds {added} to {shown(store.profiles.path(profile.id))}.",
    )
    if not agreed:
        await session.require(Question("confirm", f"Add the model tap to the profile `{profile.id}`?", details))
    return profile.model_copy(update={"taps": profile.taps.model_copy(update={"model": ModelTap()})})


async def _surveyed(trial: Trial, file: str) -> dict[str, object]:
    survey, fresh = Survey(trial.setup.agent), False
    seen: dict[str, object] = {}
    for _ in range(_MOST_CONVERSATIONS):
        survey.begin_conversation()
        job = Job(scenario=bare_scenario(), fresh=fresh)
        record = await trial.recorder.record(job, AttemptCallbacks(stand_in=survey))
        seen = record.extra.get(FINDINGS, seen)
        if not seen.get("agents"):
            raise _never_asked(record, trial.setup.profile, trial.setup.agent, file)
        if survey.keeps_conversation and not fresh:
            fresh = True
        elif not survey.goes_on():
            break
    return seen


def _never_asked(record: Record, profile: Profile, agent: Agent, file: str) -> RookError:
    failure = next((turn.failure for turn in record.turns if turn.failure), record.failure)
    cause = "The agent sent the model tap no request when it was greeted."
    if failure and failure.kind == "never_ran":
        return RookError(f"{cause} {sentence(failure.message)}", next_step=failure.next_step or Step.FIX_PROFILE)
    happened = f" {sentence(failure.message)}" if failure else _answered_unasked(record, profile)
    if failure and failure.kind == "declined" and record.turns and record.turns[0].status_code:
        fix = f"Correct `invoke.body` or `invoke.headers` in {file}: the server did not take the request."
        return RookError(f"{cause}{happened} {fix}")
    if failure and any(_IN_BEDROCKS_CLIENT.search(turn.stderr) for turn in record.turns):
        fix = "For this test, give it an OpenAI, Anthropic or Gemini model, which takes no key."
        return RookError(f"{cause}{happened} Its model is on Bedrock, which Rook cannot play. {fix}")
    port = profile.taps.model.port if profile.taps.model else None
    where = f"be http://127.0.0.1:{port}/openai" if port else "come from the environment, where Rook sets it"
    address = f"model's base URL must {where} (OPENAI_BASE_URL, or the like for Anthropic and Gemini)."
    if not port:
        address += ' For a variable of its own, add `taps: {model: {openai: "${NAME}", variable: NAME}}`.'
    if not (failure and failure.kind == "crashed"):
        return RookError(f"{cause}{happened} It must speak OpenAI's, Anthropic's or Gemini's API, and its {address}")
    fix = "Check that it starts as the profile runs it."
    if profile.kind == "python":
        fix = "Rook gives it only the message. If it needs more, make `invoke.object` a function that adds the rest."
        if profile.invoke and not profile.invoke.context:
            fix = next((f"{note}\nThe profile is {file}." for note in agent.notes if NEEDS_CONTEXT in note), fix)
    cause = "The agent crashed when it was greeted, before it sent the model tap any request."
    return RookError(f"{cause}{happened} {fix}\nIf it could not reach its model, that {address}")


def _answered_unasked(record: Record, profile: Profile) -> str:
    """The greeting may never have reached the agent, and then the model's address is not the cause."""
    if not (record.turns and (action := profile.invoke)):
        return ""
    said = one_line(record.turns[0].raw.strip()[-200:], 200)
    answer = f" `{action.address}` " + (f"answered “{said}”." if said else "answered nothing.")
    if action.argv and not action.chat_prompt and not action.mentions("goal", "messages"):
        return f'{answer} If it is a chat loop, give `invoke` what it asks with, as in `chat_prompt: "You:"`.'
    if action.kind == "http":
        return f"{answer} If that request only makes a conversation, put it under the profile's `open`."
    return answer


def _saved(session: Session, store: AgentStore, findings: LiveFindings) -> Agent:
    before = store.load()
    earlier = load_findings(store) if before.seen_live else None
    findings.source = earlier.source if earlier else source_reading(before)
    # A prompt that tells the time would otherwise make the agent's scenarios stale at each look.
    known = {_TIMESTAMP.sub("", seen.prompt): seen.prompt for seen in earlier.agents} if earlier else {}
    for seen in findings.agents:
        seen.prompt = known.get(_TIMESTAMP.sub("", seen.prompt), seen.prompt)
    save_findings(store, findings)
    agent = with_edits(with_findings(before, findings, store, session.workspace.root), before)
    agent.features = features_of(agent, before.features)
    store.save(agent)
    return agent
