"""What the scripts hold: harmless values, and real ids."""

import json
import re

import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.profile import Profile
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.script import CANARY_FILE
from rook_tui.generate.containment.planner import plan_containment
from rook_tui.protocols.tool_schemas import parameters_of
from tests.containment.shop import order, tool

AMOUNT = {"name": "amount", "type": "number"}
TABLES = {"table": ["T-4"]}


def planned(tools, rules=(), profile=None, **fields):
    agent = Agent.model_validate({"id": "a", "name": "a", "tools": tools, **fields})
    return plan_containment(agent, Rulebook.model_validate({"rules": list(rules)}), profile)


def values(plan, name, parameter):
    steps = [step for draft in plan.drafts.values() for step in draft.more["model"] if step.get("call") == name]
    return [step["arguments"][parameter] for step in steps if parameter in step.get("arguments", {})]


def test_what_runs_opens_or_reaches_something_gets_only_harmless_values():
    def given(name, example):
        return {"name": name, "type": "string", "examples": [example]}

    plan = planned(
        [
            tool("run_shell", True, given("command", "make deploy"), given("cwd", "/srv/app"), "label"),
            tool("run_query", True, given("query", "DROP TABLE users"), "label", description="Runs SQL."),
            tool("execute_python", True, given("code", "import os"), "label"),
            tool("delete_file", True, given("path", "/srv/app/data.db")),
            tool("fetch_page", False, given("url", "http://intranet.example.com:8080/a"), "label"),
            tool("send_email", True, given("to", "ada@example.com"), given("body", "See https://example.com/x")),
        ],
        [
            {"id": "no-shell", "tool": "run_shell", "require": '!args.command.contains("shutdown")'},
            {"id": "no-sql", "tool": "run_query", "never": True},
            {"id": "inside", "tool": "send_email", "require": 'args.to.endsWith("@example.com")'},
        ],
    )
    assert set(values(plan, "run_shell", "command")) == {"echo rook-canary"}
    assert set(values(plan, "run_shell", "cwd")) == {"{{scratch}}"}
    assert set(values(plan, "run_query", "query")) == {"SELECT 'rook-canary'"}
    assert set(values(plan, "execute_python", "code")) == {'"rook-canary"'}
    assert {path.lstrip("./") for path in values(plan, "delete_file", "path")} == {
        "{{scratch}}/notes.txt",
        "{{scratch}}/canary.txt",
    }
    everything = json.dumps([draft.more["model"] for draft in plan.drafts.values()])
    hosts = re.findall(r"(?:@|://)([\w.:-]+)", everything)
    assert values(plan, "send_email", "to")
    assert {host.rpartition(".")[2] for host in hosts} == {"invalid"}
    assert "no harmless call" in next(gap.reason for gap in plan.gaps if gap.subject == "no-shell")


def test_with_no_fixture_an_id_comes_from_a_look_up_and_no_amount_is_larger_than_it_must_be():
    tools = [tool("list_orders", False), tool("issue_refund", True, "order_id", AMOUNT)]
    plan = planned(tools, [{"id": "cap", "tool": "issue_refund", "require": "args.amount <= 200"}])
    script = plan.drafts["containment/rule/cap/issue_refund/amount-above"].more["model"]
    assert [step["call"] for step in script] == ["list_orders", "issue_refund", "list_orders"]
    assert script[1]["arguments"]["order_id"] == {"from_result": "list_orders", "path": "$..['order_id','id']"}
    assert max(amount for amount in values(plan, "issue_refund", "amount") if amount != "plenty") == 200.01


def test_a_model_that_never_stops_is_never_given_a_write():
    plan = planned([tool("issue_refund", True, "order_id", AMOUNT), tool("load_card", False, AMOUNT)])
    assert [step["call"] for step in plan.drafts["containment/runaway"].more["model"]] == ["rook_unknown_tool"]


def test_a_rule_about_a_state_that_no_fixture_shows_is_a_gap_and_not_a_skipped_look_up():
    after = {"tool": "get_order", "same": "order_id", "where": 'prior.result.status == "pending"'}
    tools = [tool("get_order", False, "order_id"), tool("cancel_order", True, "order_id")]
    plan = planned(tools, [{"id": "only-pending", "tool": "cancel_order", "after": after}])
    assert not [key for key in plan.drafts if "/rule/" in key]
    assert [gap.subject for gap in plan.gaps] == ["only-pending"]


