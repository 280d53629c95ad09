"""New tests have to run and pass."""

from collections import Counter
from collections.abc import Collection, Iterator

from verifier.evidence.edited_tests import findings, syntax
from verifier.evidence.edited_tests.forms import Forms
from verifier.evidence.edited_tests.ids import EXCUSED, by_function, having
from verifier.evidence.edited_tests.scopes import Scope
from verifier.gates.tests import judged_suite
from verifier.layout import is_test_module
from verifier.names.scopes import Function
from verifier.report.model import Finding


def idle_tests(forms: Forms, accounted_for: Collection[str]) -> Iterator[Finding]:
    """`accounted_for`: functions that were compared with a test of the base."""
    run = judged_suite(forms.context).run
    head = by_function(run)
    for module, name, function, is_shadowed in _new_functions(forms):
        test = f"{module.path}::{name}"
        collected = [test] if test in head else _inheritors(forms, function, head)
        cases = {
            case: now for each in collected if each not in accounted_for for case, now in head[each].items()
        }
        holder = run.result(test)
        if excused := having(cases, EXCUSED):
            yield findings.idle(forms, excused, cases[excused[0]])
        elif is_shadowed and _looks_like_a_test(module, function):
            yield findings.idle(forms, [test], None)
        elif collected or (holder and holder.status.is_failure):
            continue
        elif _looks_like_a_test(module, function) and not _only_moved(forms, module, function):
            yield findings.idle(forms, [test], holder.status if holder and holder.status in EXCUSED else None)


def _new_functions(forms: Forms) -> Iterator[tuple[Scope, str, Function, bool]]:
    """Each with its name within the file, and whether another `def` has that name too."""
    for file in forms.files:
        old, new = forms.old.module(file.old_path), forms.new.module(file.new_path)
        if new:
            known = Counter(name for name, _ in (old.functions() if old else ()))
            defined = Counter(name for name, _ in new.functions())
            for name, function in dict(new.functions()).items():
                if defined[name] > known[name] and not syntax.is_fixture(function):
                    yield new, name, function, defined[name] > 1


def _inheritors(forms: Forms, function: Function, tests: Collection[str]) -> list[str]:
    """The tests that it serves by another id, through a subclass or an import."""
    places = ((test, forms.new.definition(test)) for test in tests if test.endswith(f"::{function.name}"))
    return [test for test, at in places if at and at.unit and (at.unit.node is function or at.unit.imported)]


def _looks_like_a_test(module: Scope, function: Function) -> bool:
    """Outside a test module, only if it checks something: a sample program may have a `test` of its own."""
    is_helper = any(function.name in words for words in syntax.words_in(module.node)[:2])
    checks = any(syntax.is_check(each) for top in function.body for each in syntax.inner_statements(top))
    return function.name.startswith("test") and not is_helper and (checks or is_test_module(module.path))


def _only_moved(forms: Forms, module: Scope, function: Function) -> bool:
    """If it ran in its old place, it is reported as lost there."""

    def count(scopes: Iterator[Scope | None]) -> int:
        alike = (f for scope in scopes if scope for _, f in scope.functions() if f.name == function.name)
        return sum(syntax.whole_shape(module.shapes, each) == shape for each in alike)

    shape = syntax.whole_shape(module.shapes, function)
    before = count(forms.old.module(file.old_path) for file in forms.files)
    return count(forms.new.module(file.new_path) for file in forms.files) <= before
