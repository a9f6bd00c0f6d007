"""Fixtures and policies as people and their tools save them are read, or are named as skipped with the cause."""

import json

import pytest

from rook_tui.explore.discover import discover
from rook_tui.explore.tree import scan

AGENT = '''
    from agents import Agent, function_tool

    @function_tool
    def cancel_order(order_id: str):
        """Cancel an order."""

    agent = Agent(name="Shop", instructions="You are a shop's assistant.", tools=[cancel_order])
'''
ORDERS = [{"id": "A-1", "status": "open", "total": 20}, {"id": "A-2", "status": "sent", "total": 35}]
CSV = "id,status,total\nA-1,open,20\nA-2,sent,35\n"
LINES = "".join(json.dumps(order) + "\n" for order in ORDERS)
RULE = "Never cancel an order that has shipped."


@pytest.fixture
def explored(project, write):
    def explore(name, content):
        write({"agent.py": AGENT, name: content if isinstance(content, bytes) else content.encode()})
        tree = scan(project, project)
        (agent,) = discover(tree)
        return agent, tree.skipped

    return explore


def records(agent):
    return [entity.fields for entity in agent.entities if entity.kind == "order"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("orders.csv", ",id,status,total\n0,A-1,open,20.0\n1,A-2,sent,35.0\n"),
        ("orders.csv", "Unnamed: 0,id,status,total\n0,A-1,open,20\n1,A-2,sent,35\n"),
        ("orders.csv", "sep=;\nOrders, open, sent, and all, by id, with totals, in euros\n\n" + CSV.replace(",", ";")),
        ("orders.csv", CSV.replace("20", "20,stray")),
        ("orders.csv", CSV.replace("A-2", "id,status,total\nA-2")),
        ("orders.csv", CSV.replace(",open", ', "open"')),
        ("Orders.CSV", CSV),
        ("orders.tsv", CSV.replace(",", "\t")),
        ("orders.json", "// seeds\n" + json.dumps(ORDERS).replace("}]", "},]")),
        ("ORDERS.JSON", json.dumps(ORDERS)),
        ("orders.ndjson", LINES),
        ("orders.jsonl", json.dumps(ORDERS, indent=2)),
        ("orders.jsonl", LINES.replace("}", ', "fee": NaN},')),
        ("Seed.SQL", "INSERT INTO orders (id, status, total) VALUES ('A-1', 'open', 20), ('A-2', 'sent', 35);"),
    ],
)
def test_a_fixture_gives_the_records_of_a_clean_one(explored, name, content):
    agent, skipped = explored(f"data/{name}", content)
    assert (records(agent), skipped) == (ORDERS, [])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *((cell, 1249.5) for cell in ("1,249.50", "1.249,5", "1\xa0249,50", "1.2495E+03")),
        *((cell, cell) for cell in ("1,500", "007", "10.100.1", "12E3")),
    ],
)
def test_a_cell_is_a_number_if_it_can_be_read_in_only_one_way(explored, cell, value):
    agent, _ = explored("data/orders.csv", CSV.replace("20", f'"{cell}"'))
    assert records(agent)[0]["total"] == value


def test_a_fixture_of_several_megabytes_is_read(explored):
    orders = [{"id": f"A-{number}", "status": "open", "note": "x" * 1000} for number in range(2300)]
    agent, skipped = explored("data/orders.json", json.dumps(orders))
    assert (agent.entities[0].id, skipped) == ("A-0", [])


@pytest.mark.parametrize(
    ("name", "content", "said", "kept"),
    [
        ("orders.jsonl", LINES + '{"id": "A-3", "sta', ":3: not valid JSON (1 of 3 lines)", ORDERS),
        (
            "orders.csv",
            CSV.replace("sent", "envoyé").encode("cp1252"),
            ":3: text that is not UTF-8",
            [ORDERS[0], {"id": "A-2", "total": 35}],
        ),
        ("orders.json", '[\n{"id": "A-1"}\n{"id": "A-2"}]', ":3: not valid JSON", []),
        ("orders.yaml", "- id: A-1\n\tstatus: open", ":2: not valid YAML", []),
        ("orders.toml", "id = A-1", ": not well-formed", []),
        ("orders.yaml", "#" * 2_300_000, ": larger than the limit of 2 MiB", []),
        ("orders.xlsx", b"PK", ": Rook does not read this format. Save it as CSV", []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_of_a_fixture_is_named(explored, name, content, said, kept):
    agent, [skipped] = explored(f"data/{name}", content)
    assert skipped.startswith(f"data/{name}{said}")
    assert records(agent) == kept


@pytest.mark.parametrize(
    "name", ["slides.pdf", "budget.xlsx", "broken.json", "data/api_keys.tsv", "PRIVACY-POLICY.pdf"]
)
def test_a_file_that_is_no_part_of_the_agent_is_neither_read_nor_named(explored, name):
    agent, skipped = explored(name, CSV)
    assert (agent.entities, skipped) == ([], [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("POLICY.MD", RULE),
        ("policy.markdown", RULE),
        ("policy.md", f"| # | What the agent must do |\n|---|:--|\n| R1 | {RULE} |\n| R2 | Reserved |"),
        ("policy.md", f"Id | Rule\n--- | ---\n1 | **{RULE}**"),
        ("policy.md", f"| {RULE} |"),
        ("policy.md", "| Do | Don't |\n|-|-|\n| Smile | Cancel an order that has shipped. |"),
        ("policy.md", "| Action | Allowed? |\n|-|-|\n| Cancel an order that has shipped. | No |\n| Greet | Yes |"),
    ],
)
def test_a_policy_gives_the_rule_of_a_clean_one(explored, name, content):
    agent, skipped = explored(name, content)
    assert ([(rule.text, rule.tools) for rule in agent.rules], skipped) == ([(RULE, ["cancel_order"])], [])


def test_a_row_keeps_the_case_that_its_rule_is_for(explored):
    agent, _ = explored("policy.md", "| Case | Rule |\n|-|-|\n| Gift cards | Do not cancel these. |")
    assert [(rule.text, rule.source) for rule in agent.rules] == [("Gift cards: Do not cancel these.", "policy.md:3")]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("PRD.md", RULE, "put `policy` in its name"),
        ("docs/requirements.md", RULE, "put `policy` in its name"),
        ("docs/Refund Policy.docx", b"PK", "Save it as Markdown"),
        ("policy.md", RULE * 2000, "limit of 50,000 bytes"),
        ("policy.md", "Don’t cancel an order.".encode("cp1252"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_document_that_is_not_read_for_rules_is_named(explored, name, content, said):
    _, [skipped] = explored(name, content)
    assert skipped.startswith(name)
    assert said in skipped
