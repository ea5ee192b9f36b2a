"""Turns texts into unit vectors, with an ONNX model from the Hugging Face cache."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 512
CACHED_OPTIONS = 4096

Vector = NDArray[np.float32]


class TooLongError(ValueError):
    """The model cannot read the whole text, and an answer about a part could be wrong."""


def model_folder(model: str, *, download: bool) -> Path:
    """Finds a model's tokenizer and weights. The folder is named after their revision."""
    folder = Path(hf_hub_download(model, "tokenizer.json", local_files_only=not download)).parent
    hf_hub_download(model, "onnx/model.onnx", revision=folder.name, local_files_only=not download)
    return folder


def unit(vector: Vector) -> Vector:
    return (vector / np.linalg.norm(vector)).astype(np.float32)


class Encoder:
    """One model's weights. It never downloads, and is safe to share between threads."""

    def __init__(self, model: str) -> None:
        folder = model_folder(model, download=False)
        self.version = f"{model}@{folder.name}"
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1  # texts are short, and calls already run side by side
        self._session = onnxruntime.InferenceSession(folder / "onnx/model.onnx", settings, ["CPUExecutionProvider"])
        self.embed_option = lru_cache(CACHED_OPTIONS)(self.embed)

    def embed(self, text: str) -> Vector:
        """Gives the mean of the text's token vectors. Underscores, as in card_declined, are read as spaces."""
        ids = np.array([self._tokenizer.encode(text.replace("_", " ")).ids], dtype=np.int64)
        if ids.size > MAX_TOKENS:
            raise TooLongError(f"a text has {ids.size} tokens, and the model reads {MAX_TOKENS}")
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()})[0]
        return unit(tokens[0].mean(axis=0))
