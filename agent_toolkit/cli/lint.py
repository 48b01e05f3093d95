"""`toolkit lint`."""

import os
from collections.abc import Iterator

from agent_toolkit.catalog.locate import repository_top
from agent_toolkit.cli.views.blocks import COPYABLE, Block, Table, styled
from agent_toolkit.cli.views.output import progress, show, show_json
from agent_toolkit.records import ERROR, WARNING, Problem
from agent_toolkit.reports.lint.runner import lint
from agent_toolkit.router import Router
from agent_toolkit.text.display import defuse, plural, tilde

_EXAMPLES = 3
_SHORT_LIST = 30  # Up to this many problems are all shown.
_COLOURS = {ERROR: "bold red", WARNING: "bold yellow"}
# How GitHub's workflow commands spell the characters that would end a message or a property.
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def run_lint(router: Router, rules: list[str], show_all: bool, as_json: bool, github: bool) -> int:
    problems = lint(router, rules, progress)
    errors = sum(problem.severity == ERROR for problem in problems)
    if as_json:
        found = [problem._asdict() for problem in problems]
        show_json({"errors": errors, "warnings": len(problems) - errors, "problems": found})
    elif github:
        top = repository_top(router.origin.base or os.getcwd())
        for problem in problems:
            print(_annotation(problem, router.origin.base, top))
        show([_summary(problems, errors)])
    else:
        most = _EXAMPLES
        if show_all or rules or len(problems) <= _SHORT_LIST:
            most = len(problems)
        show([*_view(problems, most), _summary(problems, errors)])
    return int(errors > 0)


def _summary(problems: list[Problem], errors: int) -> Block:
    if not problems:
        return styled("No problems.", "green")
    return styled(f"{plural(errors, 'error')}, {plural(len(problems) - errors, 'warning')}", "bold")


def _annotation(problem: Problem, base: str, top: str | None) -> str:
    """GitHub wants the path from the top of the repository."""
    path = problem.path
    if base and top:
        path = os.path.relpath(os.path.join(base, path), top).replace(os.sep, "/")
    file = defuse(path).translate(_IN_PROPERTIES)
    message = defuse(f"{problem.cause}; {problem.fix}").translate(_IN_MESSAGES)
    return f"::{problem.severity} file={file},line={problem.line},title={problem.rule}::{message}"


def _view(problems: list[Problem], most: int) -> Iterator[Block]:
    groups: dict[tuple[str, str], list[Problem]] = {}
    for problem in problems:
        groups.setdefault((problem.severity, problem.rule), []).append(problem)
    for (severity, rule), group in groups.items():
        yield [(f"{severity}: {rule}", _COLOURS[severity]), (f"  {len(group):,}", "dim")]
        has_one_fix = len({problem.fix for problem in group[:most]}) == 1
        for problem in group[:most]:
            yield styled(f"  {tilde(problem.path)}:{problem.line}", COPYABLE)
            said = " ".join(map(tilde, problem.cause.split(" ")))
            if not has_one_fix:
                said += f"; {problem.fix}"
            yield Table([[said]], indent=4)
        if len(group) > most:
            yield styled(f"  {len(group) - most:,} more: toolkit lint --rule {rule}", "dim")
        if has_one_fix:
            yield Table([[styled("Fix:", "green"), group[0].fix]])
        yield ""
