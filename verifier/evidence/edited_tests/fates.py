"""What became of each test function that the base has."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from verifier.evidence.edited_tests import doctests, findings
from verifier.evidence.edited_tests.base_runs import BaseRuns
from verifier.evidence.edited_tests.data import Data
from verifier.evidence.edited_tests.forms import Forms, Likeness
from verifier.evidence.edited_tests.ids import EXCUSED, Cases, by_function, file_of, having
from verifier.evidence.edited_tests.private import tests_only
from verifier.evidence.edited_tests.syntax import words_in
from verifier.gates.tests import judged_suite
from verifier.obligations.collect import raised
from verifier.report.model import Finding
from verifier.suite.results import Status

_FURTHEST_SEARCH = 50  # new functions that a missing one is compared with, besides those of its name


@dataclass(frozen=True)
class Fate:
    """Of cases of one function that are not plainly kept."""

    function: str
    tests: list[str]
    heir: str | None = None  # the function in its place on the head
    is_rewritten: bool = True  # otherwise only its surroundings are
    loss: Finding | None = None  # set where no other test can make up for it


class Fates:
    def __init__(self, forms: Forms, runs: BaseRuns, data: Data, everything_changed: bool) -> None:
        self._forms = forms
        self._runs = runs
        self._data = data
        self._everything_changed = everything_changed
        self._run = judged_suite(forms.context).run
        self.head = by_function(self._run)
        self._base = by_function(runs.on_base)
        edited = {file.path for file in forms.context.comparison.files} | set(map(file_of, self._base))
        self.newcomers = [
            name
            for name in self.head
            if name not in self._base and file_of(name) in edited and self._is_new(name)
        ]
        self.heirs: set[str] = set()
        self.idle: list[Finding] = []
        self.unsettled = [fate for name, cases in self._base.items() for fate in self._fates(name, cases)]

    def _is_new(self, name: str) -> bool:
        place = self._forms.old.definition(name)
        return not (place and place.unit)

    def _fates(self, name: str, before: Cases) -> Iterator[Fate]:
        heir = name if name in self.head else self._new_place(name)
        if heir is None:
            yield from self._missing(name, before)
            return
        self.heirs.add(heir)
        now, likeness = self.head[heir], self._forms.likeness(name, heir)
        counted = [case for case, status in before.items() if status not in EXCUSED]
        excused = having(now, EXCUSED)
        silenced = [case for case in excused if case in counted]
        if len(excused) > len(before) - len(counted) or (silenced and likeness is Likeness.SAME):
            if silenced or len(now) <= len(before):
                tests = silenced or counted
                yield Fate(name, tests, heir, loss=findings.lost(self._forms, tests, now[excused[0]]))
                return
            self.idle.append(
                findings.idle(
                    self._forms, [c for c in excused if c not in before] or excused, now[excused[0]]
                )
            )
        if likeness is Likeness.REWRITTEN or any(
            self._data.bears_on(case, self._runs.on_base) for case in before
        ):
            if counted:
                yield Fate(name, counted, heir)
            elif excused and self._own_code_differs(name, heir):
                why = "It does not run here, in either form."
                yield Fate(name, [], heir, loss=findings.not_compared(self._forms, list(before), why))
        elif dropped := self._dropped(name, before, now, likeness):
            yield Fate(name, dropped, heir, loss=findings.lost(self._forms, dropped, None))
        elif counted and (likeness is Likeness.SURROUNDED or self._everything_changed):
            yield Fate(name, counted, heir, is_rewritten=False)

    def _own_code_differs(self, name: str, heir: str) -> bool:
        old, new = self._forms.old.definition(name), self._forms.new.definition(heir)
        return not (old and new and old.unit and new.unit and old.unit.shape == new.unit.shape)

    def _new_place(self, name: str) -> str | None:
        """The function that it was moved or renamed to."""
        free = [each for each in self.newcomers if each not in self.heirs]
        namesakes = [each for each in free if each.rpartition("::")[2] == name.rpartition("::")[2]]
        for candidate in dict.fromkeys([*namesakes, *free[:_FURTHEST_SEARCH]]):
            if self._forms.likeness(name, candidate) is not Likeness.REWRITTEN:
                return candidate
        return None

    def _missing(self, name: str, before: Cases) -> Iterator[Fate]:
        holder = self._run.result(name)
        if self._tests_removed_code(name) or (holder and holder.status.is_failure):
            return
        ran = [case for case, status in before.items() if status not in EXCUSED]
        if holder:
            yield from [Fate(name, ran, loss=findings.lost(self._forms, ran, Status.SKIPPED))] if ran else ()
        elif not ran or self._forms.likeness(name, name) is not Likeness.REWRITTEN:
            why = (
                "It is still there, but pytest does not collect it."
                if ran
                else "The base has it, though it does not run here."
            )
            yield Fate(name, ran, loss=findings.lost(self._forms, list(before), None, why))
        else:
            yield Fate(name, ran)

    def _tests_removed_code(self, name: str) -> bool:
        gone = raised(self._forms.context).unreachable_names
        if holder := doctests.holder_of(self._forms.base, name):
            return not gone.isdisjoint(holder.split("."))
        place = self._forms.old.definition(name)
        return bool(place and place.unit and tests_only(place.unit.node, gone))

    def _dropped(self, name: str, before: Cases, now: Cases, likeness: Likeness) -> list[str]:
        """Rows that are gone though the test's text keeps them all: the product or a hook feeds them."""
        left = Counter(self._row(name, case) for case in now)
        missing: list[str] = []
        for case in before:
            left[row := self._row(name, case)] -= 1
            missing += [case] * (left[row] < 0)
        if not missing or len(now) < len(before):
            return missing
        return (
            []
            if likeness is Likeness.STRONGER
            else [case for case in missing if case in self._runs.steady_ids]
        )

    def _row(self, name: str, case: str) -> str:
        """Its parameters' id, without the positions that pytest uses for values that it cannot spell."""
        place = self._forms.old.definition(name)
        arguments = words_in(place.unit.node if place and place.unit else ast.Pass())[2]
        row = case.partition("::")[2].partition("[")[2]
        return re.sub(r"\b(\w+?)\d+\b", lambda found: found[1] if found[1] in arguments else found[0], row)
