"""Who writes the examples: the user's coding agent, or a model on a server."""

import dataclasses
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from agent_toolkit.deciding.model import Model
from agent_toolkit.deciding.options import as_model
from agent_toolkit.errors import ModelError, ToolkitError
from agent_toolkit.hosts.host import Host
from agent_toolkit.hosts.registry import all_hosts
from agent_toolkit.integrations.enrich.prompt import INSTRUCTIONS
from agent_toolkit.records import Json
from agent_toolkit.system.files import replace_files
from agent_toolkit.system.user import cache_folder, load_user_settings
from agent_toolkit.text.display import one_line, shorten

_AGENT_TIMEOUT = 15 * 60
_TIMEOUTS_PER_ENTRY = 3  # The user's timeout is for a choice, a reply about a third as long.


# From a message and a schema to the reply. Raises ModelError; several threads may call it.
Ask = Callable[[str, Json], str]


class ModelWriter:
    batch_size = 5  # A local server's context is often 4,096 tokens.
    parallel = 1  # It would only queue the others, until they time out.

    def __init__(self, model: Model) -> None:
        self._model = model
        self.title = f"the model {model.name}"

    @contextmanager
    def started(self, batch_size: int) -> Iterator[Ask]:
        timeout = self._model.timeout * _TIMEOUTS_PER_ENTRY * batch_size
        model = dataclasses.replace(self._model, timeout=timeout)
        yield partial(model.ask, INSTRUCTIONS)


class AgentWriter:
    batch_size = 20
    parallel = 3

    def __init__(self, host: Host, model: str | None) -> None:
        program = shutil.which(host.program)
        if not program:
            raise ToolkitError(
                f"{host.title} is not installed: `{host.program}` is not on the PATH"
            )
        self._host = host
        self._program = os.path.abspath(program)
        self._options = []
        if model:
            self._options = [f"--model={model}"]
        self._running: set[subprocess.Popen[str]] = set()
        self.title = host.title

    @contextmanager
    def started(self, batch_size: int) -> Iterator[Ask]:
        # Agents read settings in the folders above theirs, and anyone can write to /tmp.
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix="enrich-", dir=cache_folder(), ignore_cleanup_errors=True
        ) as scratch:
            folder = os.path.join(scratch, "empty")
            os.mkdir(folder)
            instructions = os.path.join(scratch, "instructions.md")
            try:
                launch = self._host.headless(
                    folder, instructions, lambda arguments: self._run(arguments, folder, {}, "")
                )
            except (ModelError, ValueError, LookupError) as error:
                raise ToolkitError(f"{self.title} cannot be run without tools: {error}") from None
            files = launch.files | {instructions: INSTRUCTIONS}
            replace_files({path: text.encode() for path, text in files.items()})
            arguments = launch.arguments + self._options
            try:
                yield lambda message, _: self._run(arguments, folder, launch.environment, message)
            finally:
                for process in list(self._running):
                    process.terminate()

    def _run(self, arguments: list[str], folder: str, variables: dict[str, str], text: str) -> str:
        process = subprocess.Popen(
            [self._program, *arguments],
            cwd=folder,
            env=os.environ | variables | {"PWD": folder, "NO_COLOR": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self._running.add(process)
        try:
            output, errors = process.communicate(text, _AGENT_TIMEOUT)
        except subprocess.TimeoutExpired:
            process.terminate()
            raise ModelError(f"it gave no answer in {_AGENT_TIMEOUT // 60} minutes") from None
        finally:
            self._running.discard(process)
        if process.returncode:
            said = _last_line(output) or _last_line(errors)
            raise ModelError(said or f"it exited with status {process.returncode}")
        return output


Writer = ModelWriter | AgentWriter


def choose_writer(agent: str | None, model_name: str | None, model_url: str | None) -> Writer:
    """With an agent, `model_name` is one of that agent's models."""
    if agent and model_url:
        raise ToolkitError("an agent knows its own server; give --with or --model-url, not both")
    hosts = [host for host in all_hosts() if host.runs_headless]
    for host in hosts:
        if agent and host.name == agent.lower():
            return AgentWriter(host, model_name)
    if agent:
        names = ", ".join(host.name for host in hosts)
        raise ToolkitError(f"{agent} cannot write examples; --with takes one of {names}")
    user = load_user_settings()
    if model := as_model(model_name or user.model, user, model_url):
        return ModelWriter(model)
    installed = [host for host in hosts if shutil.which(host.program)] or hosts
    choices = ", ".join(f"--with {host.name}" for host in installed)
    raise ToolkitError(f"say who writes the examples: {choices} or --model NAME")


def _last_line(text: str) -> str:
    """An agent ends with its reason for failing, perhaps followed by a stack or a usage hint."""
    lines = [line for line in text.splitlines() if line[:1].strip()]
    if not lines:
        return ""
    complaints = [line for line in lines if re.search("(?i)error|unknown", line)]
    return shorten(one_line((complaints or lines)[-1]), 300)
