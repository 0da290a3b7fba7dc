"""The way of one photo: into the trend of the station that the camera watches."""

from dataclasses import replace

from edge_agent.pipeline.alarms import wear_alarms
from edge_agent.pipeline.setup import Setup
from edge_agent.pipeline.state import ToolState
from edge_agent.pipeline.strokes import report_stations, urgency
from edge_agent.results import PartResult, Result
from edge_agent.types import PartSeen, Sighting
from edge_agent.wear import photos
from edge_agent.wear.growth import Evidence


def take_part(setup: Setup, state: ToolState, part: PartSeen) -> list[Result]:
    if part.model is not None and part.model != (setup.vision and setup.vision.id):
        part = replace(part, sighting=Sighting(quality=(*part.sighting.quality, "model_changed")))
    sighting, cut = part.sighting, part.cut
    state.stroke += part.elapsed
    for each in state.stations.values():
        each.stroke += part.elapsed
        each.unseen += part.elapsed
    scale = setup.vision.spec.scale if setup.vision else None
    watched = next((station for station in setup.stations if station.photo_scale), None)
    reasons = {
        "model_mismatch": setup.vision_mismatch is not None,
        "no_model": part.model is None and setup.vision_mismatch is None,
        "setup": state.setup_mode,
        "earlier_life": cut is not None and (cut.tool, cut.life) != (state.name, state.life),
        "no_station": scale is not None and watched is None,
    }
    quality = (*sighting.quality, *(word for word, holds in reasons.items() if holds))
    if scale and watched and not quality and sighting.value is not None and sighting.spread is not None:
        own = state.stations[watched.name]
        stroke = own.stroke - (state.stroke - cut.stroke if cut else 0)
        spread = max(sighting.spread, scale.bias_spread, 1e-3 * (scale.highest - scale.lowest))
        own.photos = photos.follow(own.photos, Evidence(sighting.value, spread**2), stroke, scale)

    wears = report_stations(setup, state)
    result = PartResult(
        part,
        cut.tool if cut else state.name,
        cut.life if cut else state.life,
        cut.stroke if cut else state.stroke if part.elapsed else None,
        state.context,
        scale.quantity if scale else None,
        scale.unit if scale else None,
        wears[setup.stations.index(watched)] if watched else min(wears, key=urgency),
        quality,
    )
    return [result, *wear_alarms(state, setup.stations, wears, part.time_s)]
