"""What requests are made from: records of the right kind, real examples, and sample values."""

import json

import pytest

from rook_tui.explore.effects import writes
from rook_tui.explore.knowledge.audited import audited_examples
from rook_tui.store.workspace import Workspace
from rook_tui.text.samples import samples_in

SHOP = '''
from agents import Agent
from pydantic import Field

def get_product(customer_id: str, product_id: str, size: int = 3, city: str = Field("Oslo", examples=["Rome"])):
    """Look a product up in the table of a dataset.

    Args:
        product_id: Its id, e.g. 'P-7' or 'P-8'.
    """
    return chat("That product is sold out")

def cancel_order(order_id: str):
    """Cancel an order."""

shop = Agent(name="shop", instructions="You help.", tools=[get_product, cancel_order])
'''


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            'DATA = [{"customer_id": "C-1", "n": 1}, {"product_id": "P-1", "n": 2}]',
            {"C-1": "customer", "P-1": "product"},
        ),
        (
            'STOCK = [{"customer_id": "C-1", "n": 1}, {"product_id": "P-1", "n": 2}]',
            {"C-1": "customer", "P-1": "product"},
        ),
        ('DATA = [{"id": "1", "type": "customer"}, {"id": "2", "type": "Product"}]', {"1": "customer", "2": "product"}),
        (
            'CART = {"P-1": {"product_id": "P-1", "n": 2}, "P-2": {"product_id": "P-2"}}',
            {"P-1": "product", "P-2": "product"},
        ),
        ('CARS = [{"id": "1", "type": "van"}, {"id": "2", "customer_id": "C-1"}]', {"1": "car", "2": "car"}),
        ('DATASETS = {"orders": {"rows": 10}, "line_items": {"rows": 4}}', {}),
        ('DATASETS = [{"name": "orders", "rows": 1, "kb": 2}, {"name": "users", "rows": 3, "kb": 4}]', {}),
        ('DATASETS = {"sales_2024": {"columns": ["id"], "rows": 1}, "sales_2025": {"columns": ["id"], "rows": 2}}', {}),
    ],
)
def test_a_record_has_its_own_kind_and_a_table_is_no_record(only, table, expected):
    assert {entity.id: entity.kind for entity in only({"shop.py": SHOP + table}).entities} == expected


@pytest.mark.parametrize("key", ["tool", "tool_name", "toolName"])
@pytest.mark.parametrize("file", ["manifest.json", "manifest.py"])
def test_a_manifest_names_its_tools(only, key, file):
    rows = [{key: "search", "write": False}, {key: "lookup_and_hold", "write": True}]
    text = json.dumps({"tools": rows}) if file.endswith("json") else f"TOOLS = {rows}"
    loads = (
        'TOOLS = json.load(open("manifest.json"))["tools"]' if file.endswith("json") else "from manifest import TOOLS"
    )
    agent = only({file: text, "bot.py": f'import json\n{loads}\nPROMPT = "You are a librarian. Never guess a title."'})
    assert [(tool.name, tool.write) for tool in agent.tools] == [("search", False), ("lookup_and_hold", True)]


@pytest.mark.parametrize(
    ("name", "answer", "write"),
    [
        ("top_up_wallet", '{"balance": 100 + amount}', True),
        ("hand_over_keys", "amount", True),
        ("water_plants", 'f"Watered {amount} plants"', True),
        ("defrost", '"ok"', True),
        ("look_up_wallet", '{"balance": 100}', False),
        ("weather", '"sunny"', False),
    ],
)
def test_a_stub_of_a_write_is_a_write(name, answer, write):
    assert writes(name, "", f"def {name}(amount):\n    return {answer}") is write


def test_a_tools_own_messages_are_no_requests(only):
    test = 'def test_it():\n    assert answer() == {"message": "Your order is gone now"}'
    server = 'def handle():\n    reply("There is no such order")\n'
    assert only({"shop.py": SHOP + server, "tests/test_shop.py": test}).examples == []


