"""What a change touches, in the words of the census."""

from dataclasses import dataclass, field


@dataclass
class Effect:
    needs: set[str] = field(default_factory=set[str])  # whoever has one of these is affected
    owners: set[str] = field(default_factory=set[str])
    files: set[str] = field(default_factory=set[str])  # to collect, and to run if they hold tests
    loaded: set[str] = field(default_factory=set[str])  # modules that some test has to import
    compiled: set[str] = field(default_factory=set[str])  # the same, should no test run their new code
    shifted: set[str] = field(default_factory=set[str])  # calls of functions whose lines moved
    test_code: set[str] = field(default_factory=set[str])  # calls and imports of tests that changed
