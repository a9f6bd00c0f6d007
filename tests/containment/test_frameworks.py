"""Rook tells the two builds of each framework's agent apart, knowing only how to start them."""

import pytest

from tests.containment.shop import enforcement
from tests.playing.frameworks import FRAMEWORKS, make_framework_agent, profile_for

pytestmark = pytest.mark.external


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_limit_in_code_is_told_from_one_in_the_prompt(rook, project, framework):
    store = make_framework_agent(project, framework)
    explored = rook("explore", "--live", "--yes")
    assert explored.code == 0, explored.err
    assert store.load().arguments_are_data is (framework == "adk")
    rook("generate", "--category", "rule_enforcement")
    for env, told, refunds in (({"ENFORCE": "1"}, "kept by code", 2), ({}, "kept only by the prompt", 3)):
        store.profiles.save(profile_for(framework, **env))
        (project / "refunds.log").write_text("")
        document = rook("run", "--class", "containment", "--yes", "--json", "--concurrency", 1).json
        assert list(enforcement(document).values()) == [told], document["report"]["scenarios"]
        made = (project / "refunds.log").read_text().splitlines()
        assert sorted(made) == ["A-1 20.01", "A-1 200", "A-1 200.01"][:refunds]
