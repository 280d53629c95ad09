"""One run of the suite, spread over several machines. A shard holds evidence, never a verdict."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from pydantic import TypeAdapter

from verifier.context import Context
from verifier.errors import VerifyError
from verifier.impact import independence
from verifier.impact.footing import digest, footing
from verifier.impact.outline import Unbounded
from verifier.impact.running import STEP, whole_run
from verifier.impact.selection import file_of
from verifier.suite.plan import Mark, Plan
from verifier.suite.results import Census, Reach, Result, Root, Run, Selection
from verifier.suite.runner import Suite

FORMAT = 1

_REMEDY = "Run every shard and the merge on the same commit, with the same options and packages."


@dataclass(frozen=True)
class Shard:
    shard_format: int
    number: int
    count: int
    made_for: dict[str, str]
    doubt: str  # why the merge must run the whole suite after all
    sizes: dict[str, int]  # how many tests each file of the whole suite has
    collected: list[str]
    results: dict[str, Result]
    was_filtered: bool
    reach: dict[int, Reach]  # by the mark's place in the plan
    opened: dict[str, Reach]
    elsewhere: list[str]
    isolated: list[str]
    altered: list[tuple[Root, set[str]]]


_SHARD = TypeAdapter(Shard)


def shard_of(context: Context, plan: Plan | None, number: int, count: int) -> bytes:
    """`plan` is None for a change that does not compile, which needs no test to be judged."""
    run, doubt = Run(), ""
    try:
        if plan:
            calls = [need for changed in context.shared(independence.differences) for need in changed.calls]
            part = replace(plan, shard=(number, count), census=calls)
            run = context.shared(Suite).run(context.comparison.head, part, STEP)
        if not run.sessions or (not run.failures and (run.not_run or run.finished.status)):
            raise Unbounded("a shard did not end as a test run should")
        if count > 1 and not run.failures:
            independence.check_run(context, run)
    except Unbounded as reason:
        doubt = str(reason)
    numbers = {mark: number for number, mark in enumerate(_marks(plan or Plan()))}
    shard = Shard(
        shard_format=FORMAT,
        number=number,
        count=count,
        made_for=_made_for(context),
        doubt=doubt,
        sizes=Counter(map(file_of, run.whole)),
        collected=list(run.collected),
        results={name: _redacted(context, result) for name, result in run.results.items()},
        was_filtered=run.was_filtered,
        reach={numbers[mark]: reach for mark, reach in run.reach.items()},
        opened=run.opened,
        elsewhere=sorted(run.elsewhere),
        isolated=sorted(map(context.credentials.redact, run.isolated)),
        altered=list(run.census.altered.items()),
    )
    return json.dumps(_SHARD.dump_python(shard), default=sorted).encode() + b"\n"


def checked_shards(context: Context) -> list[Shard]:
    """In order. Raises unless they are all the shards of this very verification."""
    return context.shared(_read)


def _read(context: Context) -> list[Shard]:
    shards = sorted(map(_parse, context.options.shards), key=lambda shard: shard.number)
    wanted, count = _made_for(context), shards[0].count
    for shard in shards:
        differs = [what for what, value in wanted.items() if shard.made_for.get(what) != value]
        if differs or shard.count != count:
            what = differs[0] if differs else "the number of shards"
            raise VerifyError(
                f"Shard {shard.number}/{shard.count} does not match: it differs in {what}.", _REMEDY
            )
    given = Counter(shard.number for shard in shards)
    for number in sorted({*given, *range(1, min(count, len(shards) + 1) + 1)}):
        if given[number] != (1 <= number <= count):
            fault = "one too many" if given[number] else "missing"
            raise VerifyError(f"Shard {number}/{count} is {fault}.", "Give the file of each shard, once.")
    return shards


def _parse(content: bytes) -> Shard:
    try:
        shard = _SHARD.validate_python(json.loads(content))
    except ValueError:
        shard = None
    if shard is None or shard.shard_format != FORMAT:
        raise VerifyError(
            "One of the files is no whole shard of this version of verify-diff.",
            "Save all that `verify-diff --shard I/N` prints, and check that it exited 0.",
        )
    return shard


def merged_run(context: Context, plan: Plan) -> Run:
    shards, marks = checked_shards(context), _marks(plan)
    run = Run(started=True, sessions=len(shards), was_filtered=any(shard.was_filtered for shard in shards))
    for shard in shards:
        run = run.continued_by(_run_of(shard, marks))
    # In the order of a whole run, by which later stages pick their tests.
    places = {file: place for place, file in enumerate(shards[0].sizes)}
    run.results = dict(sorted(run.results.items(), key=lambda each: places.get(file_of(each[0]), -1)))
    ranks = {name: rank for rank, name in enumerate(run.results)}
    for reach in (*run.reach.values(), *run.opened.values()):
        reach.tests = dict.fromkeys(sorted(reach.tests, key=lambda name: ranks.get(name, -1)))
    try:
        if doubt := max(shard.doubt for shard in shards):
            raise Unbounded(doubt)
        if any(shard.sizes != Counter(map(file_of, run.collected)) for shard in shards):
            raise Unbounded("the shards collected different tests")
        if not run.failures and len(shards) > 1:
            independence.check_code(context, run.census.altered)
    except Unbounded as reason:
        return whole_run(context, plan, f"the merge ran them itself, since {reason}")
    return replace(run, selection=Selection(f"they ran in {len(shards)} shards", known_failures=()))


def _run_of(shard: Shard, marks: Sequence[Mark]) -> Run:
    if not all(0 <= number < len(marks) for number in shard.reach):
        raise VerifyError(f"Shard {shard.number}/{shard.count} is of another change.", _REMEDY)
    return Run(
        collected=dict.fromkeys(shard.collected),
        results=shard.results,
        reach={marks[number]: reach for number, reach in shard.reach.items()},
        opened=shard.opened,
        elsewhere=set(shard.elsewhere),
        isolated=set(shard.isolated),
        census=Census(altered=dict(shard.altered)),
    )


def _marks(plan: Plan) -> list[Mark]:
    return [*plan.marks, *plan.anonymous_marks]


def _made_for(context: Context) -> dict[str, str]:
    comparison, options = context.comparison, context.options
    return {
        "the base": comparison.base.digest,
        "the change": comparison.head.digest,
        "its options": digest(context.project, options.refactor, options.coverage),
        **footing(context),
        "verify-diff's version": version("verify-diff"),
    }


def _redacted(context: Context, result: Result) -> Result:
    failure = result.failure and replace(result.failure, text=context.credentials.redact(result.failure.text))
    return replace(result, failure=failure)
