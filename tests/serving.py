"""`hotdog play --web` in a process of its own, and a plain client for it."""

import contextlib
import http.client
import json
import re
import signal
import subprocess

from support import HOTDOG


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}/"

    def raw(self, path, body=None, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def call(self, path, body=None):
        sent = json.dumps(body) if isinstance(body, dict) else body
        status, text = self.raw(f"/api/{path}", sent)
        return {"status": status, **json.loads(text)}


class Server(Client):
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert "http://127.0.0.1:" in line, process.stderr.read()
        super().__init__(int(re.search(r"http://127.0.0.1:(\d+)/", line)[1]))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=60)


@contextlib.contextmanager
def serving(folder, *flags):
    command = [*HOTDOG, "play", "--web", "--no-browser", "--port", "0", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            yield Server(process)
        finally:
            process.kill()
