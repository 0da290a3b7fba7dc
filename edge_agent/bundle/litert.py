"""Runs a TFLite model on float inputs, whatever its quantization."""

from typing import Any

import numpy as np

from edge_agent.types import Floats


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
