"""Fit the models that read the finalists' features: their order, rule 7, and the hook's bar."""

from collections import Counter

import numpy as np
from learners import fit_forest, fit_network
from scipy.special import expit, softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from trials import CALL, CHAT, FOREIGN, OTHER, REPLY, TASK, TURNS

from agent_toolkit.scoring.confidence import SHARPNESS, blend

MOST_CALLS_PER_SKILL = 20  # A skill that is called for more often does not teach that much more.


class Fit:
    """All the models, fitted on the trials that `used` marks and applied to every trial."""

    def __init__(self, evidence, used):
        self._evidence, self._used = evidence, used
        self._kind, self._suite, self._fold = map(evidence.column, ("kind", "suite", "fold"))
        self._weight = _balanced(evidence)
        self.probes, self.wording = self._fit_probes(used), self._fit_wording(used)
        features = evidence.features | self._probed()
        self.order, strengths = self._fit_order(features)
        rows, self.first = np.arange(len(strengths)), strengths.argmax(axis=1)
        share = softmax(strengths, axis=1)[rows, self.first]
        self._features = {name: values[rows, self.first] for name, values in features.items()}
        self._features["strength"] = strengths[rows, self.first]
        self._features["share"] = share
        self._features["lead"] = np.log((share + 1e-6) / (1.001 - share))
        self._is_right = evidence.is_fitting[rows, self.first]
        self.fit, self.fit_odds = self._fit_judge(self._weights_for_a_caller(), trees=90, units=12)
        self.unasked, self.unasked_odds = self._fit_judge(
            self._weights_unasked(), trees=250, units=24
        )

    def confidence(self, bar):
        rows = self._used & (self.fit_odds > bar) & ~np.isin(self._suite, ("examples", "elsewhere"))
        rows &= self._kind != OTHER
        x = np.stack([self.unasked_odds, self._features["share"]], 1)
        found = LogisticRegression().fit(x[rows], self._is_right[rows], self._weight[rows])
        return dict(
            zip(
                ("bias", "unasked", "share"),
                [*found.intercept_, *found.coef_[0]],
                strict=True,
            )
        )

    def _fit_probes(self, used):
        """Directions among the word vectors that tell kinds of prompt apart."""
        rows = self._distinct(used)
        vectors, kind = self._evidence.vectors["task"][rows, 0].astype("f"), self._kind[rows]
        contrasts = {
            "coding": (np.isin(kind, TURNS), kind == TASK),
            "call": (kind == CALL, np.isin(kind, (OTHER, REPLY))),
            "chat": (kind == CHAT, kind == TASK),
        }
        probes = {}
        for name, (towards, away) in contrasts.items():
            model = LogisticRegression(class_weight="balanced", max_iter=200)
            weights = model.fit(vectors[towards | away], towards[towards | away]).coef_[0]
            probes[name] = np.round(weights * 99 / abs(weights).max()).astype(int)
        return probes

    def _fit_wording(self, used):
        """What each function word says about whether a prompt asks for something new."""
        rows = self._distinct(used)
        counter = CountVectorizer(analyzer=list, min_df=5)
        x = counter.fit_transform([self._evidence.function_words[at] for at in rows])
        kind = self._kind[rows]
        model = LogisticRegression(C=0.1, max_iter=300)
        model.fit(x, np.isin(kind, (CALL, TASK)), np.where(kind == TASK, 0.15, 1))
        weights = zip(
            counter.get_feature_names_out(), model.coef_[0].round(2).tolist(), strict=True
        )
        return {word: weight for word, weight in weights if abs(weight) > 0.03}

    def _distinct(self, used):
        rows = np.flatnonzero(used & (self._suite != "terse"))
        return list({self._evidence.trials[at].task: at for at in rows}.values())

    def _probed(self):
        """A trial is measured by probes that never saw it, as a new prompt will be."""
        groups = [(~self._used, self.probes, self.wording)]
        for fold in set(self._fold[self._used]):
            others = self._used & (self._fold != fold)
            groups.append(
                (self._used & ~others, self._fit_probes(others), self._fit_wording(others))
            )
        wording = np.zeros(self._evidence.is_present.shape, "f")
        for rows, _, weights in groups:
            for at in np.flatnonzero(rows):
                wording[at] = sum(
                    weights.get(word, 0) for word in self._evidence.function_words[at]
                )
        features = {"wording": wording}
        for subject, vectors in self._evidence.vectors.items():
            found = np.zeros((*vectors.shape[:2], len(self.probes)), "f")
            for rows, probes, _ in groups:
                directions = np.array(list(probes.values()), "f")
                directions /= np.linalg.norm(directions, axis=1, keepdims=True)
                found[rows] = vectors[rows].astype("f") @ directions.T
            features |= {f"{subject}_{name}": found[..., at] for at, name in enumerate(self.probes)}
        return features

    def _fit_order(self, features):
        """Make a fitting finalist likely under a softmax."""
        evidence = self._evidence
        weight = self._weight * np.where(evidence.is_expected.any(axis=1), 1, 0.3)
        rows = self._used & evidence.is_fitting.any(axis=1)
        # To lose a task to a skill with examples is worse than not to gain one by them.
        weight = weight * (1 + 2 * (features["handicap"] * evidence.is_expected).max(axis=1))
        base = np.where(evidence.is_present, SHARPNESS * features["score"], -50)
        own_base, own_fitting, own_weight = (
            base[rows],
            evidence.is_fitting[rows],
            weight[rows, None],
        )

        def gradient(outputs, batch):
            shares = softmax(own_base[batch] + outputs, axis=1)
            wanted = shares * own_fitting[batch]
            return own_weight[batch] * (
                shares - wanted / (wanted.sum(axis=1, keepdims=True) + 1e-12)
            )

        network, outputs = fit_network(features, rows, gradient, units=16, decay=1.5)
        return network, base + outputs

    def _weights_for_a_caller(self):
        """Tell right choices from answers to what is no task. A wrong choice is lost either way."""
        kind, is_right = self._kind, self._is_right
        cases = [is_right & np.isin(kind, (TASK, CALL)), is_right]
        cases += [kind == each for each in (CHAT, FOREIGN, REPLY, OTHER)]
        return self._weight * np.select(cases, [1, 0, 3, 1.7, 0.25, 0.1], 0)

    def _weights_unasked(self):
        """Real traffic sets the bar. The suites keep specialist skills from being written off."""
        kind, is_right = self._kind, self._is_right
        cases = [(kind == TASK) & is_right, kind == TASK, is_right & (kind != CALL)]
        weight = self._weight * np.select(cases, [1, 0.25, 0.9], 1)
        return weight * np.select(
            [self._suite == "toole", self._suite == "examples"], [0.3, 0.6], 1
        )

    def _fit_judge(self, weight, trees, units):
        rows = self._used & (weight > 0)
        right, weight = self._is_right[rows], weight[rows]

        def gradient(outputs, batch):
            return weight[batch] * (expit(outputs) - right[batch])

        network, by_network = fit_network(self._features, rows, gradient, units, decay=0.6)
        forest, by_forest = fit_forest(self._features, rows, right, weight, trees)
        return network | {"trees": forest}, blend(by_network, by_forest)


def _balanced(evidence):
    calls = {t.turn: t.expected[0] for t in evidence.trials if t.kind == CALL and t.expected}
    counts = Counter(calls.values())
    weights = evidence.column("weight").astype(float)
    for at, trial in enumerate(evidence.trials):
        if trial.kind == CALL and trial.expected:
            weights[at] *= min(1, MOST_CALLS_PER_SKILL / max(counts[trial.expected[0]], 1)) ** 0.5
    return weights