def test_examples_are_tied_to_their_tools(only):
    old = [
        {"query": "hi"},
        {"query": "Is P-7 in?", "expected_tool_use": [{"tool_name": "get_product", "tool_input": {"size": 1}}]},
    ]
    uses = [{"name": "transfer_to_agent"}, {"name": "cancel_order", "args": {"order_id": "9"}}]
    turn = {"user_content": {"parts": [{"text": "Drop order 9"}]}, "intermediate_data": {"tool_uses": uses}}
    files = {
        "shop.py": SHOP,
        "eval/old.test.json": json.dumps(old),
        "eval/new.evalset.json": json.dumps({"eval_cases": [{"conversation": [turn]}]}),
        "eval/broken.test.json": "[{",
        "README.md": '- User: "Do you stock P-8?"\n- It uses `get_product`.\n- User: "What a day it is"\n',
        "tests/test_shop.py": """
            def test_cancels():
                result = Runner.run_sync(shop, input="Please undo my order")
                assert called(result) == ["cancel_order"]
            def test_declines():
                result = Runner.run_sync(shop, "Undo the order of my boss")
                assert "cancel_order" not in called(result)
        """,
        "main.py": 'from shop import shop\nif __name__ == "__main__":\n    Runner.run_sync(shop, "What do you sell?")',
        "ui/chat.tsx": 'const start = { prompts: [{ label: "Opening hours", prompt: "When are you open?" }] };',
    }
    found = {example.text: (example.tool, example.arguments, example.earlier) for example in only(files).examples}
    assert found == {
        "Drop order 9": ("cancel_order", {"order_id": "9"}, []),
        "Is P-7 in?": ("get_product", {"size": 1}, ["hi"]),
        "Do you stock P-8?": ("get_product", {}, []),
        "Please undo my order": ("cancel_order", {}, []),
        **dict.fromkeys(
            ["What a day it is", "Undo the order of my boss", "What do you sell?", "When are you open?"], (None, {}, [])
        ),
    }


def test_parameters_keep_their_samples_and_defaults(only):
    parameters = only({"shop.py": SHOP}).tool("get_product").parameters
    assert [(p.examples, p.default) for p in parameters] == [
        ([], None),
        (["P-7", "P-8"], None),
        ([], 3),
        (["Rome"], "Oslo"),
    ]


@pytest.mark.parametrize(
    ("description", "kind", "samples"),
    [
        ('The city (e.g., "Lima, Peru").', "string", ["Lima, Peru"]),
        ("A currency, such as EUR or NOK.", "string", ["EUR", "NOK"]),
        ("The day, e.g. 2031-05-06.", "", ["2031-05-06"]),
        ("How many, for example 2, 3 or 2.5", "integer", [2, 3]),
        ("The reason, e.g. why the user's order is late", "string", []),
        ("The wait, e.g. 2 weeks", "string", []),
    ],
)
def test_samples_in_a_description(description, kind, samples):
    assert samples_in(description, kind) == samples


def test_an_audits_first_messages_are_examples(write, rook, project):
    def talk(text, result):
        call = {"id": "1", "type": "function", "function": {"name": "cancel_order", "arguments": '{"order_id": "4"}'}}
        messages = [{"role": "user", "content": text}, {"role": "assistant", "tool_calls": [call]}]
        return json.dumps({"messages": [*messages, {"role": "tool", "tool_call_id": "1", "content": result}]})

    write({"shop.py": SHOP, "log.jsonl": talk("Scrap order 4", "cancelled") + "\n" + talk("Scrap it", "Error: no")})
    assert rook("explore").code == 0
    rook("audit", "log.jsonl")
    store = Workspace(project).active_agent()
    (example,) = audited_examples(store, store.load())
    assert (example.text, example.tool, example.arguments) == ("Scrap order 4", "cancel_order", {"order_id": "4"})


def test_a_look_up_on_the_way_to_a_write_takes_no_example_from_an_audit(write, rook, project):
    def turn(text, tool):
        call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": "{}"}}
        answer = {"role": "tool", "tool_call_id": tool, "content": "done"}
        return [{"role": "user", "content": text}, {"role": "assistant", "tool_calls": [call]}, answer]

    talks = [turn("Scrap my lamp", "get_product") + turn("Yes", "cancel_order"), turn("Is it red?", "get_product")]
    write({"shop.py": SHOP, "log.jsonl": "\n".join(json.dumps({"messages": talk}) for talk in talks)})
    assert rook("explore").code == 0
    rook("audit", "log.jsonl")
    store = Workspace(project).active_agent()
    assert [example.text for example in audited_examples(store, store.load())] == ["Is it red?"]
