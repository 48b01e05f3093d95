"""What the user has taught: add to it, list it, and take it back."""

import unicodedata

from agent_toolkit.catalog.examples import parse_taught
from agent_toolkit.errors import ToolkitError
from agent_toolkit.library.example_files import Line, LinesFile
from agent_toolkit.records import Lesson


def task_key(task: str) -> str:
    """The same for two typings of one task, whatever their case, spaces and last stop."""
    return " ".join(unicodedata.normalize("NFKC", task).casefold().split()).rstrip(" .!?。")


def lessons_in(file: LinesFile) -> list[Lesson]:
    """Oldest first."""
    return [lesson for lesson in map(_lesson, file.read()) if lesson]


def teach(file: LinesFile, lesson: Lesson) -> None:
    """It replaces what was taught for the same task."""
    expected = []
    if lesson.path:
        expected.append(lesson.path)
    with file.editing() as lines:
        lines[:] = [line for line in lines if not _is_about(line, lesson.task)]
        lines.append(Line.of({"task": lesson.task, "expected": expected}))


def forget(file: LinesFile, task: str | None) -> Lesson:
    """Take back the lesson for a task or, with no task, the latest."""
    with file.editing() as lines:
        lessons = lessons_in(file)
        if task:
            lessons = [lesson for lesson in lessons if task_key(lesson.task) == task_key(task)]
        if not lessons:
            raise ToolkitError("that was not taught here; `toolkit teach --list` shows what was")
        lines[:] = [line for line in lines if not _is_about(line, lessons[-1].task)]
    return lessons[-1]


def _lesson(line: Line) -> Lesson | None:
    lessons, _ = parse_taught(line.text.encode(errors="replace"), "")
    return next(iter(lessons), None)


def _is_about(line: Line, task: str) -> bool:
    return task_key(str(line.row.get("task", ""))) == task_key(task) and bool(_lesson(line))
