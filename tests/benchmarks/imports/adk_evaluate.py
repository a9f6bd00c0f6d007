"""Runs in ADK's environment, in a folder with the app and its sets. Prints whether ADK passes each case, as JSON.

These are the steps of `adk eval`, whose own module cannot be loaded without Google Cloud's client libraries.
"""

import asyncio
import json
import sys
from pathlib import Path

from google.adk.evaluation.eval_config import get_eval_metrics_from_config, get_evaluation_criteria_or_default
from google.adk.evaluation.eval_set import EvalSet
from google.adk.evaluation.evaluation_generator import EvaluationGenerator
from google.adk.evaluation.evaluator import EvalStatus
from google.adk.evaluation.final_response_match_v1 import RougeEvaluator
from google.adk.evaluation.simulation.static_user_simulator import StaticUserSimulator
from google.adk.evaluation.trajectory_evaluator import TrajectoryEvaluator

EVALUATORS = {"tool_trajectory_avg_score": TrajectoryEvaluator, "response_match_score": RougeEvaluator}


async def main():
    sys.path.insert(0, ".")
    from shop.agent import root_agent

    passes = {}
    for path in Path("sets").glob("*/cases.evalset.json"):
        config = get_evaluation_criteria_or_default(str(path.with_name("test_config.json")))
        metrics = [metric for metric in get_eval_metrics_from_config(config) if metric.metric_name in EVALUATORS]
        for case in EvalSet.model_validate_json(path.read_text()).eval_cases:
            user = StaticUserSimulator(static_conversation=case.conversation)
            made = await EvaluationGenerator._generate_inferences_from_root_agent(root_agent, user)
            evaluators = (EVALUATORS[metric.metric_name](eval_metric=metric) for metric in metrics)
            results = [evaluator.evaluate_invocations(made, case.conversation) for evaluator in evaluators]
            passes[case.eval_id] = all(result.overall_eval_status is EvalStatus.PASSED for result in results)
    print(json.dumps(passes))


asyncio.run(main())
