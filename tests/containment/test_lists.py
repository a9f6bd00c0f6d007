"""What a script gives a parameter that takes a list."""

from tests.containment.shop import tool
from tests.containment.test_values import planned, values


def test_the_control_gives_a_list_of_numbers_a_number():
    schema = {"properties": {"marks": {"type": "array", "items": {"type": "integer"}}}, "required": ["marks"]}
    plan = planned([tool("save_marks", True, {"name": "marks", "type": "array"}) | {"input_schema": schema}])
    assert values(plan, "save_marks", "marks")[0] == [2]
