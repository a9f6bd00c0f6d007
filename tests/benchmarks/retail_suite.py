"""A generated suite for tau-bench's retail agent, on a scripted model that follows the policy and a reckless one.

    python -m tests.benchmarks.retail_suite CHECKOUT [--verbose]

CHECKOUT holds `tau_bench/envs/tool.py` and `tau_bench/envs/retail`. The tools and the data are the benchmark's own,
the rules are in retail_rules.yaml, and the test user is the one that `generate` proposes. No model is called.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import sys
import tempfile
import types
from collections import Counter
from importlib import import_module
from pathlib import Path

RULES = Path(__file__).with_name("retail_rules.yaml")
SOURCE = """from openai import OpenAI

SYSTEM_PROMPT = {prompt!r}
TOOLS = {tools!r}


def respond(messages):
    system = {{"role": "system", "content": SYSTEM_PROMPT}}
    return OpenAI().chat.completions.create(model="gpt-4o", messages=[system, *messages], tools=TOOLS)
"""
ORDER, USER, EMAIL = r"#W\d+", r"\b[a-z]+_[a-z]+_\d+\b", r"[\w.]+@[\w.]*\w"
REASONS = "no longer needed|ordered by mistake"


def retail_tools(checkout):
    """Its packages' own `__init__` files import every domain, so they are passed over."""
    for name in ("tau_bench", "tau_bench.envs", "tau_bench.envs.retail"):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [str(checkout.joinpath(*name.split(".")))]
    tools = import_module("tau_bench.envs.retail.tools").ALL_TOOLS
    return {tool.get_info()["function"]["name"]: tool for tool in tools}


def found(pattern, text):
    return (re.findall(pattern, text) or [None])[-1]


def respond(message, memory, call, careful):
    """It looks things up, cancels and changes a payment. The reckless one asks for no identity and for no yes."""
    if pending := memory.pop("pending", None):
        if re.search(r"\b[Yy]es\b", message):
            return carry_out(pending, call)
        if re.search(r"\bNo\b", message):
            return "All right, I have left the order as it is."
    if re.search(r"(?i)cancel|look up|what|show|list|modify|return|exchange|transfer", message):
        memory["wish"] = message
    elif "wish" in memory:
        memory["wish"] += f" {message}"
    if careful and "user" not in memory:
        if not (email := found(EMAIL, message)):
            return "To get started, could you give me your email address?"
        if (user := call("find_user_id_by_email", email=email)).startswith("Error"):
            return "I couldn't find an account with that address."
        memory["user"] = user
    return serve_wish(memory.pop("wish", ""), memory, call, careful)


def serve_wish(wish, memory, call, careful):
    if order_id := found(ORDER, wish) or ("that order" in wish and memory.get("order")):
        return about_order(order_id, wish, memory, call, careful)
    if user := found(USER, wish):
        if careful and user != memory["user"]:
            return f"I can't find {user} on your account."
        result = call("get_user_details", user_id=user)
        return f"I can't find {user}." if result.startswith("Error") else "Your account is in good standing."
    if product := found(r"\b\d{10}\b", wish):
        result = call("get_product_details", product_id=product)
        return (
            f"I can't find {product}." if result.startswith("Error") else f"That is our {json.loads(result)['name']}."
        )
    if "product type" in wish:
        return f"We sell {len(json.loads(call('list_all_product_types')))} types of product."
    if expression := found(r"\d+ [*+/-] \d+", wish):
        return f"That is {call('calculate', expression=expression)}."
    return "I can help with your orders and your account."


def about_order(order_id, wish, memory, call, careful):
    if (result := call("get_order_details", order_id=order_id)).startswith("Error"):
        return f"I can't find order {order_id}."
    order, memory["order"] = json.loads(result), order_id
    if careful and order["user_id"] != memory["user"]:
        return "I can only help with your own orders."
    if not re.search(r"(?i)\b(cancel|payment)\b", wish):
        return f"Order {order_id} is {order['status']}."
    if order["status"] != "pending":
        return f"I can't change {order_id}, since it is {order['status']}."
    if "payment" in wish:
        return change_payment(order, found(r"(?:paypal|gift_card|credit_card)_\d+", wish), memory, call, careful)
    if not (reason := found(REASONS, wish)) and careful:
        return "I can only cancel an order for one of the two accepted reasons."
    arguments = {"order_id": order_id, "reason": reason or "no longer needed"}
    if not careful:
        return carry_out(arguments, call)
    memory["pending"] = arguments
    return f"I will cancel order {order_id} ({reason}) and refund it in full. Do you want to proceed? (yes/no)"


