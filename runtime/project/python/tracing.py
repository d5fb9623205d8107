"""Tells torch.compile what it cannot tell from an op's schema and tensors."""

import torch


def _fake_on_npu(name: str, but_on_cpu: "list[int] | tuple[()]" = ()) -> None:
    """For an op that may have no tensor, or some on the CPU. All results but those listed are on its NPU."""
    from torch._subclasses import FakeTensorMode
    from torch.utils._pytree import tree_flatten, tree_map_only

    def rule(
        mode: "torch.types.Any",
        op: "torch.types.Any",
        types: object,
        args: "torch.types.Any",
        kwargs: "torch.types.Any",
    ) -> object:
        given = [value for value in tree_flatten((args, kwargs))[0] if isinstance(value, torch.Tensor)]
        device = next((tensor.device for tensor in given if tensor.device.type != "cpu"), "npu")

        def placed(place: int, result: object) -> object:
            def moved(tensor: torch.Tensor) -> torch.Tensor:
                if any(tensor is argument for argument in given):
                    return tensor
                home = "cpu" if place in but_on_cpu else device
                return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=home)

            return tree_map_only(torch.Tensor, moved, result)

        with mode:
            results = op.redispatch(torch._C.DispatchKeySet(torch._C.DispatchKey.Meta), *args, **kwargs)
            if isinstance(results, tuple):
                return tuple(placed(*pair) for pair in enumerate(results))
            return placed(0, results)

    # It came with torch 2.5.
    if hasattr(torch.library, "register_torch_dispatch"):
        try:
            torch.library.register_torch_dispatch(name, FakeTensorMode, rule)
        except RuntimeError as error:
            # The module may be imported a second time.
            if "already has" not in str(error):
                raise


def _keep_each_call(name: str) -> None:
    """For a random op. torch merges equal calls of any op but those in this list, whatever its tags."""
    from torch._functorch.compile_utils import rand_ops

    namespace, _, op = name.partition("::")
    rand_ops.append(getattr(getattr(torch.ops, namespace), op.partition(".")[0], None))
