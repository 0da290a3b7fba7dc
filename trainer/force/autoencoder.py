"""The autoencoder of Niemietz et al.: 15, 2 and 15 ReLU units, then tanh; Adam on the squared error."""

from typing import Any

import numpy as np

from edge_agent.errors import InputError
from edge_agent.types import Floats
from trainer.force.dense import Dense, Layer
from trainer.progress import progress
from trainer.quiet_tensorflow import import_tensorflow, quiet

_BATCH = 50
_MOST_STROKES = 15_000
_STARTS = 6
_CHECK_EVERY = 20  # epochs
_LEAST_ACTIVE = 0.5  # of the strokes, for each of the two units
_MOST_CORRELATION = 0.999


def collapsed(points: Floats) -> bool:
    """Whether a unit of the bottleneck is dead, or both carry the same direction."""
    if (points > 0).mean(axis=0).min() < _LEAST_ACTIVE or points.std(axis=0).min() == 0:
        return True
    return bool(np.min(np.abs(np.corrcoef(points.T))) > _MOST_CORRELATION)


def train_encoder(inputs: Floats, epochs: int, seed: int) -> Dense:
    """`inputs` lie within -1 and 1. Starts afresh when the bottleneck collapses."""
    inputs = inputs[:: -(-len(inputs) // _MOST_STROKES)].astype(np.float32)
    for start in range(_STARTS):
        if encoder := _train(inputs, epochs, np.random.default_rng([seed, start])):
            return encoder
    raise InputError(
        f"The autoencoder found fewer than two directions in {_STARTS} starts: the strokes "
        "vary in only one way, "
        "or not at all. Use --method pca."
    )


def _train(inputs: Floats, epochs: int, random: np.random.Generator) -> Dense | None:
    tf = import_tensorflow()
    keras = tf.keras

    def layer(units: int, activation: str, bias: float = 0.0) -> object:
        weights = keras.initializers.GlorotUniform(seed=int(random.integers(2**31)))
        return keras.layers.Dense(
            units, activation, kernel_initializer=weights, bias_initializer=keras.initializers.Constant(bias)
        )

    count, width = inputs.shape
    # The inputs are centred, so without a bias each bottleneck unit would start dead on half of them.
    layers = [layer(15, "relu"), layer(2, "relu", bias=2.0), layer(15, "relu"), layer(width, "tanh")]
    model = keras.Sequential([keras.Input((width,)), *layers])
    optimizer = keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)
    strokes = tf.constant(inputs)

    def train_epoch(strokes: Any, batches: Any) -> None:
        def train_batch(number: Any) -> list[Any]:
            chosen = tf.gather(strokes, batches[number])
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.square(model(chosen) - chosen))
            optimizer.apply(tape.gradient(loss, model.trainable_variables))
            return [number + 1]

        tf.while_loop(lambda number: number < batches.shape[0], train_batch, [0])

    # A batch is far too small to pay for a call from Python, so a whole epoch is compiled.
    compiled = tf.function(train_epoch, jit_compile=True, autograph=False)
    encoder = None
    for epoch in progress(range(1, epochs + 1), "Training the autoencoder"):
        batches = np.resize(random.permutation(count), (-(-count // _BATCH), _BATCH))
        with quiet():
            compiled(strokes, batches)
        if epoch % _CHECK_EVERY == 0 or epoch == epochs:
            weights = [each.astype(np.float64) for each in model.get_weights()]
            encoder = Dense((Layer(weights[0], weights[1], True), Layer(weights[2], weights[3], True)))
            if collapsed(encoder(inputs)):
                return None
    return encoder
