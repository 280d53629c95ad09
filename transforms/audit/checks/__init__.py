"""One module a check, each with `find(project)`."""

from transforms.audit.checks import clones, complexity, cycles, dead_code, hidden, imports, oversized

CHECKS = (dead_code, imports, clones, complexity, hidden, oversized, cycles)
