"""Answers a decision's questions by how near each option is to the state."""

from typing import NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from minilm.encoder import Encoder, Vector, unit

# Both come from fit.py. Undecided competes as an option whose similarity is always UNDECIDED_SIMILARITY.
TEMPERATURE = 0.045
UNDECIDED_SIMILARITY = 0.34


class Question(TypedDict):
    choice: bool
    options: list[str]
    match: str


class Answer(TypedDict):
    index: int | None
    probability: float
    probabilities: NotRequired[list[float]]


def answer(encoder: Encoder, state: object, question: Question) -> Answer:
    """Similarity says nothing of truth, so a statement is undecided, as is a choice with nothing to read."""
    texts = {" ".join(values(state)).strip(), question["match"].strip()} - {""}
    if not (question["choice"] and question["options"] and texts):
        return {"index": None, "probability": 1.0}
    shares = distribution(similarities(encoder, texts, question["options"]), TEMPERATURE, UNDECIDED_SIMILARITY)
    best = int(shares.argmax())
    return {
        "index": best if best < len(question["options"]) else None,
        "probability": float(shares[best]),
        "probabilities": shares[:-1].tolist(),
    }


def values(state: object) -> list[str]:
    """Lists the values in any JSON, without its keys."""
    match state:
        case None:
            return []
        case dict():
            return values(list(state.values()))
        case list():
            return [text for item in state for text in values(item)]
        case _:
            return [str(state)]


def similarities(encoder: Encoder, texts: set[str], options: list[str]) -> Vector:
    """Gives each option's cosine with the texts, which weigh the same whatever their lengths."""
    subject = unit(np.sum([encoder.embed(text) for text in texts], axis=0))
    return np.stack([encoder.embed_option(option) for option in options]) @ subject


def distribution(cosines: Vector, temperature: float, undecided_similarity: float) -> NDArray[np.float64]:
    """Gives a probability for each option, and last for undecided."""
    weights: NDArray[np.float64] = np.exp(np.append(cosines.astype(np.float64), undecided_similarity) / temperature)
    return weights / float(weights.sum())
