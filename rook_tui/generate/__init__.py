"""From what is known about an agent to scenarios, with no model. `planner.plan_suite` is the way in."""
