"""How well routing does on labelled tasks."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_toolkit.cache.lookup import entries_named, suggestion
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import Options
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.lessons import task_key
from agent_toolkit.records import Json
from agent_toolkit.reports.task_files import Case
from agent_toolkit.router import Router
from agent_toolkit.system.progress import Progress, no_progress

BANDS = ((0.0, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.0))


class Result(NamedTuple):
    case: Case  # Its names are resolved to paths.
    decision: Decision
    is_seen: bool = False  # The router has this very task as an example or a lesson.

    @property
    def chosen(self) -> str | None:
        if not self.decision.choice:
            return None
        return self.decision.choice.path

    @property
    def is_violation(self) -> bool:
        return self.chosen in self.case.not_expected

    @property
    def is_right(self) -> bool:
        if self.is_violation:
            return False
        if self.case.expected:
            return self.chosen in self.case.expected
        return bool(self.case.not_expected) or self.chosen is None

    @property
    def is_in_top_five(self) -> bool:
        return any(match.path in self.case.expected for match in self.decision.matches[:5])


def evaluate(
    router: Router, cases: list[Case], options: Options, progress: Progress = no_progress
) -> list[Result]:
    snapshot = router.snapshot()
    seen = _seen_tasks(snapshot)
    resolved = []
    for case in cases:
        expected = _paths(snapshot, case.expected, case)
        not_expected = _paths(snapshot, case.not_expected, case)
        resolved.append(case._replace(expected=expected, not_expected=not_expected))
    results = []
    for case in progress(resolved, len(resolved), "Routing tasks"):
        decision = router.route(case.task, options, look=False)
        results.append(Result(case, decision, task_key(case.task) in seen))
    return results


def _seen_tasks(snapshot: Snapshot) -> set[str]:
    seen = {task_key(lesson.task) for lesson in snapshot.taught}
    if snapshot.manifest.with_examples:
        from agent_toolkit.cache.refresh import survey_of  # The cache keeps only their words.

        for examples in survey_of(snapshot.origin).examples.values():
            seen.update(map(task_key, examples.tasks))
    return seen


def _paths(snapshot: Snapshot, names: tuple[str, ...], case: Case) -> tuple[str, ...]:
    """A name that means nothing would pass for a routing miss, so it is an error."""
    paths: list[str] = []
    for name in names:
        entries = entries_named(snapshot, name)
        if entries:
            paths += [entry.path for entry in entries]
        elif case.is_taught:  # Its entry has gone since, which is what the suite is there to show.
            paths.append(name)
        else:
            hint = suggestion(name, [entry.id for entry in snapshot.entries])
            raise ToolkitError(f"{case.source}: nothing is named {name}; {hint}")
    return tuple(paths)


def percent(flags: Iterable[bool]) -> float | None:
    values = list(flags)
    if not values:
        return None
    return round(100 * sum(values) / len(values), 1)


def tally(results: list[Result]) -> Json:
    return {
        "tasks": len(results),
        "right": percent(result.is_right for result in results),
        "top_five": percent(result.is_in_top_five for result in results if result.case.expected),
        "silent": percent(result.chosen is None for result in results),
        "violations": sum(result.is_violation for result in results),
    }


def calibration(results: list[Result]) -> list[Json]:
    """How often the choices in each band of confidence were right."""
    rows = []
    for low, high in BANDS:
        inside = []
        for result in results:
            choice = result.decision.choice
            # A near-miss names only what is wrong, so it cannot show that a choice was right.
            is_near_miss = result.case.not_expected and not result.case.expected
            if not choice or is_near_miss:
                continue
            if low <= choice.confidence < high or choice.confidence == high == 1:
                inside.append(result.is_right)
        rows.append({"from": low, "to": high, "choices": len(inside), "right": percent(inside)})
    return rows


def summarize(results: list[Result]) -> Json:
    by_kind: dict[str, list[Result]] = {}
    for result in results:
        if result.case.kind:
            by_kind.setdefault(result.case.kind, []).append(result)
    return {
        "overall": tally(results),
        "kinds": {kind: tally(by_kind[kind]) for kind in sorted(by_kind)},
        "seen": [result.case.source for result in results if result.is_seen],
        "unseen": tally([result for result in results if not result.is_seen]),
        "confidence": calibration(results),
        "misses": [_miss(result) for result in results if not result.is_right],
    }


def _miss(result: Result) -> Json:
    return {
        "source": result.case.source,
        "task": result.decision.task,
        "kind": result.case.kind,
        "expected": result.case.expected,
        "not_expected": result.case.not_expected,
        "chosen": result.chosen,
    }
