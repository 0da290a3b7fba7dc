"""The two commands, run in this process so that TensorFlow is imported once."""

import json

import numpy as np
from typer.testing import CliRunner

from edge_agent.cli import app as agent_app
from trainer.cli import app as trainer_app


def _run(app, arguments):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def trainer(*arguments):
    return _run(trainer_app, arguments)


def replay(*arguments):
    return [json.loads(line) for line in _run(agent_app, ["replay", *arguments]).splitlines()]


def report(folder):
    return json.loads((folder / "report.json").read_text())


def truth_um(folder, life="life-1"):
    return np.load(folder / "truth" / f"{life}.npz")["radius_um"]
