"""Ten learners on a real JupyterHub. Opt in with MINIBPE_TEST_HUB=1; see docs/classroom.md."""

import json
import os
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from minibpe.course.notebooks import chapters
from minibpe.course.save_hook import WIDGET_VIEW
from tests.lab import free_port, wait_for
from tests.support import ROOT

pytestmark = pytest.mark.skipif(not os.environ.get("MINIBPE_TEST_HUB"), reason="opt-in")
LEARNERS = [f"learner{number}" for number in range(10)]
TOKEN = "only-for-this-test"
CHAPTER = f"minibpe-course/{chapters()[2].name}"
# The shipped file, changed only so that the test needs no accounts and no fixed ports.
CHANGES = """
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{folder}/{{username}}"
c.Spawner.args += ["--allow-root"]
c.JupyterHub.bind_url = "http://127.0.0.1:{port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
c.JupyterHub.services = [{{"name": "test", "api_token": "{token}"}}]
scopes = ["admin:servers", "access:servers", "read:users"]
c.JupyterHub.load_roles = [{{"name": "test", "services": ["test"], "scopes": scopes}}]
"""


@pytest.fixture
def hub(tmp_path):
    ports = {name: free_port() for name in ("port", "hub_port", "proxy_port")}
    shipped = (ROOT / "docs/jupyterhub_config.py").read_text(encoding="utf-8")
    changes = CHANGES.format(folder=tmp_path, token=TOKEN, **ports)
    (tmp_path / "jupyterhub_config.py").write_text(shipped + changes, encoding="utf-8")
    (tmp_path / "class-list.txt").write_text("\n".join(LEARNERS), encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with (tmp_path / "hub.log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterhub"],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            stderr=log,
            stdout=log,
        )
    try:
        wait_for(f"http://127.0.0.1:{ports['port']}/hub/api", process)
        yield f"127.0.0.1:{ports['port']}", psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait(90)


def take_a_chapter(address, learner):
    """Start the server, run every cell over a websocket as JupyterLab does, and save."""
    import requests
    import websocket

    web = requests.Session()
    web.trust_env, web.headers["Authorization"] = False, f"token {TOKEN}"
    web.post(f"http://{address}/hub/api/users/{learner}/server").raise_for_status()
    deadline = time.monotonic() + 180
    while not web.get(f"http://{address}/hub/api/users/{learner}").json()["server"]:
        assert time.monotonic() < deadline
        time.sleep(1)
    api = f"{address}/user/{learner}/api"
    model = web.get(f"http://{api}/contents/{CHAPTER}").json()
    kernel = web.post(f"http://{api}/kernels").json()["id"]
    socket = websocket.create_connection(
        f"ws://{api}/kernels/{kernel}/channels",
        400,
        header=[f"Authorization: token {TOKEN}"],
        http_no_proxy=["127.0.0.1"],
    )
    for cell in model["content"]["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"] = run_cell(socket, cell["source"])
    socket.close()
    assert WIDGET_VIEW in json.dumps(model)
    web.put(f"http://{api}/contents/{CHAPTER}", json=model).raise_for_status()


def run_cell(socket, source):
    header = {
        "msg_id": uuid.uuid4().hex,
        "msg_type": "execute_request",
        "session": "test",
        "version": "5.3",
    }
    request = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
    socket.send(json.dumps(request | {"content": {"code": source, "silent": False}}))
    outputs = []
    while True:
        reply = json.loads(socket.recv())
        assert reply["msg_type"] != "error", reply["content"]
        if reply["msg_type"] in ("execute_result", "display_data"):
            reply["content"].pop("transient", None)
            outputs.append({"output_type": reply["msg_type"], **reply["content"]})
        ours = reply["parent_header"].get("msg_id") == header["msg_id"]
        if ours and reply["content"].get("execution_state") == "idle":
            return outputs


def test_ten_learners_take_a_chapter_at_once(hub, tmp_path):
    import requests

    address, process = hub
    start = time.monotonic()
    with ThreadPoolExecutor(len(LEARNERS)) as pool:
        list(pool.map(lambda learner: take_a_chapter(address, learner), LEARNERS))
    for learner in LEARNERS:
        saved = (tmp_path / learner / CHAPTER).read_text(encoding="utf-8")
        assert "A still picture" in saved and WIDGET_VIEW not in saved

    stranger = requests.Session()
    stranger.trust_env = False
    assert stranger.get(f"http://{address}/user/learner0/api/contents").status_code == 403
    for role in "jupyterhub-singleuser", "ipykernel":
        found = [p for p in process.children(recursive=True) if role in " ".join(p.cmdline())]
        print(
            f"{role}: {sum(p.memory_info().rss for p in found) / len(LEARNERS) / 1e6:.0f} MB each"
        )
    print(f"all done in {time.monotonic() - start:.0f} s")
