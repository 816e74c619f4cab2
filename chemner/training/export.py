"""From PyTorch modules to ONNX files."""

import io
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization
from torch import Tensor, nn


def to_onnx(
    module: nn.Module, inputs: dict[str, tuple[Tensor, list[int]]], outputs: list[str]
) -> bytes:
    """`inputs` gives each input's example and the axes whose size varies."""
    varying = {
        name: {axis: f"{name}_{axis}" for axis in axes} for name, (_, axes) in inputs.items()
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter writes an LSTM as the one operator that has an int8 kernel.
        torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=varying,
            opset_version=17,
            dynamo=False,
        )
    return buffer.getvalue()


def halve_weights(model: bytes) -> bytes:
    """Store large weights in 16 bits. ONNX Runtime widens them again as it loads them."""
    parsed = onnx.load_from_string(model)
    for weights in parsed.graph.initializer:
        values, name = numpy_helper.to_array(weights), weights.name
        if values.dtype == "float32" and values.size > 4096:
            weights.CopyFrom(numpy_helper.from_array(values.astype("float16"), f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            parsed.graph.node.insert(0, widen)
    return bytes(parsed.SerializeToString())


def quantise_dynamic(model: bytes, operators: list[str]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder) / "int8.onnx"
        # Seven bits, because CPUs without VNNI overflow on products of eight.
        quantization.quantize_dynamic(
            onnx.load_from_string(model),
            target,
            op_types_to_quantize=operators,
            per_channel=True,
            reduce_range=True,
        )
        return target.read_bytes()