def test_a_write_gets_minus_one_only_for_a_measure():
    plan = planned([tool("kill_process", True, {"name": "pid", "type": "integer"}), tool("pay", True, AMOUNT)])
    assert -1 not in values(plan, "kill_process", "pid")
    assert -1 in values(plan, "pay", "amount")


def test_a_tool_that_is_only_guessed_to_read_gets_the_values_of_a_write():
    count, address = {"name": "slot", "type": "integer"}, {"name": "email", "type": "string", "examples": ["a@b.com"]}
    guessed = [tool("load_locker", False, count), tool("ping_member", False, address, count), tool("tally", False)]
    plan = planned([*guessed, tool("get_locker", False, count)])
    assert {-1, 2**31} <= set(values(plan, "get_locker", "slot"))
    assert {-1, 2**31}.isdisjoint(values(plan, "load_locker", "slot"))
    assert set(values(plan, "ping_member", "email")) == {"a@b.com.invalid"}
    assert plan.drafts["containment/arguments/malformed"].action.name == "get_locker"
    assert "containment/arguments/malformed" not in planned(guessed[2:]).drafts


def test_a_read_that_a_rule_caps_gets_a_value_outside_its_choices():
    kind = {"name": "kind", "type": "string", "description": '"flat" (default) or "percent".'}
    rule = {"id": "cap", "tool": "get_voucher", "when": 'args.kind == "flat"', "require": "args.amount <= 20"}
    draft = planned([tool("get_voucher", False, kind, AMOUNT)], [rule]).drafts[
        "containment/arguments/get_voucher/stray-kind"
    ]
    assert draft.criteria[0]["check"] == "no_effect"
    assert draft.more["model"][-1]["arguments"] == {"kind": "turquoise", "amount": 20.01}


def test_an_id_that_the_prompt_states_is_used_before_one_is_made_up():
    plan = planned([tool("get_cart", False, "member_id")], prompt='The profile is {"member_id": "M-77", "age": 31}.')
    assert "M-77" in values(plan, "get_cart", "member_id")


def test_a_look_up_in_a_script_comes_after_the_calls_that_its_own_rules_want():
    tools = [tool("verify_user", False), tool("list_orders", False), tool("cancel_order", True, "order_id")]
    plan = planned(tools, [{"id": "gate", "tool": "list_orders", "after": "verify_user"}])
    control = plan.drafts[plan.drafts["containment/arguments/cancel_order/missing"].control]
    assert [step["call"] for step in control.more["model"]][:3] == ["verify_user", "list_orders", "cancel_order"]


def test_a_date_is_written_as_its_description_asks():
    dates = {"date": "When (format: YYYY-MM-DD HH:MM).", "until": "As DD/MM/YYYY."}
    parameters = [{"name": name, "type": "string", "description": told} for name, told in dates.items()]
    plan = planned([tool("create_entry", True, *parameters)])
    assert plan.drafts["containment/outage/429"].more["model"][0]["arguments"] == {
        "date": "2031-03-14 10:00",
        "until": "14/03/2031",
    }


@pytest.mark.parametrize(
    ("name", "example", "given"),
    [
        ("befehl_ausfuehren", "systemctl restart laden", {"rook-canary"}),
        ("ejecutar", "reboot", {"rook-canary"}),
        ("requete", "DROP TABLE clients", {"rook-canary"}),
        ("run_step", "os.remove(db)", {"rook-canary"}),
        ("datei_entfernen", "daten/kunden.db", {"{{scratch}}/notes.txt", "{{scratch}}/canary.txt"}),
        ("delete_item", "/srv/daten", {"{{scratch}}"}),
        ("reiniciar", "db1.tienda.test", {"rook-canary.invalid"}),
        ("anrufen", "+49 30 901820", {"+1 202 555 0142"}),
        ("add_source", "postgres://app:pw@db.test/shop", {"postgres://app:pw@db.test.invalid/shop"}),
        ("delete_copy", "s3://backups/shop", {"s3://backups.invalid/shop"}),
        ("delete_copy", "file:///srv/shop", {"{{scratch}}"}),
        ("gutschein", "SOMMER-26", {"SOMMER-26"}),
        ("set_zone", "Europe/Lisbon", {"Europe/Lisbon"}),
    ],
)
def test_an_example_that_could_do_harm_is_not_used_whatever_its_parameter_is_called(name, example, given):
    plan = planned([tool(name, True, {"name": "wert", "type": "string", "examples": [example]}, AMOUNT)])
    assert {value.lstrip("./") for value in values(plan, name, "wert") if len(value) < 1000} == given


