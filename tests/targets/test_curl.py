import json
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rook_tui.domain.profile import Profile
from rook_tui.errors import RookError
from rook_tui.profiles.importing import curl, sources
from rook_tui.profiles.importing.secret_extractor import SecretExtractor
from rook_tui.profiles.importing.words import split
from rook_tui.targets.reproduce import reproduction
from tests.support.servers import serving
from tests.support.workspaces import scenario
from tests.targets.support import AWKWARD_GOALS, ask

URL = "https://agent.invalid/chat"
BODY = {"message": 'it\'s "50%" é\n\\', "n": 1}


def imported(text):
    extractor = SecretExtractor("p", Path.cwd(), {})
    return extractor.profile(sources.from_curl(text, Path.cwd()).data)["invoke"], extractor.values


SPELLINGS = {
    "chrome": r"""curl 'https://agent.invalid/chat' \
  -H 'content-type: application/json' \
  -H 'accept-encoding: gzip, br' \
  --data-raw $'{"message":"it\'s \\"50%\\" \u00e9\\n\\\\","n":1}' \
  --compressed""",
    "chrome for cmd": r"""curl ^"https://agent.invalid/chat^" ^
  -H ^"content-type: application/json^" ^
  --data-raw ^"^{^\^"message^\^":^\^"it's ^\^\^\^"50^%^\^\^\^" é^\^\n^\^\^\^\^\^",^\^"n^\^":1^}^"""
    + '"',
    "postman": r"""curl --location --request POST 'https://agent.invalid/chat' \
--header 'content-type: application/json' \
--data '{
    "message": "it'\''s \"50%\" é\n\\",
    "n": 1
}'""",
    "postman for cmd": r"""curl --location "https://agent.invalid/chat" ^
--header "content-type: application/json" ^
--data "{^
  \"message\": \"it's \\\"50%\\\" é\\n\\\\\", \"n\": 1^
}"
""",
    "docs": r"""```sh
# Ask the agent
$ curl -sSXPOST --url=https://agent.invalid/chat -Hcontent-type:application/json -d @body.json -o out | jq .
```""",
    "heredoc": f"curl {URL} -H 'content-type: application/json' --data-binary @- <<'EOF'\n{json.dumps(BODY)}\nEOF",
    "untidy": f"\ufeff  curl.exe {URL} \\ \r\n\t-H 'content-type: application/json'\r\n -d @body.json 2>&1\r\n",
    "old line ends": f"# Ask\rcurl {URL} \\\r -H 'content-type:\xa0application/json' \\\r -d @body.json\r",
    "powershell": f"curl.exe {URL} `\n -H 'content-type: application/json' `\n -d '@body.json'",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_request(name, project):
    (project / "body.json").write_text(json.dumps(BODY, indent=1))
    assert curl.is_curl(SPELLINGS[name])
    request = curl.from_curl(SPELLINGS[name], project).data["invoke"]
    assert request == {"method": "POST", "url": URL, "headers": {"content-type": "application/json"}, "body": BODY}


MULTIPART = (
    r"""-H 'content-type: multipart/form-data; boundary=--B' """
    r"""--data-raw $'----B\r\nContent-Disposition: form-data; name="q"\r\n\r\nhi you\r\n"""
    r"""----B\r\nContent-Disposition: form-data; name="doc"; filename="a.pdf"\r\n\r\n\r\n----B--\r\n'"""
)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            """--json '{"q": "hi"}'""",
            {"body": {"q": "{{goal}}"}, "headers": {"Content-Type": "application/json", "Accept": "application/json"}},
        ),
        ("-d 'lang=en' --data-urlencode 'q=a & b'", {"form": {"lang": "en", "q": "{{goal}}"}}),
        ("-G -d 'x=a%2Cb' --data-urlencode 'q=hi you'", {"method": "GET", "url": URL + "?x=a%2Cb&q={{goal}}"}),
        (
            """-F 'q="hi; you"' -F 'doc=@"/home/me/a.pdf"'""",
            {"form": {"q": "{{goal}}"}, "files": {"doc": "{{attachment}}"}},
        ),
        ("-F q=hi -F tag=a -F tag=b", {"form": {"q": "{{goal}}", "tag": ["a", "b"]}, "multipart": True}),
        (MULTIPART, {"form": {"q": "{{goal}}"}, "files": {"doc": "{{attachment}}"}}),
        ("-k -X put -d 'hi you'", {"method": "PUT", "body": "{{goal}}", "insecure": True}),
        ("""-d '{"a": {{goal}}, "message": "stays"}'""", {"body": {"a": "{{goal}}", "message": "stays"}}),
    ],
)
def test_bodies_forms_and_queries(flags, expected):
    assert imported(f"curl {URL} {flags}") == ({"method": "POST", "url": URL, **expected}, {})


