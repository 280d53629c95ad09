"""What a wired test file calls in place of its own calls, reads and displays, and before each check."""

from __future__ import annotations

import enum
import functools
import inspect
import sys
from types import ModuleType
from typing import Any

from .. import journal, redirect
from ..objects import attributes, class_of, is_a
from .calls import Calls
from .digests import digest
from .sitting import Sitting
from .spoilers import giving
from .variants import compares_by_value

_MACHINERY = ("_pytest", "pytest", "unittest", "asyncio")
_NO_RESULTS = ("_pytest.fixtures", "_pytest.python", "_pytest.mark", "pathlib")

_calls: Calls | None = None  # None between tests


def begin() -> None:
    global _calls
    _calls = Calls(Sitting(**journal.request["observation"]))


def end() -> None:
    global _calls
    if _calls:
        _calls.sitting.close()
    _calls = None


def callee(function: Any) -> Any:
    if _calls is None or not _calls.sitting.sees_values:
        return function
    module = str(getattr(function, "__module__", ""))
    file = getattr(sys.modules.get(module), "__file__", None)
    is_product = _calls.sitting.is_product(file)
    is_helper = file and redirect.in_tree(file) and not is_product and inspect.isroutine(function)
    if is_helper or (module.partition(".")[0] in _MACHINERY and module != "_pytest.capture"):
        return function
    return functools.partial(_calls.make, function, is_product or module == "subprocess")


def attribute(owner: Any, name: str) -> Any:
    value = getattr(owner, name)
    if _calls is None or not _calls.sitting.sees_values or callable(value) or not compares_by_value(value):
        return value
    sitting = _calls.sitting
    if is_a(owner, ModuleType):
        is_result = sitting.is_product(attributes(owner).get("__file__"))
    else:
        is_result = not is_a(owner, (tuple, enum.EnumMeta)) and not class_of(owner).__module__.startswith(
            _NO_RESULTS
        )
    counts = is_result and not _calls.has_spoilers_for(owner, name)
    key = ("attribute", name, "", digest(value))
    return sitting.see(key, f"`.{name}`", sitting.spoilers.of_value(value), giving(value), counts)


def container(value: Any) -> Any:
    if _calls:
        _calls.containers.append(value)
    return value


def check(shape: str, names: str, label: str) -> None:
    if _calls is None:
        return
    here: Any = inspect.currentframe()
    frame, sitting = here.f_back, _calls.sitting
    known = {**frame.f_builtins, **frame.f_globals, **frame.f_locals}
    known |= {f"self.{name}": value for name, value in attributes(known.get("self")).items()}
    sitting.checks[label] = redirect.in_tree(frame.f_code.co_filename), frame.f_lineno + 1
    values = [known.get(name) for name in names.split() if sitting.sees_values]
    key = ("check", shape, digest(values), "")
    sitting.see(key, label, sitting.spoilers.of_check(), giving(None))
