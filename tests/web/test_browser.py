"""The page in headless Chromium, against a real agent."""

import http.server
import re
import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from edge_agent.simulator.parts import SIZE_PX
from edge_agent.web import page as page_thread
from edge_agent.web import view
from tests.agent.rig import simulated
from tests.mosquitto import wait_until
from tests.web.kit import MODEL, TOKEN, Jam, Press, token_file

TOOL = "<script>alert(1)</script>"
FLAGS = "gpu quic background-networking component-update sync".split()  # noqa: SIM905
SIZES = {"desktop": (1440, 900), "tablet": (1024, 768), "upright": (768, 1024), "phone": (390, 844)}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on the PATH."
    with sync_playwright() as playwright:
        arguments = ["--no-first-run", *(f"--disable-{each}" for each in FLAGS)]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def tab(browser, monkeypatch):
    monkeypatch.setattr(page_thread, "TICK_S", 0.05)
    with browser.new_context(viewport={"width": 1024, "height": 768}, has_touch=True) as context:
        tab = context.new_page()
        tab.crashes, tab.complaints, tab.urls = [], [], []
        tab.on("pageerror", tab.crashes.append)
        tab.on("dialog", lambda alert: tab.crashes.append(alert.message) or alert.dismiss())
        tab.on("console", lambda line: line.type in ("error", "warning") and tab.complaints.append(line.text))
        tab.on("request", lambda request: tab.urls.append(request.url))
        tab.clock.install()  # it runs on by itself, and lets a test skip the page's waits
        yield tab
        assert not tab.crashes


def tap(tab, name):
    tab.get_by_role("button", name=name, exact=True).tap()


def ask(tab, button):
    tap(tab, button)
    tab.clock.run_for(700)


def answer(tab, verb):
    tap(tab, verb)
    expect(tab.locator("dialog")).to_be_hidden()


def test_an_operator_reads_the_figures_and_presses_the_buttons(tab, tmp_path):
    with Press(tmp_path, tool=TOOL, **MODEL) as press:
        wear = press.strike(40).wear
        tab.goto(press.url)
        expect(tab.locator("#page h1")).to_have_text(f"p7{TOOL}")
        expect(tab.locator("header")).to_contain_text("Simulated data")
        expect(tab.locator("#wear .figure")).to_have_text(f"{wear.value:.0f}of 200 µm")
        left = int(re.sub(r"\D", "", tab.locator("#remaining .figure").inner_text()))
        assert 0 <= wear.remaining_strokes - left < 10
        expect(tab.locator("#curve .phase")).to_have_count(4)
        for part in ("#curve path.envelope", "#curve .trace", "#history path.interval", "#history .trace"):
            expect(tab.locator(part)).to_be_visible()

        good = simulated()[1][40]
        press.hand(replace(good, samples=1.8 * good.samples))
        wait_until(lambda: press.state.stroke == 41)
        press.strike(3)
        expect(tab.locator("#alarms")).to_contain_text("Double sheet")
        tap(tab, "Last fault")
        expect(tab.locator("#curve")).to_contain_text(re.compile("Stroke 41 .* ago.*Double sheet", re.DOTALL))

        ask(tab, "Job and coil")
        tab.get_by_label("Coil", exact=True).fill("<img src=x onerror=alert(2)>")
        answer(tab, "Set them")
        expect(tab.locator("header")).to_contain_text("Coil <img src=x onerror=alert(2)>")
        ask(tab, "Inspection")
        tab.get_by_label("Measured wear").fill("9000")
        tap(tab, "Record it")
        expect(tab.locator("dialog .refusal")).to_contain_text("9000 um is beyond")
        tab.get_by_label("Measured wear").fill("0,21")
        tab.get_by_role("radio", name="mm").check()
        answer(tab, "Record it")
        expect(tab.locator("#alarms strong")).to_have_text("Regrind now")
        tap(tab, "Acknowledge")
        expect(tab.locator("#alarms .acknowledged")).to_be_visible()
        tab.locator("#history g.pin.inspection path").tap(force=True)
        expect(tab.locator("#history-caption")).to_contain_text("Stroke 44: ")

        tab.evaluate("scrollTo(0, 0)")
        for name, (width, height) in SIZES.items():
            tab.set_viewport_size({"width": width, "height": height})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width, name
            for figure in ("#alarms strong", "#wear .figure b", "#remaining .figure b"):
                expect(tab.locator(figure)).to_be_in_viewport(ratio=1)
        assert not tab.complaints and all(url.startswith(press.url) for url in tab.urls)
        tab.close()


