"""A press without threads: the agent's own pipeline, messages and recorder, on a clock that strokes move."""

import json
import time
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np

from edge_agent.messages import requests
from edge_agent.news import StrokeNews
from edge_agent.recordings import layout
from edge_agent.recordings.contents import read_run
from edge_agent.recordings.recorder import Recorder
from edge_agent.service.clock import Clock
from edge_agent.service.config import parse_config
from edge_agent.service.inbox import Photo
from edge_agent.service.outlet import Outlet
from edge_agent.service.press import Press
from edge_agent.service.setups import Setups
from edge_agent.simulator import Disturbances, Life, PressSettings
from edge_agent.store.installed import Installed
from edge_agent.store.store import Store
from edge_agent.types import Cut, PartSeen, Sighting


@cache
def simulated(stations=1):
    life = Life(PressSettings(stations=stations, disturbances=Disturbances.only("noise")), seed=3)
    return life.signal, list(life.strokes(range(1, 301)))


class ShopClock(Clock):
    def __init__(self):
        super().__init__()
        self.time_s = time.time()

    def now(self):
        return self.time_s


class Die:
    """Writes each stroke's true number into its first sample, where it is too small to matter."""

    def __init__(self, stations=1):
        self.signal, self._strokes = simulated(stations)
        self._numbers = count(1)

    def stroke(self):
        number = next(self._numbers)
        stroke = self._strokes[number % len(self._strokes)]
        samples = stroke.samples.copy()
        samples[:, 0] = number / 2**20
        return replace(stroke, samples=samples, period_s=1.2)


def true_numbers(strokes):
    return [round(float(stroke.samples[0, 0]) * 2**20) for stroke in strokes]


class Shop:
    def __init__(self, folder, *, die=None, clock=None, signal=None, rendered=False, **keys):
        self.die, self.clock = die or Die(), clock or ShopClock()
        document = {"press": folder.name, "tool": "die-12", "new_tool": True, "source": {"kind": "simulator"}}
        self.config = config = parse_config(document | keys, folder)
        self.folder = config.state_dir / layout.FOLDER
        self._store = Store(config.state_dir, config.outbox)
        setups = Setups(config, signal or self.die.signal, Installed.read(config.state_dir))
        self.press = Press(config, setups, self._store, self.clock)
        self.outlet = Outlet(config.press, self.press, self._store, self.clock)
        self.recorder = Recorder(
            config.recordings, config.state_dir, config.press, simulated=rendered, now=self.clock.now
        )
        self.recorder_works = True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.recorder.close()
        self.press.stage()
        self._store.commit()
        self._store.close()

    @property
    def life(self):
        return layout.life_name(self.press.mounted.state.life)

    def tell(self, seconds=1.2):
        self.clock.time_s += seconds
        news, self.outlet.news = self.outlet.news, []
        for each in news:
            self.recorder.hear(each)
        if self.recorder_works:
            self.recorder.work()
        return news

    def strike(self, strokes, change=None, photos=False):
        for _ in range(strokes):
            stroke = replace(self.die.stroke(), time_s=self.clock.now())
            stroke = replace(stroke, samples=change(stroke.samples)) if change else stroke
            self.outlet.emit(self.press.take(stroke), stroke)
            self.tell()
            if photos:
                self.photograph()

    def rush(self, strokes, samples=None, period_s=0.06, after_each=None):
        """Copies of one stroke's news, which is far quicker than the pipeline."""
        state, stroke = self.press.mounted.state, replace(self.die.stroke(), time_s=self.clock.now())
        self.outlet.emit(self.press.take(stroke), stroke)
        news = next(each for each in self.tell() if isinstance(each, StrokeNews))
        stroke = replace(stroke, period_s=period_s, samples=stroke.samples if samples is None else samples)
        for _ in range(strokes - 1):
            state.stroke += 1
            message = news.message.model_copy(update={"stroke": state.stroke})
            self.outlet.news.append(replace(news, message=message, stroke=stroke))
            if after_each:
                after_each()
            self.tell(period_s)

    def photograph(self, *quality, counted=True, pixels=None):
        state = self.press.mounted.state
        cut = Cut(1, state.name, state.life, state.stroke) if counted else None
        part = PartSeen(self.clock.now(), Sighting(quality=quality), None, cut)
        pixels = np.full((48, 64, 3), (200, 100, 0), np.uint8) if pixels is None else pixels
        self.outlet.emit(self.press.take(part), Photo(part, pixels))
        self.tell(0.01)

    def alarm(self, name="device_lost"):
        self.outlet.set_own_alarm(name, "Something is wrong.", again=True)

    def do(self, command, **fields):
        request = requests.parse_request(json.dumps({"id": "1", "command": command, **fields}).encode())
        handle = {"mount": self.press.mount, "import_tool": self.press.take_over}.get(
            command, self.press.apply
        )
        self.outlet.emit(handle(request))
        self.tell()

    def inspect(self, wear, unit="um", **fields):
        self.do("inspect", wear=wear, unit=unit, **fields)

    def exported_tool(self):
        return json.loads(self.press.export(None).encode())

    def recorded(self, life=None, kind="*"):
        """The stroke numbers on disk."""
        files = sorted((self.folder / (life or self.life)).glob(f"*.{kind}.npz"))
        return [int(number) for file in files for number in read_run(file)[0]["stroke"]]

    def bytes_on_disk(self):
        return sum(file.stat().st_size for file in self.folder.rglob("*") if file.is_file())
