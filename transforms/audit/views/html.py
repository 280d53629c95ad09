"""One self-contained page: hot spots, the module graph and the findings."""

from collections import Counter
from pathlib import Path

from transforms.audit.model import MEANINGS, Audit, Finding
from transforms.audit.views.drawing import module_graph
from transforms.audit.views.phrases import command, headline, place
from verifier.report.markup import Markup, page, prose, tag

_STYLE = Path(__file__).with_name("page.css")
_HOT_SPOTS = 10


def render(audit: Audit) -> str:
    name, scores = Path(audit.root).name, Counter[str]()
    for finding in audit.findings:
        scores[finding.path] += round(finding.score)
    body = tag(
        "main",
        tag("h1", f"What is worth refactoring in {name}"),
        *(tag("p.quiet", sentence) for sentence in (headline(audit), *audit.notes)),
        *([tag("h2", "Hot spots"), _hot_spots(audit, scores)] if scores else []),
        tag("h2", "Modules"),
        tag(
            "p.quiet",
            "Imports go downwards. Redder is hotter, and a dashed line is part of a cycle.",
        ),
        tag("div.graph", module_graph(audit.modules, scores)),
        *([tag("h2", "Findings")] if audit.findings else []),
        *(_card(rank, finding) for rank, finding in enumerate(audit.findings, 1)),
    )
    return page(f"{name} - safe-refactor audit", body, _STYLE.read_text("utf-8"))


def _hot_spots(audit: Audit, scores: Counter[str]) -> Markup:
    modules, most = {each.path: each for each in audit.modules}, max(*scores.values(), 1)
    rows = [tag("tr", *(tag("th", each) for each in ("File", "Lines", "Complexity", "Commits", "Score", "")))]
    for path, score in scores.most_common(_HOT_SPOTS):
        first = next(rank for rank, each in enumerate(audit.findings, 1) if each.path == path)
        figures = (m.lines, m.complexity, m.commits) if (m := modules.get(path)) else ("", "", "")
        rows.append(
            tag(
                "tr",
                tag("td", tag("a", tag("code", path), href=f"#finding-{first}")),
                *(tag("td.number", str(each)) for each in (*figures, score)),
                tag("td.bar", tag("div", style=f"width: {score / most:.0%}")),
            )
        )
    return tag("table.spots", *rows)


def _card(rank: int, finding: Finding) -> Markup:
    places = [place(finding), *(f"{each.path}:{each.line}" for each in finding.others)]
    parts = (
        ("Where", tag("code", "\n".join(places))),
        ("Why", prose(f"{finding.reason} ({finding.confidence} confidence)")),
        ("Do", tag("span", prose(finding.advice), *(tag("pre", command(step)) for step in finding.steps))),
    )
    code = tag("span.code", finding.code, title=MEANINGS[finding.code])
    return tag(
        f"article.{finding.confidence}",
        tag("h3", f"{rank}. ", code, " ", prose(finding.message)),
        tag("dl", *(tag("div", tag("dt", term), tag("dd", text)) for term, text in parts)),
        id=f"finding-{rank}",
    )