def test_secrets_move_to_variables():
    action, values = imported(
        "curl 'https://agent.invalid/chat?key=s%2F1&v=2' -H 'Authorization: Bearer s2' -H 'X-Api-Key: s3' "
        """-b 'sid=s4; a=b' -u me:s5 -H 'X-Team: blue' -d '{"q": "hi", "max_tokens": 5, "auth": {"password": "s6"}}'"""
    )
    assert action["url"] == URL + "?key=${P_KEY}&v=2"
    assert action["headers"] == {
        "Authorization": "Bearer ${P_TOKEN}",
        "X-Api-Key": "${P_API_KEY}",
        "Cookie": "${P_COOKIE}",
        "X-Team": "blue",
    }
    assert action["basic_auth"] == "me:${P_PASSWORD_2}"
    assert action["body"] == {"q": "{{goal}}", "max_tokens": 5, "auth": {"password": "${P_PASSWORD}"}}
    assert sorted(values.values()) == ["s/1", "s2", "s3", "s5", "s6", "sid=s4; a=b"]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ('"Authorization: Bearer $MY_KEY"', "${MY_KEY}"),
        ("'Authorization: Bearer '$MY_KEY", "${MY_KEY}"),
        ("'Authorization: Bearer $MY_KEY'", "${MY_KEY}"),
        ("'Authorization: Bearer {{accessToken}}'", "${ACCESS_TOKEN}"),
        ("'Authorization: Bearer <your token>'", "${P_TOKEN}"),
        ("'Authorization: Bearer YOUR_API_KEY'", "${P_TOKEN}"),
        ('"Authorization: Bearer $(vault token)"', "${VAULT_TOKEN}"),
    ],
)
def test_what_stands_for_a_key_becomes_a_variable_with_no_value(written, kept):
    action, values = imported(f"curl {URL} -d q=hi -H {written}")
    assert (action["headers"]["Authorization"], values) == (f"Bearer {kept}", {})


SYSTEM, GOAL = {"role": "system", "content": "You are a helpful agent."}, {"role": "user", "content": "{{goal}}"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            {
                "model": "m",
                "messages": [
                    SYSTEM,
                    {"role": "user", "content": "a b"},
                    {"role": "assistant", "content": "c"},
                    {"role": "user", "content": "d"},
                ],
            },
            {"model": "m", "messages": [SYSTEM, GOAL]},
        ),
        (
            {"system": "Be very kind.", "messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]},
            {
                "system": "Be very kind.",
                "messages": [{"role": "user", "content": [{"type": "text", "text": "{{goal}}"}]}],
            },
        ),
        ({"instructions": "Be very kind.", "input": "hi"}, {"instructions": "Be very kind.", "input": "{{goal}}"}),
        (
            {"user": "u1", "frage": "Wo ist es?", "sessionId": 12},
            {"user": "u1", "frage": "{{goal}}", "sessionId": "{{session}}"},
        ),
        (
            {"query": "hi", "conversation_id": "", "history": []},
            {"query": "{{goal}}", "conversation_id": "", "history": "{{history}}"},
        ),
        (
            {"input": "hi", "config": {"configurable": {"thread_id": "t1"}}},
            {"input": "{{goal}}", "config": {"configurable": {"thread_id": "{{session}}"}}},
        ),
        (
            {"query": "mutation A($m: String) { a(m: $m) }", "variables": {"m": "hi"}},
            {"query": "mutation A($m: String) { a(m: $m) }", "variables": {"m": "{{goal}}"}},
        ),
    ],
)
def test_the_goal_and_the_session_find_their_places(body, expected):
    assert imported(f"curl {URL} -d {shlex.quote(json.dumps(body))}")[0]["body"] == expected


