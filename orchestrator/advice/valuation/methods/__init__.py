"""The main methods of valuing. Each file of this folder declares one, as `METHOD`."""

from importlib import import_module
from pkgutil import iter_modules

from orchestrator.advice.valuation.method import Method

_found: list[Method] = [import_module(f"{__name__}.{module.name}").METHOD for module in iter_modules(__path__)]
METHODS = {method.key: method for method in sorted(_found, key=lambda method: method.order)}
