"""A loopback stand-in for the model APIs that the real agents call.

It speaks Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's
generateContent, streamed or not. A test supplies the model: a function from a `Request` to a
text or a `ToolCall`.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class ToolCall(NamedTuple):
    name: str
    arguments: dict
    namespace: str = ""  # The Responses API groups a server's tools.


class Request(NamedTuple):
    path: str
    body: dict

    @property
    def text(self):
        """All that the model is told, less the descriptions of tools."""
        told = {key: value for key, value in self.body.items() if key != "tools"}
        return "\n".join(_values(told))

    @property
    def tools(self):
        return set(_values(self.body.get("tools"), only="name"))


def _values(value, only=None, key=None):
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _values(item, only, name)
    elif isinstance(value, list):
        for item in value:
            yield from _values(item, only)
    elif isinstance(value, str) and only in (None, key):
        yield value


def _messages(reply, number):
    if isinstance(reply, ToolCall):
        empty = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.name, "input": {}}
        block = empty | {"input": reply.arguments}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        stop = {"stop_reason": "tool_use"}
    else:
        empty = {"type": "text", "text": ""}
        block = empty | {"text": reply}
        delta = {"type": "text_delta", "text": reply}
        stop = {"stop_reason": "end_turn"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "stand-in"}
    events = [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]
    return message | stop | {"content": [block], "usage": usage}, events


def _responses(reply, number):
    if isinstance(reply, ToolCall):
        item = {"type": "function_call", "call_id": f"call_{number}", "name": reply.name}
        item["arguments"] = json.dumps(reply.arguments)
        if reply.namespace:
            item["namespace"] = reply.namespace
    else:
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": reply}]
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response = {"id": f"resp_{number}", "status": "completed", "output": [item], "usage": usage}
    events = [
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]
    return response, events


def _chat(reply, number):
    if isinstance(reply, ToolCall):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
        choice = {"index": 0, "finish_reason": "tool_calls"}
    else:
        message = {"role": "assistant", "content": reply}
        choice = {"index": 0, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    head = {"id": f"chat_{number}", "created": 0, "model": "stand-in", "usage": usage}
    whole = head | {"object": "chat.completion", "choices": [choice | {"message": message}]}
    chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return whole, [chunk]


def _generate_content(reply, number):
    if isinstance(reply, ToolCall):
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    else:
        part = {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    whole = {"candidates": [candidate], "usageMetadata": usage}
    return whole, [whole]


_APIS = {
    "/messages": _messages,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":generateContent": _generate_content,
    ":streamGenerateContent": _generate_content,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
        if not api:
            self.send_error(404)
            return
        request = Request(path, json.loads(data))
        self.server.requests.append(request)
        whole, events = api(self.server.model(request), len(self.server.requests))
        if not request.body.get("stream") and not path.endswith(":streamGenerateContent"):
            self._send("application/json", json.dumps(whole))
            return
        stream = ""
        for event in events:
            if "type" in event:
                stream += f"event: {event['type']}\n"
            stream += f"data: {json.dumps(event)}\n\n"
        if api is _chat:
            stream += "data: [DONE]\n\n"
        self._send("text/event-stream", stream)

    def _send(self, content_type, text):
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Serves while it is open as a context manager. `requests` holds all that it was sent."""

    def __init__(self, model=lambda request: "Done."):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.model = model
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
