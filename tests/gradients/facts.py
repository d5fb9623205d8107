"""What is so of one call, as seen on the oracle's tensors. The contract is stated in these terms."""

import itertools

import torch

from .formulas import formulas
from .ops import owner


def cells(tensor):
    """The places in its memory of a tensor's elements."""
    places = torch.arange(tensor.untyped_storage().nbytes() // tensor.element_size())
    return places.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset()).flatten().tolist()


def is_of_leaf(tensor):
    base = tensor._base if tensor._is_view() else tensor
    return base.is_leaf and base.requires_grad


class Facts:
    def __init__(self, call, given):
        """Looks at the arguments, before the op runs."""
        self.call, self.op = call, call.op
        op, tensors = call.op, {slot: given[slot] for slot in call.homes}
        written = [slot for argument in op.written for slot in argument.slots if slot in tensors]

        wanting = {owner(slot) for slot, tensor in tensors.items() if tensor.requires_grad and torch.is_grad_enabled()}
        self.is_recorded = any(
            each.name in wanting and (each.is_differentiable or each.is_written) for each in op.tensors
        )
        self.needed = [formula for formula in formulas(op) if wanting.intersection(formula.names)]
        read = {name for formula in self.needed for name in formula.arguments_read}
        self.saved_results = {name for formula in self.needed for name in formula.results_read}
        self.saved_count = sum(owner(slot) in read for slot in tensors) + len(self.saved_results)
        # What shares memory with a written argument is saved as a copy, which nothing can overwrite.
        changing = [call.homes[slot] for slot in written]
        saved = [each for slot, each in tensors.items() if owner(slot) in read and call.homes[slot] not in changing]
        self.saves_inference_tensor = any(tensor.is_inference() for tensor in saved)
        self.versions = [(tensor, tensor._version) for tensor in saved if not tensor.is_inference()]

        self.writes_leaf = any(owner(slot) in wanting and is_of_leaf(tensors[slot]) for slot in written)
        self.writes_inference_tensor = any(tensors[slot].is_inference() for slot in written)
        # These memories get a new value whose gradient nothing gives.
        self.uncovered = [
            call.homes[slot]
            for argument in op.untracked
            for slot in argument.slots
            if self.is_recorded and slot in tensors and (tensors[slot].requires_grad or not op.has_buffers)
        ]

        places = {slot: cells(tensor) for slot, tensor in tensors.items()}
        self.writes_expanded = any(len(set(places[slot])) < len(places[slot]) for slot in written)
        sharing = [pair for pair in itertools.product(written, tensors) if call.homes[pair[0]] is call.homes[pair[1]]]
        meeting = [(one, other) for one, other in sharing if one != other and set(places[one]) & set(places[other])]
        partly = [(one, other) for one, other in meeting if places[one] != places[other]]
        self.shares_written_memory = any(one != other for one, other in sharing)
        self.writes_argument_twice = any(other in written for one, other in meeting if (one, other) not in partly)
        self.overlaps_partly = bool(partly)

    def note_results(self, values):
        self.versions += [(values[name], values[name]._version) for name in self.saved_results]

    @property
    def saved_was_overwritten(self):
        return any(tensor._version != version for tensor, version in self.versions)

    @property
    def loss_reads_uncovered(self):
        return any(memory.name in self.call.in_loss for memory in self.uncovered)

    @property
    def reads_result_with_no_gradient(self):
        return any(formula.reads_result_with_no_gradient for formula in self.needed)
