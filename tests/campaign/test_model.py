"""The real SDKs against the loopback server, and the reading of what they bring back."""

import json
from contextlib import nullcontext

import pytest

from tests.campaign.server import CutOff, Failure
from tests.campaign.shop import GIVE_UP
from transforms.campaign.answers import WORKING
from transforms.campaign.model.endpoints import DEFAULT_MODEL, Endpoint, choose
from transforms.campaign.model.providers import Reply
from transforms.campaign.model.reading import read
from transforms.campaign.model.recording import Bounds, Model
from transforms.errors import Declined
from verifier.errors import VerifyError

KEY = "made-up-7Hq2Lm9Zx4Vb8Nc1"
SAID = json.dumps(GIVE_UP)


@pytest.fixture(params=["anthropic", "openai"])
def ask(request, server, tmp_path, monkeypatch):
    monkeypatch.setenv(f"{request.param.upper()}_API_KEY", KEY)
    model = Model(
        choose(f"{request.param}:scripted", None, None), tmp_path, Bounds(1, None, 10**6, 100), nullcontext
    )

    def ask(answer, question="Plan."):
        server.script = {"plan": [answer]}
        return model.ask("plan", "Be brief.", [{"role": "user", "content": question}])

    return ask


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("Hello.", ("Hello.", "complete", 100)),
        (CutOff("Hel"), ("Hel", "cut-off", 100)),
        (Failure(429, times=3, then="At last."), ("At last.", "complete", 100)),
        (Failure(503, then="Back."), ("Back.", "complete", 100)),
        (Failure(400, "prompt is too long"), ("", "prompt-too-long", 0)),
    ],
)
def test_a_reply(ask, answer, reply):
    assert tuple(ask(answer).model_dump().values()) == reply


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (Failure(429, times=99), "answered with 429"),
        (Failure(401, f"{KEY} is wrong"), r"\[withheld\] is wrong(.|\n)*Check \w+_API_KEY"),
        (Failure(200), "does not answer as the"),
    ],
)
def test_a_failure_is_told_and_not_recorded(ask, answer, told, tmp_path):
    with pytest.raises(VerifyError, match=told):
        ask(answer)
    assert not list(tmp_path.iterdir())


def test_the_key_goes_in_the_header_and_nowhere_else(ask, server, tmp_path):
    assert ask(f"Yours is {KEY}", question=f"Mine is {KEY}").text == "Yours is [withheld]"
    assert server.heard("plan", 0) == "Mine is [withheld]"
    assert [KEY in each for each in server.keys] == [True]
    assert [KEY in file.read_text() for file in tmp_path.iterdir()] == [False]


@pytest.mark.parametrize(
    "text",
    [
        SAID,
        f"Sure!\n```json\n{SAID}\n```\nUse {{braces}} wisely.",
        f'<think>Perhaps {{"action": "look"}} or {{"a</think>{SAID}',
        f'Perhaps {{"action": "look"}}\n</think>\n\n{SAID}',
        f'Given {{"id": 1}}: {SAID} So: {SAID}',
    ],
)
def test_an_answer_is_found(text):
    assert read(Reply(text=text, ending="complete", tokens=0), WORKING).why == GIVE_UP["why"]


def test_source_keeps_its_tags_fences_and_raw_line_breaks():
    source = "a = '<think>x</think>'\nb = '```'"
    text = f'{{"action": "tests", "files": {{"t.py": "{source}"}}}}'
    assert read(Reply(text=text, ending="complete", tokens=0), WORKING).files == {"t.py": source}


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("I would rename it.", "no JSON object"),
        (f"<think>{SAID}", "no JSON object"),
        (SAID[:-1], "JSON is broken"),
        ('{"a":' * 100_000, "JSON is broken"),
        (SAID + SAID.replace("give-up", "not-needed"), "several different"),
        ('{"action": "run", "command": "make"}', "does not fit the schema"),
        ('{"action": "change", "steps": [{"op": "flatten", "target": "f"}], "verdict": "SAFE"}', "verdict"),
        ('{"action": "give-up", "why": "\\ud800"}', "does not fit the schema"),
    ],
    ids=lambda text: text[:20],
)
def test_an_answer_is_refused(text, told):
    with pytest.raises(Declined, match=told):
        read(Reply(text=text, ending="complete", tokens=0), WORKING)


def test_the_choice_of_model(server, monkeypatch):
    with pytest.raises(VerifyError, match="needs a model"):
        choose(None, None, None)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert choose(None, None, None) == Endpoint(provider="anthropic", model=DEFAULT_MODEL, url=server.url)
    local = choose("qwen:7b", f"{server.url}/v1/", None)
    assert local == Endpoint(provider="openai", model="qwen:7b", url=f"{server.url}/v1")
    assert choose(None, None, local) == local
    assert choose("openai:other", None, local).url == local.url


@pytest.mark.parametrize("url", ["localhost:1", f"http://me:{KEY}@localhost", f"http://localhost/?key={KEY}"])
def test_a_url_that_is_none_or_holds_a_secret_is_refused(url):
    with pytest.raises(VerifyError, match="base URL") as caught:
        choose("m", url, None)
    assert KEY not in str(caught.value)
