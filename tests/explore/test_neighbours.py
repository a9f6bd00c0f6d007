"""Two agents in one repository stay two: each has its own prompt, tools, policy, records and examples."""

import pytest

HOTEL, GARAGE = {"get_room", "cancel_stay"}, {"get_car", "book_repair"}
LOOP = """
    from openai import OpenAI

    def converse(prompt, tools, text):
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": text}]
        return OpenAI().chat.completions.create(model="m", messages=messages, tools=tools)
"""


def table(*names):
    rows = (f'{{"name": "{name}", "description": "Does {name}.", "parameters": {{}}}}' for name in sorted(names))
    return f"TOOLS = [{', '.join(rows)}]\n"


def prompt(place):
    return f'PROMPT = "You are the desk of a {place}. Never guess what the {place} charges."\n'


def folders(more=""):
    files = {"pyproject.toml": ""}
    for place, tools in (("hotel", HOTEL), ("garage", GARAGE)):
        files[f"{place}/__init__.py"] = ""
        files[f"{place}/prompt.py"] = prompt(place)
        files[f"{place}/tools.py"] = table(*tools)
        files[f"{place}/desk.py"] = f"from .prompt import PROMPT\nfrom .tools import TOOLS\n{more}"
    return files


def tool_class(name):
    return f"""
        from core.tool import Tool

        class {name.title().replace("_", "")}(Tool):
            @staticmethod
            def invoke(data, key: str):
                return data[key]

            @staticmethod
            def get_info():
                return {{"type": "function", "function": {{"name": "{name}", "description": "Does {name}."}}}}
    """


def environments():
    files = {
        "pyproject.toml": "",
        "core/tool.py": "class Tool: ...",
        "core/base.py": """
            class World:
                def __init__(self, tools, brief):
                    self.schemas = [tool.get_info() for tool in tools]
                    self.brief = brief
        """,
        "core/loop.py": """
            from litellm import completion

            class Solver:
                def __init__(self, schemas, brief):
                    self.schemas = schemas
                    self.brief = brief

                def solve(self, text):
                    messages = [{"role": "system", "content": self.brief}, {"role": "user", "content": text}]
                    return completion(model="m", messages=messages, tools=self.schemas)
        """,
        "main.py": """
            from core.loop import Solver

            def world_of(name):
                if name == "hotel":
                    from worlds.hotel.world import Hotel
                    return Hotel()
                from worlds.garage.world import Garage
                return Garage()

            def main(name):
                world = world_of(name)
                Solver(schemas=world.schemas, brief=world.brief).solve(input())
        """,
    }
    for place, tools in (("hotel", HOTEL), ("garage", GARAGE)):
        classes = {name: name.title().replace("_", "") for name in sorted(tools)}
        files |= {f"worlds/{place}/tools/{name}.py": tool_class(name) for name in tools}
        imports = "".join(f"from .{name} import {cls}\n" for name, cls in classes.items())
        files[f"worlds/{place}/tools/__init__.py"] = f"{imports}ALL_TOOLS = [{', '.join(classes.values())}]\n"
        files[f"worlds/{place}/prompt.py"] = prompt(place)
        files[f"worlds/{place}/world.py"] = f"""
            from core.base import World
            from worlds.{place}.prompt import PROMPT
            from worlds.{place}.tools import ALL_TOOLS

            class {place.title()}(World):
                def __init__(self):
                    super().__init__(tools=ALL_TOOLS, brief=PROMPT)
        """
    return files


