"""A real browser that can reach nothing but loopback, and a real proxy."""

import contextlib
import os
import shutil
import socket
import subprocess

import pytest
from selenium import webdriver
from support import eventually

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1120,900",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {
        listen 127.0.0.1:%d;
        location /words/ { proxy_pass %s/; }
        location / { return 404; }
    }
}
"""


class Page:
    def __init__(self, chrome):
        self.chrome, self.run = chrome, chrome.execute_script

    def open(self, url, status="“"):
        self.chrome.get(url)
        if status:
            self.wait("#status", status)

    def find(self, selector):
        return self.chrome.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
        return self.run(script, selector)

    def wait(self, selector, says):
        """The text of the first match, once it says this."""
        eventually(lambda: any(says in text for text in self.texts(selector)), 30)
        return self.texts(selector)[0]

    def fill(self, selector, text):
        """As pasting does: one event, where typing makes a request for each key."""
        script = "const [field, text] = arguments; field.value = text;"
        script += "field.dispatchEvent(new Event('input', {bubbles: true}))"
        self.run(script, self.find(selector), text)

    def ask(self, word):
        self.fill("#word", word)
        return self.wait("#status", f"“{word}”")

    def type(self, keys):
        self.chrome.switch_to.active_element.send_keys(keys)

    def fetched(self):
        return self.run("return performance.getEntriesByType('resource').map(entry => entry.name)")

    @contextlib.contextmanager
    def on_a_screen(self, width, height):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.chrome.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        try:
            yield
        finally:
            self.chrome.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@contextlib.contextmanager
def browsing():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield Page(chrome)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def proxying(upstream, folder):
    """nginx, offering `upstream` at the URL that is yielded, under /words/."""
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("needs nginx")
    port = free_port()
    (folder / "nginx.conf").write_text(NGINX % (port, upstream))
    process = subprocess.Popen([nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"])
    try:
        eventually((folder / "nginx.pid").exists, 20)
        yield f"http://127.0.0.1:{port}/words/"
    finally:
        process.terminate()
        process.wait(20)