def test_a_regrind_asks_first_and_only_for_the_tool_that_was_shown(tab, tmp_path):
    with Press(tmp_path, tool=TOOL) as press:
        life = press.strike(3).life
        tab.goto(press.url)
        tap(tab, "Regrind")
        expect(tab.locator("dialog h2")).to_have_text(f"Was {TOOL} reground?")
        tab.clock.run_for(700)
        answer(tab, "Cancel")
        assert press.state.life == life

        # All in one turn of the browser, which is quicker than any finger.
        tab.evaluate(
            "for (const each of ['[data-command=regrind]', '.grave']) document.querySelector(each).click()"
        )
        tab.clock.run_for(700)
        assert press.state.life == life
        tab.get_by_role("button", name="Yes, start a new life").dblclick()
        expect(tab.locator("header")).to_contain_text("stroke 0")
        tab.keyboard.press("Escape")  # the second click may have met a button behind the dialog
        ask(tab, "Undo regrind")
        answer(tab, "Undo it")
        assert press.state.life == life  # after two regrinds it would be another

        expect(tab.locator("header")).to_contain_text("stroke 3")
        ask(tab, "Regrind")
        press.do("mount", tool="die-9")
        expect(tab.locator("#toast")).to_contain_text("changed or reground meanwhile")
        expect(tab.locator("dialog")).to_be_hidden()
        ask(tab, "Change tool")
        tab.get_by_role("textbox", name="Tool").fill(TOOL)
        answer(tab, "Mount it")
        assert press.state.life == life
        ask(tab, "Setup mode")
        answer(tab, "Start it")
        ask(tab, "Teach")
        tab.locator("dialog .primary").tap()
        expect(tab.locator("#toast")).to_contain_text("Teaching the envelope again")
        assert press.state.setup_mode and not tab.complaints
        tab.close()


def test_unknown_looks_unknown_and_stale_looks_stale(tab, tmp_path, monkeypatch):
    stations = {"pierce": {"channels": ["station1"]}, TOOL: {"channels": ["station2"]}}
    press = Press(tmp_path, stations=2, tools={"default": {"stations": stations}})
    stale, live = tab.locator("#stale"), tab.locator("#live")
    with press:
        press.strike(2)
        tab.goto(press.url)
        expect(tab.locator("#wear")).to_contain_text(re.compile("Unknown.*no wear model"))
        expect(tab.locator("header")).to_contain_text("Teaching")
        press.strike(30)
        expect(tab.locator("#wear h2")).to_contain_text("Wear index")
        expect(tab.locator("#remaining .figure")).to_have_text("Unknown")
        tab.locator("#stations button", has_text=TOOL).tap()
        expect(tab.locator("#history-title")).to_have_text(f"Index in this life · {TOOL}")

        monkeypatch.setattr(view, "_STANDING_S", (0, 0))
        expect(tab.locator("header")).to_contain_text("Standing for")
        expect(tab.locator("#curve-chart")).to_have_css("filter", "grayscale(1)")
        expect(stale).to_be_hidden()
        with Jam(press, monkeypatch):
            expect(stale).to_contain_text("The agent is stuck")
        expect(stale).to_be_hidden()
    tab.clock.fast_forward(5000)
    expect(stale).to_contain_text("No connection")
    expect(live).to_have_css("filter", "grayscale(1)")
    expect(live).not_to_contain_text("No alarms")
    expect(tab.get_by_role("button", name="Regrind", exact=True)).to_be_disabled()
    with press:
        expect(stale).to_be_hidden()
        expect(tab.locator("#curve")).to_contain_text("No stroke since the agent started")
        tab.close()


