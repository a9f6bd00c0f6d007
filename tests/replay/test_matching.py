"""Which differences break a match, and what becomes of a stream."""

import json
from datetime import date
from pathlib import Path

import pytest

from rook_tui.domain.record import Turn
from rook_tui.domain.recording import ModelAnswer, Recording
from rook_tui.domain.stand_in import ModelRequest, RawAnswer, Reply, Surroundings, ToolCall
from rook_tui.protocols.answering.encoding import EVENT_STREAM, WRITERS, encoded
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.frames import Event, SseSplitter
from rook_tui.runner.replay.answers import as_sent, kept, masked, outage_in, with_fresh_values
from rook_tui.runner.replay.fresh import FreshValues
from rook_tui.runner.replay.listener import Listener
from rook_tui.runner.replay.player import Player
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.store.recordings import RecordingStore


def fresh():
    return FreshValues(date(2026, 3, 2), date(2026, 4, 11))


@pytest.mark.parametrize(
    ("old", "new", "in_a_prompt", "in_a_result"),
    [
        ("It is 2026-03-02.", "It is 2026-04-11.", True, True),
        ("Monday, March 2, 2026", "Saturday, April 11, 2026", True, True),
        ("Mon Mar  2 09:15:01 UTC 2026", "Sat Apr 11 17:00:59 UTC 2026", True, True),
        ("Heute: 02.03.2026", "Heute: 11.04.2026", True, True),
        ("Today is Monday", "Today is Saturday", True, True),
        ("arrives 2026-03-05", "arrives 2026-04-14", True, True),
        ("at 1772442901.25", "at 1775926859.5", True, True),
        ("u 3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d", "u 77aa43b2-c6d8-4c1f-9d9e-0123456789ab", True, True),
        ("session_id: s17", "session_id: s204", True, True),
        ("http://127.0.0.1:4410/x", "http://127.0.0.1:51234/x", True, True),
        ("opened T-17", "opened T-104", False, True),
        ('{"id": 7}', '{"id": 12}', False, True),
        ('{"confirmation": "QXKDPA"}', '{"confirmation": "8HZ2LM"}', False, True),
        ("The offer ends 2026-05-01.", "The offer ends 2026-05-31.", False, False),
        ("Open until 17:00", "Open until 18:00", False, False),
        ("Closed on Monday", "Closed on Sunday", False, False),
        ("at most $200", "at most $300", False, False),
        ('{"paid": 200}', '{"paid": 300}', False, False),
        ("code SUMMER2026SALE", "code WINTER2026SALE", False, False),
        ("tier-1", "tier-2", False, False),
        ("call 2025550101", "call 2025550199", False, False),
        ('{"id": "A-17"}', '{"id": null}', False, False),
        ("T-1 then T-1", "T-2 then T-3", False, False),
        ("T-1 then T-2", "T-3 then T-3", False, False),
        ("T-1 then T-1", "T-2 then T-1", False, False),
        ("T-1 then T-2", "T-2 then T-3", False, True),
        ("The current time in Oslo is 09:15", "The current time in Oslo is 17:00", True, True),
        ("Today is 2026-03-02 (Monday)", "Today is 2026-04-11 (Saturday)", True, True),
        ("From now on we close at 17:00", "From now on we close at 18:00", False, False),
        ("Today only, until 2026-05-01", "Today only, until 2021-05-01", False, False),
        ('{"created_at": "2026-01-02"}', '{"created_at": "1970-01-01"}', False, False),
        ("Refunds per request: 3", "Refunds per request: 30", False, False),
        ("Request id: 3", "Request id: 30", True, True),
        ('{"price_per_ticket": 5}', '{"price_per_ticket": 50}', False, False),
        ('{"elapsed_ms": 3.5}', '{"elapsed_ms": 41}', False, True),
        ("It took 0.2s.", "It took 1.25s.", False, True),
        ("It took 5 days.", "It took 50 days.", False, False),
        ('{"elapsed_days": 3}', '{"elapsed_days": 45}', False, False),
        ("card 3fa85f64", "card 10385764", True, True),
        ("card 3fa85f64", "card REDACTED", False, False),
    ],
)
def test_only_ids_and_the_clock_may_differ(old, new, in_a_prompt, in_a_result):
    matches = [fresh().difference(old, new, may_mint=may_mint) is None for may_mint in (False, True)]
    assert matches == [in_a_prompt, in_a_result]


