"""A team's decisions, in a vector set of Redis 8."""

from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import Any

lazy import redis

from transforms.memory.decisions import VERSION, Decision, Entry
from transforms.memory.likeness import Vector
from verifier.errors import VerifyError

KEY = f"safe-refactor:decisions:{VERSION}"


class Unavailable(Exception):
    """The server is down, refuses us or has no vector sets."""


class SharedStore:
    def __init__(self, url: str) -> None:
        try:
            client: Any = redis.Redis
            self._vectors = client.from_url(url, decode_responses=True).vset()
        except ValueError, TypeError:  # their text may quote the password
            raise VerifyError(
                "The Redis URL cannot be read.", "Write it as redis://[USER:PASSWORD@]HOST:PORT/DB."
            ) from None

    def add(self, entries: Iterable[Entry]) -> None:
        with _reaching():
            for decision, vector in entries:
                self._vectors.vadd(KEY, list(vector), decision.key, attributes=decision.as_json())

    def nearest(self, vector: Vector, most: int) -> list[tuple[float, Decision]]:
        """Each with its cosine."""
        with _reaching():
            found = self._vectors.vsim(KEY, list(vector), with_scores=True, with_attribs=True, count=most)
        read = ((2 * each["score"] - 1, Decision.of(each["attributes"])) for each in found.values())
        return [(cosine, decision) for cosine, decision in read if decision]


@contextmanager
def _reaching() -> Generator[None]:
    try:
        yield
    except (redis.RedisError, ValueError, TypeError) as error:  # the last for an unknown option in the URL
        # An unknown command is quoted with all its arguments.
        raise Unavailable(str(error).partition(", with args")[0].rstrip(".")) from None