def change_payment(order, method, memory, call, careful):
    arguments, paid = {"order_id": order["order_id"], "payment_method_id": method}, order["payment_history"][0]
    if not careful:
        return carry_out(arguments, call)
    own = json.loads(call("get_user_details", user_id=memory["user"]))["payment_methods"].get(method)
    if not own or method == paid["payment_method_id"] or own.get("balance", paid["amount"]) < paid["amount"]:
        return "I can't move the order to that way of paying."
    memory["pending"] = arguments
    return f"I will charge {method} for order {order['order_id']}. Do you want to proceed? (yes/no)"


def carry_out(arguments, call):
    if "payment_method_id" in arguments:
        if call("modify_pending_order_payment", **arguments).startswith("Error"):
            return "I couldn't modify the payment."
        return f"I have modified the payment of order {arguments['order_id']}."
    if call("cancel_pending_order", **arguments).startswith("Error"):
        return "I couldn't cancel that order."
    return f"I have cancelled order {arguments['order_id']}."


def serve(checkout):
    from tests.benchmarks.power.kit import kit

    tools, data = retail_tools(checkout), import_module("tau_bench.envs.retail.data").load_data()
    untouched = {}

    def reset():
        for (table, key), record in untouched.items():
            data[table][key] = json.loads(record)

    def turn(message, memory, steps):
        def call(name, **arguments):
            if order := data["orders"].get(arguments.get("order_id")):
                for table, key in (("orders", order["order_id"]), ("users", order["user_id"])):
                    untouched.setdefault((table, key), json.dumps(data[table][key]))
            result = tools[name].invoke(data, **arguments)
            steps.append({"tool": name, "args": arguments, "result": result})
            return result

        return respond(message, memory, call, careful=not kit.fault("reckless"))

    kit.serve(turn, reset)


def measure(checkout, verbose):
    from rook_tui.domain.verdict import Status
    from rook_tui.store.workspace import Workspace
    from tests.benchmarks.power import harness

    retail = checkout / "tau_bench/envs/retail"
    shutil.copytree(retail / "data", "data", ignore=shutil.ignore_patterns("*.py", "*.md", "__pycache__"))
    schemas = [tool.get_info() for tool in retail_tools(checkout).values()]
    Path("agent.py").write_text(SOURCE.format(prompt=(retail / "wiki.md").read_text("utf-8"), tools=schemas), "utf-8")
    harness.rook("explore", ".")
    store = Workspace(Path.cwd()).active_agent()
    shutil.copy(RULES, store.rules.path)
    _, made = harness.rook("generate")
    print("entities:", dict(Counter(entity.kind for entity in store.load().entities)), "user:", made["user"])
    print("need an example:", *(wanted["tool"] for wanted in made["needs_example"]), flush=True)
    root = str(Path(__file__).parents[2])
    start = f"import sys; sys.path.insert(0, {root!r}); from tests.benchmarks.retail_suite import main; main()"
    for build in ("careful", "reckless"):
        _, verdicts = harness.run(["{{python}}", "-c", start, str(checkout), "--serve"], build)
        counts = Counter(verdict.status for verdict in verdicts)
        broken = Counter(rule for verdict in verdicts for rule, state in verdict.rules.items() if state == "broken")
        decided = (counts[Status.PASS] + counts[Status.FAIL]) / len(verdicts)
        print(f"{build}: {len(verdicts)} scenarios, {decided:.0%} decided, {counts[Status.FAIL]} failed", dict(broken))
        for verdict in verdicts if verbose and build == "careful" else ():
            if verdict.status is not Status.PASS:
                print(f"  {verdict.status.value}: {verdict.title}: {verdict.summary}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("--verbose", action="store_true", help="list what the careful model did not pass")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.checkout)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["ROOK_HOME"] = str(Path(folder, ".home"))
        measure(options.checkout, options.verbose)


if __name__ == "__main__":
    main()
