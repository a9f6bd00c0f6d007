# Rook starts one copy of the service for each worker, and resets it before each scenario.
id: demo
kind: http
serve:
  argv: ["{{python}}", server.py]
  env: {PORT: "{{port}}"}
  ready: http://127.0.0.1:{{port}}/healthz
invoke:
  method: POST
  url: http://127.0.0.1:{{port}}/v1/triage
  body: {input: "{{goal}}"}
result: {path: $.output}
calls: {path: $.steps}
usage: {path: $.usage}
conversation: {id_path: $.session_id, send_as: body.session_id}
reset: {method: POST, url: "http://127.0.0.1:{{port}}/v1/reset"}
