"""The checks in their order."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path

from edge_agent.cameras.base import CameraSettings
from edge_agent.commissioning.check import box, camera, measure, press
from edge_agent.commissioning.check.broker import broker_lines
from edge_agent.commissioning.check.line import Line, fail, ok, skip, warn
from edge_agent.commissioning.check.page import page_line
from edge_agent.commissioning.layout import UNIT_USER, closed_to_unit, unit_state_dir
from edge_agent.errors import InputError
from edge_agent.messages.requests import Overview
from edge_agent.service.config import Config, load_config
from edge_agent.service.setups import Setups, find_bundle
from edge_agent.sources.base import Source, source_class
from edge_agent.store.files import is_in_use
from edge_agent.store.installed import Installed


def survey(config_file: Path, seconds: float) -> Iterator[Line]:
    try:
        config = load_config(config_file)
    except (InputError, OSError) as error:
        yield fail("config", str(error), "Correct the file, or write a new one with `edge-agent init`.")
        yield box.clock_line()
        return
    yield _config_line(config, config_file)
    agent, agent_line = _find_agent(config)
    yield agent_line
    setups, began = None, time.monotonic()
    try:
        source = source_class(config.source.kind)(config.source)
    except (InputError, OSError) as error:
        yield fail("device", str(error), "Correct the [source] table.")
    else:
        setups = yield from _bundle_lines(config, source)
        if not config.has_force:
            yield skip("device", "The config has no [source], so no force is measured.")
        elif agent_line.verdict == "FAIL":
            yield skip("device", "It is left alone, since an agent may be reading it.")
        else:
            yield from _press_lines(config, source, setups, agent, seconds)
    if config.camera is None:
        yield skip("camera", "None is configured.")
    elif agent_line.verdict == "FAIL":
        yield skip("camera", "It is left alone, since an agent may be reading it.")
    else:
        left_s = max(0.0, began + seconds - time.monotonic()) if agent else seconds
        yield from _camera_lines(config, config.camera, setups, agent, left_s)
    yield from broker_lines(config, agent)
    yield box.disk_line(config, agent)
    yield box.clock_line()
    yield box.ports_line(config, agent)
    yield page_line(config.web, agent)


def _config_line(config: Config, config_file: Path) -> Line:
    expected = unit_state_dir(config_file)
    if expected and (closed := closed_to_unit([config_file, *_files_named(config)])):
        fix = f"Keep it in {config_file.parent}, and run `chgrp -R {UNIT_USER}` and `chmod -R g+rX` on it."
        return fail("config", f"The service cannot read {', '.join(map(str, closed))}.", fix)
    if expected and not config.state_dir.resolve().is_relative_to(expected.resolve()):
        finding = f"The systemd unit does not let the agent write to {config.state_dir}."
        return warn("config", finding, f'Set state_dir = "{expected}", or add ReadWritePaths= in a drop-in.')
    return ok("config", f"Press {config.press}, from {config_file}.")


def _files_named(config: Config) -> list[Path]:
    tables = filter(None, (config, *config.tools.values(), config.mqtt, config.camera, config.web))
    return [path for table in tables for key, path in table if isinstance(path, Path) and key != "state_dir"]


def _find_agent(config: Config) -> tuple[Overview | None, Line]:
    try:
        if not is_in_use(config.state_dir):
            return None, ok("agent", "Not running, so the check reads the source itself.")
        agent = measure.ask_agent(config)
    except PermissionError:
        return None, fail("agent", f"{config.state_dir} is closed to this user.", "Run the check with sudo.")
    except InputError as error:
        finding = f"Something holds the state and does not answer. {error}"
        return None, fail("agent", finding, "If the agent is starting, check again. Otherwise restart it.")
    state = agent.state
    finding = (
        f"Running, with tool {state.tool} at stroke {state.stroke}. The signal's figures are the agent's."
    )
    if state.alarms:
        return agent, warn(
            "agent", f"{finding} Alarms: {', '.join(state.alarms)}.", "See `edge-agent status`."
        )
    return agent, ok("agent", finding)


def _bundle_lines(config: Config, source: Source) -> Generator[Line, None, Setups | None]:
    try:
        installed = Installed.read(config.state_dir)
        setups = Setups(config, source.signal, installed)
    except (InputError, OSError) as error:
        yield fail("bundle", str(error), "Correct the config, or put a sound bundle in its place.")
        return None
    for tool, setup in setups.by_tool.items():
        origin, whose = find_bundle(config, installed, tool), f"Tool {tool}: " if tool else ""
        if tool and not (origin and origin.owner):
            continue
        if setup.vision_mismatch:
            fix = "Use a bundle trained on this camera's pictures."
            yield fail("bundle", f"{whose}{setup.vision_mismatch} Photos would get no label.", fix)
        elif setup.mismatch:
            fix = "Use a bundle trained on this press's recordings, or match [source] to it."
            yield fail("bundle", f"{whose}{setup.mismatch} Strokes would get no wear value.", fix)
        elif setup.model_id and origin:
            where = "installed" if origin.installed else f"in {origin.path}"
            fits = " and fits the signal" if setup.model else ""
            yield ok("bundle", f"{whose}{setup.model_id}, {where}, passes its test vectors{fits}.")
        else:
            yield ok("bundle", "The press has none, so a tool without its own gets only the wear index.")
    return setups


def _press_lines(
    config: Config, source: Source, setups: Setups | None, agent: Overview | None, seconds: float
) -> Iterator[Line]:
    try:
        if agent:
            reading = measure.through_agent(config, agent, seconds)
        else:
            reading = measure.directly(config, source, setups, seconds)
    except (InputError, OSError) as error:
        yield fail("device", str(error), "Check the [source] table, and check again.")
        return
    yield from press.lines(config, source.signal, reading)


def _camera_lines(
    config: Config, settings: CameraSettings, setups: Setups | None, agent: Overview | None, seconds: float
) -> Iterator[Line]:
    try:
        if agent:
            time.sleep(seconds)
            first, last = agent.health.camera, measure.ask_agent(config).health
            if last.run != agent.health.run:
                raise InputError("The agent restarted during the check.")
            yield from camera.through_agent(settings, first, last.camera, has_strokes=config.has_force)
        else:
            yield from camera.directly(settings, setups.of(config.tool).vision if setups else None, seconds)
            if config.has_force:
                yield skip(
                    "pairing", "The delay is measured by the running agent. Start it, and check again."
                )
    except (InputError, OSError) as error:
        yield fail("camera", str(error), "Check the [camera] table, and check again.")
