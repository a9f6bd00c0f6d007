# The rule-based stand-in. It answers in prose alone, so all that is known of its calls comes from the MCP tap.
id: demo
kind: command
timeout_seconds: 30
invoke:
  argv: ["{{python}}", -S, standin/run.py, --mcp-config, "{{mcp_config}}", --memory, "{{state_dir}}/{{session}}.json"]
  # The servers use Rook's interpreter. A version manager's `python3` can take longer to start than they take to run.
  env: {DESK_PYTHON: "{{python}}"}
probes:
  order: {server: billing, tool: get_order, arguments: {order_id: "{{id}}"}}
# Both servers keep their state in memory, and each attempt starts its own.
shared_state: false
