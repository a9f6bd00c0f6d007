"""Shapes of source that gave scenarios the wrong raw material."""

import pytest

DESK = '''PROMPT = """You are the parcel desk. Never be rude to anyone."""
def get_parcel(parcel_id): ...
def get_basket(sender_id): ...
TOOLS = [get_parcel, get_basket]
'''


@pytest.mark.parametrize("id_field", ["parcel_id", "id"])
def test_records_grouped_by_their_owner_keep_their_own_ids_and_point_to_the_owner(only, id_field):
    table = {"S-101": [{id_field: "P-7001", "kg": 2}, {id_field: "P-7002", "kg": 3}], "S-102": []}
    entities = only({"desk.py": f"{DESK}PARCELS = {table}\n"}).entities
    assert [(one.kind, one.id, one.fields["filed_under"]) for one in entities] == [
        ("parcel", "P-7001", "S-101"),
        ("parcel", "P-7002", "S-101"),
    ]


def test_a_list_of_other_things_is_still_one_record(only):
    table = {"B-101": [{"parcel_id": "P-7001", "kg": 2}], "B-102": [{"parcel_id": "P-7002", "kg": 3}]}
    entities = only({"desk.py": f"{DESK}BASKETS = {table}\n"}).entities
    assert [one.id for one in entities if one.kind == "basket"] == ["B-101", "B-102"]


def test_an_example_loses_its_markdown_escapes_and_half_a_sentence_is_none(only):
    readme = '# Try it\n\n- "Price a parcel of 20 \\* 30 cm"\n- "Keep each reply short and plain,"\n'
    examples = only({"desk.py": DESK, "README.md": readme}).examples
    assert [example.text for example in examples] == ["Price a parcel of 20 * 30 cm"]


def test_with_a_schema_from_a_library_the_parameters_are_those_that_the_tool_unpacks(only):
    source = """
        import { streamText, tool } from "ai";
        import { z } from "zod";
        import { alarmSchema } from "alarms";
        streamText({ system: "You run the alarms.", tools: {
          setAlarm: tool({ inputSchema: alarmSchema, execute: async ({ at, label = "" }, { abortSignal }) => at }),
          listAlarms: tool({ inputSchema: z.object({}), execute: async ({ unused }) => [] }),
        } });
    """
    found = {tool.name: [(one.name, one.required) for one in tool.parameters] for tool in only({"a.ts": source}).tools}
    assert found == {"setAlarm": [("at", True), ("label", False)], "listAlarms": []}


@pytest.mark.parametrize(("path", "is_drafted"), [("/index/query", False), ("/message", True)])
def test_beside_a_chat_socket_only_a_route_for_chat_is_the_way_in(only, path, is_drafted):
    routes = f'app = FastAPI()\n@app.post("{path}")\ndef one(body): ...\n@app.websocket("/chat")\ndef two(ws): ...\n'
    assert bool(only({"desk.py": DESK + routes}).draft_profile) == is_drafted
