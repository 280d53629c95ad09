"""The pages in `codes/`: a title, a one-sentence summary, then what it means and what to do."""

import difflib
from pathlib import Path

from verifier.errors import VerifyError

_PAGES = Path(__file__).with_name("codes")


def known_codes() -> list[str]:
    return sorted(path.stem for path in _PAGES.glob("*.md"))


def checked_code(code: str) -> str:
    codes = known_codes()
    if code not in codes:
        nearest = difflib.get_close_matches(code, codes, n=1, cutoff=0)[0]
        raise VerifyError(
            f"There is no finding code {code!r}; the nearest is {nearest!r}.",
            "`verify-diff explain` lists them all.",
        )
    return code


def page(code: str) -> str:
    return (_PAGES / f"{checked_code(code)}.md").read_text("utf-8")


def summary(code: str) -> str:
    return " ".join(page(code).split("\n\n")[1].split())
