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
    for file in forms.files:
        old, new = forms.old.module(file.old_path), forms.new.module(file.new_path)
        known = Counter(name for name, _ in old.functions()) if old else Counter[str]()
        defined = Counter(name for name, _ in new.functions()) if new else Counter[str]()
        for name, function in dict(new.functions()).items() if new else ():
            test = f"{file.path}::{name}"
            if defined[name] <= known[name] or syntax.is_fixture(function):
                continue
            ending = "::" + function.name
            heirs = (
                [test]
                if test in head
                else [
                    each
                    for each in head
                    if "::" in name and each.endswith(ending) and _is_inherited(forms, each, function)
                ]
            )
            cases = {
                case: status
                for heir in heirs
                if heir not in accounted_for
                for case, status in head[heir].items()
            }
            if excused := having(cases, EXCUSED):
                yield findings.idle(forms, excused, cases[excused[0]])
            elif new and _looks_like_a_test(new, function) and not _only_moved(forms, new, function):
                holder = run.result(test)
                if defined[name] > 1 or not (heirs or (holder and holder.status.is_failure)):
                    is_skipped = holder and holder.status in EXCUSED and defined[name] == 1
                    yield findings.idle(forms, [test], holder.status if holder and is_skipped else None)


def _is_inherited(forms: Forms, test: str, function: Function) -> bool:
    place = forms.new.definition(test)
    return bool(place and place.unit and place.unit.node is function)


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
