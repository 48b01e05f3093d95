"""A local ONNX sentence-embedding model, from the extra `semantic`."""

import os
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from agent_toolkit.errors import ToolkitError, missing_extra
from agent_toolkit.system.files import read_text, replace_files
from agent_toolkit.system.user import cache_folder

try:
    import numpy as np
    import onnxruntime
    import tokenizers
except ImportError as error:
    raise missing_extra("--semantic", "semantic") from error

MAX_TOKENS = 256
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")

Vector = np.ndarray[Any, np.dtype[np.float32]]


class DownloadError(ToolkitError):
    """The model is not on this machine, and cannot be fetched."""


class Embedder:
    """`model` is a folder, or a name on the Hugging Face hub that is downloaded once."""

    def __init__(self, model: str) -> None:
        self.weights = _find(model, _WEIGHTS)
        vocabulary = _find(model, ("tokenizer.json",))
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(vocabulary).compile()
            self._session = onnxruntime.InferenceSession(self.weights)
        except Exception as error:  # Neither library has a narrower base class.
            raise ToolkitError(f"cannot load the embedding model {model}: {error}") from None
        self._inputs = [each.name for each in self._session.get_inputs()]

    def tokenize(self, text: str) -> list[int]:
        cut = tokenizers.Truncation(MAX_TOKENS)
        return self._tokenizer.encode(text[: MAX_TOKENS * 12], padding=None, truncation=cut).ids

    def embed(self, text: str) -> Vector:
        """One text at a time: a quantized model's output depends on what shares its batch."""
        ids = np.array([self.tokenize(text)], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        pooled = np.atleast_2d(tokens).mean(axis=0)
        vector: Vector = pooled / np.linalg.norm(pooled)
        return vector


def _find(model: str, names: tuple[str, ...]) -> str:
    folder = os.path.expanduser(model)
    # Only an absolute path is a folder, so that a catalog cannot stand in for a model's name.
    if os.path.isabs(folder):
        for name in names:
            if os.path.isfile(path := os.path.join(folder, name)):
                return path
        raise ToolkitError(f"the embedding model folder {model} has no {names[-1]}")
    # Importing the hub's client takes longer than all the rest, so its answer is kept.
    note = os.path.join(cache_folder(), "models", quote(f"{model}/{names[-1]}", safe=""))
    with suppress(OSError):
        path = read_text(note)
        if os.path.isfile(path):
            return path
    path = _download(model, names)
    with suppress(ToolkitError):
        replace_files({note: path.encode()})
    return path


def _download(model: str, names: tuple[str, ...]) -> str:
    import huggingface_hub

    failure: Exception | None = None
    for offline in (True, False):
        for name in names:
            try:
                return str(huggingface_hub.hf_hub_download(model, name, local_files_only=offline))
            except Exception as error:  # The hub client passes on its HTTP library's errors.
                failure = error
    raise DownloadError(
        f"cannot get the embedding model {model} ({type(failure).__name__}); connect once, or set "
        "embedding_model to the absolute path of a folder with model.onnx and tokenizer.json"
    )
