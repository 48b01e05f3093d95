"""The setting without which some agents run no hooks at all. It is ours only if we added it."""

from agent_toolkit.hosts.wiring import Edit
from agent_toolkit.integrations.setup.transaction import Transaction
from agent_toolkit.system.editable import value_at
from agent_toolkit.system.jsonc import table
from agent_toolkit.text.display import tilde


def switch_on(transaction: Transaction, edit: Edit) -> list[str]:
    file = transaction.open(edit.file)
    name = edit.keys[-1]
    if file.table(edit.keys[:-1]).get(name, edit.value) != edit.value:
        setting = ".".join(edit.keys)
        return [f"Your `{setting}` in {tilde(edit.file)} stays, and keeps the hook from running."]
    file.update(edit.keys[:-1], {name: edit.value})
    return []


def switch_back(transaction: Transaction, edit: Edit) -> None:
    """The switch stays on for hooks that were added after ours."""
    file = transaction.open(edit.file)
    original = transaction.original(edit.file)
    *parents, name = edit.keys
    if value_at(file.data, edit.keys) != edit.value:
        return
    others_before = dict(table(original, *parents))
    before = others_before.pop(name, None)
    others = {key: value for key, value in file.table(parents).items() if key != name}
    if others == others_before and before is not None:
        file.update(parents, {name: before})
    elif others == others_before or not others:
        file.remove(parents, [name], original)
