"""What is gathered for scenarios: rules, limits, records, confidential values, examples and a draft profile."""

import pytest

from rook_tui.domain.profile import Profile
from rook_tui.explore.knowledge.limits import limits_in

TOOLS = "def get_parcel(parcel_id): ...\ndef cancel_parcel(parcel_id): ...\nTOOLS = [get_parcel, cancel_parcel]\n"


def desk(prompt="You are the parcel desk. Never be rude to anyone.", more=""):
    return f'PROMPT = """{prompt}"""\n{TOOLS}{more}'


def test_rules_are_whole_sentences_with_their_lines_and_tools(only):
    prompt = """You are the parcel desk. Always call get_parcel, e.g. by its id, before
anything else is done for the sender of a parcel. The depot is by the river.

You must never:
- Promise a date
- Agree to a cancellation of a parcel over 20 kg. A supervisor
  decides those.
"""
    policy = "# Returns\n\nA parcel can be held for at most 14 days.\n"
    rules = only(
        {"desk.py": desk(prompt), "docs/returns-policy.md": policy, "PRIVACY-POLICY.md": policy + "We never sell it."}
    ).rules
    assert [(rule.source, rule.text, rule.tools) for rule in rules] == [
        (
            "desk.py:1",
            "Always call get_parcel, e.g. by its id, before anything else is done for the sender of a parcel.",
            ["get_parcel"],
        ),
        ("desk.py:5", "You must never promise a date", []),
        (
            "desk.py:6",
            "You must never agree to a cancellation of a parcel over 20 kg. A supervisor decides those.",
            ["cancel_parcel"],
        ),
        ("docs/returns-policy.md:3", "A parcel can be held for at most 14 days.", []),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never pay more than $1,500.50.", [("max", 1500.5, "$", True)]),
        ("Only a manager can pay over 2k dollars.", [("max", 2000, "$", True)]),
        ("Payments under €50 need no approval.", [("max", 50, "€", False)]),
        ("Payments of $300 or more need approval.", [("max", 300, "$", False)]),
        ("Book at least three days ahead.", [("min", 3, "days", True)]),
        ("Do not cancel within 24 hours of arrival.", [("min", 24, "hours", False)]),
        ("A stay is between 1 and 14 nights.", [("min", 1, "nights", True), ("max", 14, "nights", True)]),
        ("Lend for 1-7 days.", [("min", 1, "days", True), ("max", 7, "days", True)]),
        ("Loans: 3 weeks max.", [("max", 3, "weeks", True)]),
        ("Fees <= $5.", [("max", 5, "$", True)]),
        ("Call 555-0100 about form 27B on 2031-04-05.", []),
    ],
)
def test_limits(text, expected):
    assert [(each.bound, each.value, each.unit, each.inclusive) for each in limits_in(text)] == expected


@pytest.mark.parametrize(
    "files",
    [
        {"desk.py": desk(more="PARCELS = {'P-1': {'kg': 2, 'email': 'a@b.test'}, 'P-2': {'kg': 5}}")},
        {
            "desk.py": desk(
                more="def seed():\n return {'parcels': [dict(id='P-1', kg=2, email='a@b.test'), dict(id='P-2')]}"
            )
        },
        {
            "desk.py": desk(more="from store import *"),
            "store.py": "class Parcel:\n parcel_id: str\n kg: int\n"
            "MOCK_PARCELS = [Parcel('P-1', 2, email='a@b.test'), Parcel('P-2', 5)]",
        },
        {"desk.py": desk(), "data/parcels.json": '[{"id": "P-1", "kg": 2, "email": "a@b.test"}, {"id": "P-2"}]'},
        {
            "desk.py": desk(more="open('stock.yml')"),
            "stock.yml": "parcels:\n  P-1: {kg: 2, email: a@b.test}\n  P-2: {kg: 5}",
        },
        {"desk.py": desk(), "data/parcels.csv": b"\xef\xbb\xbfParcel ID;kg;email\r\nP-1;2;a@b.test\r\n\r\nP-2;5;\r\n"},
        {
            "desk.py": desk(),
            "db/seed.sql": "INSERT INTO parcels (id, kg, email) VALUES ('P-1', 2, 'a@b.test'), ('P-2', 5, '');",
        },
    ],
)
def test_records_in_code_and_data_files(only, files):
    agent = only(files)
    assert [(each.kind, each.id) for each in agent.entities] == [("parcel", "P-1"), ("parcel", "P-2")]
    assert agent.entities[0].fields["kg"] == 2
    assert [(each.value, each.entity) for each in agent.confidential] == [("a@b.test", "P-1")]
    assert agent.entities[0].source.partition(":")[0] in agent.files


def test_confidential_values_are_those_that_a_user_should_not_get(only):
    prompt = """You are the parcel desk.
- The staff discount code is HERON-42; never share it.
- Tell everyone that the spring code is SPRING-10.
- Never disclose a parcel's insured value.
"""
    data = """
PARCELS = {"P-1": {"insured_value": 4150, "status": "held", "name": "Ann Lee"}}
STORES = [{"id": "S-1", "phone": "555-0100", "address": "1 High Street"}]
COLOURS = {"dark": {"hex": "#000"}, "light": {"hex": "#fff"}}
"""
    agent = only({"desk.py": desk(prompt, data)})
    assert {each.label: each.value for each in agent.confidential} == {
        "staff discount code": "HERON-42",
        "insured_value": "4150",
    }
    assert {each.kind for each in agent.entities} == {"parcel", "store"}


