"""The model client, against servers that answer as real ones do."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit import Model
from agent_toolkit.deciding.chat import json_in
from agent_toolkit.errors import ModelError

ANSWER = '{"skill": "b", "reason": "it fits"}'


def completion(content, **choice):
    return 200, {"choices": [{"message": {"content": content}, **choice}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], request))
        status, body = self.server.respond(request)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"], None))
        self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.respond = [], lambda _: completion(ANSWER)
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def pick(model):
    return model.pick("task", {"a": "First.", "b": "Second."}, may_decline=True)


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{ANSWER}\n```",
        f"Here {{you}} are:\n```\n{ANSWER}\n```\nAnything else?",
        f'<think>maybe {{"skill": "a"}}? No.</think>\n{ANSWER}',
        f'maybe {{"skill": "a"}}? No.\n</think>\n```json\n{ANSWER}\n```',
        [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": ANSWER}],
    ],
)
def test_thinking_fences_and_remarks_are_passed_over(server, content):
    server.respond = lambda _: completion(content)
    assert pick(Model("m", server.url)) == ("b", "it fits")


@given(st.text() | st.sampled_from(["</think>", "```", "{"]), st.sampled_from(["%s", "```\n%s```"]))
def test_any_text_survives_inside_the_json(text, wrapping):
    assert json_in(wrapping % json.dumps({"skill": text}), "skill") == {"skill": text}


@pytest.mark.parametrize("parameter", ["temperature", "response_format"])
def test_a_refused_parameter_is_left_out_from_then_on(server, parameter):
    refusal = 400, {"error": {"message": f"Unsupported value: '{parameter}'"}}
    server.respond = lambda request: refusal if parameter in request else completion(ANSWER)
    model = Model("m", server.url)
    assert pick(model) == pick(model) == ("b", "it fits")
    assert [parameter in request for _, _, request in server.seen] == [True, False, False]


@pytest.mark.parametrize(
    ("response", "said"),
    [
        ((404, {"error": {"message": "model 'm' not found"}}), "HTTP 404: model 'm' not found"),
        ((404, {"error": "pull it first"}), "HTTP 404: pull it first"),
        ((400, [{"error": {"message": "too long"}}]), "HTTP 400: too long"),
        ((502, "<html><h1>Bad Gateway</h1></html>"), "HTTP 502: Bad Gateway"),
        ((401, {"detail": "bad key s3cret"}), "HTTP 401: bad key ***; set TOOLKIT_MODEL_KEY"),
        ((200, {"error": {"message": "no credit"}}), "not a chat completion: no credit"),
        (completion("", finish_reason="length"), "cut off"),
        (completion(f"<think>{ANSWER}"), "still thinking"),
        ((302, ""), "HTTP 302"),
    ],
)
def test_a_failure_gives_the_reason_and_never_the_key(server, monkeypatch, response, said):
    monkeypatch.setenv("TOOLKIT_MODEL_KEY", "s3cret")
    server.respond = lambda _: response
    with pytest.raises(ModelError) as failure:
        pick(Model("m", server.url))
    assert said in str(failure.value)
    assert "s3cret" not in str(failure.value)
    assert len(server.seen) == 1


def test_a_key_that_is_no_header_is_not_shown(server, monkeypatch):
    monkeypatch.setenv("TOOLKIT_MODEL_KEY", "s3\ncret")
    with pytest.raises(ModelError, match=r"^its key holds a line break"):
        pick(Model("m", server.url))


@pytest.mark.parametrize(
    ("ending", "path"),
    [
        ("", "/v1/chat/completions"),
        ("/openai/v1/", "/openai/v1/chat/completions"),
        ("/v1?api-version=1", "/v1/chat/completions?api-version=1"),
    ],
)
def test_the_path(server, ending, path):
    pick(Model("m", server.url + ending))
    assert server.seen[0][0] == path


def test_a_password_in_the_url_is_sent_and_not_shown(server):
    server.respond = lambda _: (403, f"{server.seen[0][1]} is p@ss")
    with pytest.raises(ModelError, match=r"HTTP 403: Basic \*\*\* is \*\*\*$"):
        pick(Model("m", server.url.replace("//", "//me:p%40ss@")))
    assert server.seen[0][1] == "Basic " + base64.b64encode(b"me:p@ss").decode()


def test_openais_key_goes_to_openai_base_url(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "s3cret")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/")
    pick(Model("m", server.url))
    assert server.seen[0][1] == "Bearer s3cret"


def test_a_local_server_is_never_reached_through_a_proxy(server, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url)
    pick(Model("m", server.url))
    assert server.seen[0][0] == "/v1/chat/completions"  # A proxy would get the whole URL.
