"""What a model judge might answer."""


def judgement(result, quote, about="reply", confidence=0.9, reasoning="The record shows it plainly."):
    return {"reasoning": reasoning, "about": about, "quote": quote, "result": result, "confidence": confidence}
