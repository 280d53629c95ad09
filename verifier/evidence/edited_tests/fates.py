"""What became of each test function that the base has."""

import ast
import re
from collections import Counter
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
        self.strengthened: list[str] = []
        self.idle: list[Finding] = []
        self.unsettled = list(filter(None, (self._fate(name, cases) for name, cases in self._base.items())))

    def _is_new(self, name: str) -> bool:
        place = self._forms.old.definition(name)
        return not (place and place.unit)

    def _fate(self, name: str, before: Cases) -> Fate | None:
        heir = name if name in self.head else self._new_place(name)
        if heir is None:
            return self._of_missing(name, before)
        self.heirs.add(heir)
        likeness = self._forms.likeness(name, heir)
        if likeness is Likeness.STRONGER:
            self.strengthened.append(heir)
        return self._of_silenced(name, before, heir, likeness) or self._of_kept(name, before, heir, likeness)

    def _of_silenced(self, name: str, before: Cases, heir: str, likeness: Likeness) -> Fate | None:
        """By count where rows may have been added, since that shifts positional ids."""
        now, ran = self.head[heir], _ran(before)
        excused = having(now, EXCUSED)
        silenced = [case for case in excused if case in ran]
        if len(excused) <= len(before) - len(ran) and not (silenced and likeness is Likeness.SAME):
            return None
        if silenced or len(now) <= len(before):
            return Fate(
                name, silenced or ran, heir, loss=findings.lost(self._forms, silenced or ran, now[excused[0]])
            )
        new = [case for case in excused if case not in before] or excused
        self.idle.append(findings.idle(self._forms, new, now[new[0]]))
        return None

    def _of_kept(self, name: str, before: Cases, heir: str, likeness: Likeness) -> Fate | None:
        reads_edited_data = any(self._data.bears_on(case, self._runs.on_base) for case in before)
        if likeness is Likeness.REWRITTEN and not _ran(before) and self._own_code_differs(name, heir):
            why = "Its base form does not run here."
            return Fate(name, [], heir, loss=findings.not_compared(self._forms, list(before), why))
        if likeness is Likeness.REWRITTEN or reads_edited_data:
            return Fate(name, _ran(before), heir) if _ran(before) else None
        if dropped := self._dropped(name, before, self.head[heir], likeness):
            return Fate(name, dropped, heir, loss=findings.lost(self._forms, dropped, None))
        passed = having(before, [Status.PASSED])
        is_surrounded = likeness is Likeness.SURROUNDED or self._everything_changed
        return Fate(name, passed, heir, is_rewritten=False) if passed and is_surrounded else None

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

    def _of_missing(self, name: str, before: Cases) -> Fate | None:
        holder, ran = self._run.result(name), _ran(before)
        if self._tests_removed_code(name) or (holder and (holder.status.is_failure or not ran)):
            return None
        place = self._forms.new.definition(name)
        if holder:
            loss = findings.lost(self._forms, ran, Status.SKIPPED)
        elif place and place.unit:
            loss = findings.lost(
                self._forms, list(before), None, "It is there, but pytest does not collect it."
            )
        else:
            loss = None if ran else findings.lost(self._forms, list(before), None, "The base skips it here.")
        return Fate(name, ran, loss=loss)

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
        has_new_rows = likeness is Likeness.STRONGER  # which may alter the ids of the old ones
        return [case for case in missing if not has_new_rows and case in self._runs.steady_ids]

    def _row(self, name: str, case: str) -> str:
        """Its parameters' id, without the positions that pytest uses for values that it cannot spell."""
        place = self._forms.old.definition(name)
        arguments = words_in(place.unit.node if place and place.unit else ast.Pass())[2]
        row = case.partition("::")[2].partition("[")[2]
        return re.sub(r"\b(\w+?)\d+\b", lambda found: found[1] if found[1] in arguments else found[0], row)


def _ran(cases: Cases) -> list[str]:
    """Those that could have failed the suite."""
    return [case for case, status in cases.items() if status not in EXCUSED]
