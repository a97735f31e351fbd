"""Make the converted face models quicker in onnxruntime. Their weights and results stay the same.

python scripts/tune_face_models.py triage_model/measure/faces
"""

import sys
from pathlib import Path

import onnx
from onnx import helper, numpy_helper


def free_the_size(graph: onnx.GraphProto) -> None:
    """The detector is all convolutions, so a narrow tile need not be padded to a square."""
    _, height, width, _ = graph.input[0].type.tensor_type.shape.dim
    height.dim_param, width.dim_param = "height", "width"
    for output in graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = "cells"


def spell_out_prelu(graph: onnx.GraphProto) -> None:
    """As a x + (1 - a) relu(x), in convolutions. PRelu itself takes most of the mesh's time."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type != "PRelu":
            nodes.append(node)
            continue
        source, [result] = node.input[0], node.output
        graph.initializer.remove(weights[node.input[1]])
        slopes = numpy_helper.to_array(weights[node.input[1]]).reshape(-1, 1, 1, 1)
        nodes.append(helper.make_node("Relu", [source], [f"{result}/positive"]))
        terms = {"leak": (source, slopes), "rest": (f"{result}/positive", 1 - slopes)}
        for term, (operand, gains) in terms.items():
            name = f"{result}/{term}"
            graph.initializer.append(numpy_helper.from_array(gains, f"{name}_gains"))
            nodes.append(
                helper.make_node("Conv", [operand, f"{name}_gains"], [name], group=len(gains))
            )
        nodes.append(helper.make_node("Add", [f"{result}/{term}" for term in terms], [result]))
    graph.CopyFrom(
        helper.make_graph(
            nodes, graph.name, graph.input, graph.output, graph.initializer, graph.doc_string
        )
    )


def main(folder: Path) -> None:
    tunings = {"detector": free_the_size, "mesh": spell_out_prelu, "iris": spell_out_prelu}
    for name, tune in tunings.items():
        model = onnx.load(folder / f"{name}.onnx")
        tune(model.graph)
        onnx.checker.check_model(model)
        onnx.save(model, folder / f"{name}.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
