import os
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support import bedside

from bedside.cli import fetch
from bedside.workflow.plan import Execution, make_plan
from bedside.workflow.settings import load_settings


def failed_fetch(setting, **options):
    """Return what the command says, having removed from the user's cache the logs that it names."""
    said = bedside("fetch", "--set", setting, status=1, **options)
    logs = Path(re.search(r"The logs are in (.*)\.$", said, re.MULTILINE)[1])
    assert list(logs.glob("*/fetch_model.log"))
    assert logs.parent.name.startswith("fetching-")
    shutil.rmtree(logs.parent)
    return said


class Gated(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "GatedRepo")
        self.end_headers()


def test_a_gated_model_says_how_to_get_it(models):
    with HTTPServer(("127.0.0.1", 0), Gated) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        said = failed_fetch("asr.model=a-lab/gated", env=environment)
        hub.shutdown()
    assert "asr.model is a-lab/gated" in said
    assert "HF_TOKEN" in said


def test_a_folder_without_a_model_names_what_it_lacks(models, tmp_path):
    assert "lacks config.json" in failed_fetch(f"asr.model={tmp_path}")


def test_an_interrupted_fetch_leaves_no_folder_in_the_cache(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(fetch, "launch", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fetch._launch_in_cache(make_plan(load_settings({"cache": str(tmp_path)}), Execution()), [])
    assert not list(tmp_path.iterdir())