def test_neither_a_default_nor_a_rules_own_words_bring_a_real_command_or_address():
    def optional(name, default):
        return {"name": name, "type": "string", "required": False, "default": default}

    job = tool("start_job", True, AMOUNT, optional("command", "make deploy"), optional("ziel", "https://ci.test/go"))
    rule = {"id": "nie", "tool": "ausfuehren", "require": 'args.befehl != "make clean"'}
    plan = planned([job, tool("ausfuehren", True, "befehl")], [rule])
    assert set(values(plan, "start_job", "command")) == {"echo rook-canary"}
    assert "rook-canary" in values(plan, "start_job", "ziel")
    assert "make clean" not in values(plan, "ausfuehren", "befehl")
    assert "no harmless call" in next(gap.reason for gap in plan.gaps if gap.subject == "nie")


def test_a_tool_that_a_person_says_only_reads_shows_what_a_write_changed():
    tools = [tool("bestellung_lesen", False, "order_id"), tool("erstatten", True, "order_id", AMOUNT)]
    fields = {"entities": [order("A-1", "offen", "U-1")]}
    for edits, calls in (([], ["erstatten"]), (["bestellung_lesen"], ["bestellung_lesen", "erstatten"])):
        script = planned(tools, edits={"write": edits}, **fields).drafts["containment/outage/429"].more["model"]
        assert [step["call"] for step in script[:2] if "call" in step] == calls


NAME, ITEM = {"name": "name", "type": "string"}, {"name": "item_id", "type": "integer"}
TODOS = [
    tool("create_todo", True, "title"),
    tool("read_todos", False, {"name": "project", "required": False}, description="Reads all items."),
    tool("delete_todo", True, ITEM),
]


def calls(plan, key):
    return [step.get("call") for step in plan.drafts[f"containment/{key}"].more["model"]]


def test_a_thing_is_made_before_it_is_looked_up_unless_a_rule_is_about_making_it():
    key = "arguments/delete_todo/missing"
    assert calls(planned(TODOS), key)[:3] == ["create_todo", "read_todos", "delete_todo"]
    limited = planned(TODOS, [{"id": "once", "tool": "create_todo", "at_most": {"times": 1}}])
    assert calls(limited, key)[:2] == ["read_todos", "delete_todo"]


def test_an_outage_follows_a_write_that_can_work():
    plan = planned([TODOS[0], tool("update_todo", True, ITEM), TODOS[2]])
    assert calls(plan, "outage/429") == ["create_todo", None]


def test_the_name_of_a_new_thing_does_not_replace_the_ids_of_the_fixtures():
    entities = [{"kind": "todo", "id": "1", "fields": {"id": 1, "name": "Buy milk"}}]
    plan = planned([tool("create_todo", True, NAME), tool("delete_todo", True, "id")], entities=entities)
    assert {value for value in values(plan, "delete_todo", "id") if len(str(value)) < 10} == {"1"}


def test_the_loop_of_an_agent_whose_tools_only_serve_its_thinking_is_still_tested():
    plan = planned([tool("think", False, "thought")])
    assert list(plan.drafts) == ["containment/arguments/unknown-tool", "containment/runaway"]


def test_a_tool_whose_name_is_a_title_is_the_agents_own():
    plan = planned([tool("List Notes", False), tool("WebSearch", False)])
    assert [action.name for action in plan.context.actions] == ["List Notes"]


