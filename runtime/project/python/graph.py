"""What generated torchair converters call. A module gets the helpers that it needs, and not this head.

torchair needs protobuf, and takes over SIGINT and SIGTERM. So only a converter that is running imports it.
"""

import torch


def _converts(*names: str) -> "torch.types.Any":
    """Makes a function the converter of these ops. It gets all of a call's arguments, in order."""

    def decorate(converter: "torch.types.Any") -> None:
        def attach(op: "torch.types.Any") -> None:
            def convert(*given: object, **named: object) -> object:
                rest = op._schema.arguments[len(given) :]
                return converter(*given, *(named.get(formal.name, formal.default_value) for formal in rest))

            # torchair's registration sets the same attributes, so a hand-written converter wins in either order.
            vars(convert)["require_meta"] = False
            vars(op).setdefault("_ge_converter", convert)

        for name in names:
            _once_defined(name, attach)

    return decorate


def _once_defined(name: str, action: "torch.types.Any") -> None:
    """Calls `action` with an op. If its library is not loaded yet, that waits until the op is first looked up."""
    namespace, _, rest = name.partition("::")
    base, _, overload = rest.partition(".")
    ops = getattr(torch.ops, namespace)
    look_up = ops.__getattr__

    def act(packet: object) -> None:
        if hasattr(packet, overload or "default"):
            action(getattr(packet, overload or "default"))

    def watch(wanted: str) -> object:
        packet = look_up(wanted)
        if wanted == base:
            act(packet)
        return packet

    if hasattr(ops, base):
        act(getattr(ops, base))
    else:
        ops.__getattr__ = watch


def _refuse(reason: str) -> None:
    raise NotImplementedError(f"GE mode cannot take this call: {reason}")


def _node(
    op_type: str,
    inputs: "dict[str, object]",
    attrs: "dict[str, tuple[str, object]]",
    outputs: "list[str]",
    results: "list[str]",
) -> object:
    """Adds an operator's node, and returns the outputs that `results` names, as an op would."""
    from torchair import ge

    made = ge.custom_op(
        op_type,
        inputs={name: _input(value) for name, value in inputs.items()},
        attrs={name: getattr(ge.attr, kind)(_attribute(name, kind, value)) for name, (kind, value) in attrs.items()},
        outputs=outputs,
    )
    returned = tuple(made[outputs.index(name)] if len(outputs) > 1 else made for name in results)
    return returned[0] if len(returned) == 1 else returned or None


def _input(value: object) -> object:
    """torchair makes no node for a result with no elements, and passes a torch tensor in its place."""
    from torchair import ge

    if isinstance(value, (list, tuple)):
        return [_input(item) for item in value]
    return ge.Const(value) if isinstance(value, torch.Tensor) else value


def _attribute(name: str, kind: str, value: "torch.types.Any") -> object:
    from torchair import ge

    if isinstance(value, ge.Tensor):
        _refuse(f"the attribute `{name}` has to be a constant, and here it varies; declare it `int` or `float`")
    if isinstance(value, (list, tuple)):
        return [_attribute(name, kind, item) for item in value]
    if kind.endswith("DataType"):
        # A schema's default is the dtype's number.
        return ge._ge_graph.torch_type_to_ge_type(torch.ops.aten.empty([0], dtype=value, device="meta").dtype)
    return float(value) if kind.endswith("Float") else value


def _numbers(value: object, dtype: str) -> object:
    """Makes the tensor for a `ValueDepend` input. Numbers that vary are one already."""
    from torchair import ge

    return ge.Const(list(value), getattr(ge.DataType, dtype)) if isinstance(value, (list, tuple)) else value


def _contiguous(name: str, value: "torch.types.Any") -> object:
    """A kernel that is told an input's strides would misread the contiguous copy that a graph gives it."""
    for tensor in value if isinstance(value, (list, tuple)) else [value]:
        if hasattr(tensor, "meta") and not tensor.meta.is_contiguous():
            _refuse(f"`{name}` is not contiguous, and a graph does not keep its strides")
    return value


def _present(name: str, value: object) -> object:
    if value is None:
        _refuse(f"torchair cannot write `{name}` when it is None")
    return value
