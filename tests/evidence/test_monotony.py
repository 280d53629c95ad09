"""With any test taken away, a verdict on the code never improves."""

import itertools
import random

from verifier.evidence import code

OLD = "def f(x):\n    return x\n"


def drawn_change(draw):
    """A new function, and tests of it: some exact, some loose."""
    limit, factor = draw.randrange(3, 9), draw.randrange(2, 6)
    operator = draw.choice(["<", "<=", ">", ">="])
    new = f"def f(x):\n    if x {operator} {limit}:\n        return x * {factor}\n    return x\n"
    names = {}
    exec(new, names)
    exact = [f"assert f({x}) == {names['f'](x)}" for x in (limit - 1, limit, limit + 1)]
    return new, [*exact, f"assert f({draw.randrange(1, 12)}) > 0"]


def test_fewer_tests_never_settle_more(project):
    new, checks = drawn_change(random.Random(4))
    suites = {
        f"kept_{''.join(map(str, kept))}": set(kept)
        for size in range(1, len(checks) + 1)
        for kept in itertools.combinations(range(len(checks)), size)
    }
    for name, kept in suites.items():
        tests = "".join(f"def test_{number}():\n    {checks[number]}\n" for number in kept)
        project.write({f"{name}.py": OLD, f"tests/test_{name}.py": f"from {name} import f\n{tests}"})
    project.commit({})
    with project.context({f"{name}.py": new for name in suites}) as context:
        unproven = {finding.path for finding in code.check(context).findings}
    settled = [kept for name, kept in suites.items() if f"{name}.py" not in unproven]
    assert 0 < len(settled) < len(suites)
    assert all(more in settled for fewer in settled for more in suites.values() if fewer < more)
