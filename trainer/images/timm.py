"""MobileNetV2 in Keras, laid out as timm's, whose ImageNet weights it takes without PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np
from keras import layers
from safetensors import SafetensorError
from safetensors.numpy import load_file

from edge_agent.errors import InputError

REPOSITORY = "timm/mobilenetv2_100.ra_in1k"
_FILE = "model.safetensors"
_STAGES = ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))  # width, blocks, stride
_MEAN = np.array([0.485, 0.456, 0.406])  # of ImageNet: red, green, blue
_DEVIATION = np.array([0.229, 0.224, 0.225])


def mobilenet_v2(pixels: Any) -> Any:
    """A layer's name is that of its weights in timm, with `-` for `.`."""
    x = layers.Rescaling(1 / 127.5, -1)(pixels)
    x = _unit(x, "conv_stem", "bn1", 32, kernel=3, stride=2)
    x = _unit(x, "blocks-0-0-conv_dw", "blocks-0-0-bn1", None, kernel=3)
    x = _unit(x, "blocks-0-0-conv_pw", "blocks-0-0-bn2", 16, linear=True)
    for stage, (width, blocks, stride) in enumerate(_STAGES, start=1):
        for block in range(blocks):
            at = f"blocks-{stage}-{block}-"
            y = _unit(x, at + "conv_pw", at + "bn1", 6 * x.shape[-1])
            y = _unit(y, at + "conv_dw", at + "bn2", None, kernel=3, stride=1 if block else stride)
            y = _unit(y, at + "conv_pwl", at + "bn3", width, linear=True)
            x = layers.Add()([x, y]) if block else y
    return _unit(x, "conv_head", "bn2", 1280)


def _unit(
    x: Any, name: str, norm: str, width: int | None, *, kernel: int = 1, stride: int = 1, linear: bool = False
) -> Any:
    """Depthwise without a `width`."""
    if stride > 1:  # PyTorch pads both sides, where "same" would pad one
        x = layers.ZeroPadding2D(1)(x)
    shared = {
        "strides": stride,
        "padding": "valid" if stride > 1 else "same",
        "use_bias": False,
        "name": name,
    }
    x = (layers.Conv2D(width, kernel, **shared) if width else layers.DepthwiseConv2D(kernel, **shared))(x)
    x = layers.BatchNormalization(epsilon=1e-5, name=norm)(x)
    return x if linear else layers.ReLU(6.0)(x)


def weights_file(source: str) -> Path:
    return Path(source) / _FILE if Path(source).is_dir() else Path(source)


def load_imagenet(model: Any, source: str | None) -> None:
    """`source` is timm's file or a folder with it. Without one, it comes from Hugging Face."""
    file = _download() if source is None else weights_file(source)
    try:
        stored = {name: array.astype(np.float32) for name, array in load_file(file).items()}
        _take_pixels(stored)
        for layer in model.layers:
            name = layer.name.replace("-", ".")
            if isinstance(layer, layers.BatchNormalization):
                parts = ("weight", "bias", "running_mean", "running_var")
                layer.set_weights([stored[f"{name}.{part}"] for part in parts])
            elif layer.weights:
                axes = (2, 3, 0, 1) if isinstance(layer, layers.DepthwiseConv2D) else (2, 3, 1, 0)
                layer.set_weights([stored[f"{name}.weight"].transpose(axes)])
    except (OSError, SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{file} does not hold the weights of {REPOSITORY} ({error}).") from None


def _take_pixels(stored: dict[str, Any]) -> None:
    """Moves ImageNet's normalisation and order of colours into the stem, which spares int8 a rounding."""
    kernel = stored["conv_stem.weight"] / _DEVIATION[:, None, None]
    stored["bn1.running_mean"] -= (kernel * (0.5 - _MEAN)[:, None, None]).sum(axis=(1, 2, 3))
    stored["conv_stem.weight"] = kernel[:, ::-1] / 2


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, _FILE))
    except Exception as error:  # of the hub, its HTTP client or its transfer library
        raise InputError(
            f"The weights of {REPOSITORY} could not be fetched from Hugging Face ({type(error).__name__}). "
            f"Fetch its {_FILE} elsewhere, and give it as --weights."
        ) from None
