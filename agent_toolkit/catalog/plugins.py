"""Find a catalog's plugins: by a marketplace, by a manifest, or by lying in `plugins/`."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from agent_toolkit.catalog.exclusions import is_aside
from agent_toolkit.catalog.trees import Tree
from agent_toolkit.errors import UnreadableError
from agent_toolkit.records import AGENT, COMMAND, SKILL, WARNING, Json, Problem
from agent_toolkit.system import jsonc
from agent_toolkit.system.files import decode

# Where a plugin has several manifests, the first of these counts.
_MANIFEST_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin")
_MANIFEST, _MARKETPLACE = "plugin.json", "marketplace.json"
_CODEX_MARKETPLACE = "/.agents/plugins/marketplace.json"
# Each kind's key in a manifest, which is also the name of its default folder.
COMPONENT_KEYS = {SKILL: "skills", AGENT: "agents", COMMAND: "commands"}


class Plugin(NamedTuple):
    name: str
    folder: str
    category: str
    listed: dict[str, list[str]]  # By kind: the files and folders that are named for it.
    defaults: dict[str, str]  # By kind: the default folder, where it applies.


class _Declaration(NamedTuple):
    folder: str
    entry: Json  # What a marketplace says of the plugin.
    is_marketplace_root: bool = False


def is_manifest(path: str) -> bool:
    folder, name = posixpath.split(path)
    if name in (_MANIFEST, _MARKETPLACE) and posixpath.basename(folder) in _MANIFEST_FOLDERS:
        return True
    return _is_codex_marketplace(path)


def _is_codex_marketplace(path: str) -> bool:
    return f"/{path}".endswith(_CODEX_MARKETPLACE)


def find_plugins(
    tree: Tree, manifests: Iterable[str], markdown: Iterable[str]
) -> tuple[list[Plugin], list[Problem]]:
    finder = _Finder(tree, manifests)
    declarations = finder.in_marketplaces()
    folders = {declaration.folder for declaration in declarations}
    for folder in sorted({*finder.with_manifest(), *_conventional_folders(markdown)} - folders):
        declarations.append(_Declaration(folder, {}))
    sharers = Counter(declaration.folder for declaration in declarations)
    plugins = []
    for declaration in declarations:
        manifest = finder.read(declaration.folder, _MANIFEST)
        if sharers[declaration.folder] > 1:  # One manifest cannot describe them all.
            manifest = {}
        plugins.append(_plugin(declaration, manifest, is_alone=len(declarations) == 1))
    return plugins, finder.problems


class _Finder:
    def __init__(self, tree: Tree, manifests: Iterable[str]) -> None:
        self.problems: list[Problem] = []
        self._tree = tree
        self._files: dict[tuple[str, str], str] = {}  # By plugin folder and file name.
        for path in sorted(sorted(manifests), key=_is_codex_marketplace):
            manifest_folder, name = posixpath.split(path)
            if _is_codex_marketplace(path):  # It lies one folder deeper than the others.
                manifest_folder = posixpath.dirname(manifest_folder)
            self._files.setdefault((posixpath.dirname(manifest_folder), name), path)

    def with_manifest(self) -> list[str]:
        return self._folders_with(_MANIFEST)

    def in_marketplaces(self) -> list[_Declaration]:
        """An outer marketplace has the say over one that a plugin carries for itself."""
        declarations: list[_Declaration] = []
        for root in sorted(self._folders_with(_MARKETPLACE), key=len):
            taken = {declaration.folder for declaration in declarations}
            marketplace = self.read(root, _MARKETPLACE)
            entries = marketplace.get("plugins")
            if not isinstance(entries, list):
                continue
            for entry in map(jsonc.table, entries):
                folder = self._source_folder(root, marketplace, entry)
                if folder is not None and folder not in taken:
                    declarations.append(_Declaration(folder, entry, folder == root))
        return declarations

    def read(self, folder: str, name: str) -> Json:
        path = self._files.get((folder, name))
        if not path:
            return {}
        try:
            return jsonc.loads(decode(self._tree.read(path)))
        except UnreadableError as error:
            cause = f"{error.cause}, so what it declares was not used"
            self.problems.append(Problem(path, error.line, WARNING, "manifest", cause, error.fix))
            return {}

    def _folders_with(self, file_name: str) -> list[str]:
        folders = [folder for folder, name in self._files if name == file_name]
        return [folder for folder in folders if not is_aside(folder.split("/"))]

    def _source_folder(self, root: str, marketplace: Json, entry: Json) -> str | None:
        """None for a plugin that lies elsewhere, such as in another repository."""
        source = entry.get("source")
        if isinstance(source, dict) and source.get("source") == "local":
            source = source.get("path")
        if not isinstance(source, str) or "://" in source:
            return None
        folder = _below(root, source)
        base = jsonc.table(marketplace, "metadata").get("pluginRoot")
        if isinstance(base, str):  # Some sources repeat it, and some leave it out.
            based = _below(root, posixpath.join(base, source))
            if based and self._tree.has_folder(based) and folder != root:
                return based
        if folder and not self._tree.has_folder(folder):
            return None
        return folder


def _conventional_folders(markdown: Iterable[str]) -> set[str]:
    folders = set()
    for path in markdown:
        if path.startswith("plugins/"):
            parts = path.split("/")
            if len(parts) > 3 and parts[2] in COMPONENT_KEYS.values() and not is_aside(parts[:2]):
                folders.add(f"plugins/{parts[1]}")
    return folders


def _plugin(declaration: _Declaration, manifest: Json, is_alone: bool) -> Plugin:
    folder, entry = declaration.folder, declaration.entry
    name = _text(manifest, "name") or _text(entry, "name") or posixpath.basename(folder)
    category = _text(entry, "category")
    if not category and (not is_alone or not folder):
        category = _text(manifest, "category")
    if not category and not is_alone:  # It is what sets these skills apart from the others.
        category = name
    listed, defaults = {}, {}
    for kind, key in COMPONENT_KEYS.items():
        listed[kind] = _paths(folder, entry.get(key)) + _paths(folder, manifest.get(key))
        if kind == SKILL:
            replaces_default = declaration.is_marketplace_root and entry.get(key)
        else:
            replaces_default = manifest.get(key) or (entry.get(key) and not manifest)
        if not replaces_default:
            defaults[kind] = posixpath.join(folder, key)
    return Plugin(name, folder, category, listed, defaults)


def _paths(folder: str, value: object) -> list[str]:
    if isinstance(value, dict):  # Commands by name, each with its `source`.
        value = [jsonc.table(each).get("source") for each in value.values()]
    paths = [_below(folder, path) for path in jsonc.strings(value)]
    return [path for path in paths if path is not None]


def _below(folder: str, path: str) -> str | None:
    """A manifest's path as the catalog spells it; None if it climbs out of the catalog."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    if joined.startswith("/") or joined.split("/")[0] == "..":
        return None
    if joined == ".":
        return ""
    return joined


def _text(document: Json, key: str) -> str:
    value = document.get(key)
    if not isinstance(value, str):
        return ""
    return " ".join(value.encode(errors="replace").decode().split())
