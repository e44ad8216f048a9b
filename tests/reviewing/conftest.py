import http.client
import json
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

import facialscore
from benchmarks import simulate


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """Ninety seconds of a simulated face: its landmarks, and its score beside them."""
    table = tmp_path_factory.mktemp("simulated") / "talk.csv"
    simulate.write(table, *simulate.simulate(90, 30, seed=3))
    facialscore.score(table, table.with_name("talk.score.json"))
    return table


@pytest.fixture
def talk(simulated, tmp_path):
    return shutil.copy(simulated.with_name("talk.score.json"), tmp_path / "talk.score.json")


class Client:
    """Asks a server of the test's own, as the page does."""

    def __init__(self, url):
        self.url, self.address = url, urlsplit(url)

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=30)
        given = {name: value for name, value in headers.items() if value}
        connection.request("GET" if body is None else "POST", path, body, given)
        response = connection.getresponse()
        response.data = response.read()
        connection.close()
        return response

    def ask(self, call, **values):
        origin = f"http://{self.address.netloc}"
        path = f"{self.address.path}api/{call}"
        return json.loads(self.send(path, json.dumps(values), Origin=origin).data)

    def edit(self, remove=(), add=(), coder="anna", recording=0):
        change = {"recording": recording, "remove": list(remove), "add": list(add)}
        return self.ask("edit", coder=coder, changes=[change])

    def video(self):
        while (video := self.ask("video", recording=0))["state"] in ("opening", "converting"):
            pass
        return video


@pytest.fixture
def serve():
    """Starts a server in this process."""
    started = []

    def start(scores, **how):
        started.append(facialscore.review(scores, browser=False, **how))
        client = Client(started[-1].url)
        client.stop = started[-1].stop
        return client

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def launch():
    """Starts `facialscore review` as a process, which can be killed."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "facialscore", "review", "--no-browser", *arguments]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        client = Client(started[-1].stdout.readline().strip())
        client.process = started[-1]
        return client

    yield start
    for each in started:
        each.send_signal(signal.SIGTERM)
        each.communicate()


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=20_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a tab at a laptop's size. No script may fail, and nothing may come from elsewhere."""
    context = browser.new_context(viewport={"width": 1366, "height": 680})
    faults = []

    def open_tab(url):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda each: each.url.startswith(url) or faults.append(each.url))
        page.goto(url)
        return page

    yield open_tab
    context.close()
    assert not faults
