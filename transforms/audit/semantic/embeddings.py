"""Turns code into vectors, with an ONNX model on this machine or through an endpoint."""

import os
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
lazy import huggingface_hub
lazy import openai
lazy import tokenizers
lazy from onnx.reference import ReferenceEvaluator
lazy from onnx.reference.op_run import OpRun

from transforms.audit.semantic import Model
from verifier.errors import VerifyError

KEY_VARIABLE = "SAFE_REFACTOR_EMBEDDINGS_KEY"  # its own, so that no other service's key goes to this one
_TOKENS, _CHARACTERS, _BATCH = 256, 2000, 64


def embed(model: Model, texts: Sequence[str]) -> Iterator[Sequence[float]]:
    return _remote(model, texts) if model.url else _local(model.name, texts)


def _remote(model: Model, texts: Sequence[str]) -> Iterator[Sequence[float]]:
    is_local = urlsplit(model.url).hostname in ("localhost", "127.0.0.1", "::1")
    transport = openai.DefaultHttpxClient(trust_env=not is_local, follow_redirects=False)
    key = os.environ.get(KEY_VARIABLE) or "none"
    try:
        with openai.OpenAI(api_key=key, base_url=model.url, http_client=transport) as client:
            for batch in batched((text[:_CHARACTERS] for text in texts), _BATCH, strict=False):
                answer = client.embeddings.create(
                    model=model.name, input=list(batch), encoding_format="float"
                )
                by_index = {each.index: each.embedding for each in answer.data}
                yield from [by_index[number] for number in range(len(batch))]
    except (openai.APIError, AttributeError, LookupError, TypeError, ValueError) as error:
        said = str(error).replace(key, "***")[:300]
        raise VerifyError(
            f"{model.url} gave no embeddings: {said}", f"Check the address, the model and {KEY_VARIABLE}."
        ) from None


def _local(name: str, texts: Sequence[str]) -> Iterator[Sequence[float]]:
    # onnx's own evaluator, since onnxruntime has no build for Python 3.15.
    class Erf(OpRun):
        """The evaluator's own works one number at a time, and would take three quarters of the run."""

        def _run(self, x: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
            return (np.tanh(x * (1.1283792 + 0.1009109 * x * x)),)

    try:
        source: Any = tokenizers.Tokenizer.from_file(_file(name, "tokenizer.json"))
        source.truncation, source.padding = tokenizers.Truncation(max_length=_TOKENS), None
        network: Any = ReferenceEvaluator(_file(name, "onnx/model.onnx"), new_ops=[Erf])
    except Exception as error:  # the hub, the tokenizer and protobuf share no base for their errors
        raise _unloadable(name, error) from None
    tokenizer = source.compile()
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        yield network.run(None, {key: inputs[key] for key in network.input_names})[0][0].mean(0)


def _unloadable(name: str, error: Exception) -> VerifyError:
    remedy = "Name a model on the hub, or a folder, that has tokenizer.json and onnx/model.onnx."
    if not Path(name).is_absolute() and (settings := sorted(e for e in os.environ if e.startswith("HF_"))):
        remedy += f" If it is one, check the network and the hub's settings: {', '.join(settings)}."
    said = str(error).strip().partition("\n")[0]
    return VerifyError(f"Cannot load the model {name}: {type(error).__name__}: {said}", remedy)


def _file(name: str, file: str) -> str:
    if Path(name).is_absolute():
        return str(Path(name, file))
    return huggingface_hub.hf_hub_download(name, file)  # pyright: ignore[reportUnknownMemberType]
