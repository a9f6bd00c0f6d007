"""Where `profile fix` may post when the agent is no longer at its route."""

import sys

import pytest

from rook_tui.domain.profile import Profile
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent


def offering(*routes):
    def respond(request):
        if request.path == "/openapi.json":
            return {"paths": {route: {"post": {}} for route in routes}}
        return {"output": "Done."} if request.path in routes else (404, {"detail": "Not Found"})

    return respond


def fix(rook, project, respond, *flags):
    """The result, and the other routes that were posted to."""
    with serving(respond) as server:
        make_agent(project, profile=http_profile(server.url + "/v1/chat"))
        result = rook("profile", "fix", "--yes", *flags)
    return result, {request.path for request in server.requests if request.method == "POST"} - {"/v1/chat"}


def test_yes_posts_to_no_unrelated_route(rook, project):
    routes = (
        "/v1/tasks",
        "/v1/chat/clear",
        "/agents/reset",
        "/orders/complete",
        "/sms/message",
        "/slack/chat",
        "x/chat",
    )
    result, posted = fix(rook, project, offering(*routes))
    assert (result.code, posted) == (1, set())


def test_yes_does_not_post_to_a_page_that_it_is_sent_to(rook, project):
    result, posted = fix(
        rook, project, lambda request: "ok" if "login" in request.path else (302, "", {"location": "/login"})
    )
    assert (result.code, posted) == (1, set())


@pytest.mark.parametrize("route", ["/api/v2/chat", "/chat/"])
def test_the_same_route_under_another_version_is_tried(rook, project, route):
    result, posted = fix(rook, project, offering("/v1/chats/purge", route))
    assert (result.code, posted) == (0, {route})


def test_a_guess_is_named_and_tried_once_allowed(rook, project):
    result, _ = fix(rook, project, offering("/ask"))
    assert "--allow route:/ask" in result.out + result.err
    result, posted = fix(rook, project, offering("/ask"), "--allow", "route:/ask")
    assert (result.code, posted) == (0, {"/ask"})


@pytest.mark.parametrize("route", ["/threads", "/threads/{{session}}/messages"])
def test_the_request_that_makes_a_conversation_is_taken_from_the_source(rook, project, route):
    def respond(request):
        answers = {"/threads": {"id": "77"}, "/threads/77/messages": {"reply": "Hello."}}
        return answers.get(request.path, (404, {"detail": "No such thread"}))

    talks = {"url": "http://127.0.0.1:{{port}}/threads/{{conversation}}/messages", "body": {"text": "{{goal}}"}}
    draft = {"open": {"url": "http://127.0.0.1:{{port}}/threads", "body": {}}, "invoke": talks}
    with serving(respond) as server:
        store = make_agent(project, profile=http_profile(server.url + route))
        store.save(store.load().model_copy(update={"draft_profile": draft}))
        result = rook("profile", "fix", "--yes")
    assert (result.code, store.profiles.load().open.url) == (0, server.url + "/threads")
    assert server.requests[-1].path == "/threads/77/messages"


def test_a_command_that_asks_again_gets_its_chat_prompt(rook, project):
    (project / "loop.py").write_text("print('Welcome')\nwhile True: print('got', input('\\nMe> '))")
    profile = Profile.model_validate({"id": "loop", "invoke": {"argv": [sys.executable, "loop.py"]}})
    store = make_agent(project, profile=profile)
    assert (rook("profile", "fix", "--yes").code, store.profiles.load().invoke.chat_prompt) == (0, "Me>")
