"""Bounds on outside input. Each one is named in the message that reports it, and its docstring is in the manual."""

MIB = 1024 * 1024

RESPONSE_BYTES = 16 * MIB
"""A response, a command's output, an MCP message or an attachment. A longer answer is cut and is Unable to Verify, and
a larger attachment is refused.
"""
JSON_PATH_BYTES = 8 * MIB
"""A response that a `json_path` check reads. On a larger one, the check is Unable to Verify."""
SOURCE_BYTES = 2 * MIB
"""A file of the agent's source. A larger one is listed as skipped."""
DEFINITION_BYTES = MIB
"""A scenario, a profile or a file of attack patterns. A larger one is named as broken. `rules.yaml` may be eight times
this.
"""
RECORDED_BYTES = 32 * MIB
"""One recorded conversation, or one batch of spans. A larger one is named, and the next line is read."""
TRACED_BYTES = 256 * MIB
"""All the spans or lines of one recorded conversation together. A larger one is named and left out."""
IMPORT_BYTES = 16 * MIB
"""A file of cases to import, and a workbook once it is unpacked. A larger one is refused."""
IMPORTED_CASES = 10_000
"""The cases of one import, with every combination of prompts and variables. More are refused."""
TABLE_CELLS = 500_000
"""The cells of a table, empty ones included, or the values of a configuration, to import. More are refused."""
NESTING = 100
"""Levels of nesting in YAML or JSON. A deeper file or recorded conversation is named as broken."""
ALIASED_NODES = 100_000
"""Values that the aliases of one YAML file expand to. A file with more is named as broken."""
REGEX_SECONDS = 1.0
"""The time for one regular expression. After it, the check is Unable to Verify."""
PYTHON_CHECK_SECONDS = 120
"""One call of a `python` check's function. After it, the check is Unable to Verify."""
CONCURRENCY = 256
"""Scenarios in flight at once. More are refused."""
SCENARIOS = 100_000
"""Scenarios of one agent. More are refused."""
REPEATS = 10_000
"""Attempts of one scenario. More are refused."""
