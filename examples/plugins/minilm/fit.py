"""Prints the constants of minilm/decide.py that give the least log loss on CLINC150's training rows.

Usage: python fit.py data_full.json
"""

import json
import sys
from itertools import product
from pathlib import Path

import numpy as np

from minilm.decide import distribution, similarities
from minilm.encoder import DEFAULT_MODEL, Encoder

data = json.loads(Path(sys.argv[1]).read_text())
intents = sorted({intent for _, intent in data["train"]})
rows = data["train"][::25] + data["oos_train"]  # four of each intent, so that out-of-scope rows carry weight
encoder = Encoder(DEFAULT_MODEL)
cases = [(similarities(encoder, {text}, intents), [*intents, "oos"].index(intent)) for text, intent in rows]


def log_loss(constants: tuple[float, float]) -> float:
    return -float(np.mean([np.log(distribution(cosines, *constants)[right]) for cosines, right in cases]))


best = min(product([n / 200 for n in range(4, 21)], [n / 50 for n in range(10, 31)]), key=log_loss)
print(f"TEMPERATURE = {best[0]}\nUNDECIDED_SIMILARITY = {best[1]}")
