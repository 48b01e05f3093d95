"""`toolkit teach`."""

from agent_toolkit.cache.lookup import entries_named
from agent_toolkit.cache.snapshot import Snapshot
from agent_toolkit.cli.library.places import shown_path
from agent_toolkit.cli.route import task_text
from agent_toolkit.cli.views.blocks import Block, Cell, Table, styled
from agent_toolkit.cli.views.decision import decision_view
from agent_toolkit.cli.views.output import show, show_json, warn
from agent_toolkit.deciding.decision import Decision
from agent_toolkit.deciding.options import Options, checked_task, configure
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.example_files import taught_file
from agent_toolkit.library.lessons import forget, lessons_in, task_key, teach
from agent_toolkit.records import Entry, Lesson
from agent_toolkit.router import Router
from agent_toolkit.system.user import load_user_settings
from agent_toolkit.text.display import one_line, shorten

_SHOWN_TASK_CHARS = 200


def run_teach(router: Router, task: str, name: str | None, as_json: bool) -> int:
    """With no name, the lesson is that nothing fits the task."""
    task = checked_task(task_text(task)).strip()
    if not task_key(task):
        raise ToolkitError("the task holds no words")
    file = taught_file(router.origin)
    router.snapshot()
    wanted, lesson = None, Lesson(task, "")
    if name is not None:
        snapshot, entry = router.find(name)
        wanted, lesson = entry.path, Lesson(task, _lasting_name(snapshot, entry))
    teach(file, lesson)
    decision = _show_decision(router, task, f"Taught in {shown_path(file.path)}", as_json)
    chosen = decision.choice and decision.choice.path
    if chosen != wanted:
        warn(f"the lesson is saved, but is overruled: {decision.reason}")
        return 1
    return 0


def run_undo(router: Router, task: str | None, as_json: bool) -> int:
    lesson = forget(taught_file(router.origin), task)
    _show_decision(router, lesson.task, f"Took back “{_shown(lesson.task)}”", as_json)
    return 0


def run_list_taught(router: Router, as_json: bool) -> int:
    file = taught_file(router.origin)
    lessons = lessons_in(file)
    if as_json:
        rows = []
        for lesson in lessons:
            rows.append({"task": lesson.task, "expected": list(filter(None, [lesson.path]))})
        show_json(rows)
    elif lessons:
        snapshot = router.snapshot()
        table = Table([[_target(snapshot, each), _shown(each.task)] for each in lessons], indent=0)
        show([table])
    else:
        warn(f"nothing is taught in {shown_path(file.path)}")
    return 0


def _lasting_name(snapshot: Snapshot, entry: Entry) -> str:
    """An installed plugin's path holds its version, so its namespace outlasts it."""
    if entry.namespace and entry.plugin and not snapshot.origin.base:
        namesakes = [each for each in snapshot.entries if each.namespace == entry.namespace]
        if len(namesakes) == 1:
            return entry.namespace
    return entry.path


def _show_decision(router: Router, task: str, title: str, as_json: bool) -> Decision:
    router.snapshot()
    decision = router.route(task, configure(Options(), load_user_settings()))
    if as_json:
        show_json(decision.to_dict())
    else:
        heading: list[Block] = [styled(f"{title}. The answer is now:", "bold"), ""]
        show([*heading, *decision_view(decision, router.origin.base)])
    return decision


def _target(snapshot: Snapshot, lesson: Lesson) -> Cell:
    if not lesson.path:
        return styled("(none)", "yellow")
    entries = entries_named(snapshot, lesson.path)
    if not entries:
        return styled(f"{lesson.path.removesuffix('/SKILL.md').rpartition('/')[2]} (gone)", "red")
    return styled(entries[0].id, "green")


def _shown(task: str) -> str:
    return shorten(one_line(task), _SHOWN_TASK_CHARS)
