"""The lab's modules, and those of their functions, classes and methods that docs/lab.md names."""

import inspect
import pkgutil
import re

from support import REPOSITORY

# The page means an argument and a module by these, and not the functions of the same names.
_NOT_FUNCTIONS = {"node", "rules"}


def holds(fact):
    try:
        pkgutil.resolve_name(fact if ":" in fact else f"{fact}:")
    except (ImportError, AttributeError):
        return False
    return True


def _defined_in(module):
    for name, member in vars(module).items():
        if getattr(member, "__module__", None) == module.__name__:
            yield name
            if inspect.isclass(member):
                yield from (
                    f"{name}.{key}" for key, value in vars(member).items() if inspect.isfunction(value)
                )


def observe():
    page = (REPOSITORY / "docs/lab.md").read_text()
    functions = set(re.findall(r"(\w+)\(", page) + re.findall(r"`(\w+)`", page)) - _NOT_FUNCTIONS
    facts = set()
    for found in pkgutil.iter_modules([str(REPOSITORY / "lab")]):
        if not found.name.startswith("_"):
            module = pkgutil.resolve_name(f"lab.{found.name}:")
            named = [name for name in _defined_in(module) if name.rpartition(".")[2] in functions]
            facts |= {module.__name__, *(f"{module.__name__}:{name}" for name in named)}
    return facts
