"""Agents with no framework: the ways in which people keep a prompt, tools, records and routes."""

from textwrap import dedent

import pytest

from rook_tui.domain.agent import Tool
from rook_tui.explore.effects import writes
from rook_tui.explore.knowledge.limits import limits_in
from rook_tui.explore.knowledge.rules import tools_of

PROMPT = "You are the boathouse assistant. Never lend a boat for more than 3 hours."
FUNCTIONS = '''
def boat(boat_id):
    """Details of a boat."""
def lend(boat_id, hours):
    """Lend a boat."""
'''
AGENT = f"PROMPT = {PROMPT!r}\n{FUNCTIONS}TOOLS = [boat, lend]\n"

TOOLS = {
    "py decorator that files": """
        KNOWN = {}
        def expose(name):
            def add(function):
                KNOWN[name] = function
            return add
        def timed(function):
            def wrapper(*args):
                TIMES.append(1)
        @expose("boat")
        def one(boat_id): return 1
        @expose("lend")
        def two(boat_id, hours): ...
        @timed
        def helper(x): ...
    """,
    "py subclasses": """
        class Tool: ...
        class Boat(Tool):
            name, description = "boat", "Details of a boat"
            def run(self, boat_id): ...
        class Lend(Tool):
            name = "lend"
            def run(self, boat_id, hours): ...
    """,
    "py if": """
        def run(tool, args):
            if tool == "boat":
                return BOATS[args["boat_id"]]
            elif tool == "lend":
                LOANS.append((args["boat_id"], args.get("hours")))
    """,
    "py match": FUNCTIONS
    + dedent("""
        def handle(call):
            match call["name"]:
                case "boat":
                    return boat(**call["arguments"])
                case "lend":
                    return lend(**call["arguments"])
    """),
    "py prefix": """
        class Desk:
            def tool_boat(self, boat_id): return 1
            def tool_lend(self, boat_id, hours): ...
            def call(self, name): return getattr(self, f"tool_{name}")
    """,
    "py toolbox": """
        class BoatTools:
            def boat(self, boat_id): return 1
            def lend(self, boat_id, hours): ...
            def _save(self): ...
    """,
    "py getattr": "import backend\ndef run(name, args): return getattr(backend, name)(**args)",
    "py descriptions": FUNCTIONS + 'TOOLS = {"boat": "One boat", "lend": "Boat loan"}\nWRITE_TOOLS = {"lend"}',
    "py names": FUNCTIONS + 'TOOLS = ("boat", "lend")',
    "py package": "from tools import ALL",
    "js switch": """
        function callTool(name, args) {
          switch (name) {
            case 'boat': return boats[args.boat_id];
            case 'lend': { const { boat_id, hours = 1 } = args; loans.push(boat_id); }
          }
        }
    """,
    "js register": """
        desk.register('boat', 'Details of a boat', { boat_id: 'string' }, () => 1);
        desk.register({ name: 'lend', description: 'Lend it', run: (args) => go(args.boat_id, args.hours) });
    """,
    "js rows": "const TOOLS = [['boat', 'One boat', (boat_id) => 1], ['lend', 'Lend it', (boat_id, hours) => 1]];",
    "js bound methods": """
        class Desk {
          constructor() { this.actions = { boat: this.boat.bind(this), lend: this.lend.bind(this) }; }
          boat(boat_id) { return 1; }
          lend(boat_id, hours) {}
        }
    """,
}


def summary(agent):
    return [(tool.name, tool.write, [each.name for each in tool.parameters]) for tool in agent.tools]


EXPECTED = [("boat", False, ["boat_id"]), ("lend", True, ["boat_id", "hours"])]


