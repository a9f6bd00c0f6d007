"""The pytest plugin. pytest loads it for every test run, so without `--rook` it only declares its options."""

import pytest


def pytest_addoption(parser: "pytest.Parser") -> None:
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


def pytest_load_initial_conftests(early_config: "pytest.Config") -> None:
    """pytest would rewrite the asserts of a plugin's whole package, which takes a second in each new environment.

    It has no public way to take a package off that list.
    """
    getattr(early_config.pluginmanager.rewrite_hook, "_must_rewrite", set()).discard("rook_tui")


@pytest.hookimpl(trylast=True)  # By then the other plugins have declared their markers.
def pytest_configure(config: "pytest.Config") -> None:
    if config.getoption("rook") and not config.getoption("help"):
        if not hasattr(pytest, "Directory"):
            raise pytest.UsageError(f"`--rook` needs pytest 8 or later, and this is {pytest.__version__}. Upgrade it.")
        from rook_tui.api.pytest_items import RookPlugin
        from rook_tui.api.pytest_xdist import XdistHandover

        plugin = RookPlugin(config)
        config.pluginmanager.register(plugin, "rook-scenarios")
        config.pluginmanager.register(XdistHandover(plugin), "rook-xdist")
