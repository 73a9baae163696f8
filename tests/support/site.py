"""One installation of plumbline in a scratch folder, used as an admin would use it."""

import ctypes
import json
import os
import re
import signal
import sqlite3
import subprocess
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PLUMBLINE_BUILD", ROOT / "build"))
PLUMBLINE = BUILD / "plumbline"
PROBE = BUILD / "plumbline-probe"
SOAK = bool(os.environ.get("SOAK"))

# By default a sanitizer's report exits with 1, which would pass for a finding.
SANITIZERS = {name: "exitcode=99" for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_for(condition, what="the condition", timeout=90, interval=0.05):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(interval)
    return value


def in_network_of(pid, call):
    """Makes the call from another process's network namespace, which needs root."""
    def enter_and_call():
        with open(f"/proc/{pid}/ns/net") as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
        return call()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(enter_and_call).result()


class Site:
    sanitized = BUILD.name in ("asan", "tsan")

    def __init__(self, folder):
        self.folder = Path(folder)
        self.state = self.folder / "state"
        self.config = self.folder / "plumbline.yaml"
        self.env = {**os.environ, **SANITIZERS, "TZ": "UTC"}
        self.prefix = []  # words before the program, such as those that enter the lab's head node
        self.host_pid = None  # a process on that node, whose network the daemons then share
        self.program = PLUMBLINE
        self.daemons = []
        self.configure({})

    def configure(self, config):
        """Takes YAML text or a dict."""
        self.config.write_text(config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False))

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def shadow(self, program, script):
        """Puts a shell script first on the PATH. It reaches the real program with `PATH=${PATH#*:}`."""
        folder = str(self.write(f"bin/{program}", f"#!/bin/sh\n{script}\n", 0o755).parent)
        if self.env["PATH"].split(":")[0] != folder:
            self.env["PATH"] = f"{folder}:{self.env['PATH']}"

    def argv(self, *args):
        words = [*self.prefix, self.program, "--config", self.config, "--state", self.state, *args]
        return [str(word) for word in words]

    def run(self, *args, status=0, timeout=180, **options):
        """Runs a command, whose exit status must be `status`, or one of several."""
        done = subprocess.run(self.argv(*args), env=self.env, cwd=self.folder, capture_output=True,
                              text=True, errors="replace", timeout=timeout, **options)
        expected = status if isinstance(status, tuple) else (status,)
        assert done.returncode in expected, f"{args} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def json(self, *args, status=(0, 1), **options):
        return json.loads(self.run("--json", *args, status=status, **options).stdout)

    def refuses(self, *args, **options):
        """Returns the one sentence with which a command gives up."""
        (sentence,) = self.run(*args, status=2, **options).stderr.splitlines()
        return sentence

    def sql(self, query, *parameters):
        with closing(sqlite3.connect(f"file:{self.state}/plumbline.db?mode=ro", uri=True, timeout=30)) as db:
            return db.execute(query, parameters).fetchall()

    def serve(self, *args):
        daemon = Daemon(self, args if "--listen" in args else ("--listen", "127.0.0.1:0", *args))
        self.daemons.append(daemon)
        daemon.await_url()
        return daemon

    def close(self):
        for daemon in self.daemons:
            daemon.stop()


class Daemon:
    def __init__(self, site, args):
        self.site = site
        self.log_path = site.folder / f"daemon-{len(site.daemons)}.log"
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(site.argv("serve", *args), env=site.env, cwd=site.folder,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.url = None
        self.ended = False

    def await_url(self):
        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"https?://[^\s/]+:\d+(?=[/\s])", self.log)

        self.url = wait_for(announced, "the daemon's URL")[0]

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    @property
    def token(self):
        return (self.site.state / "token").read_text().strip()

    def request(self, path, data=None, headers=(), method=None):
        """Returns the status, the headers and the body."""
        request = urllib.request.Request(self.url + path, data, dict(headers), method=method)
        send = partial(DIRECT.open, request, timeout=60)
        try:
            response = in_network_of(self.site.host_pid, send) if self.site.host_pid else send()
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.headers, response.read()

    def get(self, question):
        status, _, body = self.request(f"/api/v1/{question}")
        assert status == 200, body
        return json.loads(body)

    def post(self, action, **arguments):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        status, _, body = self.request(f"/api/v1/{action}", json.dumps(arguments).encode(), headers)
        assert status in (200, 202), body
        return json.loads(body)

    def kill(self):
        self.ended = True
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Stops it as systemd would, and expects a clean exit."""
        if self.ended:
            return
        self.process.send_signal(signal.SIGTERM)
        try:
            assert self.process.wait(timeout=60) == 0, self.log
        finally:
            self.kill()
