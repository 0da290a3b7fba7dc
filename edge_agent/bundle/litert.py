"""Runs a TFLite model on float inputs, whatever its quantization."""

from typing import Any

import numpy as np

from edge_agent.types import Floats, Pixels


class LiteNetwork:
    """Maps (strokes, inputs) to (strokes, outputs), one stroke at a time as on the press."""

    def __init__(self, content: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        # These networks are so small that a delegate saves nothing, and it would log to standard error.
        self._interpreter = Interpreter(
            model_content=content,
            num_threads=1,
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
        self._interpreter.allocate_tensors()
        self._input: dict[str, Any] = self._interpreter.get_input_details()[0]
        self._output: dict[str, Any] = self._interpreter.get_output_details()[0]

    def __call__(self, inputs: Floats) -> Floats:
        scale, zero = self._input["quantization"]
        if scale:
            limits = np.iinfo(self._input["dtype"])
            inputs = np.clip(np.rint(inputs / scale + zero), limits.min, limits.max)
        rows = []
        for row in inputs.astype(self._input["dtype"]):
            self._interpreter.set_tensor(self._input["index"], row[None])
            self._interpreter.invoke()
            rows.append(self._interpreter.get_tensor(self._output["index"])[0])
        outputs = np.array(rows, dtype=np.float64)
        scale, zero = self._output["quantization"]
        return (outputs - zero) * float(scale) if scale else outputs


class LitePictureNetwork:
    """Maps a picture to its logits and embedding. The int8 input is the grey level less 128."""

    def __init__(self, content: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=content, num_threads=1)  # with XNNPACK
        self._interpreter.allocate_tensors()
        self._input: int = self._interpreter.get_input_details()[0]["index"]
        outputs = self._interpreter.get_signature_runner().get_output_details()
        self._outputs = [(outputs[n]["index"], *outputs[n]["quantization"]) for n in ("logits", "embedding")]

    def __call__(self, picture: Pixels) -> tuple[Floats, Floats]:
        self._interpreter.set_tensor(self._input, (picture ^ 128).view(np.int8)[None])
        self._interpreter.invoke()
        logits, embedding = (
            (self._interpreter.get_tensor(index)[0].astype(np.float64) - zero) * scale
            for index, scale, zero in self._outputs
        )
        return logits, embedding
