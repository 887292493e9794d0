"""Drives headless Chromium through a pipe, with no way out to any network.

`python tests/browser.py REPORT FOLDER` saves a screenshot of each figure.
"""

import base64
import json
import os
import select
import subprocess
import sys
import tempfile
from pathlib import Path

FLAGS = """--headless --remote-debugging-pipe --no-sandbox --no-zygote --disable-gpu --disable-dev-shm-usage
--disable-background-networking --disable-component-update --disable-sync --disable-default-apps
--disable-extensions --disable-breakpad --disable-domain-reliability --no-pings --no-first-run
--no-proxy-server --password-store=basic --hide-scrollbars --window-size=1120,900""".split()
NO_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND"

# Slanted texts are compared in the frame of the first, where both are upright boxes.
OVERLAPS = """(() => {
  const found = [];
  const hidden = [...document.querySelectorAll('.choice[hidden]')];
  hidden.forEach(choice => choice.hidden = false);
  for (const svg of document.querySelectorAll('svg')) {
    const texts = [...svg.querySelectorAll('text')]
      .map(text => ({text, box: text.getBBox(), screen: text.getBoundingClientRect(),
                     to: text.getScreenCTM()}))
      .filter(({screen}) => screen.width > 0);
    const frame = svg.getBoundingClientRect();
    const depth = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
    const within = ({box, to}, other) => {
      const map = other.to.inverse().multiply(to);
      return DOMQuad.fromQuad(Object.fromEntries([[0, 0], [1, 0], [1, 1], [0, 1]].map(([x, y], i) =>
        ['p' + (i + 1), new DOMPoint(box.x + x * box.width, box.y + y * box.height).matrixTransform(map)]
      ))).getBounds();
    };
    texts.forEach((a, i) => {
      const {left, right, top, bottom} = a.screen;
      if (Math.min(left - frame.left, frame.right - right, top - frame.top, frame.bottom - bottom) < -1)
        found.push([a.text.textContent, 'the edge']);
      for (const b of texts.slice(0, i))
        if (depth(a.screen, b.screen) > 0 && Math.min(depth(within(a, a), within(b, a)),
                                                      depth(within(b, b), within(a, b))) > 1.5)
          found.push([a.text.textContent, b.text.textContent]);
    });
  }
  hidden.forEach(choice => choice.hidden = true);
  return found;
})()"""


class Browser:
    """One tab. `open` loads a file into it, and the other methods act on that page."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium reads its orders from descriptor 3 and answers on 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        words = [
            "sh",
            "-c",
            script,
            "sh",
            *FLAGS,
            NO_HOSTS,
            f"--user-data-dir={self.profile.name}",
            "about:blank",
        ]
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()  # Chromium ends with its pipe.
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 180)[0], "Chromium does not answer"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended, or is not installed"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self.calls += 1
        order = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(order).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        assert Path(path).is_file(), f"{path} is missing"
        self.events, self.url = [], Path(path).resolve().as_uri()
        self.call("Page.navigate", url=self.url)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())
        return self

    def js(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer["exceptionDetails"]
        return answer["result"].get("value")

    def on(self, selector, body):
        """Runs `body` with `node` as the first match."""
        return self.js(f"(node => {{ {body} }})(document.querySelector({json.dumps(selector)}))")

    def texts(self, selector):
        return self.js(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)"
        )

    def text(self, selector):
        return self.on(selector, "return node.textContent")

    def rows(self, selector):
        """The cells of a table's body."""
        return self.on(
            selector,
            "return [...node.querySelectorAll('tbody tr')].map(r => [...r.cells].map(c => c.textContent))",
        )

    def box(self, selector):
        return self.on(
            selector, "node.scrollIntoView({block: 'center'}); return node.getBoundingClientRect().toJSON()"
        )

    def point(self, selector, across=0.5, down=0.5):
        """Moves the mouse to fractions of an element's width and height."""
        box = self.box(selector)
        place = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        return place

    def click(self, selector, across=0.5, down=0.5):
        place = self.point(selector, across, down)
        for kind, held in (("mousePressed", 1), ("mouseReleased", 0)):
            self.call(
                "Input.dispatchMouseEvent", type=kind, button="left", buttons=held, clickCount=1, **place
            )

    def type(self, selector, text):
        events = (
            "for (const name of ['input', 'change']) node.dispatchEvent(new Event(name, {bubbles: true}))"
        )
        self.on(selector, f"node.value = {json.dumps(str(text))}; {events}")

    def choose(self, selector, value):
        """Picks from a menu, by the option's text or value."""
        self.type(selector, value)
        assert self.on(selector, "return node.selectedIndex") >= 0, f"no option {value}"

    def screenshot(self, path, selector="main", zoom=1):
        box = self.box(selector)
        left, top = self.js("[scrollX, scrollY]")
        clip = {"x": box["x"] + left, "y": box["y"] + top, "width": box["width"], "height": box["height"]}
        shot = self.call("Page.captureScreenshot", clip={**clip, "scale": zoom}, captureBeyondViewport=True)
        Path(path).write_bytes(base64.b64decode(shot["data"]))

    def overlapping_text(self):
        """Pairs of texts that cover each other in any figure, and texts that are cut off."""
        return self.js(OVERLAPS)

    def assert_clean(self):
        """No error, dialogue or request since the page was opened, and no figure that failed."""
        faulty = self.js("document.querySelector('#attention')?.textContent.includes('could not be drawn')")
        assert not faulty, self.text("#attention")
        for method in (
            "Runtime.exceptionThrown",
            "Runtime.consoleAPICalled",
            "Log.entryAdded",
            "Page.javascriptDialogOpening",
        ):
            assert not self.seen(method), self.seen(method)
        urls = {event["request"]["url"] for event in self.seen("Network.requestWillBeSent")}
        assert {url for url in urls if not url.startswith(("data:", "blob:"))} == {self.url}


def save_screenshots(report, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with Browser() as browser:
        page = browser.open(report)
        count = page.js(
            "[...document.querySelectorAll('figure')].map((node, i) => node.id = 'shot' + i).length"
        )
        for i in range(count):
            page.screenshot(folder / f"figure{i + 1}.png", f"#shot{i}")
        page.screenshot(folder / "page.png")
        print(count, "figures; overlapping text:", page.overlapping_text())
        page.assert_clean()


if __name__ == "__main__":
    save_screenshots(Path(sys.argv[1]), Path(sys.argv[2]))
