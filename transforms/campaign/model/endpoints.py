"""Which model is asked, and where."""

import os
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from verifier.errors import VerifyError

Provider = Literal["anthropic", "openai"]

DEFAULT_MODEL = "claude-sonnet-5-6"
_PROVIDERS: dict[str, Provider] = {"anthropic": "anthropic", "openai": "openai"}
_OWN_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


class Endpoint(BaseModel, frozen=True):
    provider: Provider
    model: str
    url: str

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def key_variable(self) -> str:
        return f"{self.provider.upper()}_API_KEY"

    def key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise VerifyError(f"{self.key_variable} holds characters that no key has.", "Copy the key again.")
        if not key and self.url == _OWN_URLS[self.provider]:
            raise VerifyError(f"{self.key_variable} is not set.", "Set it, or name a server with --base-url.")
        return key or "none"  # a server of one's own seldom wants one, but the SDKs do


def choose(model: str | None, url: str | None, earlier: Endpoint | None) -> Endpoint:
    """What is not given stays as it was, so that resuming in another shell sends nothing elsewhere."""
    if not model and earlier:
        provider, name = earlier.provider, earlier.model
    elif not model and (url or not os.environ.get("ANTHROPIC_API_KEY")):
        raise VerifyError(
            "A campaign needs a model.",
            "Set ANTHROPIC_API_KEY, or pass --model openai:NAME, with --base-url for a server of your own.",
        )
    else:
        provider, name = _provider_and_name(model or DEFAULT_MODEL)
    kept = earlier.url if earlier and earlier.provider == provider else None
    url = url or kept or os.environ.get(f"{provider.upper()}_BASE_URL") or _OWN_URLS[provider]
    return Endpoint(provider=provider, model=name, url=_checked(url))


def _provider_and_name(model: str) -> tuple[Provider, str]:
    prefix, _, name = model.partition(":")
    if prefix not in _PROVIDERS:
        return "anthropic" if model.startswith("claude-") else "openai", model
    if not name:
        raise VerifyError(f"{model!r} names no model.", f"Write {prefix}:NAME.")
    return _PROVIDERS[prefix], name


def _checked(url: str) -> str:
    """It is saved and shown, so it must hold no secret, and is not quoted if it may."""
    try:
        parts = urlsplit(url)
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_plain = False
    if not is_plain or any(mark in url for mark in "@?#"):
        raise VerifyError(
            "The base URL is not of the form http[s]://HOST[:PORT][/PATH].",
            "Write it like http://localhost:11434/v1. A key belongs in the environment.",
        )
    return url.rstrip("/")
