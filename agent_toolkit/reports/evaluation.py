"""How well routing does on labelled tasks."""

from collections.abc import Iterable
from typing import NamedTuple

from agent_toolkit.cache.lookup import entries_named, suggestion
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import Options
from agent_toolkit.errors import ToolkitError
from agent_toolkit.records import Json
from agent_toolkit.reports.task_files import Case
from agent_toolkit.router import Router
from agent_toolkit.system.progress import Progress, no_progress

BANDS = ((0.0, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.0))


class Result(NamedTuple):
    case: Case  # Its names are resolved to paths.
    decision: Decision

    @property
    def chosen(self) -> str | None:
        return self.decision.choice.path if self.decision.choice else None

    @property
    def is_violation(self) -> bool:
        return self.chosen in self.case.not_expected

    @property
    def is_right(self) -> bool:
        if self.case.expected:
            return self.chosen in self.case.expected and not self.is_violation
        return not self.is_violation if self.case.not_expected else self.chosen is None

    @property
    def is_in_top_five(self) -> bool:
        return any(match.path in self.case.expected for match in self.decision.matches[:5])


def evaluate(
    router: Router, cases: list[Case], options: Options, progress: Progress = no_progress
) -> list[Result]:
    snapshot = router.snapshot()
    resolved = [
        case._replace(
            expected=_paths(snapshot, case.expected, case),
            not_expected=_paths(snapshot, case.not_expected, case),
        )
        for case in cases
    ]
    return [
        Result(case, router.route(case.task, options, look=False))
        for case in progress(resolved, len(resolved), "Routing tasks")
    ]


def _paths(snapshot: Snapshot, names: tuple[str, ...], case: Case) -> tuple[str, ...]:
    """A name that means nothing would pass for a routing miss, so it is an error."""
    paths: list[str] = []
    for name in names:
        if not (entries := entries_named(snapshot, name)):
            hint = suggestion(name, [entry.id for entry in snapshot.entries])
            raise ToolkitError(f"{case.source}: nothing is named {name}; {hint}")
        paths += [entry.path for entry in entries]
    return tuple(paths)


def percent(flags: Iterable[bool]) -> float | None:
    values = list(flags)
    return round(100 * sum(values) / len(values), 1) if values else None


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
    # A near-miss names only what is wrong, so it cannot show that a choice was right.
    labelled = [r for r in results if r.case.expected or not r.case.not_expected]
    made = [(r.decision.choice.confidence, r.is_right) for r in labelled if r.decision.choice]
    rows = []
    for low, high in BANDS:
        inside = [right for sure, right in made if low <= sure < high or sure == high == 1]
        rows.append({"from": low, "to": high, "choices": len(inside), "right": percent(inside)})
    return rows


def summarize(results: list[Result]) -> Json:
    kinds = sorted({result.case.kind for result in results} - {""})
    return {
        "overall": tally(results),
        "kinds": {kind: tally([r for r in results if r.case.kind == kind]) for kind in kinds},
        "confidence": calibration(results),
        "misses": [
            {
                "source": result.case.source,
                "task": result.decision.task,
                "kind": result.case.kind,
                "expected": result.case.expected,
                "not_expected": result.case.not_expected,
                "chosen": result.chosen,
            }
            for result in results
            if not result.is_right
        ],
    }
