"""Functions that depend on much that their signature does not show."""

import re
from collections.abc import Iterator

from transforms.audit.graph import Node
from transforms.audit.model import Code, Confidence, Finding
from transforms.audit.project import Project
from transforms.audit.scan.facts import Kind
from transforms.specs import ExtractFunction

_OUTSIDE = {
    "files": r"builtins\.open|io\.open|shutil\..*|tempfile\..*|glob\.i?glob"
    r"|os\.(open|remove|unlink|rename|replace|mkdir|makedirs|rmdir|listdir|scandir|walk|chdir|chmod)",
    "the terminal": r"builtins\.(print|input)|sys\.std(in|out|err)\b.*",
    "the environment": r"os\.(environ|getenv|putenv)\b.*|sys\.argv.*",
    "other programs": r"subprocess\.(run|call|check_\w+|Popen)|os\.(system|popen|fork|exec\w+)",
    "the network": r"(requests|httpx)\.(get|post|put|patch|delete|head|request|\w*Client|Session)|boto3\..*"
    r"|socket\.(socket|create_\w+|get\w+)|urllib\.request\.url\w+|aiohttp\.ClientSession|http\.client\.HTTPS?Connection",
    "mail": r"(smtplib|imaplib)\.\w*(SMTP|IMAP4)(_SSL)?|django\.core\.mail\..*",
    "a database": r"(sqlite3|psycopg2?|pymysql|MySQLdb|asyncpg)\.connect|redis\.(Redis|from_url)"
    r"|pymongo\.MongoClient|sqlalchemy\.create_engine",
    "the clock": r"time\.(time|sleep|monotonic)|datetime\.\w+\.(now|utcnow|today)",
    "chance": r"random\.[a-z]\w*|uuid\.uuid[14]|secrets\.\w+",
}
_ANY_OUTSIDE = re.compile("|".join(f"(?P<_{n}>{pattern})" for n, pattern in enumerate(_OUTSIDE.values())))
_TOO_MANY = 3  # kinds; a global that the function itself changes counts twice


def find(project: Project) -> Iterator[Finding]:
    for path, facts in project.sources():
        nodes = project.graph.nodes[path]
        functions = [node for node in nodes.values() if node.facts.kind in (Kind.FUNCTION, Kind.METHOD)]
        changed = {name for node in functions for name in node.facts.changes if name in nodes}
        state = {name for name in changed if nodes[name].facts.kind is Kind.VARIABLE}
        for measure in facts.measures:
            node = nodes[measure.name]
            found = dependencies(project, node, state)
            is_entry = facts.is_script and node.word == "main"  # where all that belongs
            if len(found) + bool(node.facts.changes & state) >= _TOO_MANY and not is_entry:
                piece = measure.piece and "{}:{}-{}".format(project.address(path), *measure.piece)
                yield Finding(
                    Code.HIDDEN_DEPENDENCY,
                    path,
                    measure.line,
                    measure.name,
                    f"`{measure.name}` depends on {', '.join(found)}",
                    "; ".join(f"{kind}: {', '.join(names)}" for kind, names in found.items()),
                    3 * len(found),
                    "Extract its logic from its effects, and pass in what it needs.",
                    (ExtractFunction(target=piece, name=f"_{node.word.strip('_')}_part"),) if piece else (),
                    confidence=Confidence.MEDIUM,
                )


def dependencies(project: Project, node: Node, state: set[str]) -> dict[str, list[str]]:
    """`state` are the globals of its file that some function changes."""
    facts, found = project.files[node.path], dict[str, list[str]]()
    for name in project.graph.links(node).foreign:
        if match := _ANY_OUTSIDE.fullmatch(name):
            kind = [*_OUTSIDE][int(str(match.lastgroup)[1:])]
            found.setdefault(kind, []).append(name.removeprefix("builtins."))
    if read := sorted(state & {chain.partition(".")[0] for chain in node.facts.chains}):
        found["global state"] = read
    if late := [e.module or e.member for e in facts.imports if facts.definitions[e.owner] is node.facts]:
        found["late imports"] = [*dict.fromkeys(late)]
    return found
