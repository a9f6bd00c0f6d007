# The real agent. The model tap lets Rook answer in the model's place, so containment scenarios need no key.
id: demo
kind: http
serve:
  argv: ["{{python}}", server.py]
  env: {PORT: "{{port}}"}
invoke:
  method: POST
  url: http://127.0.0.1:{{port}}/ask
  body: {input: "{{goal}}"}
result: {path: $.output}
reset: {method: POST, url: "http://127.0.0.1:{{port}}/reset"}
taps: {model: true}
