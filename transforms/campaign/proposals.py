"""From a model's answer to a plan, within the limits. Nothing is written, and none of its code runs."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from transforms import planning, specs
from transforms.campaign import limits, rewriting
from transforms.campaign.answers import AnyStep, RewriteDefinition, RewriteModule
from transforms.campaign.subjects import Subject, subjects_of
from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.memory.decisions import Decision, Entry
from transforms.planning import Plan
from verifier.change.snapshot import writable_path
from verifier.context import Context
from verifier.errors import VerifyError


@dataclass(frozen=True)
class _Choice:
    subject: Subject
    op: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    choices: list[_Choice]

    def decisions(self, pattern: str, verdict: str) -> list[Entry]:
        return [
            (Decision(e.subject.path, e.subject.name, pattern, e.op, e.names, verdict), e.subject.vector)
            for e in self.choices
        ]


def propose(context: Context, steps: Sequence[AnyStep]) -> Proposal:
    choices: list[_Choice] = []

    def apply(draft: Draft, step: AnyStep) -> None:
        before, subjects = draft.code.snapshot, subjects_of(draft, step)
        for subject in subjects:
            limits.require_product(draft, subject.path)
        defined = [_defined(draft, subject.path) for subject in subjects]
        match step:
            case RewriteDefinition():
                rewriting.rewrite_definition(draft, step)
            case RewriteModule():
                rewriting.rewrite_module(draft, step)
            case _:
                planning.transform(draft, step)
        draft.apply()
        limits.require_allowed(draft, before, step)
        for subject, old in zip(subjects, defined, strict=True):
            new = [name for name in _defined(draft, subject.path) if name not in old]
            choices.append(_Choice(subject, step.op, tuple(names_in(step) or new)))

    with _declining():
        return Proposal(planning.finished(planning.drafted(context, steps, apply)), choices)


def propose_tests(context: Context, files: Mapping[str, str]) -> Plan:
    draft = Draft(context)
    with _declining():
        for name, source in files.items():
            path = writable_path(name, draft.code.snapshot)
            limits.require_new_test(draft, path, source)
            rewriting.add_test(draft, path, source)
        return planning.finished(draft)


def names_in(step: AnyStep) -> list[str]:
    """Those that it chooses."""
    if isinstance(step, specs.Split):
        return list(step.into)
    return [getattr(step, key) for key in ("to", "name") if hasattr(step, key)]


def _defined(draft: Draft, path: str) -> list[str]:
    source = draft.code.source(path)
    return [*source.classes, *source.functions] if source else []


@contextmanager
def _declining() -> Generator[None]:
    """An answer is replayed on resuming, so any other error would stop the campaign for good."""
    try:
        yield
    except VerifyError as error:
        raise Declined(error.cause, error.remedy) from None
    except Exception as error:
        raise Declined(f"The transform failed on that: {type(error).__name__}: {error}") from None