def test_the_camera_has_its_photo_and_its_own_estimate(tab, tmp_path, monkeypatch):
    camera = {"kind": "simulator", "seed": 3, "every": 2}
    with Press(tmp_path, camera=camera, **MODEL) as press:
        wait_until(lambda: press.strike(2).wear.camera, what="the camera's estimate")
        tab.goto(press.url)
        expect(tab.locator("#wear")).to_contain_text(re.compile(r"Force \d+.*Camera \d+"))
        expect(tab.locator("#photo-result")).to_contain_text("Edge radius")
        expect(tab.locator("#photo img")).to_have_js_property("naturalWidth", SIZE_PX)
        expect(tab.locator("#photo-frame")).to_have_css("filter", "none")
        monkeypatch.setattr(view, "_OLD_PHOTO_S", (0, 0))
        expect(tab.locator("#photo-frame")).to_have_css("filter", "grayscale(1)")
        assert not tab.complaints
        tab.close()


def test_a_press_with_only_a_camera_shows_no_force(tab, tmp_path):
    press = Press(tmp_path, camera={"kind": "simulator", "speed": 20}, **MODEL)
    press.config.write_text(re.sub(r"source = .*\n", "", press.config.read_text()))
    with press:
        tab.goto(press.url)
        expect(tab.locator("#wear .figure")).to_have_text(re.compile(r"\d+.*µm"))
        expect(tab.locator("#history .now")).to_be_visible()
        expect(tab.locator("#remaining .figure")).to_have_text("Unknown")
        expect(tab.locator("header")).to_contain_text("Simulated data")
        expect(tab.locator("#curve")).to_be_hidden()
        assert not tab.complaints
        tab.close()


def test_the_token_is_asked_for_and_leaves_no_trace_in_an_address(tab, tmp_path):
    with Press(tmp_path, token_file(tmp_path)) as press:
        tab.goto(f"{press.url}#token=wrong")
        expect(tab.get_by_text("That token was not accepted")).to_be_visible()
        tab.get_by_label("Token").fill(TOKEN)
        tap(tab, "Sign in")
        expect(tab.locator("#page h1")).to_contain_text("p7")
        tab.reload()
        expect(tab.locator("#page h1")).to_contain_text("p7")
        assert (
            tab.url == press.url and not any(TOKEN in url for url in tab.urls) and not tab.context.cookies()
        )
        tab.close()


@contextmanager
def other_site(folder):
    def handler(*arguments):
        return http.server.SimpleHTTPRequestHandler(*arguments, directory=folder)

    (folder / "index.html").write_text("<!doctype html><title>Another site</title><body>")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


ATTEMPTS = """async (url) => {
  const outcome = (promise) => promise.then(() => "read", () => "refused");
  const embed = (tag, src) => new Promise((onload, onerror) =>
    document.body.append(Object.assign(document.createElement(tag), { src, onload, onerror })));
  const command = `${url}api/command?press=p7`;
  const post = { method: "POST", body: '{"id": "other", "command": "regrind"}' };
  await embed("iframe", url);
  return Promise.all([
    fetch(`${url}api/now`),
    fetch(`${url}metrics`, { mode: "no-cors" }),
    embed("script", `${url}api/now`),
    fetch(command, { ...post, mode: "no-cors" }),
    fetch(command, { ...post, headers: { "content-type": "application/json" } }),
  ].map(outcome));
}"""


def test_another_site_can_neither_read_nor_press(tab, tmp_path):
    with Press(tmp_path / "agent") as press, other_site(tmp_path) as site:
        life = press.state.life
        tab.goto(site)
        assert tab.evaluate(ATTEMPTS, press.url) == ["refused"] * 5
        assert tab.frame_locator("iframe").locator("#page").count() == 0
        assert press.state.life == life
        tab.goto(press.url)
        expect(tab.locator("#page h1")).to_contain_text("p7")
        tab.close()
