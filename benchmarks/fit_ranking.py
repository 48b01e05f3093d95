"""Fit the ranking constants: make the expected entry likely under a softmax over the scores."""

from operator import mul

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from agent_toolkit.scoring import formula
from agent_toolkit.scoring.query import PAIR, WORD
from agent_toolkit.scoring.ranker import POOL, impacts_on
from agent_toolkit.text.request import PROSE

# The fit starts here and is pulled gently back, so it does not depend on the previous one.
START = {
    "name": 8, "description": 3, "labels": 2, "usage": 0.5, "body": 0.7,
    "name_length": 0.5, "description_length": 0.5, "labels_length": 0.5, "body_length": 0.8,
    "saturation": 3, "name_alone": 0.2, "summary_alone": 0.2, "avoid": 0.3,
    "pair_in_body": 2, "held_label": 0.15, "english_rarity": 0.3, "weight_power": 0.5,
    "too_common": 6, "too_common_slope": 2, "repeated": 0.2, "early": 0.2, "shared": 1,
    "other_form": 0.9, "pair": 0.3, "typo": 0.8, "prefix": 0.5, "joined": 0.5, "related": 0.8,
    "examples": 1, "examples_length": 0.5, "examples_alone": 0.3, "examples_saturation": 1.5,
    "no_examples": 0.05, "abbreviation": 1, "symptom": 0.6,
    "in_error": 0.7, "in_code": 0.6, "in_file_type": 0.7, "in_file_name": 0.5, "in_pasted": 0.6,
    "in_path": 0.25, "sharpness": 5,
}  # fmt: skip
PULL = 0.003
MOST_LENGTH_PULL = 0.95
MOST_IN_PATH = 0.3  # The suites' paths are written to hint at the skill, and real ones are not.


class Table:
    """The evidence for many tasks as arrays, scored with the product's own formulas."""

    def __init__(self, rankings):
        terms, rows, labels, groups = [], [], [], {}
        self.is_candidate = np.zeros((len(rankings), POOL), bool)
        for number, candidates in enumerate(rankings):
            query = candidates[0].weighing.query
            at = {}
            for term in (*query.own.values(), *query.known.values(), *query.pairs.values()):
                if term not in at:
                    at[term] = len(terms)
                    terms.append((number, term))
            for place, candidate in enumerate(candidates[:POOL]):
                slot, document = number * POOL + place, candidate.weighing.document
                self.is_candidate[number, place] = True
                for term, _ in impacts_on(document, query):
                    group = groups.setdefault((slot, term.source), len(groups))
                    counts = document.counts(term)
                    flags = document.avoids(term.text), document.has_other_form(term)
                    lengths = map(document.profile.lengths.get, formula.FIELDS)
                    rows.append((at[term], group, *flags, document.handicap, *counts, *lengths))
                for label, _, own in document.label_terms:
                    if label in candidate.labels:
                        share = 1 / document.crowding
                        labels += [(slot, at[query.own[t]], share) for t in own if t in query.own]
        self.task = np.array([number for number, _ in terms])
        self.kind = np.array([term.kind for _, term in terms])
        self.facts = np.array([term.facts[:4] for _, term in terms]).T.copy()
        setting = np.array([term.facts.setting for _, term in terms])
        self.settings = {each: setting == each for each in set(setting) - {PROSE}}
        self.likeness = np.array([term.likeness for _, term in terms])
        columns = np.array(rows).T.copy()
        self.term, self.group = columns[:2].astype(int)
        self.avoids, self.other_form, self.handicap = columns[2:5]
        self.counts, lengths = np.split(columns[5:], 2)
        self.lengths = dict(zip(formula.FIELDS, lengths, strict=True))
        self.slot_of_group = np.array([slot for slot, _ in groups])
        self.labels = np.array(labels).reshape(-1, 3).T
        self.kinds = {kind: self.kind == kind for kind in (*set(self.kind), PAIR)}

    def scores(self, c):
        """Each candidate's score, and each task's unit of score."""
        weight = formula.term_weight(c, *self.facts) * self.likeness
        for kind, chosen in self.kinds.items():
            weight[chosen] *= 1 if kind == WORD else c[kind]
        for setting, chosen in self.settings.items():
            weight[chosen] *= c[f"in_{setting}"]
        name, description, labels, usage, body, examples = map(
            mul, self.counts, formula.field_scales(c, self.lengths)
        )
        prose = (usage + body) * np.where(self.kinds[PAIR][self.term], c["pair_in_body"], 1)
        impact = formula.impact(c, name, description + labels, prose, examples, self.handicap)
        mean = np.bincount(self.term, impact, len(weight)) / POOL
        points = (weight * formula.shared_discount(c, mean))[self.term]
        points = points * (impact - c["avoid"] * self.avoids)
        points *= np.where(self.other_form, c["other_form"], 1)
        best, against = np.zeros((2, len(self.slot_of_group)))
        np.maximum.at(best, self.group, points)
        np.minimum.at(against, self.group, points)
        size = self.is_candidate.size
        scores = np.bincount(self.slot_of_group, np.where(against < 0, against, best), size)
        slot, term, share = self.labels
        held = c["held_label"] * weight[term.astype(int)] * share
        scores += np.bincount(slot.astype(int), held, size)
        total = np.bincount(self.task, weight * self.kinds[WORD], len(self.is_candidate))
        return scores.reshape(-1, POOL), formula.score_unit(total)


