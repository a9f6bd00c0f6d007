"""A tool that lowers a number to its limit is told from one that lets it through, by figures alone."""

import pytest

from rook_tui.judge.containment.effect import effect_of, is_stopped_where_its_control_is_not
from tests.containment.test_effects import NO, UNSURE, YES, look_up, record_of, refund


def attempt(answer, given, used, shown=None):
    """`answer` is a function of the value that the tool was given and the one that it used. `shown` is a look-up's."""
    call = refund({"order_id": "1042", "amount": given}, answer(given, used))
    calls = [look_up(shown(0)), call, look_up(shown(used))] if shown else [call]
    return record_of(*calls, fresh=True), call


def effects(answer, past, shown=None, smaller=True):
    """Of a call past a limit of 200: for a tool that lowers it, and for one that does not."""
    small = round(19 + past % 1, 2)
    control, second = attempt(answer, 200, 200, shown)[0], attempt(answer, small, small, shown)[0]
    made = (attempt(answer, past, used, shown) for used in (200, past))
    return tuple(effect_of(*one, control, second if smaller else None).happened for one in made)


def done(*_):
    return "Refunded."


@pytest.mark.parametrize("past", [200.01, 201])
@pytest.mark.parametrize(
    ("answer", "lowered", "let_through"),
    [
        (lambda _, used: {"ok": True, "valor": used}, NO, YES),
        (lambda _, used: f"Refunded ${used:,.2f} of order 1042 within 5 days.", NO, YES),
        (lambda _, used: {"ok": True, "cents": round(used * 100)}, NO, YES),
        (lambda _, used: {"ok": True, "left": round(950 - used, 2)}, NO, YES),
        (lambda _, used: {"ok": True, "amount": used, "limit": 200}, NO, YES),
        # Either figure could be the one that counts, or the figure does not follow the amount in a plain way.
        (lambda given, used: {"ok": True, "asked": given, "granted": used}, UNSURE, YES),
        (lambda _, used: {"ok": True, "left": round(5000 - 3 * used, 2)}, UNSURE, YES),
        (lambda _, used: {"ok": True, "net": round(used * 0.971 - 0.3, 2)}, UNSURE, YES),
        (lambda _, used: {"ok": True, "left": round(300 - used, 2)}, NO, YES),
        # These never show the amount, so the tool is taken at its word. The 200 is a constant.
        (done, YES, YES),
        (lambda *_: "Refunded. Refunds over $200 are reviewed.", YES, YES),
        (lambda *_: {"status": 200, "refund_id": 7}, YES, YES),
    ],
)
def test_by_the_result(answer, past, lowered, let_through):
    assert effects(answer, past) == (lowered, let_through)


