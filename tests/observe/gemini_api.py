"""A scripted Gemini endpoint on loopback: one call of `lookup`, with no id, then its result as the reply."""

from tests.observe.openai_api import sse
from tests.support.servers import serving

USAGE = {"promptTokenCount": 10, "candidatesTokenCount": 3, "thoughtsTokenCount": 2, "totalTokenCount": 15}


def generate(request):
    parts = [part for content in request.json["contents"] for part in content["parts"]]
    results = [found for part in parts if (found := part.get("functionResponse") or part.get("function_response"))]
    part = {"functionCall": {"name": "lookup", "args": {"topic": "tides"}}}
    if results:
        part = {"text": " ".join(map(str, results[-1]["response"].values()))}
    candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    whole = {"candidates": [candidate], "usageMetadata": USAGE, "modelVersion": "scripted", "responseId": "r1"}
    if ":streamGenerateContent" not in request.path:
        return whole
    thought = {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hm.", "thought": True}]}}]}
    return sse([thought, whole]) if "alt=sse" in request.path else [thought, whole]


def gemini_api():
    return serving(generate)