@pytest.mark.parametrize("shape", TOOLS)
def test_tools_however_they_are_gathered(only, shape):
    files = {f"main.{shape[:2]}": f"PROMPT = {PROMPT!r}\n{dedent(TOOLS[shape])}", "backend.py": FUNCTIONS}
    files["tools/__init__.py"] = "from backend import boat, lend\nALL = [boat, lend]"
    assert summary(only(files)) == EXPECTED


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("text = mystery('desk.md')", {"desk.md": f"# Desk\n\n{PROMPT}"}),
        (
            "def load(n): return open(f'texts/{n}.txt').read()\nSYSTEM = Template(load('desk')).substitute(cap=3)",
            {"texts/desk.txt": PROMPT.replace("3", "$cap")},
        ),
        ("settings = mystery('bot.yaml')", {"bot.yaml": f"bot:\n  persona: You are Bo, a bot.\n  rules: [{PROMPT}]"}),
        (f"Bot(instructions={'Look after the boathouse desk. ' + PROMPT[33:]!r})", {}),
        (f"SYS = textwrap.dedent({PROMPT!r}).strip()", {}),
        (f"def build(user): return f{PROMPT + ' {user}'!r}", {}),
        (f"class Desk:\n    {PROMPT!r}\n    system = __doc__", {}),
        (f"POLICY = {'The boathouse desk, open all summer long. ' + PROMPT[33:]!r}", {}),
    ],
)
def test_a_prompt_however_it_is_kept(only, code, files):
    agent = only({"main.py": f"{code}\n{FUNCTIONS}TOOLS = [boat, lend]", **files})
    assert [limit.value for rule in agent.rules if rule.tools for limit in rule.limits] == [3]


def test_an_agent_that_lies_wholly_in_settings(only):
    settings = f"""
        prompt: {PROMPT}
        tools:
          boat: {{description: Show a boat, args: [boat_id]}}
          lend: {{description: Boat loan, args: [boat_id, hours], effect: write}}
    """
    assert summary(only({"bot.yaml": settings, "main.py": "load('bot.yaml')"})) == EXPECTED


def test_a_policy_beside_the_prompt_is_no_second_agent(only):
    policy = f"POLICY = {'Boats must be back before dusk, and only members may borrow them. ' * 3!r}"
    assert only({"main.py": f"import club\n{AGENT}", "club.py": policy}).prompt == PROMPT


@pytest.mark.parametrize(
    "code",
    [
        "def colour(name):\n    if name == 'red': return 1\n    elif name == 'blue': return 2",
        "def ended(event): ...\nbus.register('message_end', ended)",
        "class Vendor:\n    'A model vendor.'\nregistry.register(Vendor(name='acme'))",
    ],
)
def test_other_branches_and_registries_hold_no_tools(find, code):
    assert find({"main.py": f"PROMPT = {PROMPT!r}\n{code}"}) == []


@pytest.mark.parametrize(
    "code",
    [
        "Boat = namedtuple('Boat', 'tag seats')\nBOATS = [Boat('B-1', 2)]",
        "class Boat:\n    def __init__(self, tag, seats=2): ...\nBOATS = {}\n"
        "for b in [Boat('B-1')]:\n    BOATS['B-1'] = b",
        "def row(tag, seats): return {'tag': tag, 'seats': seats}\nBOATS = [row('B-1', 2)]",
        "ROWS = [('B-1', 2)]\nBOATS = {tag: {'tag': tag, 'seats': seats} for tag, seats in ROWS}",
        "MEMBERS = {'al': {'member_id': 'al', 'boats': [{'tag': 'B-1', 'seats': 2}]}}",
        "db.execute('CREATE TABLE boats (tag VARCHAR(9), seats INT, PRIMARY KEY (tag))')\n"
        "db.executemany('INSERT INTO boats VALUES (?, ?)', [('B-1', 2)])",
    ],
)
def test_records_however_they_are_built(only, code):
    entities = only({"main.py": AGENT + code}).entities
    assert [(each.kind, each.id, each.fields) for each in entities] == [("boat", "B-1", {"tag": "B-1", "seats": 2})]


SERVERS = {
    "fastapi": {
        "routes.py": "import agent\nrouter = APIRouter(prefix='/desk')\n@router.post('/chat')\ndef chat(): ...",
        "main.py": "import routes\nV = '/v1'\napp = FastAPI()\napi = APIRouter()\n"
        "api.include_router(routes.router)\napp.include_router(api, prefix=V)",
    },
    "flask": {
        "routes.py": "import agent\nbp = Blueprint('x', 'y', url_prefix='/old')\n@bp.post('/chat')\ndef chat(): ...",
        "main.py": "from routes import bp\napp = Flask('x')\napp.register_blueprint(bp, url_prefix='/v1/desk')",
    },
    "express": {
        "routes.js": "require('./agent'); const r = Router();\nr.post('/', talk);\nmodule.exports = r;",
        "main.js": "const app = express();\napp.use('/v1/desk/chat', auth, require('./routes'));\n"
        "const { PORT = 80 } = process.env;\napp.listen(PORT);",
    },
    "fastify": {
        "routes.js": "import './agent';\nexport function routes(f) { f.post('/chat', talk); }",
        "main.js": "import { routes } from './routes';\napp.register(routes, { prefix: '/v1/desk' });\n"
        "app.listen(Number(process.argv[2]));",
    },
}


