"""The networks. Each takes blue, green and red from 0 to 255, and gives logits."""

import inspect
import os
import sys
import warnings
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

import numpy as np

from edge_agent.errors import InputError
from trainer.images.options import DEFAULT_NETWORK, PAPER_CNN, PAPER_MOBILENET, RANDOM_START, Recipe
from trainer.quiet_tensorflow import import_tensorflow

os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # so that several trainings can share a GPU
import_tensorflow().get_logger().setLevel("ERROR")  # it takes a series of trainings for needless retracing

import keras as keras  # noqa: E402 (others take it from here, so that TensorFlow starts quietly)
from keras import layers  # noqa: E402

from trainer.images import timm  # noqa: E402

POOLING = "pooling"  # the layer that takes the last feature map
_MOMENTUM = 0.9  # Keras's 0.99 needs more steps than a small set gives


def build(recipe: Recipe, classes: int, *, with_weights: bool = True) -> Any:
    keras.utils.set_random_seed(recipe.seed)
    # Keras seeds each layer from Python's shared generator, which a Dask worker's own threads draw from too.
    with patch("random.randint", Random(recipe.seed).randint):
        return _assemble(recipe, classes, with_weights)


def _assemble(recipe: Recipe, classes: int, with_weights: bool) -> Any:
    pixels = keras.Input((recipe.size_px, recipe.size_px, 3))
    pooling = layers.GlobalAveragePooling2D
    if recipe.network == PAPER_CNN:
        if recipe.weights not in (None, RANDOM_START):
            raise InputError(f"{PAPER_CNN} starts at random, and takes no --weights.")
        features, pooling = _paper_convolutions(pixels, recipe.filters), layers.GlobalMaxPooling2D
    elif recipe.network == DEFAULT_NETWORK:
        features = timm.mobilenet_v2(pixels)
        if with_weights and recipe.pretrained:
            timm.load_imagenet(keras.Model(pixels, features), recipe.weights)
    else:
        features = _keras_backbone(pixels, recipe, with_weights and recipe.pretrained)
    backbone = keras.Model(pixels, features).layers
    model = keras.Model(pixels, _head(pooling(name=POOLING)(features), recipe, classes))

    frozen = backbone[: max(0, len(backbone) + 2 - (recipe.trained_layers or len(model.layers)))]
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = _MOMENTUM
            if recipe.pretrained and layer in backbone:  # a batch of one camera's photos is no ImageNet
                layer.trainable = False
    for layer in frozen:
        layer.trainable = False
        if isinstance(layer, layers.Conv2D | layers.DepthwiseConv2D):
            _round_to_int8(layer)
    return model


def _round_to_int8(layer: Any) -> None:
    """Most of int8's error is the rounding of the first kernels. Done now, later layers learn around it."""
    kernel = layer.kernel.numpy()
    within_a_channel = (0, 1) if isinstance(layer, layers.DepthwiseConv2D) else (0, 1, 2)
    step = np.abs(kernel).max(axis=within_a_channel, keepdims=True).clip(1e-20) / 127
    layer.kernel.assign(np.rint(kernel / step) * step)


def with_embedding(model: Any, batch: int | None = None) -> Any:
    """The outputs that the agent reads.

    The embedding is taken at an eighth of the picture's size. Later layers have learnt to ignore all but the
    label, and put a blurred picture among the good ones.
    """
    side = model.input.shape[1]
    maps = [layer.output for layer in model.layers if not isinstance(layer, layers.ZeroPadding2D)]
    early = [each for each in maps if len(each.shape) == 4 and each.shape[1] >= side // 8 - 3][-1]
    outputs = {"logits": model.output, "embedding": layers.GlobalAveragePooling2D()(early)}
    both = keras.Model(model.input, outputs)
    pixels = keras.Input(model.input.shape[1:], batch)
    return keras.Model(pixels, both(pixels))


def _paper_convolutions(pixels: Any, widths: tuple[int, ...]) -> Any:
    """The paper gives no layout. This one has its six poolings and its number of parameters."""
    x = layers.Rescaling(1 / 255)(pixels)
    for number, filters in enumerate(widths):
        x = layers.Conv2D(filters, 3, padding="same", activation="relu", kernel_initializer="he_normal")(x)
        if number < min(5, len(widths) - 1):
            x = layers.MaxPooling2D()(x)
    return x


def _head(x: Any, recipe: Recipe, classes: int) -> Any:
    penalty = keras.regularizers.L2(recipe.l2) if recipe.l2 else None
    for _ in range(recipe.dense_layers):
        x = layers.Dense(recipe.dense_units, kernel_regularizer=penalty)(x)
        x = layers.ReLU()(layers.BatchNormalization()(x) if recipe.batch_norm else x)
    if recipe.dropout:
        x = layers.Dropout(recipe.dropout)(x)
    # From zero, so that the first gradients do not wreck what the backbone knows.
    return layers.Dense(classes, kernel_initializer="zeros" if recipe.pretrained else "glorot_uniform")(x)


def _keras_backbone(pixels: Any, recipe: Recipe, with_weights: bool) -> Any:
    known = {name.lower(): f for name, f in vars(keras.applications).items() if inspect.isfunction(f)}
    if (application := known.get(recipe.network.lower())) is None:
        raise InputError(
            f"There is no network {recipe.network!r}. There are {DEFAULT_NETWORK}, {PAPER_MOBILENET}, "
            f"{PAPER_CNN} and those of keras.applications, such as ResNet50."
        )
    if with_weights and recipe.weights and not Path(recipe.weights).is_file():
        raise InputError(f"There is no weights file {recipe.weights}.")
    # Each family's preprocessing is linear in the colours, so four pixels show all of it.
    black, *colours = sys.modules[application.__module__].preprocess_input(
        np.array([[[[0, 0, 0], [0, 0, 255], [0, 255, 0], [255, 0, 0]]]], np.float32)
    )[0, 0]
    colouring = layers.Conv2D(3, 1, trainable=False)
    coloured = colouring(pixels)
    colouring.set_weights([(np.array(colours) - black)[None, None] / 255, black])
    make = partial(application, include_top=False, input_shape=pixels.shape[1:])
    try:
        backbone = make(weights=None, input_tensor=coloured)
        if with_weights:
            with redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
                alone = make(weights=recipe.weights or "imagenet")  # a file fits only without the colouring
            backbone.set_weights(colouring.get_weights() + alone.get_weights())
    except Exception as error:  # Keras raises a bare Exception for a failed download
        raise InputError(
            f"{recipe.network} could not be made with {recipe.weights or 'the ImageNet weights of Keras'} "
            f"({str(error).strip().splitlines()[0][:200]}). --weights takes the file of its weights without "
            f"the top, or `{RANDOM_START}` for a random start."
        ) from None
    return backbone.output
