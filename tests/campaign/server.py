"""A model on loopback that plays a script, in Anthropic's API and in OpenAI's."""

import json
import re
import threading
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

REVIEW = {"action": "review", "goal_met": "yes", "why": "It reads well."}


@dataclass
class CutOff:
    text: str


@dataclass
class Failure:
    """Of the first requests for a turn, after which `then` is played."""

    status: int
    message: str = "Slow down."
    times: int = 1
    then: object = None


def plan(*tasks):
    tasks = [{"id": e, "title": e.capitalize()} if isinstance(e, str) else e for e in tasks]
    return {"action": "plan", "analysis": "It is tangled.", "tasks": tasks}


def change(*steps, **more):
    return {"action": "change", "steps": steps, **more}


class Server(HTTPServer):
    """`script` lists the answers, turn by turn, for "plan", "review" and each task's id."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.asked, self.keys = {}, [], Counter(), set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def heard(self, about, turn):
        """The last message of that request."""
        return next(messages[-1]["content"] for key, messages in self.requests if key == (about, turn))

    def answer(self, body):
        messages = [each for each in body["messages"] if each["role"] != "system"]
        task = re.search(r'=== Task ===\n\{"id": "(.*?)"', opening := messages[0]["content"])
        key = (
            task[1] if task else "review" if "\n=== Commits ===\n" in opening else "plan",
            len(messages) // 2,
        )
        self.requests.append((key, messages))
        self.asked[key] += 1
        turns = {"review": [REVIEW], **self.script}.get(key[0], [])
        if key[1] >= len(turns):
            return Failure(422, f"The script ends before {key}: {messages[-1]['content']}", times=99)
        answer = turns[key[1]]
        return answer.then if isinstance(answer, Failure) and self.asked[key] > answer.times else answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.keys.add(self.headers["Authorization"] or self.headers["X-Api-Key"])
        answer = self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        is_failure = isinstance(answer, Failure)
        body = json.dumps(
            {"error": {"message": answer.message}} if is_failure else self._said(answer)
        ).encode()
        self.send_response(answer.status if is_failure else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def _said(self, answer):
        is_cut = isinstance(answer, CutOff)
        text = answer.text if is_cut else answer if isinstance(answer, str) else json.dumps(answer)
        if self.path.endswith("/messages"):
            return {
                "content": [
                    {"type": "thinking", "thinking": "{", "signature": ""},
                    {"type": "text", "text": text},
                ],
                "stop_reason": "max_tokens" if is_cut else "end_turn",
                "usage": {"input_tokens": 60, "cache_read_input_tokens": 30, "output_tokens": 10},
            }
        return {
            "choices": [{"message": {"content": text}, "finish_reason": "length" if is_cut else "stop"}],
            "usage": {"total_tokens": 100},
        }

    def log_message(self, *_):
        """Quiet."""
