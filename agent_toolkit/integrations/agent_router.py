"""Routing for one agent in one folder. The hook and the MCP server both go through it."""

from collections.abc import Callable

from agent_toolkit.cache.snapshot import FORMAT, Snapshot
from agent_toolkit.catalog.locate import PERSONAL, Origin
from agent_toolkit.deciding.decision import Decision, Match
from agent_toolkit.deciding.options import Options
from agent_toolkit.hosts.registry import host_named, profile
from agent_toolkit.library.view import View
from agent_toolkit.records import INSTALLED, NO_CATEGORY
from agent_toolkit.router import Router
from agent_toolkit.system.files import settled_time
from agent_toolkit.system.state import read_state, write_state
from agent_toolkit.system.user import home


class AgentRouter:
    """`host_name` is empty for an agent that we do not know. It gets no project's skills."""

    router: Router
    view: View

    def __init__(
        self,
        origin: Origin,
        host_name: str,
        workdir: str,
        make_router: Callable[[Origin], Router] = Router,
    ) -> None:
        self._origin = origin
        self._host_name = host_name
        self._workdir = workdir
        self._make_router = make_router
        self._routers: dict[str, Router] = {}
        self._key = ("view", FORMAT, host_name, workdir, home(), profile(), *origin)

    def update(self) -> Snapshot:
        """Bring `router` and `view` up to date."""
        has_view = self._open()
        snapshot = self.router.snapshot()
        if not has_view or self.view.surveyed_at != snapshot.manifest.surveyed_at:
            self.view = self._build_view(snapshot)
        return snapshot

    def route(self, task: str, options: Options) -> Decision:
        has_view = self._open()
        if not has_view:
            self.view = self._build_view(self.router.snapshot())
        options = options._replace(for_agent=True, host=self._host_name or None)
        decision = self.router.route(task, options._replace(hidden=self.view.hidden), look=has_view)
        while self.router.opened().manifest.surveyed_at != self.view.surveyed_at:
            self.view = self._build_view(self.router.opened())
            decision = self.router.route(
                task, options._replace(hidden=self.view.hidden), look=False
            )
        return self._without_project_text(decision)

    def _open(self) -> bool:
        """Whether the stored view still holds, so that the agent's settings need no parsing."""
        stored = read_state(self._key)
        has_view = bool(stored) and View(*stored).is_current()
        if has_view:
            self.view = View(*stored)
            project = self.view.project
        else:
            project = self._find_project()
        if project not in self._routers:
            self._routers[project] = self._make_router(self._origin._replace(project=project))
        self.router = self._routers[project]
        return has_view

    def _find_project(self) -> str:
        if not self._host_name or self._origin.kind != PERSONAL:
            return ""
        return host_named(self._host_name).project_with_skills(self._workdir)

    def _build_view(self, snapshot: Snapshot) -> View:
        from agent_toolkit.library.view_builder import build_view

        view = build_view(
            host_named(self._host_name) if self._host_name else None,
            self._workdir,
            self.router.origin,
            snapshot.files,
            snapshot.entries,
            snapshot.manifest.surveyed_at,
            started=settled_time(),
        )
        write_state(self._key, tuple(view))
        return view

    def _without_project_text(self, decision: Decision) -> Decision:
        from_project = self.view.from_project
        if not from_project:
            return decision

        def name_alone(match: Match) -> Match:
            if match.path not in from_project:
                return match
            name = self.view.names[match.path]
            return Match(
                kind=match.kind,
                id=name,
                path=match.path,
                tier=INSTALLED,
                namespace=name,
                category=NO_CATEGORY,
                description="",
                score=match.score,
                confidence=match.confidence,
                matched=[],
                words=match.words,
            )

        if not decision.choice:
            return decision._replace(nearest=list(map(name_alone, decision.nearest or [])))
        chosen = [decision.choice, *decision.parts]
        if any(match.path in from_project for match in chosen):
            decision = decision._replace(mcp=[])
        return decision._replace(
            choice=name_alone(chosen[0]),
            matches=list(map(name_alone, decision.matches)),
            parts=list(map(name_alone, decision.parts)),
        )
