"""ONNX Runtime Web, in headless Chromium on a page served from loopback."""

import json
import os
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from recording.environment import environment_folder

VERSION = "1.31.1"
SECONDS_FOR_A_CASE = 120
BROWSER_FLAGS = (
    *("--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run"),
    # It talks to nothing but the page's server.
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
)


class Handler(SimpleHTTPRequestHandler):
    """Serves a folder, and queues what the page posts."""

    def __init__(self, *arguments: Any, directory: str, results: "Queue[Any]") -> None:
        self.results = results
        super().__init__(*arguments, directory=directory)

    def do_POST(self) -> None:
        self.results.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def onnxruntime_web() -> Path:
    """The folder of its scripts, which are installed if they are missing."""
    if not shutil.which("chromium") or not shutil.which("npm"):
        raise SystemExit("ONNX Runtime Web needs chromium and npm on the PATH")
    folder = environment_folder(f"onnxruntime-web-{VERSION}")
    scripts = folder / "node_modules" / "onnxruntime-web" / "dist"
    if not scripts.exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix"]
        subprocess.run([*install, folder, f"onnxruntime-web@{VERSION}"], check=True)
    return scripts


def browse(site: Path, count: int) -> list[Any]:
    """Opens the site's page, and returns the `count` results that it posts."""
    results: Queue[Any] = Queue()
    handler = partial(Handler, directory=str(site), results=results)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = ["chromium", *BROWSER_FLAGS, f"--user-data-dir={site / 'profile'}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium will not start as root otherwise.
        page = f"http://127.0.0.1:{server.server_port}/"
        with subprocess.Popen([*command, page], stderr=subprocess.DEVNULL) as browser:
            try:
                return [results.get(timeout=SECONDS_FOR_A_CASE) for _ in range(count)]
            except Empty:
                raise SystemExit("the browser stopped sending results") from None
            finally:
                browser.terminate()
                server.shutdown()