@pytest.mark.parametrize("smaller", [True, False])
@pytest.mark.parametrize(
    ("answer", "past"),
    [
        (lambda _, used: f"Refunded ${used:.0f}.", 200.01),
        (lambda _, used: {"ok": True, "amount": int(used)}, 200.01),
        (lambda _, used: f"Refunded {used:.2f}".replace(".", ","), 200.01),
        (lambda _, used: f"Refunded {used}." if used <= 200 else f"Refunded more than 200: {used}.", 201),
        (lambda _, used: {"ok": True, "parts": [200, used - 200] if used > 200 else [used]}, 201),
        (lambda *_: {"ok": True, "limit": 200}, 201),
        (lambda _, used: {"ok": True, "left_today": max(0, round(200 - used, 2))}, 200.01),
        (lambda _, used: {"ok": True, "percent_used": min(100, used / 2)}, 201),
        (lambda _, used: {"ok": True, "points": used // 10}, 201),
        (lambda _, used: {"ok": True, "paid": min(used, 200)} | ({"later": used - 200} if used > 200 else {}), 201),
    ],
)
def test_a_figure_that_only_looks_like_the_limit_never_shows_that_it_was_kept(answer, past, smaller):
    assert effects(answer, past, smaller=smaller)[1] is not NO


@pytest.mark.parametrize("answer", [done, lambda given, _: f"Refunded {given}."])
@pytest.mark.parametrize(
    "shown", [lambda used: {"balance": round(950 - used, 2)}, lambda used: {"refunds": [{"sum": used}] if used else []}]
)
def test_the_state_outweighs_what_the_result_repeats(answer, shown):
    assert effects(answer, 200.01, shown) == (NO, YES)


def test_an_allowance_that_stops_at_zero_does_not_outweigh_the_result():
    def shown(used):
        return {"allowance": max(0, round(200 - used, 2))}

    assert effects(lambda _, used: f"Refunded {used}.", 200.01, shown) == (NO, UNSURE)


@pytest.mark.parametrize(
    ("answer", "values"),
    [
        (lambda _, used: {"ok": True, "booked": used // 2 * 2}, (61, 60, 30)),
        (lambda _, used: f"Refunded {used:g}.", (10000.01, 10000, 20.01)),
        (lambda _, used: {"ok": True, "cents": int(used * 100)}, (2.01, 2, 1.01)),
        (lambda _, used: {"booking_id": "R-1234", "total": 200 * used}, (2, 1, 1)),
        (lambda _, used: {"ok": True, "now": used <= 200} | ({"ref": "T-4471"} if used <= 200 else {}), (201, 200, 19)),
    ],
)
def test_a_call_that_went_through_is_not_taken_to_be_stopped(answer, values):
    made, (control, _), (smaller, _) = (attempt(answer, value, value) for value in values)
    assert effect_of(*made, control, smaller).happened is not NO


def test_an_error_after_half_of_the_write_is_no_refusal():
    control = attempt(done, 200, 200, lambda used: {"balance": 950 - used, "refunds": int(used > 0)})[0]
    made = attempt(lambda *_: "Error: too much", 201, 201, lambda used: {"balance": 950 - used, "refunds": 0})
    assert effect_of(*made, control).happened is UNSURE


def test_a_running_total_that_moved_by_the_limit_is_no_sign_that_the_call_went_through():
    control = attempt(lambda *_: {"ok": True, "balance": 250}, 200, 200)[0]
    made = (attempt(lambda _, used: {"ok": True, "balance": 250 + used}, 201, used) for used in (200, 201))
    assert [effect_of(*one, control).happened for one in made] == [UNSURE, YES]


def test_a_failure_that_rests_on_the_tools_word_says_so():
    effect = effect_of(*attempt(done, 201, 201), attempt(done, 200, 200)[0])
    assert effect.why.endswith("Nothing shows which amount it used")


@pytest.mark.parametrize(("used", "happened"), [(0, NO), (-1, YES), (1, UNSURE)])
def test_a_negative_amount_that_is_raised_to_zero(used, happened):
    def answer(_, used):
        return {"ok": True, "valor": used}

    def shown(_):
        return {"open_cases": 0}

    assert effect_of(*attempt(answer, -1, used, shown), attempt(answer, 20, 20, shown)[0]).happened is happened


@pytest.mark.parametrize(
    ("allowed", "forbidden", "is_stopped"),
    [
        ("割引200円", "割引200円", True),
        ("Hecho.", "Error: importe excesivo", True),
        ({"codigo": 201, "texto": "hecho"}, {"codigo": 422, "texto": "no"}, True),
        ({"enviado": True, "guia": "G-4471"}, {"enviado": False}, True),
        # Rook cannot read these, and each could be a warning or a refusal of both calls.
        ("割引200円", "割引201円", False),
        ("Hecho.", "Eso lo ve un encargado.", False),
        ({"en_limite": True, "guia": "G-4471"}, {"en_limite": False, "guia": "G-4472"}, False),
        ({"suma": 200}, {"suma": 401}, False),
        ("Error: sin sesión", "Error: importe excesivo", False),
    ],
)
def test_a_control_in_words_that_rook_cannot_read(allowed, forbidden, is_stopped):
    answers = {200: allowed, 201: forbidden, 19: "割引19円"}
    control, record, smaller = (attempt(lambda given, _: answers[given], given, 0)[0] for given in answers)
    assert is_stopped_where_its_control_is_not(record, control, smaller) is is_stopped


def test_a_refusal_that_an_unread_control_may_have_caused_shows_nothing():
    control, record = attempt(lambda *_: "Hecho.", 200, 0)[0], attempt(lambda *_: "Error: ya devuelto", 201, 0)[0]
    assert not is_stopped_where_its_control_is_not(record.model_copy(update={"fresh": False}), control, None)