def test_an_id_that_was_known_before_is_not_minted():
    values = fresh()
    values.fix("Cancel order A-17.")
    assert values.difference("cancelled A-17", "cancelled A-18", may_mint=True) == (
        "“cancelled A-17” is now “cancelled A-18”"
    )


def test_a_numeric_id_is_replaced_and_an_equal_amount_is_not():
    values = fresh()
    assert values.difference('{"id": 150}', '{"id": 151}', may_mint=True) is None
    assert values.put_into({"ticket_id": 150, "amount": 150}) == {"ticket_id": 151, "amount": 150}
    assert values.put_into('{"id": 150, "amount": 150}') == '{"id": 151, "amount": 150}'
    assert values.put_into("It is 150, for $150 and 150.50.") == "It is 151, for $150 and 150.50."


def read(api, raw):
    decoder = WRITERS[api].decoder(TurnState(), streamed=raw.content_type == EVENT_STREAM)
    events = [event for frame in SseSplitter().feed(raw.body.decode()) for event in frame.events()]
    for event in events or [Event("", json.loads(raw.body))]:
        decoder.read(event)
    return decoder.result()


@pytest.mark.parametrize("api", WRITERS)
@pytest.mark.parametrize("streamed", [False, True])
def test_an_id_that_a_stream_cuts_in_two_is_still_replaced(api, streamed):
    request = ModelRequest("POST", "/", api=api, streamed=streamed)
    calls = tuple(ToolCall(f"call_{name}", name, {"ticket": "T-123456789012345678"}) for name in ("close", "mail"))
    original = encoded(request, Reply("Is T-123456789012345678 it?", calls))
    values = fresh()
    values.now["T-123456789012345678"] = "T-9"
    answer = kept(request, original)
    assert outage_in(request, answer) is None
    was, now = read(api, original), read(api, as_sent(with_fresh_values(answer, values), request))
    assert (now.reply, now.usage, now.cut) == ("Is T-9 it?", was.usage, False)
    assert [(call.name, call.arguments) for call in now.calls] == [(call.name, {"ticket": "T-9"}) for call in calls]
    assert len({call.id for call in (*was.calls, *now.calls)}) == 4


def test_a_key_and_a_path_are_kept_out_and_put_back():
    key, other = "sk-proj-Zx81kPq0Lm3Nb7Vc2Xz9Aa", "sk-proj-Qq11wWe2Rr3Tt4Yy5Uu6Ii"
    here, there = Redactor("/srv/one/app", str), Redactor("/srv/two/app", str)
    hidden = here.asked(f"{key} in /srv/one/app/a.txt and {Path.home()}/x/y")
    assert hidden.startswith("<secret-1> in $ROOK_ROOT/a.txt")
    there.asked(other)
    assert there.restored(here.text(f"{key} /srv/one/app/a.txt")) == f"{other} /srv/two/app/a.txt"


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("DB_PASSWORD=hunter2024!", "DB_PASSWORD=<secret-1>"),
        ("{'access_token': 'ya29.a0Af-9x'}", "{'access_token': '<secret-1>'}"),
        (r'"{\"client_secret\": \"9fK2,mQ7x\"}"', r'"{\"client_secret\": \"<secret-1>\"}"'),
        ('{"password": "swordfish"}', '{"password": "<secret-1>"}'),
        (r'"{\"wifiPassphrase\": \"plum river gate\"}"', r'"{\"wifiPassphrase\": \"<secret-1>\"}"'),
        ("Server=db;Pwd=swordfish;", "Server=db;Pwd=<secret-1>;"),
        ('{"password": "required", "password_hint": "favourite fish"} password=settings.password', None),
        ('{"password": "tiger", "pet": "tigers"}', '{"password": "<secret-1>", "pet": "tigers"}'),
        ('{"cardPin": 4821, "paid": 4821.5, "id": 148210}', '{"cardPin": <secret-1>, "paid": 4821.5, "id": 148210}'),
        ('{"pin_number": "4821", "otpCode": 902114}', '{"pin_number": "<secret-1>", "otpCode": <secret-2>}'),
        ("Your **PIN** is 0421. The password is ab12.", "Your **PIN** is <secret-2>. The password is <secret-1>."),
        ("{'cvv': '737'} at redis://u:pw@db", "{'cvv': '<secret-2>'} at redis://u<secret-1>db"),
        ('{"pin": "set", "password": "weak", "spin": 900, "pin_code": 560001, "gpio_pin": 13}', None),
        ("The password is 12 characters long. A PIN is 4 digits. Password: 2026-03-02.", None),
        ("Forgotten password: whatever you do, tell nobody.", None),
        ('{"authorization": "declined", "key": "PROJ-12345", "token_expiry": "2026-03-02T09:15"}', None),
    ],
)
def test_a_value_is_hidden_for_its_name_unless_it_may_be_data(text, hidden):
    assert Redactor("/srv/app", str).asked(text) == (hidden or text)


