"""A loopback stand-in for the parts of GitHub's REST API that the Action uses."""

import itertools
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from verifier.action.api import Api

TOKEN = "a-token-for-the-stand-in"
REPOSITORY = "shop/till"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}
NOT_FOUND = 404, {"message": "Not Found"}


def user(login):
    return {"login": login, "type": "User"}


class GitHub:
    """Holds one pull request, number 7."""

    def __init__(self):
        self.url = ""
        self.head = {"sha": "a" * 40, "ref": "topic", "repo": {"id": 2}}
        self.comments, self.events, self.runs, self.removed_labels = [], [], [], []
        self.authorizations = []  # of the last request
        self.permissions = {"maintainer": "write", "owner": "admin", "triager": "read"}
        self.token_owner = BOT
        self.may_write = self.may_read_runs = True
        self._ids = itertools.count(1)

    @property
    def api(self):
        return Api(self.url, REPOSITORY, TOKEN)

    def comment(self, author, body):
        self.comments.append({"id": next(self._ids), "user": author, "body": body})
        return self.comments[-1]

    def event(self, kind, at, login="maintainer", label=None):
        entry = {"id": next(self._ids), "event": kind, "created_at": at, "actor": user(login)}
        self.events.append(entry | ({"label": {"name": label}} if label else {}))

    def run(self, sha, at, repository=2):
        self.runs.insert(0, {"head_sha": sha, "created_at": at, "head_repository": {"id": repository}})

    def answer(self, method, path, query, body):
        if path == "/user":
            return FORBIDDEN if self.token_owner is BOT else (200, self.token_owner)
        if method != "GET" and not self.may_write:
            return FORBIDDEN
        if body and len(body["body"]) > 65_536:
            return 422, {"message": "Validation Failed"}
        # The links to further pages name the repository by its id.
        route = re.sub(f"^/(repos/{REPOSITORY}|repositories/1)/", "", path)
        match method, *map(unquote, route.split("/")):
            case "GET", "pulls", "7":
                return 200, {"number": 7, "head": self.head}
            case "GET", "issues", "7", "comments":
                return self._page(route, query, self.comments)
            case "GET", "issues", "7", "events":
                return self._page(route, query, self.events)
            case "GET", "actions", "runs" if self.may_read_runs:
                runs = self.runs if query["branch"] == self.head["ref"] else []
                status, page, link = self._page(route, query, runs)
                return status, {"total_count": len(runs), "workflow_runs": page}, link
            case "GET", "actions", "runs":
                return FORBIDDEN
            case "GET", "collaborators", login, "permission":
                return 200, {"permission": self.permissions.get(login, "none")}
            case "POST", "issues", "7", "comments":
                return 201, self.comment(self.token_owner, body["body"])
            case "PATCH", "issues", "comments", number:
                [comment] = [comment for comment in self.comments if comment["id"] == int(number)]
                comment.update(body)
                return 200, comment
            case "DELETE", "issues", "7", "labels", name:
                self.removed_labels.append(name)
                return 200, []
        return NOT_FOUND

    def _page(self, route, query, items):
        size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        pages = {"prev": number - 1, "next": number + 1}
        link = ", ".join(
            f'<{self.url}/repositories/1/{route}?{urlencode(query | {"page": page})}>; rel="{relation}"'
            for relation, page in pages.items()
            if 0 <= (page - 1) * size < len(items)
        )
        return 200, items[(number - 1) * size : number * size], link


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        self.server.github.authorizations = self.headers.get_all("Authorization")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.headers["Authorization"] == f"Bearer {TOKEN}" and self.headers["User-Agent"]:
            query = dict(parse_qsl(address.query))
            status, answer, *link = self.server.github.answer(self.command, address.path, query, body)
        else:
            status, answer, link = 401, {"message": "Bad credentials"}, []
        self.send_response(status)
        if any(link):
            self.send_header("link", link[0])
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.github = GitHub()
        server.github.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.github
        finally:
            server.shutdown()
