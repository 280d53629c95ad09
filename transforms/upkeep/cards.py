"""One short Markdown card a module. Only what stands between a card's two marks is ours to rewrite."""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from transforms.audit.library import without_collection
from transforms.audit.model import CARD_MARK
from transforms.audit.project import Project
from transforms.memory.decisions import Decision, decisions_of
from transforms.upkeep.context_map import Outline, outlines
from transforms.writing import journal
from transforms.writing.journal import File, Record
from transforms.writing.landing import fresh_permissions
from verifier.change.kinds import Edits
from verifier.change.snapshot import writable_path
from verifier.errors import VerifyError
from verifier.names.scopes import Definition, Function
from verifier.names.source import Source
from verifier.opening import open_context
from verifier.options import Options
from verifier.report import markdown

FORMAT = 1
_BEGIN = (
    f"{CARD_MARK}, format {FORMAT}: `safe-refactor docs` rewrites this part. Add your notes below it. -->"
)
_END = "<!-- end of the safe-refactor card -->"
_OURS = re.compile(rf"{CARD_MARK}, format (\d+):.*?{_END}".encode(), re.DOTALL)
_MOST, _WIDEST = 25, 100


def stale_cards(options: Options, folder: str) -> Record:
    """The write that would bring the cards up to date."""
    with open_context(Edits({}), options) as context, without_collection():
        project, root = Project(context, context.comparison.head), context.workspace.original
        home = posixpath.relpath((root / context.project / folder).resolve(), root)
        found = [each for each in outlines(project) if each.purpose or each.api or each.imports]
        uses, cards = Counter(each.name for each in found), dict[str, str]()
        decisions = decisions_of(root)
        for each in found:
            stem = each.name if uses[each.name] == 1 else each.path.removesuffix(".py").replace("/", ".")
            cards[writable_path(f"{home}/{stem}.md", project.snapshot)] = _card(project, each, decisions)
        unreadable = {project.code.locations.name_of(path) for path, e in project.files.items() if e.fault}
    present = (e.relative_to(root).as_posix() for e in (root / home).glob("*.md") if e.stem not in unreadable)
    files: dict[str, tuple[File | None, File | None]] = {}
    for path in sorted({*cards, *present}):
        if (root / path).is_symlink():  # someone's own page stands in for the card
            continue
        before = journal.on_disk(root / path)
        content = _merged(path, before.content if before else b"", cards.get(path))
        if content != (before.content if before else b""):
            files[path] = (
                before,
                File(content, before.permissions if before else fresh_permissions()) if content else None,
            )
    return Record("Refresh the module cards", files)


def _merged(path: str, old: bytes, card: str | None) -> bytes:
    """None stands for a module that is gone. What people wrote stays even then."""
    marks = list(_OURS.finditer(old))
    if not len(marks) == old.count(CARD_MARK.encode()) == old.count(_END.encode()) <= 1:
        raise VerifyError(f"The marks around the card in {path} are damaged.", "Mend them, or remove both.")
    if marks and int(marks[0][1]) > FORMAT:
        raise VerifyError(f"{path} was written by a later version.", "Upgrade verify-diff.")
    if not marks and (card is None or b"\0" in old):
        if card is not None:
            raise VerifyError(f"{path} is not UTF-8.", "Save it as UTF-8.")
        return old
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    head, tail = (
        (old[: marks[0].start()], old[marks[0].end() :]) if marks else (old + newline * bool(old), newline)
    )
    if card is None and not (head + tail).removeprefix(b"\xef\xbb\xbf").strip():
        return b""
    # A docstring that quotes a mark must not become one.
    body = (card or "This module is gone.").replace(
        "safe-refactor card", "safe-refactor\N{NO-BREAK SPACE}card"
    )
    text = f"{_BEGIN}\n{body}\n{_END}"
    return head + text.encode(errors="replace").replace(b"\n", newline) + tail


def _card(project: Project, outline: Outline, decisions: Sequence[Decision]) -> str:
    source = project.code.source(outline.path)
    sections = (
        ("API", [_entry(source, name) for name in outline.api]),
        ("Dependants", [*map(markdown.code, outline.dependants)]),
        ("Tests", [*map(markdown.code, outline.tests)]),
        ("Decisions", [_decision(each) for each in reversed(decisions) if each.path == outline.path]),
    )
    lines = [
        f"# {markdown.code(outline.name)}",
        "",
        f"{markdown.code(outline.path)}: {markdown.text(outline.purpose or 'It has no docstring.')}",
    ]
    return "\n".join([*lines, *(line for title, items in sections for line in _section(title, items))])


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield from ("", f"## {title}", "", *(f"- {each}" for each in items[:_MOST]))
        yield from [f"- and {len(items) - _MOST} more"] * (len(items) > _MOST)


def _entry(source: Source | None, name: str) -> str:
    node = source.definitions.get(name) if source else None
    heading = f"{name}({ast.unparse(node.args)})" if isinstance(node, Function) else name
    heading = (
        f"{name}(...)" if len(heading) > _WIDEST else "class " * isinstance(node, ast.ClassDef) + heading
    )
    docstring = ast.get_docstring(node) or "" if isinstance(node, Definition) else ""
    sentence = re.split(r"(?<=[.!?])\s|\n\n", docstring, maxsplit=1)[0]
    return markdown.code(heading) + f": {markdown.text(' '.join(sentence.split()))}" * bool(sentence)


def _decision(decision: Decision) -> str:
    names = "".join(f", {markdown.code(name)}" for name in decision.names)
    what = f"{markdown.text(decision.transform)} of {markdown.code(decision.target)}{names}"
    pattern = markdown.text(" ".join(decision.pattern.split()))
    return f"{markdown.text(decision.verdict)}: {what}. {pattern}".rstrip()
