"""presswear and the papers' own stack, in one run. From the project's root: python -m benchmarks"""

from benchmarks import images, latency, reading, replay, startup, stroke, training
from benchmarks.table import main

main(
    {
        "stroke": stroke.rows,
        "latency": latency.rows,
        "replay": replay.rows,
        "start": startup.rows,
        "frame": images.speed,
        "pca": training.pca,
        "autoencoder": training.autoencoder,
        "auto": training.auto,
        "reading": reading.speed,
    },
    __doc__,
)
