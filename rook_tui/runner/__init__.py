"""Running scenarios: the plan, the pool of workers, each attempt, and the verdicts as they are decided."""
