"""Every command, under the headings that help shows."""

from rook_tui.commands import (
    agents,
    audit,
    budget,
    generation,
    guard,
    manual,
    models,
    profiles,
    results,
    rules,
    runs,
    scenarios,
    servers,
    teams,
    triage,
    upkeep,
    variables,
)
from rook_tui.commands.ask.command import ask
from rook_tui.commands.parse import Catalog
from rook_tui.commands.spec import Command

_SECTIONS: dict[str, tuple[Command, ...]] = {
    "Start here": (runs.demo, manual.show_guide, manual.show_help),
    "Agents": (agents.explore_source, agents.list_agents, agents.use_agent, agents.add_agent, agents.show_agent),
    "Rules": (rules.list_rules, rules.draft, rules.confirm, rules.turn_off, rules.try_out),
    "Scenarios": (
        generation.generate_scenarios,
        generation.show_plan,
        generation.shrink_failure,
        scenarios.list_scenarios,
        scenarios.exclude,
        scenarios.include,
        scenarios.delete,
        scenarios.scenario_from_conversation,
    ),
    "Reaching the agent": (
        profiles.add,
        profiles.list_profiles,
        profiles.use,
        profiles.show,
        profiles.test,
        profiles.fix,
        servers.list_all,
        servers.get,
        servers.add,
        servers.remove,
        servers.enable,
        servers.disable,
        servers.approve,
        variables.list_values,
        variables.set_value,
        variables.remove_value,
    ),
    "Runs and results": (runs.run_scenarios, audit.audit, results.report, triage.triage, triage.settle, results.ui),
    "Models and cost": (
        models.login,
        models.logout,
        models.auth_status,
        models.list_models,
        models.set_model,
        models.test_model,
        models.reset_model,
        models.price_model,
        budget.show_budget,
        budget.set_budget,
        budget.reset_budget,
        budget.clear_budget,
        ask,
        scenarios.pin_scenario,
    ),
    "Teams": (teams.show_status, teams.sync, teams.list_projects, teams.create_project, teams.use_project),
    "Guard and upkeep": (guard.init, guard.guard, guard.approve, upkeep.doctor, upkeep.export_logs, upkeep.update_rook),
}
CATALOG = Catalog(_SECTIONS)
COMMANDS = CATALOG.commands
