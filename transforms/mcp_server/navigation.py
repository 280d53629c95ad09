"""The tools that read: definitions, references, types and diagnostics."""

import os
import threading
import tokenize
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from transforms.mcp_server.language_server import LanguageServer
from verifier.change.disk import Disk
from verifier.change.git import git_records
from verifier.change.kinds import Edits
from verifier.change.location import locate
from verifier.errors import VerifyError
from verifier.gates.analysers.pyright import language_server
from verifier.opening import open_context
from verifier.options import Options

File = Annotated[str, Field(description="A path from the project's root.")]
Number = Annotated[int, Field(ge=1, description="Counted from one.")]

_SETTINGS = ("pyrightconfig.json", "pyproject.toml")
_SEVERITIES = {1: "error", 2: "warning", 3: "information"}
_MOST = 200


class Place(BaseModel):
    path: str
    line: int
    column: int
    text: str


class Places(BaseModel):
    total: int
    places: list[Place] = Field(description=f"At most {_MOST}, from `start` on.")


class Navigator:
    def __init__(self, options: Options) -> None:
        self._options, self._root = options, options.repo.resolve()
        self._is_git = locate(self._root).is_git
        self._lock = threading.Lock()
        self._server: LanguageServer | None = None
        self._seen: dict[str, tuple[int, int]] = {}

    def get_definition(self, path: File, line: Number, column: Number) -> Places:
        """Find where the name at this place is defined."""
        return self._places(self._ask("definition", path, line, column))

    def get_references(self, path: File, line: Number, column: Number, start: Number = 1) -> Places:
        """Find every use of the name at this place, and its definition."""
        return self._places(
            self._ask("references", path, line, column, context={"includeDeclaration": True}), start
        )

    def get_hover_info(self, path: File, line: Number, column: Number) -> str:
        """Give the type and the documentation of the name at this place."""
        answer = self._ask("hover", path, line, column)
        return answer["contents"]["value"] if answer else "There is no name there."

    def get_diagnostics(self, path: File, start: Number = 1) -> Places:
        """List what pyright finds wrong in a file."""
        items = [
            each for each in self._ask("diagnostic", path)["items"] if each.get("severity") in _SEVERITIES
        ]
        uri = (self._root / path).as_uri()
        told = [
            {**each, "uri": uri, "text": f"{_SEVERITIES[each['severity']]}: {each['message']}"}
            for each in items
        ]
        return self._places(told, start)

    def close(self) -> None:
        if self._server:
            self._server.close()

    def _ask(self, question: str, path: str, line: int = 0, column: int = 0, **more: Any) -> Any:
        file = (self._root / path.replace("\0", "\\0")).resolve()
        if not (file.is_relative_to(self._root) and file.suffix in (".py", ".pyi") and file.is_file()):
            raise ToolError(f"{path!r} is no Python file within {self._root}.")
        text = _read(file)
        if line > len(lines := text.split("\n")):
            raise ToolError(f"{path} has only {len(lines)} lines.")
        if line:
            units = len(lines[line - 1][: column - 1].encode("utf-16-le")) // 2
            more["position"] = {"line": line - 1, "character": units}
        try:
            with self._lock:
                server = self._current()
                if not server.has(file):
                    server.tell(file, text)
                return server.ask(f"textDocument/{question}", textDocument={"uri": file.as_uri()}, **more)
        except VerifyError as error:
            raise ToolError(str(error)) from None

    def _current(self) -> LanguageServer:
        """Edited files are sent to it. New files or settings take a new one, whose listing we can await."""
        now = self._stamps()
        edited = [path for path in now if now[path] != self._seen.get(path)]
        is_same = now.keys() == self._seen.keys() and not any(path.endswith(_SETTINGS) for path in edited)
        if self._server and self._server.is_alive and is_same:
            for path in edited:
                self._server.tell(self._root / path, _read(self._root / path))
        else:
            self.close()
            with open_context(Edits({}), self._options) as context:
                self._server = LanguageServer(language_server(), self._root, context.interpreter.executable)
        self._seen = now
        return self._server

    def _stamps(self) -> dict[str, tuple[int, int]]:
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = git_records(*listing, cwd=self._root) if self._is_git else Disk(self._root).walk("")
        stamps: dict[str, tuple[int, int]] = {}
        for path in (each for each in paths if each.endswith((".py", ".pyi", *_SETTINGS))):
            try:
                status = os.stat(f"{self._root}/{path}")
            except OSError:
                continue
            stamps[path] = status.st_ctime_ns, status.st_size
        return stamps

    def _places(self, found: list[Any] | None, start: int = 1) -> Places:
        found = sorted(found or [], key=lambda each: (each["uri"], each["range"]["start"]["line"]))
        shown = [(Path(url2pathname(urlparse(str(e["uri"])).path)), e) for e in found[start - 1 :][:_MOST]]
        texts = {file: _read(file).split("\n") for file in {file for file, _ in shown}}
        places: list[Place] = []
        for file, each in shown:
            line, units = each["range"]["start"]["line"], each["range"]["start"]["character"]
            text = "".join(texts[file][line : line + 1])
            column = len(text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "replace")) + 1
            path = file.relative_to(self._root) if file.is_relative_to(self._root) else file
            places.append(
                Place(
                    path=str(path), line=line + 1, column=column, text=each.get("text") or text.strip()[:200]
                )
            )
        return Places(total=len(found), places=places)


def _read(file: Path) -> str:
    try:
        with tokenize.open(file) as stream:
            return stream.read()
    except OSError, SyntaxError, UnicodeError:
        return ""  # as good as gone, to Python too
