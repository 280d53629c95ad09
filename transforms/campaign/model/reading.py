"""Finds the one JSON object in a reply, among reasoning, fences and chat."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import TypeAdapter, ValidationError

from transforms.campaign.model.providers import Reply
from transforms.errors import Declined

_FAULTS_TOLD = 5
_TAGS = "think|thinking|reasoning|thought"
# Only at the start, since code in an answer may hold such tags. Some templates supply the opening one.
_REASONING = re.compile(
    rf"\A(?:\s*<({_TAGS})>.*?(?:</\1>|\Z)|.*?^</(?:{_TAGS})>)+", re.DOTALL | re.MULTILINE | re.IGNORECASE
)
_OPENING = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks in source
_FORM = "Answer with one JSON object that fits the schema."


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", text).strip()


def read[T](reply: Reply, kinds: TypeAdapter[T]) -> T:
    if reply.ending == "cut-off":
        raise Declined("The answer was cut off at its token limit.", "Give a shorter one.")
    try:
        objects = list(_objects(without_reasoning(reply.text)))
        answers = [each for each in objects if "action" in each] or objects
        if not answers:
            raise Declined("The answer holds no JSON object.", _FORM)
        if any(each != answers[0] for each in answers):
            raise Declined("The answer holds several different JSON objects.", _FORM)
        return kinds.validate_json(json.dumps(answers[0]))
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:_FAULTS_TOLD]
        )
        told = "; ".join(fault.removeprefix(": ") for fault in faults)
        raise Declined(f"The answer does not fit the schema: {told}.", _FORM) from None
    except (ValueError, RecursionError) as error:
        raise Declined(f"The answer's JSON is broken: {error}.", _FORM) from None


def _objects(text: str) -> Iterator[dict[str, Any]]:
    at = 0
    while opening := _OPENING.search(text, at):
        found, at = _DECODER.raw_decode(text, opening.start())
        yield found