def test_a_fixed_thread_or_request_id_is_made_fresh():
    action, _ = imported(
        "curl http://127.0.0.1:2024/threads/0b6f1c2e-77aa-4c1d-9a55-1d2f3a4b5c6d/runs/wait -H 'Idempotency-Key: 1' "
        """-d '{"assistant_id": "a", "input": {"messages": [{"role": "user", "content": "hi"}]}}'"""
    )
    assert action["url"] == "http://127.0.0.1:2024/threads/{{session}}/runs/wait"
    assert (action["headers"], action["body"]["if_not_exists"]) == ({"Idempotency-Key": "{{uuid}}"}, "create")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"curl {URL} --aws-sigv4 aws -d q=hi", "`--aws-sigv4`"),
        (f"curl {URL} -sZ -d q=hi", "`-Z`"),
        (f"curl {URL} -d 'q=hi", "never closed"),
        (f"curl {URL} -d ‘q=hi’", "curly"),
        (f"curl {URL} -H", "ends after `-H`"),
        (f"curl {URL} -d @gone.json", "gone.json"),
        (f"curl {URL} -d '{{q: hi}}'", "not valid JSON"),
        (f"curl {URL}", "where the message goes"),
        ("curl -d q=hi", "no URL"),
        (f"curl {URL} -d q=hi you", "2 words"),
        (f"curl {URL} ;\ncurl {URL}", "2 curl commands"),
    ],
)
def test_what_cannot_be_imported_is_named(text, said):
    with pytest.raises(RookError, match=said):
        imported(text)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("http://h.invalid/x(1)?a=1&b=2#top <your key>", ["http://h.invalid/x(1)?a=1&b=2#top", "<your key>"]),
        ("-k \\\n # -H 'it: x' \\\n -G \\\n | jq", ["-k", "-G"]),
        ('"$(cat "key file")" $env:KEY {é}', ["${CAT_KEY_FILE}", "${KEY}", "{é}"]),
        ("a\\\nb \\\n\\'c \\", ["ab", "'c"]),
    ],
)
def test_a_paste_is_split_as_it_was_meant(written, words):
    assert split(f"curl {written}")[0].words == ["curl", *words]


QUOTINGS = [
    shlex.quote,
    lambda text: '"' + "".join("\\" + char if char in '\\"$`' else char for char in text) + '"',
    lambda text: (
        "$'"
        + "".join(chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\x{byte:02x}" for byte in text.encode())
        + "'"
    ),
    lambda text: "$'" + json.dumps(text)[1:-1].replace("'", "\\'") + "'",
]


@given(
    st.lists(
        st.tuples(st.text(st.sampled_from("a -'\"\\\n\t$`#;|&<>(){}^é😀"), max_size=12), st.sampled_from(QUOTINGS)),
        max_size=5,
    ),
    st.sampled_from([" ", "\t", " \\\n  ", " \\\r\n"]),
)
def test_quoted_words_come_back_as_they_were(words, gap):
    (piece,) = split(gap.join(["curl", *(quoting(word) for word, quoting in words)]))
    assert piece.words == ["curl", *(word for word, _ in words)]


BITS = [
    *r"""' " $' \ ^ ^" ` $( ) ${ <<EOF | > & # = @- { } [ : \x \u""".split(),
    *"-d -H -F -G -u -b -m --json --data-urlencode q=hi {{goal}} http://[ x".split(),
    "\n",
]


@given(st.lists(st.sampled_from([*BITS, " ", " ", " ", URL]), max_size=14))
def test_any_text_is_imported_or_refused_in_words(bits):
    try:
        action, _ = imported("curl " + "".join(bits))
    except RookError:
        return
    assert "{{goal}}" in json.dumps(action)


@pytest.mark.parametrize(
    "more", [{"body": {"q": "{{goal}}"}}, {"form": {"q": "{{goal}}", "k": "${KEY}"}, "basic_auth": "me:${KEY}"}]
)
async def test_a_reproduction_sends_what_rook_sent(more):
    goal = " ".join(AWKWARD_GOALS)
    with serving(lambda request: "ok") as server:
        invoke = {"url": server.url + "/x?key=${KEY}", "headers": {"x-api-key": "${KEY}"}, **more}
        await ask(invoke, goal, variables={"KEY": "c4nary"})
        text = reproduction(Profile(id="p", invoke=invoke), scenario(goal=goal))
        subprocess.run(["sh", "-c", f"KEY=c4nary\n{text}"], check=True, capture_output=True)  # noqa: ASYNC221
    ours, theirs = [
        (each.path, each.body, each.headers["x-api-key"], each.headers["authorization"]) for each in server.requests
    ]
    assert ours == theirs
    assert "c4nary" not in text


@pytest.mark.parametrize(
    "written",
    [
        {"token": {"argv": ["./sign-in"], "env": {"CLIENT_SECRET": "tok-77aa31f0c2"}}},
        {"token": {"argv": ["./sign-in", "--client-secret", "tok-77aa31f0c2"]}},
        {"hook_env": {"MODE": "test", "execute": {"CLIENT_SECRET": "tok-77aa31f0c2"}}},
        {"hook_env": ["MODE=test", "CLIENT_SECRET=tok-77aa31f0c2"]},
        {"hook_env": [{"variable": "MODE"}, {"variable": "CLIENT_SECRET", "value": "tok-77aa31f0c2"}]},
    ],
)
def test_a_secret_is_taken_out_of_the_token_command_and_the_hooks_variables(written):
    extractor = SecretExtractor("p", Path.cwd(), {})
    cleaned = extractor.profile(written)
    ((name, secret),) = extractor.values.items()
    assert secret == "tok-77aa31f0c2"
    assert str(cleaned) == str(written).replace(secret, f"${{{name}}}")
