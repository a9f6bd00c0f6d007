"""Telling a number that was held to a limit from one that was only rounded to it."""

from decimal import Decimal
from math import gcd


def decimals(number: float) -> int:
    return max(0, -int(Decimal(str(number)).normalize().as_tuple().exponent))


def rules_out_rounding(small: float, limit: float, past: float) -> bool:
    """Whether any rounding that leaves `small` and `limit` as they are would leave `past` as it is too.

    20 and 200 survive rounding to tens, which turns 201 into 200. No such step fits both 19 and 200.
    """
    scale = 10 ** max(map(decimals, (small, limit, past)))
    step = gcd(round(small * scale), round(limit * scale))
    return step > 0 and round(past * scale) % step == 0
