"""One request to an OpenAI-compatible chat server, and the JSON in a model's reply."""

import base64
import json
import os
import re
import ssl
import threading
import urllib.request
from concurrent.futures import Future
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from agent_toolkit import __version__
from agent_toolkit.errors import ModelError
from agent_toolkit.records import Json
from agent_toolkit.text.display import defuse, shorten

_OPENAI_URL = "https://api.openai.com/v1"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_MAX_REPLY_BYTES = 8 * 1024 * 1024
_SHOWN_CHARS = 200
_MOST_BRACES_TRIED = 100


class Response(NamedTuple):
    status: int
    body: bytes


class ChatServer:
    def __init__(self, url: str) -> None:
        self._url = url
        self._address = urlsplit(url)
        self._host = self._address.netloc.rpartition("@")[2]
        self._refused: set[str] = set()

    def complete(self, request: Json, optional: Json, timeout: float) -> str:
        """The model's reply. Each of the `optional` parameters is dropped if the server refuses it.

        Reasoning models refuse a temperature, and some servers take no schema.
        """
        answer: Future[str] = Future()

        def call() -> None:
            try:
                answer.set_result(self._complete(request, optional, timeout))
            except Exception as error:  # Handed to the thread that waits.
                answer.set_exception(error)

        # A socket's limit is on each read, and would not stop a server that drips its reply.
        thread = threading.Thread(target=call, daemon=True)
        thread.start()
        thread.join(timeout)
        try:
            return answer.result(0)
        except TimeoutError:
            raise ModelError(f"it timed out after {timeout:g} s") from None

    def quoted(self, text: str) -> str:
        """A server's or a model's words, fit to show: they may repeat the key."""
        password = unquote(self._address.password or "")
        for secret in (self._basic_credentials(), self._key(), password):
            if secret:
                text = text.replace(secret, "***")
        text = defuse(" ".join(text.split()))
        return shorten(text, _SHOWN_CHARS).encode(errors="replace").decode()

    def _complete(self, request: Json, optional: Json, timeout: float) -> str:
        sent = {name: value for name, value in optional.items() if name not in self._refused}
        response = self._post(request | sent, timeout)
        if response.status == 200:
            return self._content(response.body)
        if response.status in (400, 422):
            for name in sent:
                if name.encode() in response.body:
                    self._refused.add(name)
                    return self._complete(request, optional, timeout)
        message = f"the server answered HTTP {response.status}"
        if reason := self.quoted(_reason(response.body)):
            message += f": {reason.rstrip('.')}"
        if response.status == 401:
            message += "; set TOOLKIT_MODEL_KEY"
        raise ModelError(message)

    def _post(self, body: Json, timeout: float) -> Response:
        path = self._address.path.rstrip("/") or "/v1"
        url = self._address._replace(netloc=self._host, path=f"{path}/chat/completions").geturl()
        request = urllib.request.Request(url, json.dumps(body).encode(), self._headers())
        try:
            with self._opener().open(request, timeout=timeout) as response:
                return Response(response.status, response.read(_MAX_REPLY_BYTES))
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise cause from None
            said = self.quoted(getattr(cause, "strerror", None) or str(cause))
            raise ModelError(f"could not connect to {self._host}: {said}") from None

    def _opener(self) -> urllib.request.OpenerDirector:
        """It follows no redirect, which would take the key along, and raises for no status."""
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(urllib.request.UnknownHandler())
        if self._address.hostname not in _LOOPBACK:
            opener.add_handler(urllib.request.ProxyHandler())
        if self._address.scheme == "https":
            import truststore  # Python's own certificates are missing on many Macs.

            context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            opener.add_handler(urllib.request.HTTPSHandler(context=context))
        return opener

    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json", "User-Agent": f"agent-toolkit/{__version__}"}
        if credentials := self._basic_credentials():
            headers["Authorization"] = f"Basic {credentials}"
        elif key := self._key():
            if not (key.isascii() and key.isprintable()):
                raise ModelError("its key holds a line break or a character that is not ASCII")
            headers["Authorization"] = f"Bearer {key}"
        return headers

    def _key(self) -> str:
        if "TOOLKIT_MODEL_KEY" in os.environ:
            return os.environ["TOOLKIT_MODEL_KEY"].strip()
        # OpenAI's own variable goes only where OpenAI's own client would send it.
        if self._url.rstrip("/") == os.environ.get("OPENAI_BASE_URL", _OPENAI_URL).rstrip("/"):
            return os.environ.get("OPENAI_API_KEY", "").strip()
        return ""

    def _basic_credentials(self) -> str:
        if not (self._address.username or self._address.password):
            return ""
        pair = f"{self._address.username or ''}:{self._address.password or ''}"
        return base64.b64encode(unquote(pair).encode()).decode()

    def _content(self, body: bytes) -> str:
        try:
            choice = json.loads(body)["choices"][0]
            content = choice["message"].get("content") or ""
            if isinstance(content, list):  # The thinking and the text come as separate parts.
                content = "".join(part["text"] for part in content if part["type"] == "text")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            reason = self.quoted(_reason(body))
            raise ModelError(f"the server's reply was not a chat completion: {reason}") from None
        if refusal := choice["message"].get("refusal"):
            raise ModelError(f"it refused: {self.quoted(str(refusal))}")
        if choice.get("finish_reason") == "length":
            raise ModelError("its reply was cut off at the server's limit on length")
        return str(content)


def _reason(body: bytes) -> str:
    """The message in an error's body, wherever this kind of server puts it."""
    text = body.decode(errors="replace")
    try:
        found: Any = json.loads(text)
    except (ValueError, RecursionError):
        return re.sub(r"<[^<>]*>", " ", text)  # A gateway answers in HTML.
    if isinstance(found, list) and found:
        found = found[0]
    for key in ("error", "detail", "message"):
        if isinstance(found, dict) and found.get(key):
            found = found[key]
    return str(found)


def json_in(reply: str, key: str) -> Json:
    """The object with this key in a reply, which may also hold thinking, a fence or remarks."""
    reply = reply.strip()
    if not reply.startswith(("{", "```")):
        # A server's template may have opened the thinking, so only its end is sure to show.
        thinking, *rest = re.split(r"</think(?:ing)?>", reply, maxsplit=1)
        if rest:
            reply = rest[0]
        elif thinking.startswith("<think"):
            raise ModelError("its reply ended while it was still thinking")
    decoder = json.JSONDecoder(strict=False)
    start = -1
    for _ in range(_MOST_BRACES_TRIED):
        start = reply.find("{", start + 1)
        if start < 0:
            break
        try:
            found: Json = decoder.raw_decode(reply, start)[0]
        except (ValueError, RecursionError):
            continue
        if key in found:
            return found
    raise ModelError("its reply was not the JSON that was asked for")