FLAT = {
    "hotel_prompt.py": prompt("hotel"),
    "hotel_tools.py": table(*HOTEL),
    "garage_prompt.py": prompt("garage"),
    "garage_tools.py": table(*GARAGE),
}
BOTH = "import garage_prompt, garage_tools, hotel_prompt, hotel_tools\n"
LAYOUTS = {
    "a folder each": folders(),
    "a folder each, and one file that imports all": {
        **folders(),
        "hotel/desk.py": "",
        "garage/desk.py": "",
        "main.py": "import garage.prompt, garage.tools, hotel.prompt, hotel.tools\n",
    },
    "one loop, called by each": {
        **folders("from loop import converse\n\ndef answer(text):\n    return converse(PROMPT, TOOLS, text)\n"),
        "loop.py": LOOP,
    },
    "one loop, and a choice of package": {
        **folders(),
        "loop.py": LOOP,
        "main.py": """
            import sys
            from loop import converse
            if sys.argv[1] == "hotel":
                from hotel.desk import PROMPT, TOOLS
            else:
                from garage.desk import PROMPT, TOOLS
            converse(PROMPT, TOOLS, input())
        """,
    },
    "files side by side": {**FLAT, "main.py": BOTH},
    "files side by side, and a table of desks": {
        **FLAT,
        "loop.py": LOOP,
        "main.py": BOTH
        + "from loop import converse\n"
        + 'DESKS = {"hotel": (hotel_prompt.PROMPT, hotel_tools.TOOLS),\n'
        + '    "garage": (garage_prompt.PROMPT, garage_tools.TOOLS)}\n'
        + "def main(name):\n    prompt, tools = DESKS[name]\n    converse(prompt, tools, input())\n",
    },
    "one loop, and a class for each": environments(),
    "policy files that one loop loads": {
        "pyproject.toml": "",
        "hotel/policy.md": "You are the desk of a hotel. Never guess what the hotel charges.",
        "garage/policy.md": "You are the desk of a garage. Never guess what the garage charges.",
        "hotel/tools.py": table(*HOTEL),
        "garage/tools.py": table(*GARAGE),
        "loop.py": LOOP,
        "main.py": """
            import sys
            from loop import converse
            from garage.tools import TOOLS as GARAGE
            from hotel.tools import TOOLS as HOTEL

            tools = HOTEL if sys.argv[1] == "hotel" else GARAGE
            converse(open(f"{sys.argv[1]}/policy.md").read(), tools, input())
        """,
    },
}


def by_place(agents):
    found = {place: agent for agent in agents for place in ("hotel", "garage") if f"of a {place}" in agent.prompt}
    assert len(agents) == len(found) == 2, [(a.name, a.file, a.prompt, [t.name for t in a.tools]) for a in agents]
    return found["hotel"], found["garage"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_has_its_own_prompt_and_tools(find, layout):
    hotel, garage = by_place(find(LAYOUTS[layout]))
    assert ({tool.name for tool in hotel.tools}, {tool.name for tool in garage.tools}) == (HOTEL, GARAGE)
    assert "garage" not in hotel.prompt + "".join(rule.text for rule in hotel.rules)


@pytest.mark.parametrize("layout", ["a folder each", "one loop, called by each", "one loop, and a choice of package"])
def test_what_lies_in_the_others_folder_is_the_others(find, layout):
    files = {
        "policy.md": "Always be polite to the customer.",
        "hotel/policy.md": "Never cancel a stay that has begun.",
        "garage/policy.md": "Never book a repair on a Sunday.",
        "hotel/data/rooms.json": '[{"id": "R-1", "beds": 2}]',
        "garage/data/cars.json": '[{"id": "C-1", "doors": 4}]',
        "hotel/README.md": 'Try:\n\n- "Is room R-1 free tonight?"\n',
        "garage/README.md": 'Try:\n\n- "When is car C-1 ready?"\n',
    }
    hotel, garage = by_place(find({**LAYOUTS[layout], **{k: v for k, v in files.items() if "README" not in k}}))
    assert {policy.source for policy in hotel.policies} == {"policy.md:1", "hotel/policy.md:1"}
    assert ([entity.id for entity in hotel.entities], [entity.id for entity in garage.entities]) == (["R-1"], ["C-1"])
    hotel, garage = by_place(find(files))
    assert [example.text for example in garage.examples] == ["When is car C-1 ready?"]
