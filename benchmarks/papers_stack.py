"""The pipeline of Niemietz et al., written plainly on TSFEL, scikit-learn and Keras. It is the baseline.

    save(fit(lives, 10_000), "model.npz")
    monitor = Monitor(load("model.npz"))
    monitor.message(samples)  # one stroke, as JSON

It uses nothing of presswear. Keras is imported only by the autoencoder, and joblib shares out the features.
"""

import json
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tsfel
from joblib import Parallel, delayed
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

CONFIG = tsfel.get_features_by_domain(["statistical", "temporal", "spectral"])
SEGMENTS = ("whole", "clamping", "blanking", "pre_stripping", "stripping")
SHORTEST_SEGMENT = 62  # samples; TSFEL gives fewer features below it


class Model(NamedTuple):
    """`columns` to `components` have a row for each segment."""

    sample_rate_hz: float
    cuts: np.ndarray  # the three borders of the phases, as shares of the stroke
    columns: np.ndarray  # which features always had a value
    mean: np.ndarray
    scale: np.ndarray
    components: np.ndarray
    segment: int  # the one that followed the wear best
    reached: np.ndarray  # distance and change at the end of a life
    line: np.ndarray  # from the combined estimator to wear


def correct_drift(samples: np.ndarray) -> np.ndarray:
    """No force at either end of a stroke, and no slope between."""
    idle = max(1, len(samples) // 20)
    return samples - np.linspace(samples[:idle].mean(), samples[-idle:].mean(), len(samples))


def find_cuts(typical: np.ndarray) -> np.ndarray:
    """Clamping ends before the highest peak, blanking after it, and stripping holds the lowest force."""
    top = int(typical.argmax())
    rising = typical[: top + 1]
    blanking = int((np.maximum.accumulate(rising) - rising).argmax())
    unloaded = top + int((typical[top:] < 0.05 * typical[top]).argmax())
    bottom = unloaded + int(typical[unloaded:].argmin())
    stripping = int(np.flatnonzero(typical[:bottom] > 0.1 * typical[bottom]).max())
    cuts = [0]
    for left, cut in zip((3, 2, 1), (blanking, unloaded, stripping), strict=True):
        cuts.append(min(max(cut, cuts[-1] + SHORTEST_SEGMENT), len(typical) - left * SHORTEST_SEGMENT))
    return np.array(cuts[1:]) / len(typical)


def stroke_features(curve: np.ndarray, cuts: np.ndarray, sample_rate_hz: float) -> np.ndarray:
    """(5 segments, 156)"""
    segments = [curve, *np.split(curve, np.round(cuts * len(curve)).astype(int))]
    tables = [
        tsfel.time_series_features_extractor(CONFIG, each, fs=sample_rate_hz, verbose=0, n_jobs=None)
        for each in segments
    ]
    return np.array([table.to_numpy(dtype=float)[0] for table in tables])


def all_features(strokes: np.ndarray, cuts: np.ndarray, sample_rate_hz: float, jobs: int = 1) -> np.ndarray:
    """(strokes, 5, 156). Nearly all of a fit's time goes here."""
    work = (delayed(stroke_features)(correct_drift(each * 1.0), cuts, sample_rate_hz) for each in strokes)
    return np.array(Parallel(jobs)(work))


def estimators(points: np.ndarray) -> np.ndarray:
    """The distance to the first stroke, and the summed change averaged over five. (strokes, 2)"""
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    smoothed = np.convolve(steps, np.ones(5))[: len(steps)] / np.minimum(np.arange(len(steps)) + 1, 5)
    return np.column_stack([np.linalg.norm(points - points[0], axis=1), np.append(0, smoothed.cumsum())])


def fit_features(
    features: Sequence[np.ndarray], wear: Sequence[np.ndarray], cuts: np.ndarray, sample_rate_hz: float
) -> Model:
    """A PCA for each segment. `wear` is each life's at every stroke: the inspections, joined by lines."""
    stacked, all_wear = np.concatenate(features), np.concatenate(wear)
    columns = np.isfinite(stacked).all(axis=0)
    stacked = np.where(columns, stacked, 0)
    ends = np.cumsum([len(each) for each in features])[:-1]
    parts, trials = [], []
    for segment in range(len(SEGMENTS)):
        scaler, pca = StandardScaler(), PCA(2)
        points = pca.fit_transform(scaler.fit_transform(stacked[:, segment]))
        plain = [estimators(each) for each in np.split(points, ends)]
        reached = np.mean([each[-1] for each in plain], axis=0)
        combined = (np.concatenate(plain) / reached).mean(axis=1)
        line = np.polyfit(combined, all_wear, 1)
        parts.append((scaler.mean_, scaler.scale_, pca.components_))
        trials.append((np.std(np.polyval(line, combined) - all_wear), segment, reached, line))
    return Model(sample_rate_hz, cuts, columns, *map(np.array, zip(*parts, strict=True)), *min(trials)[1:])


def fit(
    lives: Sequence[np.ndarray], sample_rate_hz: float, wear: Sequence[np.ndarray] = (), jobs: int = 1
) -> Model:
    """Each life is (strokes, samples). Without `wear`, each runs from 0 to 100."""
    cuts = find_cuts(correct_drift(lives[0][:100].mean(axis=0)))
    features = [all_features(life, cuts, sample_rate_hz, jobs) for life in lives]
    return fit_features(
        features, wear or [np.linspace(0, 100, len(each)) for each in lives], cuts, sample_rate_hz
    )


def save(model: Model, path: Path | str) -> None:
    np.savez(path, **model._asdict())


def load(path: Path | str) -> Model:
    with np.load(path) as arrays:
        return Model(**{name: array[()] for name, array in arrays.items()})


class Monitor:
    """Follows one life, with all features of the five segments of every stroke."""

    def __init__(self, model: Model) -> None:
        self.model, self.stroke, self.change = model, 0, 0.0
        self.first = self.previous = None
        self.steps: deque[float] = deque(maxlen=5)

    def message(self, samples: np.ndarray) -> str:
        model, curve = self.model, correct_drift(samples * 1.0)
        features = stroke_features(curve, model.cuts, float(model.sample_rate_hz))
        scaled = np.nan_to_num((np.where(model.columns, features, 0) - model.mean) / model.scale)
        point = model.components[model.segment] @ scaled[model.segment]
        if self.first is None:
            self.first = point
        else:
            self.steps.append(float(np.linalg.norm(point - self.previous)))
            self.change += sum(self.steps) / len(self.steps)
        self.previous, self.stroke = point, self.stroke + 1
        index = float(np.mean([np.linalg.norm(point - self.first), self.change] / model.reached))
        return json.dumps(
            {
                "stroke": self.stroke,
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "force": {"peak": float(curve.max()), "reverse": float(curve.min())},
                "wear": {"index": index, "value": float(np.polyval(model.line, index))},
            }
        )


def fit_autoencoder(inputs: np.ndarray, first_weights: Sequence[np.ndarray], epochs: int = 300) -> Any:
    """`inputs` are cleaned strokes within -1 and 1. The first weights are given, since luck is in them."""
    import keras

    keras.utils.set_random_seed(0)
    hidden = [keras.layers.Dense(units, "relu") for units in (15, 2, 15)]
    model = keras.Sequential(
        [keras.Input(inputs.shape[1:]), *hidden, keras.layers.Dense(inputs.shape[1], "tanh")]
    )
    model.set_weights(first_weights)
    model.compile("adam", "mse")
    model.fit(inputs, inputs, batch_size=50, epochs=epochs, verbose=0)
    return model
