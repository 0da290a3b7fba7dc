"""The `trainer` command."""

from importlib.util import find_spec

import typer

from edge_agent.commands.guard import run_guarded
from edge_agent.errors import InputError
from trainer.commands.evaluate import evaluate
from trainer.commands.export import export
from trainer.commands.fit import fit
from trainer.commands.fit_images import fit_images
from trainer.commands.image_method import compare_backbones, repeat_images, search_images
from trainer.commands.inspect import inspect
from trainer.commands.simulate import simulate, simulate_parts
from trainer.commands.study import study
from trainer.commands.worn_area import worn_area

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def prepare(context: typer.Context) -> None:
    """Fit tool-wear models, and export the bundles that edge-agent runs."""
    if context.invoked_subcommand not in ("simulate", "simulate-parts") and not all(
        map(find_spec, ("tensorflow", "sklearn", "tsfel"))
    ):
        raise InputError(
            'This command needs the training libraries. In the checkout: pip install ".[trainer]"'
        )


for command in (inspect, fit, fit_images, export, evaluate, study, simulate, simulate_parts, worn_area):
    app.command()(command)
for method in (compare_backbones, search_images, repeat_images):
    app.command(rich_help_panel="Choosing a vision network")(method)


def main() -> None:
    run_guarded(app)