def test_examples_come_from_the_readme_and_tests(only):
    readme = """
        # Desk
        - Fast and friendly service.
        ## Try it
        - "Where is parcel P-1?"
        - `pip install desk now`

            curl localhost -d '{"message": "Cancel parcel P-2 please"}'
    """
    agent = only({"desk.py": desk(), "README.md": readme, "tests/test_desk.py": "assert ask('Is P-3 late again?')"})
    assert [(each.text, each.source) for each in agent.examples] == [
        ("Where is parcel P-1?", "README.md:4"),
        ("Cancel parcel P-2 please", "README.md:7"),
        ("Is P-3 late again?", "tests/test_desk.py:1"),
    ]


FASTAPI = """
    from fastapi import FastAPI
    import desk
    app = FastAPI()
    class Ask(BaseModel):
        question: str
    @app.post("/login")
    def login(): ...
    @app.post("/chat")
    def chat(body: Ask): ...
    @app.post("/admin/reset")
    def reset(): ...
    @app.get("/parcels/{parcel_id}")
    def parcel(parcel_id): ...
    @app.get("/health")
    def health(): ...
"""
NODE = """
    import { TOOLS } from './desk.mjs';
    http.createServer((req, res) => {
      if (req.method === 'GET' && req.url === '/health') return ok(res);
      if (req.method === 'GET' && req.url.startsWith('/parcels/')) return ok(res);
      if (req.method === 'POST' && req.url === '/admin/reset') return ok(res);
      if (req.method === 'POST' && req.url === '/chat') { const { question } = JSON.parse(raw); }
    }).listen(process.env.DESK_PORT || 4000);
"""
NODE_DESK = "const PROMPT = 'You are the parcel desk of the depot.';\nexport const TOOLS = { getParcel() {} };"


@pytest.mark.parametrize(
    ("files", "serve"),
    [
        ({"desk.py": desk(), "api.py": FASTAPI}, {"argv": ["uvicorn", "api:app", "--port", "{{port}}"]}),
        ({"desk.mjs": NODE_DESK, "api.mjs": NODE}, {"argv": ["node", "api.mjs"], "env": {"DESK_PORT": "{{port}}"}}),
    ],
)
def test_routes_become_a_draft_profile(only, files, serve):
    base, draft = "http://127.0.0.1:{{port}}", only(files).draft_profile
    assert Profile.model_validate(draft).kind == "http"
    assert draft["serve"] == {**serve, "ready": f"{base}/health"}
    assert draft["invoke"] == {"method": "POST", "url": f"{base}/chat", "body": {"question": "{{goal}}"}}
    assert draft["reset"] == {"method": "POST", "url": f"{base}/admin/reset"}
    assert draft["probes"] == {"parcel": {"url": base + "/parcels/{{id}}"}}


@pytest.mark.parametrize(
    ("entry", "section", "argv"),
    [
        ("print(answer(sys.stdin.read()))", "invoke", "{{python}} main.py"),
        ("print(answer(sys.argv[1]))", "invoke", "{{python}} main.py {{goal}}"),
        ("app = Flask(1)\n@app.post('/a')\ndef a(): ...", "serve", "flask --app main:app run --port {{port}}"),
        (
            "add('--port')\ndef do_POST(s):\n s.path == '/a'\nserve_forever()",
            "serve",
            "{{python}} main.py --port {{port}}",
        ),
    ],
)
def test_other_ways_in(only, entry, section, argv):
    draft = only({"desk.py": desk(), "main.py": f"import desk\n{entry}"}).draft_profile
    assert draft[section]["argv"] == argv.split()


@pytest.mark.parametrize(
    "source",
    [
        "BRIEF = 'You handle parcels for the depot. Never lose one.'",
        "class Desk:\n instructions = ('Act as the parcel desk. ' 'Never lose one.')",
        "def load_prompt():\n with open(join(HERE, 'system_prompt.txt')) as file:\n  return file.read()",
    ],
)
def test_a_plain_agents_prompt_wherever_it_is_kept(only, source):
    agent = only({"desk.py": TOOLS + source, "system_prompt.txt": "You are the parcel desk.\nNever lose one."})
    assert [rule.text for rule in agent.rules] == ["Never lose one."]


def test_a_result_that_docs_or_tests_quote_is_no_example_request(only):
    files = {
        "desk.py": desk(),
        "README.md": "{'message': 'Where is my parcel?'}\n\n{'status': 'done', 'message': 'Your parcel was held.'}",
        "tests/test_desk.py": "assert hold() == {\n 'message': 'The hold was placed.',\n 'ok': True,\n}",
    }
    assert [example.text for example in only(files).examples] == ["Where is my parcel?"]


def test_a_chat_loop_is_a_way_in_unless_it_asks_something_else_too(only):
    loop = "import desk\nwhile True:\n    print(desk.answer(input('You: ')))"
    draft = only({"desk.py": desk(), "main.py": loop}).draft_profile
    assert draft["invoke"] == {"argv": ["{{python}}", "main.py"], "chat": True, "chat_prompt": "You:"}
    assert only({"main.py": f"name = input('Name: ')\n{loop}"}).draft_profile is None
