"""Exports a call with torchair, and reads its operator's node in the graph for GE."""

import importlib.util
import tempfile
from pathlib import Path

import pytest
import torch
from opgen_comparing import tensors_in
from opgen_references import OPERATORS

# The field in which a node holds an attribute of each of a prototype's types.
FIELDS = {"int": "i", "float": "f", "bool": "b", "string": "s", "type": "dt"}
# The number by which GE tells a list of each apart, even if it is empty.
LISTS = {"string": 1, "int": 2, "float": 3, "bool": 4, "type": 10}


def exported(function, tensors=(), dynamic=False):
    """The nodes of the graph that torchair makes of `function()`, by name. Its first inputs are `tensors`."""
    pytest.importorskip("google.protobuf", reason="torchair needs protobuf; install it with `pip install protobuf`")
    if not importlib.util.find_spec("torch_npu.dynamo.torchair"):
        pytest.skip("this torch_npu was built without torchair")
    import torchair
    from google.protobuf import text_format
    from torchair._ge_concrete_graph.ge_ir_pb2 import GraphDef

    class Model(torch.nn.Module):
        def forward(self):
            # A tensor becomes an input when it is first used.
            for tensor in tensors:
                tensor.dim()
            return function()

    with tempfile.TemporaryDirectory() as folder:
        config = torchair.CompilerConfig()
        config.debug.graph_dump.type, config.debug.graph_dump.path = "txt", folder
        torchair.dynamo_export(model=Model(), export_path=folder, dynamic=dynamic, config=config)
        (dump,) = Path(folder).rglob("dynamo_optimized_*.txt")
        return {node.name: node for node in text_format.Parse(dump.read_bytes(), GraphDef()).op}


def source(nodes, edge):
    """What feeds an input: the graph's input of some number, a constant, or nothing."""
    if not edge:
        return None
    node = nodes[edge.rpartition(":")[0]]
    if node.type == "TensorMove":
        return source(nodes, node.input[0])
    if node.type == "Const":
        return constant(node.attr["value"].t.desc.dtype, node.attr["value"].t.data)
    return f"tensor {node.attr['index'].i}" if node.type in ("Data", "RefData") else node.type


def constant(dtype, data):
    return f"constant of dtype {dtype}: {data.hex(' ')}"


def held(attribute):
    """An attribute's type, as a prototype spells it, and its value."""
    field = attribute.WhichOneof("value")
    if field == "list_list_int":
        return field, [list(row.list_i) for row in attribute.list_list_int.list_list_i]
    for kind, own in FIELDS.items():
        if field == own:
            return kind, getattr(attribute, own)
        # torchair leaves a list of strings unmarked.
        if field == "list" and (attribute.list.val_type or LISTS["string"]) == LISTS[kind]:
            return f"list_{kind}", list(getattr(attribute.list, own))
    return field, None


def described(nodes, op_type):
    """An operator's only node, and which of its outputs the graph returns. torchair's own attributes start with `_`."""
    found = [node for node in nodes.values() if node.type == op_type]
    assert len(found) == 1, f"the graph needs one {op_type}, and has {[node.type for node in nodes.values()]}"
    (node,), (last,) = found, (node for node in nodes.values() if node.type == "NetOutput")
    inputs, outputs = [desc.name for desc in node.input_desc], [desc.name for desc in node.output_desc]
    new = {f"{node.name}:{index}": name for index, name in enumerate(outputs) if name not in inputs}
    return {
        "inputs": [(name, source(nodes, edge)) for name, edge in zip(inputs, node.input)],
        "attributes": {name: held(value) for name, value in node.attr.items() if not name.startswith("_")},
        "outputs": outputs,
        "results": [new[edge] for edge in last.input if edge in new],
    }


def as_held(kind, value):
    """An argument as an attribute of this type holds it."""
    from torchair.ge._ge_graph import torch_type_to_ge_type

    if isinstance(value, (list, tuple)):
        return [as_held(kind, item) for item in value]
    if kind.endswith("type"):
        return torch_type_to_ge_type(torch.ops.aten.empty([0], dtype=value).dtype)
    if kind.endswith("float"):
        return torch.tensor(value, dtype=torch.float32).item()
    return value.encode() if kind.endswith("string") else value


def prescribed(operator, arguments, results):
    """What the prototype asks of the node for a call. The graph's inputs are the call's tensors, in order."""
    from torchair.ge._ge_graph import torch_type_to_ge_proto_type

    numbers = {id(tensor): f"tensor {index}" for index, tensor in enumerate(tensors_in(arguments))}
    inputs = []
    for name, kind, position, listed in operator["inputs"]:
        value = arguments[position]
        if kind == "dynamic":
            inputs += [(f"{name}{index}", numbers[id(item)]) for index, item in enumerate(value)]
        elif listed and value is not None:
            dtype = {"list_int": torch.int64, "list_float": torch.float32, "list_bool": torch.bool}[listed]
            data = torch.tensor(value, dtype=dtype).numpy().tobytes()
            inputs.append((name, constant(torch_type_to_ge_proto_type(dtype), data)))
        else:
            inputs.append((name, numbers.get(id(value))))
    return {
        "inputs": inputs,
        "attributes": {name: (kind, as_held(kind, arguments[position])) for name, kind, position in operator["attrs"]},
        "outputs": [name for name, _ in operator["outputs"]],
        "results": [name for name, result in zip(operator["results"], results) if result is not None],
    }


def ge_node(call):
    """torchair turns the call into one node of its operator, which is as the prototype says."""
    arguments = call.arguments("npu")
    if any(str(tensor.dtype) == "torch.int4" for tensor in tensors_in(arguments)):
        pytest.skip("torch.compile does not take int4 tensors")
    results = torch.utils._pytree.tree_flatten(call.run(call.arguments("meta")))[0]
    op, operator, (positional, keywords) = call.op, OPERATORS[call.name], call.split(arguments)
    if not op._schema.is_mutable and not any(tensor.numel() for tensor in tensors_in(results)):
        pytest.skip("torchair makes no node for a call whose results have no elements")
    try:
        nodes = exported(lambda: op(*positional, **keywords), tensors_in(arguments))
    except torch._dynamo.exc.BackendCompilerFailed as error:
        # `check` or the manual has said which calls the converter refuses.
        if str(error.inner_exception).startswith("GE mode cannot take"):
            pytest.skip(str(error.inner_exception).splitlines()[0])
        raise
    found = described(nodes, operator["type"])
    for part, wanted in prescribed(operator, arguments, results).items():
        assert found[part] == wanted, f"the node's {part} are {found[part]}, and its prototype asks for {wanted}"
