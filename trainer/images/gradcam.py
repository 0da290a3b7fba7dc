"""Grad-CAM (Selvaraju et al.): where in a picture the network found its answer."""

from typing import Any

import cv2
import numpy as np

from edge_agent.types import Floats, Pixels
from trainer.images.networks import POOLING, keras
from trainer.quiet_tensorflow import import_tensorflow


def attention(model: Any, pictures: Pixels) -> Floats:
    """(pictures, size, size) from 0 to 1, each for the class that the network names."""
    tf = import_tensorflow()
    probe = keras.Model(model.input, [model.get_layer(POOLING).input, model.output])
    with tf.GradientTape() as tape:
        watched = tf.constant(pictures, tf.float32)
        tape.watch(watched)
        maps, logits = probe(watched, training=False)
        lead = tf.reduce_max(logits, axis=1) - tf.reduce_mean(logits, axis=1)
    weights = tape.gradient(lead, maps).numpy().mean(axis=(1, 2), keepdims=True)
    heat = (weights * maps.numpy()).sum(axis=-1).clip(0)
    heat /= heat.max(axis=(1, 2), keepdims=True) + 1e-12
    return np.array([cv2.resize(each, pictures.shape[1:3]) for each in heat])


def overlay(picture: Pixels, heat: Floats) -> Pixels:
    colours = cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)
    return np.asarray(cv2.addWeighted(picture, 0.55, colours, 0.45, 0), np.uint8)