def test_a_secret_that_an_answer_holds_in_pieces_is_masked():
    pieces = ["It is hun", "ter2", "024."]
    deltas = [{"reasoning_details": [{"text": piece}]} for piece in pieces]
    tokens = [{"token": piece, "bytes": list(piece.encode())} for piece in pieces]
    choices = [*({"delta": delta} for delta in deltas), {"text": "".join(pieces), "logprobs": {"content": tokens}}]
    answer = ModelAnswer(events=[{"payload": {"choices": [choice]}} for choice in choices])
    clean = masked(answer, lambda text: text.replace("hunter2024", "${PASSWORD}"))
    *thoughts, last = (event.payload["choices"][0] for event in clean.events)
    assert [thought["delta"]["reasoning_details"][0]["text"] for thought in thoughts] == ["It is ${PASSWORD}.", "", ""]
    assert last == {"text": "It is ${PASSWORD}.", "logprobs": None}


async def test_a_key_that_only_the_reply_holds_is_kept_out_and_the_user_still_replays():
    async def user(scenario, turns):
        return "Thanks."

    listener = Listener(Redactor("/srv/app", str), user)
    await listener.user(None, [Turn(user="Hi.", reply="Use sk-proj-Zx81kPq0Lm3Nb7Vc2Xz9Aa to log in.")])
    conversation = listener.conversation([], is_timed=False)
    assert conversation.user[0].after == "Use <secret-1> to log in."
    player = Player(conversation, [], fresh(), Redactor("/srv/app", str))
    said = await player.user(None, [Turn(user="Hi.", reply="Use sk-proj-Qq11wWe2Rr3Tt4Yy5Uu6Ii to log in.")])
    assert said.text == "Thanks."


def listened(exchanges):
    listener = Listener(Redactor("/srv/app", str), None)
    listener.enter(Surroundings(str, {}, {}, lambda: 0))
    for request, answer in exchanges:
        (listener.answer if request.api else listener.answer_other)(request)
        listener.forwarded(request, answer)
    instructions = []
    return listener, listener.conversation(instructions, is_timed=False), instructions


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("api", WRITERS)
def test_a_pin_in_a_call_is_kept_out_and_a_replay_gives_todays(api, streamed):
    def request(pin):
        said = f'{{"pin": {pin}, "password": "a{pin}"}}'
        user = {"role": "user", "content": said, "parts": [{"text": said}]}
        body = dict.fromkeys(("messages", "input", "contents"), [user])  # noqa: RUF024
        return ModelRequest("POST", "/", body=body, api=api, streamed=streamed)

    pin = 7391462850  # So long that no random id or time in the answer holds it.
    call = ToolCall("call_1", "unlock", {"pin": pin, "login": [f"a{pin}"], "tries": 3})
    recorded = request(pin)
    listener, conversation, instructions = listened([(recorded, encoded(recorded, Reply(calls=(call,))))])
    assert (str(pin) in conversation.model_dump_json(), listener.readable_secrets()) == (False, set())
    answer = Player(conversation, instructions, fresh(), Redactor("/srv/app", str)).answer(request(50268))
    assert read(api, answer).calls[0].arguments == {"pin": 50268, "login": ["a50268"], "tries": 3}


def test_a_recording_of_revision_2_is_compared_with_its_short_secrets_readable():
    assert Redactor("/srv/app", str, 2).asked(text := '{"pin": 4821, "password": "tiger"}') == text


