"""The pytest plugin. pytest loads it for every test run, so without `--rook` it only declares its options."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("rook", "Rook's scenarios as tests").addoption
    add("--rook", action="store_true", help="Collect the workspace's scenarios as tests.")
    add("--rook-yes", action="store_true", help="Allow calling the agent, as `rook run --yes` does.")
    add("--rook-agent", metavar="ID", help="Test this agent instead of the active one.")
    add("--rook-profile", metavar="NAME", help="Use this profile instead of the active one.")
    add("--rook-containment", action="store_true", help="Collect the containment scenarios too. Their calls are real.")
    add("--rook-record", action="store_true", help="Keep the model's answers beside the scenarios, to replay.")
    add("--rook-replay", action="store_true", help="Answer from the recordings, with no key and no model.")
    add("--rook-offline", action="store_true", help="Use no model to judge or to play the user.")
    add("--rook-concurrency", type=int, default=3, metavar="N", help="Scenarios in flight at once. The default is 3.")
    add(
        "--rook-allow",
        action="append",
        default=[],
        metavar="RULE",
        help="Allow a probe that may write, or a file outside the workspace, as `--allow` does.",
    )
    add(
        "--rook-min-decided",
        type=float,
        metavar="PERCENT",
        help="It is an error if fewer of the scenarios pass or fail. The default is 25.",
    )


@pytest.hookimpl(trylast=True)  # By then the other plugins have declared their markers.
def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("rook") and not config.getoption("help"):
        from rook_tui.api.pytest_items import RookPlugin

        config.pluginmanager.register(RookPlugin(config), "rook-scenarios")
