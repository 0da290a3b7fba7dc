"""The autoencoder of Niemietz et al.: 15, 2 and 15 ReLU units, then tanh; Adam on the squared error."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from edge_agent.errors import InputError
from edge_agent.types import Floats
from trainer.force.dense import Dense, Layer
from trainer.progress import progress
from trainer.quiet_tensorflow import import_tensorflow, quiet

_UNITS = (15, 2, 15)
_BOTTLENECK_BIAS = 2.0  # the inputs are centred, so without it each unit would start dead on half of them
_BATCH = 50
_MOST_STROKES = 15_000
_STARTS = 6
_CHECK_EVERY = 20  # epochs
_LEAST_ACTIVE = 0.5  # of the strokes, for each of the two units
_MOST_CORRELATION = 0.999


class Autoencoder:
    """For strokes of one width. Compiling takes seconds, so it is used again for each start and fold."""

    def __init__(self, width: int) -> None:
        self._tf = tf = import_tensorflow()
        self._sizes = (width, *_UNITS, width)
        hidden = [tf.keras.layers.Dense(units, "relu") for units in _UNITS]
        self.model = tf.keras.Sequential(
            [tf.keras.Input((width,)), *hidden, tf.keras.layers.Dense(width, "tanh")]
        )
        self._optimizer = tf.keras.optimizers.Adam()
        self._optimizer.build(self.model.trainable_variables)
        self._untrained = [each.numpy() for each in self._optimizer.variables]
        # A batch is far too small to pay for a call from Python, so a whole epoch is compiled.
        self._compiled = tf.function(self._epoch, jit_compile=True, autograph=False)

    def start_afresh(self, random: np.random.Generator) -> None:
        glorot, weights = self._tf.keras.initializers.GlorotUniform, []
        for above, units in pairwise(self._sizes):
            weights += [glorot(int(random.integers(2**31)))((above, units)), np.zeros(units)]
        weights[3] += _BOTTLENECK_BIAS
        self.model.set_weights(weights)
        self._optimizer.set_weights(self._untrained)

    def epochs(self, inputs: Floats, random: np.random.Generator) -> Iterator[None]:
        """Trains one more epoch at each step."""
        count, batches = len(inputs), -(-len(inputs) // _BATCH)
        room = 2 ** batches.bit_length()  # each new shape would be compiled anew
        strokes = self._tf.constant(np.resize(inputs, (room * _BATCH, inputs.shape[1])), "float32")
        while True:
            order = np.resize(random.permutation(count), (room, _BATCH))
            with quiet():
                self._compiled(strokes, order, np.array(batches, np.int32))
            yield

    def encoder(self) -> Dense:
        weights = [each.astype(np.float64) for each in self.model.get_weights()]
        return Dense((Layer(weights[0], weights[1], True), Layer(weights[2], weights[3], True)))

    def _epoch(self, strokes: Any, order: Any, batches: Any) -> None:
        tf = self._tf

        def train_batch(number: Any) -> list[Any]:
            chosen = tf.gather(strokes, order[number])
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.square(self.model(chosen) - chosen))
            self._optimizer.apply(tape.gradient(loss, self.model.trainable_variables))
            return [number + 1]

        tf.while_loop(lambda number: number < batches, train_batch, [0])


_autoencoder = lru_cache(maxsize=8)(Autoencoder)


def collapsed(points: Floats) -> bool:
    """Whether a unit of the bottleneck is dead, or both carry the same direction."""
    if (points > 0).mean(axis=0).min() < _LEAST_ACTIVE or points.std(axis=0).min() == 0:
        return True
    return bool(np.min(np.abs(np.corrcoef(points.T))) > _MOST_CORRELATION)


def train_encoder(inputs: Floats, epochs: int, seed: int) -> Dense:
    """`inputs` lie within -1 and 1. Starts afresh when the bottleneck collapses."""
    inputs = inputs[:: -(-len(inputs) // _MOST_STROKES)].astype(np.float32)
    network = _autoencoder(inputs.shape[1])
    for start in range(_STARTS):
        random = np.random.default_rng([seed, start])
        network.start_afresh(random)
        training = network.epochs(inputs, random)
        for epoch in progress(range(1, epochs + 1), "Training the autoencoder"):
            next(training)
            if (epoch % _CHECK_EVERY == 0 or epoch == epochs) and collapsed(network.encoder()(inputs)):
                break
        else:
            return network.encoder()
    raise InputError(
        f"The autoencoder found fewer than two directions in {_STARTS} starts: the strokes vary in only one "
        "way, or not at all. Use --method pca."
    )
