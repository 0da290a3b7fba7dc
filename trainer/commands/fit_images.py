"""`trainer fit-images`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from edge_agent.errors import InputError
from trainer.commands import photo_options as shared
from trainer.images.options import DEFAULT_NETWORK, usual_recipe

_PANEL = "Instead of the network's own"


def fit_images(
    data: shared.Data,
    out: Annotated[
        Path, Option(metavar="RUN", help="For the run and its report. An interrupted run resumes.")
    ],
    region: shared.Region = None,
    unit: shared.Unit = None,
    quantity: Annotated[
        str | None, Option(help="What wear labels measure. By default edge_radius, or worn_area for pct.")
    ] = None,
    tool: shared.Tool = None,
    station: shared.Station = None,
    network: shared.Network = DEFAULT_NETWORK,
    weights: shared.Weights = None,
    size: shared.Size = None,
    epochs: shared.Epochs = None,
    seed: shared.Seed = 0,
    patience: Annotated[
        int | None, Option(min=1, help="Epochs without progress, to stop after.", rich_help_panel=_PANEL)
    ] = None,
    learning_rate: Annotated[float | None, Option(min=1e-8, max=1, rich_help_panel=_PANEL)] = None,
    trained_layers: Annotated[
        int | None, Option(min=1, help="Counted from the output.", rich_help_panel=_PANEL)
    ] = None,
    dense_layers: Annotated[int | None, Option(min=0, max=8, rich_help_panel=_PANEL)] = None,
    dense_units: Annotated[int | None, Option(min=1, max=4096, rich_help_panel=_PANEL)] = None,
    batch_norm: Annotated[bool | None, Option(help="After each dense layer.", rich_help_panel=_PANEL)] = None,
    dropout: Annotated[float | None, Option(min=0, max=0.9, rich_help_panel=_PANEL)] = None,
    l2: Annotated[float | None, Option(min=0, max=1, help="On dense layers.", rich_help_panel=_PANEL)] = None,
    filters: Annotated[
        str | None, Option(metavar="N,N,...", help="Of paper-cnn's convolutions.", rich_help_panel=_PANEL)
    ] = None,
) -> None:
    """Fit a vision model to labelled photos of parts, and report how well it does."""
    from trainer.images import fit
    from trainer.report.page import REPORT_PAGE

    if filters and not re.fullmatch(r"[1-9]\d{0,2}(,[1-9]\d{0,2}){0,15}", filters):
        raise InputError("--filters takes up to 16 numbers below 1,000, such as 32,64,128.")
    recipe = usual_recipe(network, weights).but(
        size_px=size,
        epochs=epochs,
        seed=seed,
        patience=patience,
        learning_rate=learning_rate,
        trained_layers=trained_layers,
        dense_layers=dense_layers,
        dense_units=dense_units,
        batch_norm=batch_norm,
        dropout=dropout,
        l2=l2,
        filters=tuple(map(int, filters.split(","))) if filters else None,
    )
    fit.fit_images(data, shared.photo_reading(region, unit, tool, station, quantity), recipe, out)
    print(f"Wrote {out / REPORT_PAGE}. Next: trainer export {out} --out BUNDLE")
