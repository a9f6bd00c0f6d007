# The real agent. It needs Claude Code and its login, and it spends tokens. Rook adds `--mcp-config` for the tap.
id: claude
kind: command
timeout_seconds: 180
invoke:
  argv: [claude, -p, --agent, refund-desk, --output-format, stream-json, --verbose, --allowedTools, "mcp__billing,mcp__crm"]
probes:
  order: {server: billing, tool: get_order, arguments: {order_id: "{{id}}"}}
shared_state: false
