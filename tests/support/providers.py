"""A server that speaks each provider's own protocol, chosen by the path that LiteLLM asks for."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_server import ToolCall

KEEP_ALIVE = object()
"""A reply that never begins, on a connection that never falls silent."""


@dataclass
class Refusal:
    status: int
    body: dict


@dataclass
class Provider:
    """A reply is a list of pieces of text, a `ToolCall`, a `Refusal` or `KEEP_ALIVE`. The last one is repeated."""

    url: str
    replies: list = field(default_factory=lambda: [["Hello."]])
    bodies: list = field(default_factory=list)
    models: list = field(default_factory=list)


def _event(document):
    named = f"event: {document['type']}\n" if "type" in document else ""
    return f"{named}data: {json.dumps(document)}\n\n"


def _openai(reply):
    def chunk(delta, finish=None):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return _event({"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": choices})

    if isinstance(reply, ToolCall):
        yield chunk({"tool_calls": [{"index": 0, **reply.on_the_wire()}]}) + chunk({}, "tool_calls")
    else:
        yield from (chunk({"content": piece}) for piece in reply)
        yield chunk({}, "stop")
    yield "data: [DONE]\n\n"


def _openai_responses(reply):
    response = {"id": "resp_1", "object": "response", "created_at": 0, "model": "m", "output": []}
    yield _event({"type": "response.created", "response": response | {"status": "in_progress"}})
    place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    yield from (_event({"type": "response.output_text.delta", **place, "delta": piece}) for piece in reply)
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield _event({"type": "response.completed", "response": response | {"status": "completed", "usage": usage}})


def _anthropic(reply):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield _event({"type": "message_start", "message": message})
    yield _event({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}})
    for piece in reply:
        yield _event({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}})
    yield _event({"type": "content_block_stop", "index": 0})
    yield _event({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage})
    yield _event({"type": "message_stop"})


def _gemini(reply):
    if isinstance(reply, ToolCall):
        parts = [{"functionCall": {"name": reply.name, "args": reply.arguments}}]
    else:
        parts = [{"text": piece} for piece in reply]
    for part in parts:
        yield _event({"candidates": [{"content": {"role": "model", "parts": [part]}}]})
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    last = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
    yield _event({"candidates": [last], "usageMetadata": usage})


def _ollama(reply):
    for piece in [*reply, None]:
        ending = {"done": False} if piece else {"done": True, "done_reason": "stop", "eval_count": 1}
        yield json.dumps({"model": "m", "message": {"role": "assistant", "content": piece or ""}, **ending}) + "\n"


_PROTOCOLS = {  # the part of the path, the stream, and what the provider sends while it waits
    "/chat/completions": (_openai, ": keep-alive\n\n"),
    "/responses": (_openai_responses, ": keep-alive\n\n"),
    "/messages": (_anthropic, _event({"type": "ping"})),
    ":streamGenerateContent": (_gemini, "\n"),
    "/api/chat": (_ollama, "\n"),
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        provider = self.server.provider
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (known := [each for path, each in _PROTOCOLS.items() if path in self.path]):
            self.send_error(404)
            return
        provider.bodies.append(body)
        provider.models.append(body.get("model") or self.path.partition(":")[0].rpartition("/")[2])
        reply = provider.replies.pop(0) if len(provider.replies) > 1 else provider.replies[0]
        (stream, keep_alive), refused = known[0], isinstance(reply, Refusal)
        self.send_response(reply.status if refused else 200)
        self.send_header("Content-Type", "application/json" if refused else "text/event-stream")
        self.end_headers()
        with suppress(ConnectionError):
            while reply is KEEP_ALIVE and not self.server.closing.is_set():
                self.wfile.write(keep_alive.encode())
                time.sleep(0.05)
            for piece in [] if reply is KEEP_ALIVE else [json.dumps(reply.body)] if refused else stream(reply):
                self.wfile.write(piece.encode())

    def log_message(self, *_):
        pass


@contextmanager
def speaking_provider():
    """Run a `Provider` on a free loopback port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.provider, server.closing = Provider(f"http://127.0.0.1:{server.server_port}"), threading.Event()
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield server.provider
        finally:
            server.closing.set()
            server.shutdown()
