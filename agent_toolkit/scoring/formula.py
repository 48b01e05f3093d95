"""The arithmetic of the `full` scorer.

It uses only operators, so benchmarks/fit.py can run these same functions over whole arrays.
"""

from collections.abc import Mapping, Sequence
from math import e

Constants = Mapping[str, float]
FIELDS = ("name", "description", "labels", "usage", "body")
_USUAL_LENGTH = {"name": 3, "description": 35, "labels": 12, "body": 900}
_SHORTEST_BODY = 150  # A stub's few words must not count as if they were its whole subject.


def sigmoid(value: float) -> float:
    return float(1 / (1 + e ** -max(value, -50)))


def logit(weights: Constants, features: Mapping[str, float]) -> float:
    return weights["bias"] + sum(weights[name] * value for name, value in features.items())


def term_weight(
    c: Constants, idf: float, commonness: float, count: float, position: float
) -> float:
    """How much a term of the task tells: more if rare, repeated or early."""
    rarity = (idf + c["english_rarity"] * (7.5 - commonness)) ** c["weight_power"]
    everyday = 1 + e ** (c["too_common_slope"] * (commonness - c["too_common"]))
    emphasis = count ** c["repeated"] * (1 + c["early"] * e ** (-position / 10))
    weight: float = rarity / everyday * emphasis
    return weight


def field_scales(c: Constants, lengths: Sequence[float]) -> list[float]:
    """What one occurrence is worth in each field. It is worth less in a long one."""
    scales = []
    for field, length in zip(FIELDS, lengths, strict=True):
        if field == "body":
            length = (length + _SHORTEST_BODY + abs(length - _SHORTEST_BODY)) / 2  # The larger.
        pull = c.get(f"{field}_length", 0)
        scales.append(c[field] / (1 - pull + pull * length / _USUAL_LENGTH.get(field, 1)))
    return scales


def impact(c: Constants, name: float, summary: float, body: float) -> float:
    """BM25F over the scaled counts, plus a little for the name and the summary on their own."""
    k, total = c["saturation"], name + summary + body
    return (
        total / (total + k)
        + c["name_alone"] * name / (name + k)
        + c["summary_alone"] * summary / (summary + k)
    )


def shared_discount(c: Constants, mean_impact: float) -> float:
    """A term that all the candidates have does little to tell them apart."""
    return 1 / (1 + c["shared"] * mean_impact)


def score_unit(total_weight: float) -> float:
    """A difference in score of this size means the same for a short task and a long one."""
    unit: float = (total_weight + 1) ** 0.5
    return unit


def meaning_weight(c: Constants, unit: float, best_word_score: float) -> float:
    """Points per unit of similarity. The weaker the words' evidence, the more meaning counts."""
    return c["meaning"] * unit / (1 + c["yields_to_words"] * best_word_score / unit)
