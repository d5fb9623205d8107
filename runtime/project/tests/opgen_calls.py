"""One call of one op, with arguments that can be made again on any device and in any layout."""

import opgen_samples
import pytest
import torch
from opgen_comparing import has_gradient, tensors_in
from opgen_poison import ONES, ZEROS
from opgen_references import REFERENCES, expected_values, written_tensors
from opgen_samples import Layout, Random, bytes_of, fetch, is_on_host
from torch.utils._pytree import tree_flatten, tree_map, tree_map_only


class Writable(torch.autograd.Function):
    """The same tensor, as one that is no leaf: autograd lets no op write a leaf. A clone would lose its strides."""

    @staticmethod
    def forward(context, tensor):
        return tensor.data

    @staticmethod
    def backward(context, gradient):
        return gradient


class Call:
    def __init__(self, name, sample, differentiable=(), refused=(), takes_unknown_sizes=False, names_constants=False):
        """`refused` names the written arguments through whose new values backward raises.

        The entry `names_constants` if it has `output_differentiability`.
        """
        if absent := opgen_samples.absent_dtypes(sample):
            pytest.skip(absent)
        self.given = (name, sample, differentiable, refused, takes_unknown_sizes, names_constants)
        namespace, _, self.name = name.partition("::")
        base, _, overload = self.name.partition(".")
        self.op = getattr(getattr(getattr(torch.ops, namespace), base), overload or "default")
        self.formals = self.op._schema.arguments
        # torch_npu registers a custom op's `self` as `input`.
        renamed = {} if any(formal.name == "self" for formal in self.formals) else {"self": "input"}
        self.sample = {renamed.get(name, name): value for name, value in sample.items()}
        self.differentiable = [renamed.get(name, name) for name in differentiable]
        self.refused = [renamed.get(name, name) for name in refused]
        self.takes_unknown_sizes = takes_unknown_sizes
        self.names_constants = names_constants

    def __reduce__(self):
        """An op cannot be pickled, so another process looks it up again."""
        return Call, self.given

    def arguments(self, device, seed=0, layout=Layout.PLAIN, filled=None):
        """All of the op's arguments, in order. A seed gives the same values on every device, in every layout.

        `filled` gives, for some of their names, the byte that those tensors hold instead.
        """
        draw = opgen_samples.drawing(seed)

        def argument(formal):
            def tensor(random):
                elements = draw(random)
                if formal.name in (filled or {}):
                    bytes_of(elements).fill_(filled[formal.name])
                placed = random.place(elements, device, layout)
                return Writable.apply(placed) if placed.requires_grad and is_written(formal) else placed

            return tree_map_only(Random, tensor, self.sample.get(formal.name, formal.default_value))

        return [argument(formal) for formal in self.formals]

    def randoms(self):
        """Each tensor of the sample, with the name of its argument."""
        leaves = [(name, leaf) for name, value in self.sample.items() for leaf in tree_flatten(value)[0]]
        return [(name, leaf) for name, leaf in leaves if isinstance(leaf, Random)]

    def has_nz_on_host(self):
        return is_on_host() and any(random.nz for _, random in self.randoms())

    def grad_mode(self):
        """Off if the call would make a gradient that has no formula, since tracing would ask for it."""
        names = {name for name, random in self.randoms() if random.requires_grad}
        return torch.set_grad_enabled(names <= set(self.differentiable) and not self.refused)

    def split(self, arguments):
        pairs = list(zip(self.formals, arguments))
        keywords = {formal.name: value for formal, value in pairs if formal.kwarg_only}
        return tuple(value for formal, value in pairs if not formal.kwarg_only), keywords

    def run(self, arguments):
        positional, keywords = self.split(arguments)
        results = self.op(*positional, **keywords)
        return [results] if self.op._schema.returns else []

    def outcome(self, arguments):
        values = written_tensors(self.op, arguments, self.run(arguments))
        refused = tensors_in([value for formal, value in zip(self.formals, arguments) if formal.name in self.refused])
        return [value.detach() if any(value is tensor for tensor in refused) else value for value in values]

    def require_grads(self, arguments):
        """Makes the differentiable arguments require grad, and returns their tensors."""
        leaves = []
        for at, formal in enumerate(self.formals):
            if formal.name in self.differentiable:
                leaves += [tensor.requires_grad_() for tensor in tensors_in(arguments[at]) if has_gradient(tensor)]
                if formal.alias_info:
                    arguments[at] = tree_map_only(torch.Tensor, Writable.apply, arguments[at])
        return leaves

    def expected(self, arguments, results, filled=None):
        """What the `reference` gives for the call that these are from. It gets the arguments as they were before."""
        before = self.arguments("cpu", filled=filled)
        earlier = {id(now): then for now, then in zip(tensors_in(arguments), tensors_in(before))}
        return expected_values(self.op, before, tree_map(lambda result: earlier.get(id(result), result), results))

    def outputs(self):
        """The names of the arguments that the op has to write in full, and may not read."""
        written = [formal for formal in self.formals if is_written(formal)]
        if self.name not in REFERENCES:
            is_out_form = "out" in self.op._schema.overload_name.lower()
            returned = [result.alias_info.before_set for result in self.op._schema.returns if result.alias_info]
            return [
                formal.name
                for formal in written
                if formal.name == "out"
                or (formal.kwarg_only and (is_out_form or formal.alias_info.before_set in returned))
            ]
        return [formal.name for formal in written if self.reference_ignores(formal.name)]

    def reference_ignores(self, name):
        arguments = self.arguments("npu")
        results = self.run(arguments)
        usual = tensors_in(self.expected(arguments, results))
        try:
            poisoned = [tensors_in(self.expected(arguments, results, {name: byte})) for byte in (ONES, ZEROS)]
        except Exception:
            # It refuses the poison, so it has read it.
            return False
        pairs = [(fetch(ours), fetch(theirs)) for values in poisoned for ours, theirs in zip(values, usual)]
        return all(torch.equal(bytes_of(ours), bytes_of(theirs)) for ours, theirs in pairs)


def is_written(formal):
    return formal.alias_info is not None and formal.alias_info.is_write
