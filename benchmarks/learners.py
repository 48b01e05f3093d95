"""Fit a small network or a forest, and give it in the form that the product evaluates."""

import lightgbm
import numpy as np

# The forests may only grow surer with the first of these, and less sure with the second.
FOR = """best_clause best_example clause_closeness closeness example_points explained
has_own_trigger in_examples in_name in_summary labels lead literals name_closeness name_covered
name_opens name_words opening_covered orders_in_name orders_in_summary pairs score score_of_best
share similarity strength strongest_word summary_pairs summary_points summary_words symptom
word_score""".split()
AGAINST = "addresses_assistant closeness_behind name_missing unexplained".split()
BATCH = 256


def fit_network(features, rows, gradient, units, decay, steps=2500):
    """By AdamW, given the loss's gradient at a batch's outputs. Also returns all the outputs."""
    raw = np.stack(list(features.values()), axis=-1).astype("f")
    flat = raw.reshape(-1, raw.shape[-1])
    mean, spread = flat.mean(axis=0), flat.std(axis=0) + 1e-3
    x = (raw[rows] - mean) / spread
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.7 / len(mean) ** 0.5, (len(mean), units))
    values = [weights, np.zeros(units), rng.normal(0, 0.05, units), np.zeros(1)]
    momenta, variances = ([0 * each for each in values] for _ in range(2))
    for step in range(1, steps + 1):
        weights, biases, outputs, bias = values
        batch = rng.integers(0, len(x), BATCH)
        hidden = np.maximum(x[batch] @ weights + biases, 0)
        at_output = gradient(hidden @ outputs + bias, batch).ravel() / BATCH
        inputs, hidden = x[batch].reshape(len(at_output), -1), hidden.reshape(len(at_output), -1)
        at_hidden = at_output[:, None] * outputs * (hidden > 0)
        slopes = inputs.T @ at_hidden, at_hidden.sum(axis=0), hidden.T @ at_output, at_output.sum()
        rate = 0.01 * min(1, 2 * (1 - step / steps) + 0.02)
        for value, slope, momentum, variance in zip(
            values, slopes, momenta, variances, strict=True
        ):
            momentum += 0.1 * (slope - momentum)
            variance += 0.01 * (slope**2 - variance)
            scale = np.sqrt(variance / (1 - 0.99**step)) + 1e-6
            value -= rate * (momentum / (1 - 0.9**step) / scale + decay * value)
    weights = _short(values[0] / spread[:, None])
    biases, outputs, bias = _short(values[1] - mean @ weights), _short(values[2]), _short(values[3])
    numbers = {
        "inputs": tuple(features),
        "units": tuple(
            zip(map(tuple, weights.T.tolist()), biases.tolist(), outputs.tolist(), strict=True)
        ),
        "bias": bias.item(),
    }
    return numbers, np.maximum(raw @ weights + biases, 0) @ outputs + bias


def fit_forest(features, rows, right, weight, trees):
    names, x = list(features), np.stack(list(features.values()), axis=-1)
    parameters = {
        "objective": "binary", "learning_rate": 0.1, "num_leaves": 12, "min_data_in_leaf": 40,
        "lambda_l2": 10, "feature_fraction": 0.35, "max_bin": 63, "deterministic": True,
        "monotone_constraints": [(name in FOR) - (name in AGAINST) for name in names],
        "num_threads": 1, "verbose": -1,
    }  # fmt: skip
    model = lightgbm.train(parameters, lightgbm.Dataset(x[rows], right, weight=weight), trees)

    def nested(node):
        if "leaf_value" in node:
            return round(node["leaf_value"], 3)
        below, above = nested(node["left_child"]), nested(node["right_child"])
        return names[node["split_feature"]], round(node["threshold"], 3), below, above

    forest = tuple(nested(tree["tree_structure"]) for tree in model.dump_model()["tree_info"])
    return forest, model.predict(x, raw_score=True, num_threads=1)


def _short(values):
    return np.round(values, 4)
