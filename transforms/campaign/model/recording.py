"""Every reply is saved before it is used, so a resumed or replayed campaign asks nothing twice."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from transforms.campaign.files import Versioned, load, save
from transforms.campaign.model.endpoints import Endpoint
from transforms.campaign.model.providers import Message, Reply, send
from verifier.errors import VerifyError
from verifier.shadow.credentials import Credentials
from verifier.wording import count

_CHARACTERS_A_TOKEN = 3  # on the low side, for a budget's sake

# Around each request. It raises if the user does not allow it.
Sending = Callable[[Endpoint], AbstractContextManager[object]]


class Paused(Exception):
    """A bound is reached. Its text says which."""


@dataclass(frozen=True)
class Bounds:
    attempts: int  # for each task
    iterations: int | None  # requests in this run
    tokens: int  # for the whole campaign
    answer_tokens: int


class _Exchange(Versioned):
    model: str
    asked: str  # the last message, for people to read
    reply: Reply


class Model:
    def __init__(self, source: Endpoint | Path, folder: Path, bounds: Bounds, sending: Sending) -> None:
        """`source` is a server, or the folder of replies to replay."""
        self._source, self._folder, self._bounds, self._sending = source, folder, bounds, sending
        self._redact = Credentials().redact
        self._requests = 0
        self.tokens = tokens_in(folder)

    def ask(self, subject: str, system: str, messages: Sequence[Message]) -> Reply:
        """Replies are filed by subject and turn. The prompt's own text varies with what is remembered."""
        name = f"{hashlib.sha256(ascii(subject).encode()).hexdigest()[:16]}-{len(messages) // 2 + 1:02}.json"
        if (self._folder / name).exists():
            return load(self._folder / name, _Exchange).reply
        if self._requests == self._bounds.iterations:
            raise Paused(f"--max-iterations allows {count(self._requests, 'request')} in a run.")
        if isinstance(self._source, Endpoint):
            exchange = self._live(self._source, system, messages)
        elif (self._source / name).exists():
            exchange = load(self._source / name, _Exchange)
        else:
            raise VerifyError(
                f"{self._source} has no reply to this question.",
                "A replay needs the same goal, tasks and tree. Resume with --model to go on without it.",
            )
        save(self._folder / name, exchange)
        self._requests += 1
        self.tokens += exchange.reply.tokens
        return exchange.reply

    def _live(self, endpoint: Endpoint, system: str, messages: Sequence[Message]) -> _Exchange:
        sent = [Message(role=each["role"], content=self.cleared(each["content"])) for each in messages]
        estimate = (len(system) + sum(len(each["content"]) for each in sent)) // _CHARACTERS_A_TOKEN
        if self.tokens + (most := estimate + self._bounds.answer_tokens) > self._bounds.tokens:
            raise Paused(
                f"The next request may take {most:,} tokens, and"
                f" {max(self._bounds.tokens - self.tokens, 0):,} of --max-tokens are left."
            )
        try:
            with self._sending(endpoint):
                reply = send(endpoint, system, sent, self._bounds.answer_tokens)
        except VerifyError as error:
            raise VerifyError(self.cleared(error.cause), error.remedy) from None
        reply.text = self.cleared(reply.text)
        if not reply.tokens and reply.ending != "prompt-too-long":
            reply.tokens = estimate + len(reply.text) // _CHARACTERS_A_TOKEN
        return _Exchange(model=endpoint.model, asked=sent[-1]["content"], reply=reply)

    def cleared(self, text: str) -> str:
        """Without credentials, and without the lone surrogates that no file or request can hold."""
        return self._redact(text).encode(errors="replace").decode()


def tokens_in(folder: Path) -> int:
    return sum(load(file, _Exchange).reply.tokens for file in folder.glob("*.json"))
