"""An ONNX graph that is written a node at a time."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import NodeProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor

OPSET, _IR_VERSION = 17, 8
FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators


@dataclass
class Net:
    """Its weights stay arrays until it is serialized."""

    name: str
    inputs: list[ValueInfoProto] = field(default_factory=list)
    outputs: list[ValueInfoProto] = field(default_factory=list)
    nodes: list[NodeProto] = field(default_factory=list)
    weights: dict[str, np.ndarray] = field(default_factory=dict)
    opset: int = OPSET
    prefix: str = ""  # of the names that it makes up, to set them apart from another net's

    def __call__(self, operator: str, *inputs: object, output: str = "", **attributes: Any) -> str:
        """Adds a node. An input that isn't a name is a weight."""
        names = [one if isinstance(one, str) else self.weight(one) for one in inputs]
        output = output or f"{self.prefix}{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def weight(self, value: object, name: str = "") -> str:
        array = np.asarray(value.detach() if isinstance(value, Tensor) else value)
        name = name or f"constant_{len(self.weights)}"
        self.weights[name] = array.astype(np.int64) if array.dtype == np.int32 else array
        return name

    def serialized(self) -> bytes:
        opsets = [helper.make_opsetid("", self.opset)]
        if any(node.domain == FUSED for node in self.nodes):
            opsets.append(helper.make_opsetid(FUSED, 1))
        graph = helper.make_graph(self.nodes, self.name, self.inputs, self.outputs)
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        used = {name for node in self.nodes for name in node.input}
        for name in filter(used.__contains__, self.weights):
            model.graph.initializer.append(numpy_helper.from_array(self.weights[name], name))
        return model.SerializeToString()
