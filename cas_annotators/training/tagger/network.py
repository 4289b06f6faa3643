"""The tagger's network in torch, and its way to and from the ONNX file that inference reads."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from cas_annotators.ellipsis.tagger.tokens import FEATURES, FIRST_WORD, UNKNOWN, Tag

_ONNX_GATES, _TORCH_GATES = [0, 3, 1, 2], [0, 2, 3, 1]  # torch orders an LSTM's gates i, f, c, o; ONNX i, o, f, c
DIRECTIONS = ("", "_reverse")
_LEVELS = 63  # seven bits: with eight, the sums saturate on processors without VNNI


class Network(nn.Module):
    """Summed feature embeddings, a bidirectional LSTM, and a score for each tag."""

    def __init__(self, words: int, width: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.table = nn.Embedding(FIRST_WORD + words, width)
        self.lstm = nn.LSTM(width, hidden, layers, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0)
        self.output = nn.Linear(2 * hidden, len(Tag))
        nn.init.normal_(self.table.weight, std=0.05)

    def add_words(self, count: int) -> None:
        """Make room for more words, which start as the unknown word."""
        weights = self.table.weight.detach()
        self.table = nn.Embedding.from_pretrained(torch.cat([weights, weights[[UNKNOWN] * count]]), freeze=False)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Tag scores for `rows`, of shape (sentence, token, feature)."""
        states, _ = self.lstm(self.dropout(self.table(rows).sum(2)))
        return self.output(self.dropout(states))


def to_onnx(network: Network) -> Any:
    """The network with 8-bit weights. It takes `rows` (token, sentence, feature) and `lengths`, and gives `tags`."""
    weights = {name: value.detach().numpy() for name, value in network.state_dict().items()}
    hidden = network.lstm.hidden_size
    arrays = {"output": weights["output.weight"].T, "output_bias": weights["output.bias"]}
    arrays |= {"feature_axis": np.array([2]), "merged": np.array([0, 0, -1]), "zero": np.zeros((2, 4 * hidden), "i1")}
    arrays["table"], arrays["table_scale"] = _quantise(weights["table.weight"], 127)
    nodes = [
        helper.make_node("Gather", ["table", "rows"], ["bytes"]),
        helper.make_node("Gather", ["table_scale", "rows"], ["scales"]),
        helper.make_node("Cast", ["bytes"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["floats", "scales"], ["vectors"]),
        helper.make_node("ReduceSum", ["vectors", "feature_axis"], ["x0"], keepdims=0),
    ]
    for n in range(network.lstm.num_layers):
        for name, side in ((f"w{n}", "ih"), (f"r{n}", "hh")):
            matrix, scale = _quantise(_both_ways(weights, f"lstm.weight_{side}_l{n}"), _LEVELS)
            arrays[name], arrays[f"{name}_scale"] = matrix.transpose(0, 2, 1), scale[..., 0]
        arrays[f"b{n}"] = np.hstack([_both_ways(weights, f"lstm.bias_{side}_l{n}") for side in ("ih", "hh")])
        inputs = [
            f"x{n}",
            f"w{n}",
            f"r{n}",
            f"b{n}",
            "lengths",
            "",
            "",
            "",
            f"w{n}_scale",
            "zero",
            f"r{n}_scale",
            "zero",
        ]
        options: dict[str, Any] = {"domain": "com.microsoft", "direction": "bidirectional", "hidden_size": hidden}
        nodes += [
            helper.make_node("DynamicQuantizeLSTM", inputs, [f"y{n}"], **options),
            helper.make_node("Transpose", [f"y{n}"], [f"t{n}"], perm=[0, 2, 1, 3]),
            helper.make_node("Reshape", [f"t{n}", "merged"], [f"x{n + 1}"]),
        ]
    nodes += [
        helper.make_node("MatMul", [f"x{network.lstm.num_layers}", "output"], ["products"]),
        helper.make_node("Add", ["products", "output_bias"], ["scores"]),
        helper.make_node("Softmax", ["scores"], ["tags"]),
    ]
    graph = helper.make_graph(
        nodes,
        "tagger",
        [
            helper.make_tensor_value_info("rows", TensorProto.INT64, ["token", "sentence", FEATURES]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["sentence"]),
        ],
        [helper.make_tensor_value_info("tags", TensorProto.FLOAT, ["token", "sentence", len(Tag)])],
        [numpy_helper.from_array(np.ascontiguousarray(array), name) for name, array in arrays.items()],
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=8)


def from_onnx(path: Path) -> Network:
    """The network of a tagger file, to train further."""
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    weights = {"table.weight": arrays["table"] * arrays["table_scale"]}
    weights |= {"output.weight": arrays["output"].T, "output.bias": arrays["output_bias"]}
    layers = sum(name[0] == "b" for name in arrays)
    for n in range(layers):
        biases = np.hsplit(arrays[f"b{n}"], 2)
        for name, side, bias in zip((f"w{n}", f"r{n}"), ("ih", "hh"), biases, strict=True):
            matrix = arrays[name].transpose(0, 2, 1) * arrays[f"{name}_scale"][..., None]
            for way, suffix in enumerate(DIRECTIONS):
                weights[f"lstm.weight_{side}_l{n}{suffix}"] = _reorder(matrix[way], _TORCH_GATES)
                weights[f"lstm.bias_{side}_l{n}{suffix}"] = _reorder(bias[way], _TORCH_GATES)
    rows, width = arrays["table"].shape
    network = Network(rows - FIRST_WORD, width, arrays["r0"].shape[1], layers)
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network


def _quantise(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    scale = np.abs(matrix).max(-1, keepdims=True).clip(1e-8) / levels
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)


def _both_ways(weights: dict[str, np.ndarray], name: str) -> np.ndarray:
    return np.stack([_reorder(weights[name + suffix], _ONNX_GATES) for suffix in DIRECTIONS])


def _reorder(gates: np.ndarray, order: list[int]) -> np.ndarray:
    return np.concatenate([np.split(gates, 4)[i] for i in order])
