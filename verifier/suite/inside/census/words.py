"""The vocabulary that the census shares with the index. An owner has needs; both are prefixed strings."""

# Owners
EVERY_TEST = "all"  # ran outside any one test: a hook, a conftest file, a child that lives on
TEST = "test:"
COLLECTOR = "collector:"  # a file, while its tests are collected
IMPORT = "import:"  # a module, while it loads

FIXTURE = "fixture:"  # an owner while it is set up for several tests, and a need of each that uses it

# Needs
CALL = "call:"  # a path, `::` and a dotted name
CACHE = "cache:"  # a path, `::` and the bare name of a function whose cache was asked
LOAD = "load:"
READ = "read:"
WRITE = "write:"
LIST = "list:"
VARIABLE = "variable:"
OUTSIDE = "outside:"  # a module from neither the project nor an installed package
PROGRAM = "program"  # a child that is not recorded, and so may read anything


def call(path: str, name: str) -> str:
    return f"{CALL}{path}::{name}"


def cache(path: str, name: str) -> str:
    return f"{CACHE}{path}::{name}"


def script(path: str) -> str:
    """The need of whoever runs the file as a program."""
    return call(path, "__main__")