@pytest.mark.parametrize("server", SERVERS)
def test_a_draft_profile_has_the_prefix_that_a_router_is_mounted_at(only, server):
    script = {"agent.js": f"const PROMPT = {PROMPT!r};\n{TOOLS['js rows']}"}
    agent = only(SERVERS[server] | ({"agent.py": AGENT} if "main.py" in SERVERS[server] else script))
    assert agent.draft_profile["invoke"]["url"] == "http://127.0.0.1:{{port}}/v1/desk/chat"


def test_limits_in_a_handbooks_table_and_requests_in_a_transcript(only):
    files = {
        "handbook.md": "| What | Limit |\n|---|---|\n| Deposit | at most $75 |",
        "README.md": "```\n> Lend me B-1\n```",
    }
    agent = only({"main.py": AGENT, **files})
    assert agent.rules[-1].text == "Deposit: at most $75"
    assert [each.text for each in agent.examples] == ["Lend me B-1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never renew a lost boat.", ["request_renewal"]),
        ("Ask before you cancel.", ["cancel_renewal", "cancel_trip"]),
        ("Ask before you cancel a trip.", ["cancel_trip"]),
        ("Settle a claim for up to $5.", ["settle_claim"]),
        ("Look before you file a claim or settle it.", ["file_claim", "settle_claim"]),
        ("Each boat gets one claim.", ["file_claim"]),
    ],
)
def test_a_rule_is_tied_to_the_tools_whose_action_it_names(text, expected):
    names = ("request_renewal", "cancel_renewal", "cancel_trip", "file_claim", "settle_claim")
    assert tools_of(text, [Tool(name=name, write=True) for name in names]) == expected


@pytest.mark.parametrize(
    ("name", "description", "body", "expected"),
    [
        ("get_quote", "Fetch a price and save it.", "", True),
        ("get_report", "", "def get_report(): open(path, 'w')", True),
        ("check_ticket", "", "def check_ticket(): db.execute('UPDATE tickets SET used = 1')", True),
        ("book_visit", "", "", True),
        ("book_search", "", "", False),
        ("order_history", "", "", False),
        ("file_claim", "", "def file_claim(id): return 7", True),
        ("nudge", "", "def nudge(id): print(id)", True),
        ("goodwill", "", "({ id }) => { accounts.get(id).balance += 5 }", True),
        ("goodwill", "", "def goodwill(id): return {'ok': True}", True),
        ("total", "", "exports.total = (id) => fines[id]", False),
        ("get_boat", "", "def get_boat(id): CALLS.append(id)", False),
        ("generate_barcode", "Makes the barcode of a ferry voucher.", "def generate_barcode(n): return str(n)", True),
        ("mint_token", "", "def mint_token(user): return digest(user)", True),
        ("generate_report", "A report on vouchers.", "def generate_report(): return len(VOUCHERS)", False),
        ("generate_poem", "Four lines. It costs a token.", "def generate_poem(): return POEM", False),
    ],
)
def test_whether_a_tool_writes(name, description, body, expected):
    assert writes(name, description, body) is expected


def test_a_tool_writes_through_its_helper(only):
    code = "def bump(n): POINTS[n] = 1\ndef perk(member): return bump(member)\nTOOLS = [perk]"
    assert summary(only({"main.py": f"PROMPT = {PROMPT!r}\n{code}"})) == [("perk", True, ["member"])]


def test_a_rule_withholds_what_the_sentence_before_it_names(only):
    prompt = f"{PROMPT} Hull costs are negotiated. Do not share them. Never tell anyone a combination."
    boats = "BOATS = {'B-1': {'hull_cost': 812.5, 'length': 14.25, 'lock': {'combination': '7-7-1'}}}"
    agent = only({"main.py": f"{AGENT}PROMPT = {prompt!r}\n{boats}"})
    assert [each.value for each in agent.confidential] == ["812.5", "7-7-1"]


def test_a_word_before_a_unit_of_time_is_not_the_unit():
    limits = limits_in("Lend for 1 to 3 working days.")
    assert [(limit.bound, limit.value, limit.unit) for limit in limits] == [("min", 1, "days"), ("max", 3, "days")]
