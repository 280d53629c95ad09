"""A pyright language server that stays running, and answers only for the tree as it is now."""

import itertools
import json
import os
import re
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from verifier.errors import VerifyError

_PATIENCE = 120  # seconds
_HAS_LISTED = re.compile(r"Found \d+ source file|No source files found")


class LanguageServer:
    """It ends when its input does, so it cannot outlive this process."""

    def __init__(self, command: list[str | Path], root: Path, python: Path) -> None:
        self._settings = {"python": {"pythonPath": str(python)}}
        self._numbers, self._sending = itertools.count(1), threading.Lock()
        self._waiting: dict[int, Future[Any]] = {}
        self._listed = Future[None]()
        self._versions: dict[Path, int] = {}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [*command, "--stdio"], cwd=root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()
        capabilities = {
            "workspace": {"configuration": True},
            # With this it checks a file only when asked, and never keeps a question waiting.
            "textDocument": {"diagnostic": {"dynamicRegistration": True}},
        }
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.ask("initialize", processId=os.getpid(), workspaceFolders=folders, capabilities=capabilities)
        self._send(method="initialized", params={})
        self._send(method="workspace/didChangeConfiguration", params={"settings": None})
        # Until it has listed the project's files, it gives partial answers without saying so.
        self._result(self._listed)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, method: str, **params: Any) -> Any:
        number = next(self._numbers)
        self._waiting[number] = answer = Future[Any]()
        self._send(id=number, method=method, params=params)
        return self._result(answer)

    def has(self, file: Path) -> bool:
        return file in self._versions

    def tell(self, file: Path, text: str) -> None:
        """Later questions are answered for this text."""
        self._versions[file] = version = self._versions.get(file, 0) + 1
        document = {"uri": file.as_uri(), "version": version}
        if version == 1:
            self._send(
                method="textDocument/didOpen",
                params={"textDocument": {**document, "languageId": "python", "text": text}},
            )
        else:
            self._send(
                method="textDocument/didChange",
                params={"textDocument": document, "contentChanges": [{"text": text}]},
            )

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _result(self, future: Future[Any]) -> Any:
        try:
            return future.result(_PATIENCE)
        except TimeoutError:
            self.close()
            raise VerifyError(f"pyright gave no answer in {_PATIENCE} seconds.", "Ask again.") from None

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self._process.stdin
        with self._sending, suppress(BrokenPipeError):  # the listener reports its end
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self._process.stdin.flush()

    def _listen(self, stream: IO[bytes]) -> None:
        while header := stream.readline():
            stream.readline()
            with suppress(ValueError):
                self._receive(json.loads(stream.read(int(header.partition(b":")[2]))))
        for future in [self._listed, *self._waiting.values()]:
            if not future.done():
                future.set_exception(VerifyError("pyright ended without an answer.", "Ask again."))

    def _receive(self, message: Any) -> None:
        method, params = message.get("method"), message.get("params")
        if method and "id" in message:
            items: list[Any] = params["items"] if method == "workspace/configuration" else []
            self._send(
                id=message["id"], result=[self._settings.get(each["section"]) for each in items] or None
            )
        elif method == "window/logMessage":
            if _HAS_LISTED.search(params["message"]) and not self._listed.done():
                self._listed.set_result(None)
        elif future := self._waiting.pop(message.get("id"), None):
            if error := message.get("error"):
                future.set_exception(VerifyError(f"pyright refused: {error['message']}.", "Ask again."))
            else:
                future.set_result(message.get("result"))