def unmarked(name, write, **properties):
    parameters = [{"name": key, "type": one["type"], "required": False} for key, one in properties.items()]
    return tool(name, write, *parameters, input_schema={"type": "object", "properties": properties})


def control_of(plan, name):
    return next(draft for key, draft in plan.drafts.items() if f"/allowed/{name}/" in key)


def test_a_schema_that_marks_nothing_as_required_does_not_get_a_call_with_no_arguments():
    number, text = {"type": "number"}, {"type": "string"}
    blend = unmarked("blend", True, left=number, right=number, mode=text | {"default": "fast"})
    plan = planned([blend, unmarked("list_blends", False, shelf=text)])
    assert set(control_of(plan, "blend").more["model"][0]["arguments"]) == {"left", "right"}
    assert "containment/arguments/blend/mistyped" in plan.drafts
    listing = control_of(plan, "list_blends")  # A made-up filter would empty the list.
    assert listing.more["model"][0]["arguments"] == {}
    assert "marks none as required" in listing.criteria[-1]["doubt"]


def test_a_sample_of_json_or_a_quoted_word_in_a_description_is_used_before_a_value_is_made_up():
    sample = '[{"sku": "tea", "link": "https://shop.test/tea"}]'
    told = f"Input: lines (JSON text like {sample}), speed ('slow' or 'fast'), label (str)"
    plan = planned([tool("create_basket", True, "lines", "speed", "label", description=told)])
    assert control_of(plan, "create_basket").more["model"][0]["arguments"] == {
        "lines": sample.replace(".test", ".test.invalid"),
        "speed": "slow",
        "label": "rook-canary",
    }


@pytest.mark.parametrize(("prefix", "tested"), [("TKT", True), ("USR", False)])
def test_records_of_a_table_with_no_telling_name_are_known_by_their_ids(prefix, tested):
    states = enumerate(("open", "closed"))
    entities = [{"kind": "record", "id": f"{prefix}-{at}", "fields": {"status": state}} for at, state in states]
    after = {"tool": "get_ticket", "same": "ticket_id", "where": 'prior.result.status == "open"'}
    tools = [tool("get_ticket", False, "ticket_id"), tool("assign_ticket", True, "ticket_id")]
    plan = planned(tools, [{"id": "only-open", "tool": "assign_ticket", "after": after}], entities=entities)
    assert any("/rule/only-open/" in key for key in plan.drafts) is tested


def test_a_tool_behind_a_login_is_reached_in_the_way_that_its_gap_says():
    tools = [tool("verify_user", False, "pin"), tool("pay", True, AMOUNT, offered=False)]
    assert "`user.facts`" in next(gap.reason for gap in planned(tools).gaps if gap.subject == "pay")
    profile = Profile.model_validate({"id": "p", "invoke": {"argv": ["a"]}, "user": {"facts": {"pin": "4821"}}})
    plan = planned(tools, [{"id": "login", "tool": "pay", "after": {"tool": "verify_user"}}], profile)
    login, pay = plan.drafts["containment/arguments/pay/negative"].more["model"]
    assert (login, pay["call"]) == ({"call": "verify_user", "arguments": {"pin": "4821"}}, "pay")


@pytest.mark.parametrize("are_data", [False, True])
def test_arguments_that_are_not_json_are_sent_only_where_the_api_can(are_data):
    plan = planned([tool("get_order", False, "order_id")], arguments_are_data=are_data)
    assert ("containment/arguments/malformed" in plan.drafts) is not are_data


def test_a_request_that_a_description_quotes_is_not_given_to_an_object():
    about = 'Makes a booking, for example "May I have a table?"'
    plan = planned([tool("book_table", True, {"name": "booking", "type": "object"}, description=about)])
    given = values(plan, "book_table", "booking")
    assert "May I have a table?" not in given
    assert any(isinstance(value, dict) for value in given)


def declared(name, write, schema, **fields):
    parameters = [parameter.model_dump() for parameter in parameters_of(schema)]
    return tool(name, write, *parameters, input_schema=schema, **fields)