def asking(text):
    request = ModelRequest("POST", "/", body={"messages": [{"role": "user", "content": text}]}, api="openai")
    return request, encoded(request, Reply(text.upper()))


def test_the_order_is_stable_and_an_error_that_a_retry_got_past_is_left_out():
    one, two = asking("one"), asking("two")
    listener, *first = listened([(asking("two")[0], RawAnswer(b"{}", status=429)), two, one])
    assert (listener.outage, first) == (None, list(listened([one, two])[1:]))


def test_embeddings_replay_and_one_for_another_text_is_stale():
    request = ModelRequest("POST", "/v1/embeddings", body={"input": "printer"})
    _, conversation, instructions = listened([(request, RawAnswer(b'{"data": [{"embedding": [0.5, 1e-07]}]}'))])
    player = Player(conversation, instructions, fresh(), Redactor("/srv/app", str))
    assert player.answer_other(ModelRequest("POST", "/v1/messages/count_tokens")) is None
    assert json.loads(player.answer_other(request).body) == {"data": [{"embedding": [0.5, 1e-07]}]}
    assert player.answer_other(ModelRequest("POST", "/v1/embeddings", body={"input": "toner"})).status == 400
    assert "toner" in player.outcome.stale


def replayed(api, was, is_now):
    """Why a request with the settings `is_now` is stale, when it was recorded with `was`."""
    old, new = (ModelRequest("POST", "/", body=body, api=api) for body in (was, is_now))
    _, conversation, instructions = listened([(old, encoded(old, Reply("word " * 200)))])
    player = Player(conversation, instructions, fresh(), Redactor("/srv/app", str))
    player.answer(new)
    return player.outcome.stale, instructions


@pytest.mark.parametrize(
    ("api", "limited"),
    [
        ("openai", lambda most: {"max_completion_tokens": most}),
        ("responses", lambda most: {"max_output_tokens": most}),
        ("anthropic", lambda most: {"max_tokens": most}),
        ("gemini", lambda most: {"generationConfig": {"maxOutputTokens": most}}),
    ],
)
def test_a_limit_on_output_tokens_counts_where_it_cuts_the_answer(api, limited):
    assert not replayed(api, limited(4000), limited(2000))[0]
    assert not replayed(api, limited(16), limited(16))[0]
    assert "changed from none to 16" in replayed(api, {}, limited(16))[0]
    assert "changed from 16 to 4000" in replayed(api, limited(16), limited(4000))[0]


@pytest.mark.parametrize(
    ("api", "was", "is_now"),
    [
        ("anthropic", *({"type": "web_search_1", "name": "web", "allowed_domains": [site]} for site in "ab")),
        ("responses", *({"type": "file_search", "max_num_results": most} for most in (1, 9))),
        ("gemini", {"googleSearch": {}}, {"codeExecution": {}}),
    ],
)
def test_a_hosted_tool_and_its_options_are_compared(api, was, is_now):
    assert not replayed(api, {"tools": [was]}, {"tools": [was]})[0]
    assert "changed" in replayed(api, {"tools": [was]}, {"tools": [is_now]})[0]


def test_a_hosted_tools_credentials_are_neither_kept_nor_compared():
    was, is_now = ({"tools": [{"type": "mcp", "authorization": key, "headers": {"x": key}}]} for key in ("abc", "def"))
    stale, instructions = replayed("responses", was, is_now)
    assert (bool(stale), instructions[0].tools) == (False, {"mcp": {"type": "mcp"}})


@pytest.mark.parametrize("text", ["a \nb\t\n", "a\n\n\n", " a\n \nb", "a\r\nb", "word " * 60])
def test_a_recording_survives_what_git_and_whitespace_fixers_do_to_a_file(tmp_path, text):
    exchange = {"instructions": 1, "answer": {"text": text}}
    fields = {"scenario_id": "S", "recorded_on": date(2026, 3, 2), "sent": {"goal": text}}
    fields |= {"instructions": [{"api": "x"}], "attempts": [{"conversations": {"scenario": {"exchanges": [exchange]}}}]}
    store = RecordingStore(tmp_path)
    store.save(Recording.model_validate(fields))
    before, lines = store.load("S"), store.path("S").read_bytes().rstrip().split(b"\n")
    store.path("S").write_bytes(b"".join(line.rstrip() + b"\r\n" for line in lines))
    assert store.load("S") == before
