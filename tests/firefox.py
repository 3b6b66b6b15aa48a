"""Drives a stock Firefox by its own protocol, Marionette: Playwright needs a special build."""

import json
import socket
import subprocess
import time

ENTER = "\ue007"


def until(check):
    deadline = time.monotonic() + 60
    while not (found := check()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Firefox:
    def __init__(self, program, profile):
        profile.mkdir()
        (profile / "user.js").write_text('user_pref("marionette.port", 0);')
        command = [program, "--headless", "--marionette", "--profile", profile]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        file = profile / "MarionetteActivePort"
        port = int(until(lambda: file.exists() and file.read_text()))
        self.stream = socket.create_connection(("127.0.0.1", port), 60).makefile("rwb")
        self._receive()
        self.send("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **arguments):
        text = json.dumps([0, 1, f"WebDriver:{command}", arguments])
        self.stream.write(f"{len(text)}:{text}".encode())
        self.stream.flush()
        _, _, error, result = self._receive()
        assert error is None
        return result

    def run(self, script, *arguments):
        return self.send("ExecuteScript", script=script, args=arguments)["value"]

    def open(self, url):
        """From here on, what the page's scripts throw is kept for `errors`."""
        self.send("Navigate", url=url)
        self.run("""
            window.thrown = [];
            addEventListener("error", (event) => window.thrown.push(event.message));
            addEventListener("unhandledrejection", ({reason}) => window.thrown.push(`${reason}`));
        """)

    def errors(self):
        return self.run("return window.thrown")

    def wait_for(self, selector):
        """Gives the ids of the items that the elements show, if any."""
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.dataset.id)"
        return until(lambda: self.run(script, selector))

    def press(self, key):
        steps = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def close(self):
        self.process.terminate()
        self.process.wait()
