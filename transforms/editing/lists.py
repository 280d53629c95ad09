"""Comma-separated lists as they are written: arguments, parameters, imported names and `__all__`."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from transforms.editing.draft import Draft, Span, decoded

_QUOTED = rb"QQQ(?:[^Q\\]++|\\.|Q(?!QQ))*+QQQ|Q(?:[^Q\\]++|\\.)*+Q"
STRING_OR_COMMENT = re.compile(
    b"|".join([rb"#[^\n]*", _QUOTED.replace(b"Q", b'"'), _QUOTED.replace(b"Q", b"'")]), re.DOTALL
)
_TOKEN = re.compile(rb"%b|\\\n|[\w\x80-\xff]+|\S" % STRING_OR_COMMENT.pattern, re.DOTALL)
_REST_OF_LINE = re.compile(rb"[ \t]*(,?)[ \t]*(?:#[^\n]*)?\n")


def tokens(content: bytes, start: int, end: int | None = None) -> Iterator[re.Match[bytes]]:
    """Words, strings and single signs; no comments."""
    found = _TOKEN.finditer(content, start, len(content) if end is None else end)
    return (token for token in found if token[0][:1] not in b"#\\")


class Listing:
    """An item's span takes in the brackets around it, which that of its syntax tree does not."""

    def __init__(self, draft: Draft, path: str, start: int, end: int | None = None) -> None:
        """From `start` to the bracket that closes the list, or else to `end`."""
        self._draft, self._path, self._start = draft, path, start
        self._content = draft.code.content(path)
        self.items: list[Span] = []
        depth, is_new, lambdas = 0, True, 0
        for token in tokens(self._content, start, end):
            sign = token[0]
            if (depth := depth + (sign in b"([{") - (sign in b")]}")) < 0:
                break
            if not depth:
                lambdas += (sign == b"lambda") - (sign == b":" and lambdas > 0)
            if sign == b"," and not (depth or lambdas):
                is_new = True
            else:
                self.items.append((token.start() if is_new else self.items.pop()[0], token.end()))
                is_new = False

    @staticmethod
    def of(draft: Draft, path: str, node: ast.AST) -> Listing:
        """Of a call, a function, an import statement or a literal."""
        source = draft.source(path)
        start, end = source.span(node)
        if isinstance(node, ast.ImportFrom | ast.Import):
            word = next(token for token in tokens(source.content, start) if token[0] == b"import")
            first = next(tokens(source.content, word.end()))
            return Listing(draft, path, first.end() if first[0] == b"(" else first.start(), end)
        if isinstance(node, ast.List | ast.Tuple):
            return Listing(draft, path, start + (source.content[start] in b"(["), end)
        generics: list[ast.AST] = getattr(node, "type_params", [])
        before = [node.func] if isinstance(node, ast.Call) else generics[-1:]
        start = source.span(before[0])[1] if before else start
        return Listing(draft, path, next(t.end() for t in tokens(source.content, start) if t[0] == b"("))

    @property
    def separator(self) -> str:
        return f",\n{self._indent}" if self._has_a_line_each else ", "

    def edit(self, changes: Mapping[int, str | None], extra: Sequence[str] = ()) -> None:
        """Replaces items by their number, removes those given None, and adds `extra` at the end."""
        kept = [number for number in range(len(self.items)) if changes.get(number, "") is not None]
        for number, text in changes.items():
            if text is not None:
                self._draft.replace(self._path, self.items[number], text)
        if self._has_a_line_each:
            self._edit_lines(kept, extra)
        else:
            self._edit_inline(kept, extra)

    def become(self, texts: Sequence[str]) -> None:
        """Comments and line breaks stay where they are."""
        slots = range(len(self.items))
        self.edit({n: texts[n] if n < len(texts) else None for n in slots}, texts[len(slots) :])

    def _edit_lines(self, kept: list[int], extra: Sequence[str]) -> None:
        for number, (start, end) in enumerate(self.items):
            rest = _REST_OF_LINE.match(self._content, end)
            assert rest
            if number not in kept:
                self._draft.replace(self._path, (self._line_start(start), rest.end()), "")
            elif extra and not rest[1]:
                self._draft.insert(self._path, end, ",")
            if extra and number == len(self.items) - 1:
                self._draft.insert(self._path, rest.end(), "".join(f"{self._indent}{e},\n" for e in extra))

    def _edit_inline(self, kept: list[int], extra: Sequence[str]) -> None:
        items, last = self.items, max(kept, default=-1)
        for number in sorted({*range(last)} - {*kept}):
            self._draft.replace(self._path, (items[number][0], items[number + 1][0]), "")
        if kept:
            if extra or last < len(items) - 1:
                self._draft.replace(self._path, (items[last][1], items[-1][1]), ", ".join(["", *extra]))
        elif items:
            comma = re.compile(rb"\s*,").match(self._content, items[-1][1])
            end = comma.end() if comma and not extra else items[-1][1]
            self._draft.replace(self._path, (items[0][0], end), ", ".join(extra))
        else:
            self._draft.insert(self._path, self._start, ", ".join(extra))

    @property
    def _has_a_line_each(self) -> bool:
        content = self._content
        ends = [_REST_OF_LINE.match(content, end) for _, end in self.items]
        starts = (content[self._line_start(start) : start].strip() for start, _ in self.items)
        return bool(ends) and all(ends) and not any(starts)

    @property
    def _indent(self) -> str:
        return decoded(self._content[self._line_start(start := self.items[0][0]) : start])

    def _line_start(self, offset: int) -> int:
        return self._content.rfind(b"\n", 0, offset) + 1
