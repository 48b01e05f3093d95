"""The arithmetic of the `full` scorer.

It uses only operators, so benchmarks/fit.py can run these same functions over whole arrays.
"""

from collections.abc import Mapping
from math import e

Constants = Mapping[str, float]
FIELDS = ("name", "description", "labels", "usage", "body", "examples")
_USUAL_LENGTH = {"name": 3, "description": 35, "labels": 12, "body": 900, "examples": 50}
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


def field_scales(c: Constants, lengths: Mapping[str, float]) -> list[float]:
    """What one occurrence is worth in each field. It is worth less in a long one."""
    scales = []
    for field in FIELDS:
        scale, length = c[field], lengths[field]
        if field == "body":
            length = (length + _SHORTEST_BODY + abs(length - _SHORTEST_BODY)) / 2  # The larger.
        if field in _USUAL_LENGTH:
            pull = c[f"{field}_length"]
            scale = scale / (1 - pull + pull * length / _USUAL_LENGTH[field])
        scales.append(scale)
    return scales


def impact(
    c: Constants, name: float, summary: float, body: float, examples: float, handicap: float
) -> float:
    """BM25F over the scaled counts, plus a little for three of the fields on their own.

    For an entry with no examples, `handicap` is the share of the catalog that has some. Its
    summary then stands in for them, so that entries with examples do not draw its tasks.
    """
    k, total = c["saturation"], name + summary + body + examples
    examples = examples + handicap * c["no_examples"] * (name + summary)
    return (
        total / (total + k)
        + c["name_alone"] * name / (name + k)
        + c["summary_alone"] * summary / (summary + k)
        + c["examples_alone"] * examples / (examples + c["examples_saturation"])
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
