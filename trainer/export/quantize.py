"""A float network to a quantized TFLite model of built-in operators."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge_agent.types import Floats, Pixels
from edge_agent.wear.model import INPUT_REACH
from trainer.force.dense import Dense
from trainer.quiet_tensorflow import import_tensorflow, quiet

QUANTIZATIONS = ("int8", "int16x8", "float16")  # the smallest first
_HEADROOM = 2.0  # inputs are centred, so this leaves room for half a life more of wear
_CALIBRATION_STROKES = 400


def quantize(network: Dense, inputs: Floats, quantization: str) -> bytes:
    """`inputs` (strokes, inputs) set the ranges of the integer kinds."""
    tf = import_tensorflow()

    def forward(row: object) -> object:
        for layer in network.layers:
            row = tf.matmul(row, layer.weights.astype(np.float32)) + layer.bias.astype(np.float32)
            row = tf.nn.relu(row) if layer.relu else row
        return row

    def examples() -> Iterator[list[Floats]]:
        outputs = network(inputs)
        extremes = inputs[np.concatenate([outputs.argmin(axis=0), outputs.argmax(axis=0)])]
        usual = np.concatenate([inputs[:: max(1, len(inputs) // _CALIBRATION_STROKES)], extremes])
        for row in np.concatenate([usual, np.clip(_HEADROOM * usual, -INPUT_REACH, INPUT_REACH)]):
            yield [row[None].astype(np.float32)]

    with quiet():
        traced = tf.function(forward, autograph=False)
        function = traced.get_concrete_function(tf.TensorSpec((1, inputs.shape[1]), tf.float32))
        converter = tf.lite.TFLiteConverter.from_concrete_functions([function], traced)
        return _convert(converter, quantization, examples)


def quantize_pictures(model: Any, pictures: Pixels) -> bytes:
    """A Keras model to full int8. `pictures` set the ranges."""

    def examples() -> Iterator[list[Floats]]:
        for picture in pictures:
            example = picture[None].astype(np.float32)
            example[0, 0, 0, :2] = 0, 255  # so that one step of the input is one grey level
            yield [example]

    with quiet():
        return _convert(import_tensorflow().lite.TFLiteConverter.from_keras_model(model), "int8", examples)


def _convert(converter: Any, quantization: str, examples: Callable[[], Iterator[list[Floats]]]) -> bytes:
    tf = import_tensorflow()
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    # Per-channel dense layers need an operator version that tflite-runtime 2.14 lacks.
    converter._experimental_disable_per_channel_quantization_for_dense_layers = True
    if quantization == "float16":
        converter.target_spec.supported_types = [tf.float16]
    else:
        operators, kind = {
            "int8": (tf.lite.OpsSet.TFLITE_BUILTINS_INT8, tf.int8),
            "int16x8": (
                tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8,
                tf.int16,
            ),
        }[quantization]
        converter.target_spec.supported_ops = [operators]
        converter.inference_input_type = converter.inference_output_type = kind
        converter.representative_dataset = examples
    return _with_aligned_buffers(converter.convert())


def _with_aligned_buffers(content: bytes) -> bytes:
    """The converter can leave an int64 bias at an odd address, of which LiteRT warns at every load."""
    model = schema.ModelT.InitFromPackedBuf(content)
    builder = flatbuffers.Builder()

    def pack_aligned(buffer: Any, _: object) -> Any:
        builder.Prep(16, 0 if buffer.data is None else len(buffer.data))
        return schema.BufferT.Pack(buffer, builder)

    for buffer in model.buffers:
        buffer.Pack = partial(pack_aligned, buffer)
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
