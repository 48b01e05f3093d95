"""`toolkit lint`."""

from collections.abc import Iterator

from agent_toolkit.cli.views.blocks import COPYABLE, Block, Table, styled
from agent_toolkit.cli.views.output import progress, show, show_json
from agent_toolkit.records import ERROR, Problem
from agent_toolkit.reports.lint.runner import lint
from agent_toolkit.router import Router
from agent_toolkit.text.display import plural

_EXAMPLES = 3
_SHORT_LIST = 30  # Up to this many problems are all shown.


def run_lint(router: Router, rules: list[str], show_all: bool, as_json: bool) -> int:
    problems = lint(router, rules, progress)
    errors = sum(problem.severity == ERROR for problem in problems)
    if as_json:
        found = [problem._asdict() for problem in problems]
        show_json({"errors": errors, "warnings": len(problems) - errors, "problems": found})
    else:
        is_whole = show_all or rules or len(problems) <= _SHORT_LIST
        total = f"{plural(errors, 'error')}, {plural(len(problems) - errors, 'warning')}"
        summary = styled(total, "bold") if problems else styled("No problems.", "green")
        show([*_view(problems, len(problems) if is_whole else _EXAMPLES), summary])
    return 1 if errors else 0


def _view(problems: list[Problem], most: int) -> Iterator[Block]:
    groups: dict[tuple[str, str], list[Problem]] = {}
    for problem in problems:
        groups.setdefault((problem.severity, problem.rule), []).append(problem)
    for (severity, rule), group in groups.items():
        colour = "bold red" if severity == ERROR else "bold yellow"
        yield [(f"{severity}: {rule}", colour), (f"  {len(group)}", "dim")]
        has_one_fix = len({problem.fix for problem in group[:most]}) == 1
        for problem in group[:most]:
            yield styled(f"  {problem.path}:{problem.line}", COPYABLE)
            yield Table([[problem.cause if has_one_fix else f"{problem.cause}; {problem.fix}"]], 4)
        if len(group) > most:
            yield styled(f"  {len(group) - most:,} more: toolkit lint --rule {rule}", "dim")
        if has_one_fix:
            yield Table([[styled("Fix:", "green"), group[0].fix]])
        yield ""
