"""One request, through the provider's own SDK, which retries and waits out rate limits."""

import re
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from pydantic import BaseModel
lazy import anthropic
lazy import openai

from transforms.campaign.model.endpoints import Endpoint
from verifier.errors import VerifyError

_RETRIES = 6
_PATIENCE = 1800  # seconds for an answer; a local model can be that slow
_TOO_LONG = re.compile(r"context[ _](length|size|window|limit)|too (long|large)", re.IGNORECASE)
_AGAIN = "Nothing is lost: `safe-refactor campaign --resume` goes on."

Ending = Literal["complete", "cut-off", "prompt-too-long"]


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class Reply(BaseModel):
    text: str
    ending: Ending
    tokens: int  # in and out; 0 if the server does not say


def send(endpoint: Endpoint, system: str, messages: Sequence[Message], limit: int) -> Reply:
    sdk, ask = (anthropic, _anthropic) if endpoint.provider == "anthropic" else (openai, _openai)
    settings = {
        "api_key": endpoint.key(),
        "base_url": endpoint.url,
        "max_retries": _RETRIES,
        "timeout": sdk.Timeout(_PATIENCE, connect=10),
        # A proxy or a redirect would take the source where the user has not agreed to send it.
        "http_client": sdk.DefaultHttpxClient(trust_env=not endpoint.is_local, follow_redirects=False),
    }
    try:
        return ask(endpoint, settings, system, list(messages), limit)
    except sdk.APIStatusError as error:
        if error.status_code == 413 or (error.status_code == 400 and _TOO_LONG.search(error.message)):
            return Reply(text="", ending="prompt-too-long", tokens=0)
        hints = {401: f"Check {endpoint.key_variable}. ", 404: "Check --model and --base-url. "}
        raise VerifyError(
            f"{endpoint.url} answered with {error.status_code}: {error.message[:500]}",
            hints.get(error.status_code, "") + _AGAIN,
        ) from None
    except sdk.APIConnectionError as error:
        raise VerifyError(f"{endpoint.url} does not answer: {error.__cause__ or error}", _AGAIN) from None
    except sdk.APIError, AttributeError, LookupError, TypeError, ValueError:  # the SDKs pass on any body
        raise VerifyError(
            f"{endpoint.url} does not answer as the {endpoint.provider} API does.",
            f"Check --base-url; for openai it usually ends in /v1. {_AGAIN}",
        ) from None


def _anthropic(endpoint: Endpoint, settings: Any, system: str, messages: Any, limit: int) -> Reply:
    with anthropic.Anthropic(**settings) as client:
        said = client.messages.create(
            model=endpoint.model,
            # The same for every task, and most of a request.
            system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
            messages=messages,
            max_tokens=limit,
        )
    usage = said.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return Reply(
        text="".join(block.text for block in said.content if block.type == "text"),
        ending="cut-off"
        if said.stop_reason in ("max_tokens", "model_context_window_exceeded")
        else "complete",
        tokens=usage.input_tokens + cached + usage.output_tokens,
    )


def _openai(endpoint: Endpoint, settings: Any, system: str, messages: Any, limit: int) -> Reply:
    # OpenAI's own models refuse the older name, and other servers may ignore the newer.
    is_own = endpoint.host.endswith((".openai.com", ".openai.azure.com"))
    with openai.OpenAI(**settings) as client:
        said = client.chat.completions.create(
            model=endpoint.model,
            messages=[{"role": "system", "content": system}, *messages],
            max_completion_tokens=limit if is_own else openai.omit,
            max_tokens=openai.omit if is_own else limit,
        )
    return Reply(
        text=said.choices[0].message.content or "",
        ending="cut-off" if said.choices[0].finish_reason == "length" else "complete",
        tokens=(said.usage and said.usage.total_tokens) or 0,
    )
