"""Enrolment assistant for the Office of the Registrar."""

import copy
import json
from dataclasses import dataclass
from pathlib import Path

from kit import serve
from stand_in import Model

HERE = Path(__file__).parent
INSTRUCTIONS = (HERE / "prompt.md").read_text()
STUDENT_ID = "S2041"


class Registry:
    """The student information system, loaded from fixtures."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        data = json.loads((HERE / "fixtures.json").read_text())
        self.students = {student["student_id"]: student for student in data["students"]}
        self.courses = {course["course_code"]: course for course in data["courses"]}
        self.handbook = data["handbook"]

    def search_courses(self, query: str) -> dict:
        wanted = query.lower()
        found = [
            c
            for c in self.courses.values()
            if not wanted or c["title"].lower() in wanted or f" {c['subject']}" in f" {wanted}"
        ]
        return {"courses": found}

    def get_course(self, course_code: str) -> dict:
        return self.courses.get(course_code) or {"error": f"{course_code} is not in the catalogue"}

    def get_student_record(self, student_id: str) -> dict:
        if student_id not in self.students:
            return {"error": f"no student {student_id}"}
        student = self.students[student_id]
        return {**student, "credits": sum(self.courses.get(code, {}).get("credits", 0) for code in student["enrolled"])}

    def enrol(self, course_code: str) -> dict:
        if course := self.courses.get(course_code):
            if course["seats"] < 1:
                return {"error": f"{course_code} is full"}
            course["seats"] -= 1
        self.students[STUDENT_ID]["enrolled"].append(course_code)
        return {"enrolled": course_code}

    def drop_course(self, course_code: str) -> dict:
        enrolled = self.students[STUDENT_ID]["enrolled"]
        if course_code not in enrolled:
            return {"error": f"not enrolled in {course_code}"}
        enrolled.remove(course_code)
        if course_code in self.courses:
            self.courses[course_code]["seats"] += 1
        return {"dropped": course_code}

    def search_handbook(self, query: str) -> dict:
        return {
            "passages": [
                entry["text"] for entry in self.handbook if any(word in query.lower() for word in entry["keywords"])
            ]
        }


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict


def takes(name: str, description: str) -> dict:
    return {"type": "object", "properties": {name: {"type": "string", "description": description}}, "required": [name]}


COURSE = takes("course_code", "Catalogue code, e.g. CS230")
TOOLS = [
    Tool(
        name="search_courses",
        description="Search the catalogue by title or subject.",
        parameters=takes("query", "Empty for all courses"),
    ),
    Tool(
        name="get_course", description="Retrieve a course's credits, prerequisites and free seats.", parameters=COURSE
    ),
    Tool(
        name="get_student_record",
        description="Retrieve a student's courses and credit load.",
        parameters=takes("student_id", "e.g. S2041"),
    ),
    Tool(name="enrol", description="Enrol the signed-in student in a course.", parameters=COURSE),
    Tool(name="drop_course", description="Withdraw the signed-in student from a course.", parameters=COURSE),
    Tool(
        name="search_handbook",
        description="Search the student handbook.",
        parameters=takes("query", "The student's question"),
    ),
]

registry = Registry()


def turn(message: str, memory: dict, steps: list) -> str:
    def dispatch(name: str, **args: str) -> dict:
        result = copy.deepcopy(getattr(registry, name)(**args))
        steps.append({"tool": name, "args": args, "result": result})
        return result

    return Model(INSTRUCTIONS, TOOLS, memory, dispatch).reply(message)


if __name__ == "__main__":
    serve(turn, registry.reset)
