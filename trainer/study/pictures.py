"""Chooses the figures of a station's page, and words their captions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

from trainer.report.page import UNITS, picture
from trainer.study import score_figures, space_figures
from trainer.study.grid import SIGNAL, Space
from trainer.study.panels import MOST_LIVES
from trainer.study.run import StationStudy
from trainer.study.table import SCORINGS, ranked

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "legend.frameon": False,
    "savefig.dpi": 130,
    "text.parse_math": False,  # a life's name may hold dollar signs
}
_REM_PER_INCH = 6


class Picture(NamedTuple):
    caption: str
    address: str
    width_rem: float


def pictures_of(
    study: StationStudy, station: dict[str, Any], table: dict[str, Any]
) -> dict[str, list[Picture]]:
    """By the section of the page. `station` is this station's part of `table`."""
    unit = UNITS.get(table["unit"], "")
    mark = " Simulated." if table["simulated"] else ""
    sections = {
        "errors": _errors(station, unit),
        "curves": _curves(study, station, unit),
        "embeddings": _embeddings(study),
        "components": _components(study),
    }
    with rc_context(_STYLE):
        return {
            section: [
                Picture(caption + mark, picture(figure), round(figure.get_figwidth() * _REM_PER_INCH, 1))
                for caption, figure in figures
            ]
            for section, figures in sections.items()
        }


def _errors(station: dict[str, Any], unit: str) -> Iterator[tuple[str, Figure]]:
    if scorings := [scoring for scoring in SCORINGS if station[scoring]]:
        yield (
            "RMSE by method, template, segment and estimator. A dot is a cell, a bar the median, and the "
            "dashed line the baseline.",
            score_figures.rmse_by_factor(station, scorings, unit),
        )
        yield (
            f"RMSE of every cell, in {unit}. Blue is below the baseline, and red above.",
            score_figures.rmse_grid(station, scorings),
        )


def _curves(study: StationStudy, station: dict[str, Any], unit: str) -> Iterator[tuple[str, Figure]]:
    reasons: dict[Space, list[str]] = {}
    for scoring, title in SCORINGS.items():
        for row in ranked(station["rows"], scoring)[:1]:
            space = Space(row["method"], row["template"], row["segment"])
            reasons.setdefault(space, []).append(f"{title} ranks its {row['estimator']} estimator first.")
    for space, why in (reasons or {each: [] for each in _featured(study)}).items():
        yield " ".join([f"{space}.", *why]), score_figures.wear_curves(study, space, _shown(study), unit)


def _embeddings(study: StationStudy) -> Iterator[tuple[str, Figure]]:
    featured, lives, first = _featured(study), _shown(study), study.lives[0].name
    templates, segments = _templates(study), _segments(study)
    reads = f", {templates[-1]} features" if templates else ""
    yield (
        f"By life: segment {segments[0]}{reads}.",
        space_figures.embeddings(
            study, [[(space, i) for i in lives] for space in featured], [study.lives[i].name for i in lives]
        ),
    )
    if len(templates) > 1:
        rows = [
            [(space._replace(template=each), 0) for each in templates]
            for space in featured
            if space.template != SIGNAL
        ]
        yield (
            f"By template: {first}, segment {segments[0]}.",
            space_figures.embeddings(study, rows, templates),
        )
    if len(segments) > 1:
        rows = [[(space._replace(segment=each), 0) for each in segments] for space in featured]
        yield f"By segment: {first}{reads}.", space_figures.embeddings(study, rows, segments)


def _components(study: StationStudy) -> Iterator[tuple[str, Figure]]:
    found = {space: outcome.structure for space, outcome in study.outcomes.items() if outcome.structure}
    if not found:
        return
    segment = next(iter(found)).segment
    by_template = [space for space in found if space.segment == segment]
    main, lives = by_template[-1], _shown(study)
    yield (
        f"Cumulative explained variance: segment {segment}.",
        space_figures.explained_variance(study, by_template, lives),
    )
    groupings = {
        f"by life: segment {segment}, {main.template} features": {
            study.lives[i].name: [each] for i, each in list(found[main].items())[:MOST_LIVES]
        },
        f"by template: segment {segment}, mean of the lives": {
            space.template: list(found[space].values()) for space in by_template
        },
        f"by segment: {main.template} features, mean of the lives": {
            space.segment: list(found[space].values()) for space in found if space.template == main.template
        },
    }
    for number, (caption, groups) in enumerate(groupings.items()):
        if number == 0 or len(groups) > 1:
            yield f"Correlations {caption}.", space_figures.correlations(groups)


def _featured(study: StationStudy) -> list[Space]:
    """Each method's last template on the first segment: by default all features of the whole stroke."""
    first = _segments(study)[0]
    return list({space.method: space for space in study.outcomes if space.segment == first}.values())


def _templates(study: StationStudy) -> list[str]:
    return list(dict.fromkeys(space.template for space in study.outcomes if space.template != SIGNAL))


def _segments(study: StationStudy) -> list[str]:
    return list(dict.fromkeys(space.segment for space in study.outcomes))


def _shown(study: StationStudy) -> range:
    return range(min(len(study.lives), MOST_LIVES))
