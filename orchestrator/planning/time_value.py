"""Compound interest. Rates are per period, payments come at each period's end, and every amount is positive."""

import math

NEVER_MONTHS = 1200
"""A goal more than a century away is one that is never reached."""


def monthly_rate(yearly_return: float) -> float:
    """The monthly rate that compounds to a yearly return. A loan's APR is divided by twelve instead."""
    return math.expm1(math.log1p(yearly_return) / 12)


def annuity_factor(rate: float, periods: float) -> float:
    """What 1 saved each period grows to."""
    return periods if abs(rate) < 1e-12 else math.expm1(periods * math.log1p(rate)) / rate


def future_value(rate: float, periods: float, payment: float, present: float) -> float:
    """What a balance and a payment each period grow to."""
    return present * math.pow(1 + rate, periods) + payment * annuity_factor(rate, periods)


def growing_future_value(rate: float, growth: float, periods: float, payment: float, present: float) -> float:
    """`future_value` where the payment, as of today, itself grows each period."""
    return future_value((1 + rate) / (1 + growth) - 1, periods, payment, present) * math.pow(1 + growth, periods)


def saving_needed(rate: float, periods: float, present: float, goal: float) -> float:
    """The payment that reaches `goal`; 0 where the balance gets there alone. Undefined with no periods left."""
    shortfall = goal - future_value(rate, periods, 0, present)
    return shortfall / annuity_factor(rate, periods) if shortfall > 0 else 0.0


def loan_payment(rate: float, periods: float, principal: float) -> float:
    """The level payment that repays a loan."""
    return future_value(rate, periods, 0, principal) / annuity_factor(rate, periods)


def months_to_reach(rate: float, payment: float, present: float, goal: float) -> float:
    """Whole months until savings reach `goal`: 0 where it is met already, and infinity where it never is."""
    if present >= goal:
        return 0
    first_gain = present * rate + payment
    if first_gain <= 0:
        return math.inf
    straight = (goal - present) / first_gain
    if straight * rate <= -1:  # with a negative return, savings level off below the goal
        return math.inf
    months = straight if abs(rate) < 1e-12 else math.log1p(straight * rate) / math.log1p(rate)
    return max(1, math.ceil(round(months, 7))) if months <= NEVER_MONTHS else math.inf


def periods_to_multiply(rate: float, multiple: float) -> float:
    """Periods until a sum is `multiple` times as large, or infinity."""
    return math.log(multiple) / math.log1p(rate) if rate > 0 else math.inf


def months_to_catch_up(yearly_return: float, goal_growth: float, payment: float, present: float, goal: float) -> float:
    """Whole months until savings reach a goal that grows each year, or infinity."""
    rate = monthly_rate(yearly_return)
    for month in range(NEVER_MONTHS + 1):
        if round(future_value(rate, month, payment, present) - goal * (1 + goal_growth) ** (month / 12), 2) >= 0:
            return month
    return math.inf


FUNCTIONS = {
    function.__name__: function
    for function in (monthly_rate, future_value, growing_future_value, saving_needed, loan_payment, months_to_reach)
}
"""What a fact's formula may call."""