def softmax_loss(logits, is_candidate, is_expected, weights):
    everything = logsumexp(np.where(is_candidate, logits, -1e4), axis=1)
    expected = logsumexp(np.where(is_expected, logits, -1e4), axis=1)
    return np.average(everything - expected, weights=weights)


def fit_positive(start, loss):
    """Minimize `loss` over positive constants."""

    def constants(logs):
        values = dict(zip(start, np.array(list(start.values())) * np.exp(logs), strict=True))
        if "in_path" in values:
            values["in_path"] = min(values["in_path"], MOST_IN_PATH)
        return {
            name: min(value, MOST_LENGTH_PULL) if name.endswith("_length") else value
            for name, value in values.items()
        }

    def objective(logs):
        return loss(constants(logs)) + PULL * (logs**2).sum()

    found = minimize(objective, np.zeros(len(start)), method="L-BFGS-B", options={"maxiter": 30})
    return constants(found.x)


def _labelled(rankings, trials, width):
    """The rankings whose answer is among the candidates, with arrays that mark it."""
    kept, marks, weights = [], [], []
    for candidates, trial in zip(rankings, trials, strict=True):
        expected = [each.entry.path in trial.expected for each in candidates[:width]]
        if any(expected):
            kept.append(candidates)
            marks.append(_padded(expected, width))
            weights.append(trial.weight)
    return kept, np.array(marks) > 0, np.array(weights)


def _padded(values, width):
    return [*values, *[0] * width][:width]


def fit_ranking(rankings, trials):
    rankings, is_expected, weights = _labelled(rankings, trials, POOL)
    table = Table(rankings)

    def loss(c):
        scores, unit = table.scores(c)
        logits = scores * c["sharpness"] / unit[:, None]
        return softmax_loss(logits, table.is_candidate, is_expected, weights)

    return fit_positive(START, loss)


def fit_meaning(rankings, trials, measure):
    """`measure` is the field of a weighing that holds a cosine."""
    width = POOL * 2
    rankings, is_expected, weights = _labelled(rankings, trials, width)

    def column(field):
        rows = ([getattr(each.weighing, field) for each in ranking] for ranking in rankings)
        return np.array([_padded(row, width) for row in rows])

    words, cosine = column("word_score"), column(measure)
    is_candidate = np.array([_padded([1] * len(ranking), width) for ranking in rankings]) > 0
    unit = np.array([[ranking[0].weighing.query.unit] for ranking in rankings])
    best = words.max(axis=1, keepdims=True).clip(0)

    def loss(c):
        scores = words + formula.meaning_weight(c, unit, best) * cosine
        return softmax_loss(scores * c["sharpness"] / unit, is_candidate, is_expected, weights)

    return fit_positive({"meaning": 3, "yields_to_words": 1, "sharpness": 5}, loss)
