import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from transforms.audit.semantic import Model
from transforms.audit.survey import survey
from verifier.errors import VerifyError

FILES = {
    "a.py": """
        def load_all(fields, values):
            loaded, errors = [], {}
            for index, value in enumerate(values):
                try:
                    loaded.append(fields.deserialize(value))
                except ValidationError as error:
                    errors[index] = error.messages
            if errors:
                raise ValidationError(errors)
            return loaded

        def load_each(fields, values):
            errors = {}
            loaded = []
            for index, value in enumerate(values):
                try:
                    loaded.append(fields[index].deserialize(value))
                except ValidationError as error:
                    errors |= {index: error.messages}
            if not errors:
                return loaded
            raise ValidationError(errors)

        def area(shape):
            width = shape.right - shape.left
            height = shape.top - shape.bottom
            assert width > 0
            assert height > 0
            return width * height
        """
}


def pairs(compare, model):
    context = compare(FILES, {})
    found = survey(context, context.comparison.head, model=model).findings
    return [(each.name, each.others[0].name) for each in found if each.others]


def test_the_real_model_finds_what_structure_misses(compare):
    assert pairs(compare, None) == []
    assert pairs(compare, Model()) == [("load_all", "load_each")]


def test_a_folder_without_a_model(compare, tmp_path):
    with pytest.raises(VerifyError, match="Cannot load the model"):
        pairs(compare, Model(str(tmp_path)))


def test_a_hub_that_cannot_use_its_settings(compare, monkeypatch):
    def download(*_):
        raise OverflowError("timeout doesn't fit into C timeval")

    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "9" * 20)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with pytest.raises(VerifyError, match=r"(?s)OverflowError: timeout.*HF_HUB_ETAG_TIMEOUT"):
        pairs(compare, Model("some/model"))


def test_an_endpoint_gets_only_candidates_and_its_own_key(compare, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-service")
    monkeypatch.setenv("SAFE_REFACTOR_EMBEDDINGS_KEY", "its-own")
    seen = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            seen.append((self.headers["authorization"], len(asked["input"])))
            vectors = {"same": [[2, 0], [1, 0]], "apart": [[1, 0], [0, 1]], "short": [[1, 0]]}[asked["model"]]
            body = json.dumps({"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]})
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        assert pairs(compare, Model("same", url)) == [("load_all", "load_each")]
        assert pairs(compare, Model("apart", url)) == []
        with pytest.raises(VerifyError, match="gave no embeddings"):
            pairs(compare, Model("short", url))
        server.shutdown()
    assert seen == [("Bearer its-own", 2)] * 3
