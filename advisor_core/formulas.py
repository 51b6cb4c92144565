"""Arithmetic over named quantities. A fact's formula is the code that computes it, so the two cannot drift."""

import ast
import math
import operator
import statistics
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from advisor_core.units import Quantity, UnitError, currencies

Functions = Mapping[str, Callable[..., float]]
"""Named pure functions. The result of one takes the unit that its fact declares."""

_SAME_UNIT: Functions = {
    "abs": abs,
    "min": min,
    "max": max,
    "sum": lambda *values: math.fsum(values),
    "mean": lambda *values: statistics.fmean(values),
    "median": lambda *values: statistics.median(values),
    "clamp": lambda value, low, high: max(low, min(high, value)),
}
_UNITLESS: Functions = {"sqrt": math.sqrt, "exp": math.exp, "log": math.log, "floor": math.floor, "ceil": math.ceil}
_ARITHMETIC: dict[type, Callable[[Any, Any], Quantity]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, exponent: _unitless(math.pow, [base, exponent]),
}
_COMPARISONS: dict[type, Callable[[float, float], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class FormulaError(Exception):
    """The text is not a formula."""


@lru_cache(maxsize=4096)
def _parse(formula: str) -> ast.expr:
    try:
        return ast.parse(formula.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FormulaError(f"{formula[:80]!r} is not a formula") from None


@lru_cache(maxsize=4096)
def inputs_of(formula: str) -> tuple[str, ...]:
    """The names that a formula reads, in order of appearance."""
    nodes = list(ast.walk(_parse(formula)))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
    return tuple(dict.fromkeys(node.id for node in sorted(names, key=lambda node: node.col_offset)))


def evaluate(formula: str, inputs: Mapping[str, Quantity], functions: Functions | None = None) -> Quantity:
    """Compute `+ - * / **`, comparisons (1 or 0) and calls.

    Raises `ArithmeticError` or `ValueError` where the result is undefined, and `UnitError` where units disagree.
    """
    return _evaluate(_parse(formula), inputs, functions or {})


def _evaluate(node: ast.expr, inputs: Mapping[str, Quantity], functions: Functions) -> Quantity:
    match node:
        case ast.Name() if node.id in inputs:
            return inputs[node.id]
        case ast.BinOp() if type(node.op) in _ARITHMETIC:
            left, right = _evaluate(node.left, inputs, functions), _evaluate(node.right, inputs, functions)
            return _ARITHMETIC[type(node.op)](left, right)
        case ast.Constant(value=int() | float() as number):
            return Quantity(float(number))
        case ast.UnaryOp(op=ast.USub()):
            return Quantity(0.0) - _evaluate(node.operand, inputs, functions)
        case ast.Compare(ops=[test], comparators=[other]) if type(test) in _COMPARISONS:
            difference = _evaluate(node.left, inputs, functions) - _evaluate(other, inputs, functions)
            return Quantity(float(_COMPARISONS[type(test)](difference.value, 0)))
        case ast.Call(func=ast.Name(id=name), args=[_, *_], keywords=[]):
            return _call(name, [_evaluate(arg, inputs, functions) for arg in node.args], functions)
    raise FormulaError(f"{ast.unparse(node)[:80]!r} is not known in a formula")


def _call(name: str, arguments: list[Quantity], functions: Functions) -> Quantity:
    values = [argument.value for argument in arguments]
    if name in _SAME_UNIT:
        single = len(values) == 1 and name in ("min", "max")
        return arguments[0].with_value(values[0] if single else _SAME_UNIT[name](*values), *arguments[1:])
    if name in _UNITLESS:
        return _unitless(_UNITLESS[name], arguments)
    if name not in functions:
        raise FormulaError(f"{name!r} is not a known function")
    if len({money for a in arguments if (money := currencies(a.dimensions or frozenset()))}) > 1:
        raise UnitError(f"{name} was given more than one currency")
    return Quantity(functions[name](*values), opaque=True)


def _unitless(function: Callable[..., float], arguments: list[Quantity]) -> Quantity:
    if any(currencies(argument.dimensions or frozenset()) for argument in arguments):
        raise UnitError(f"{function.__name__} takes plain numbers, not money")
    return Quantity(float(function(*(argument.value for argument in arguments))), frozenset())