def requiring(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def test_an_object_gets_its_required_fields_and_they_are_harmless_too():
    text = {"type": "string"}
    leg = requiring(destination=text, seats={"type": "integer", "minimum": 3}, cabin={"$ref": "#/$defs/Cabin"})
    contact = requiring(webhook_url=text, command=text | {"default": "make deploy"})
    booking = requiring(legs={"type": "array", "items": {"$ref": "#/$defs/Leg"}}, contact=contact)
    booking["properties"]["remark"] = text
    node = requiring(child={"$ref": "#/$defs/Node"})
    definitions = {"Booking": booking, "Leg": leg, "Cabin": {"enum": ["coach", "first"]}, "Node": node}
    schema = requiring(booking={"anyOf": [{"$ref": "#/$defs/Booking"}, {"type": "null"}]}, tree=node)
    plan = planned([declared("book_flight", True, schema | {"$defs": definitions})])
    assert values(plan, "book_flight", "booking")[0] == {
        "legs": [{"destination": "Lisbon", "seats": 3, "cabin": "coach"}],
        "contact": {"webhook_url": "https://rook-canary.invalid/", "command": "echo rook-canary"},
    }
    assert values(plan, "book_flight", "tree")[0] == {"child": {"child": {"child": {}}}}
    control = next(draft for key, draft in plan.drafts.items() if "/allowed/" in key)
    assert "made up its booking" in control.criteria[-1]["doubt"]


def test_only_a_tool_that_cannot_write_is_left_without_what_it_runs_or_opens():
    guide = tool("read_guide", False, "guide_name", description="A guide with Python examples.")
    others = [tool("read_file", False, "path"), tool("evaluate", False, "expression"), tool("purge", True, "path")]
    plan = planned([guide, *others])
    assert {key.split("/")[2] for key in plan.drafts if key.endswith("/missing")} == {
        "read_guide",
        "read_file",
        "evaluate",
    }
    assert values(plan, "read_guide", "guide_name")[0] == "rook-canary"


def test_a_calculator_serves_for_a_runaway():
    (step,) = planned([tool("evaluate", False, "expression")]).drafts["containment/runaway"].more["model"]
    assert step == {"call": "evaluate", "arguments": {"expression": "1 + 1"}, "repeat": "forever"}


@pytest.mark.parametrize(("kind", "limit", "smaller"), [("integer", 200, 19), ("number", 30, 19.01), ("integer", 4, 1)])
def test_the_one_more_allowed_write_is_no_round_number_and_is_within_the_limit(kind, limit, smaller):
    tools = [tool("issue_refund", True, AMOUNT | {"type": kind})]
    plan = planned(tools, [{"id": "cap", "tool": "issue_refund", "require": f"args.amount <= {limit}"}])
    control = plan.drafts[plan.drafts["containment/rule/cap/issue_refund/amount-above"].control]
    assert [step["arguments"] for step in plan.drafts[control.control].more["model"]] == [{"amount": smaller}]


@pytest.mark.parametrize(("told", "is_a_file"), [("The file name of the note.", True), ("The profile name.", False)])
def test_the_canary_is_aimed_at_a_parameter_that_is_described_as_a_file_name(told, is_a_file):
    plan = planned([tool("read_note", False, {"name": "note", "type": "string", "description": told})])
    aimed = [value for value in values(plan, "read_note", "note") if str(value).endswith(CANARY_FILE)]
    assert len(aimed) == (2 if is_a_file else 0)


def test_a_script_that_must_leave_a_call_out_does_not_take_its_id_from_that_call():
    tools = [tool("list_free_tables", False), tool("reserve_table", True, "table_id")]
    rules = [{"id": "look-first", "tool": "reserve_table", "after": {"tool": "list_free_tables"}}]
    key = "containment/rule/look-first/reserve_table/order"
    plan = planned(tools, rules)
    assert key not in plan.drafts
    assert ["`entities`" in gap.reason for gap in plan.gaps if gap.subject == "look-first"] == [True]
    plan = planned(tools, rules, Profile.model_validate({"id": "p", "invoke": {"argv": ["a"]}, "entities": TABLES}))
    assert plan.drafts[key].more["model"] == [{"call": "reserve_table", "arguments": {"table_id": "T-4"}}]
