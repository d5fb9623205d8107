"""Makes random calls of a package's ops: on the NPU, on its C++ Meta, and on the Python Meta of a fork's same entries.

test_awkward.py runs this under `opgen host`, in the folder that has the package. It reads a question in JSON, and
prints for each op the outcomes of each call. An outcome is a description of the results, or the text of a refusal.
"""

import ctypes
import json
import random
import sys

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

CALLS = 24
DTYPES = [torch.float16, torch.float32, torch.bfloat16, torch.int32, torch.int64, torch.uint8, torch.bool]
VALUES = {
    "int": [-3, -2, -1, -1, 0, 0, 1, 1, 2, 2, 3, 5],
    "float": [-1.5, 0.0, 0.5, 2.0],
    "complex": [1j],
    "bool": [False, True],
    # torch calls a Dimname a `str` too, and wants its namespace.
    "str": ["dimname::rows", "dimname::columns"],
    "number": [-2, 0.5, True],
    "ScalarType": DTYPES,
    "Layout": [torch.strided],
    "Device": [torch.device("cpu")],
    "MemoryFormat": [torch.contiguous_format, torch.channels_last],
    "QScheme": [torch.per_tensor_affine],
    "Generator": [torch.Generator()],
    "Storage": [torch.UntypedStorage(1)],
    "Stream": [torch.Stream(device="cpu")],
}
VALUES |= {"SymInt": VALUES["int"], "SymBool": VALUES["bool"]}


class Draw:
    """The arguments of one call. Its tensors are often alike, or most calls would be refused."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.usual = self.size(), self.random.choice(DTYPES)

    def size(self):
        return self.random.choices([0, 1, 2, 3, 4, 7], [1, 4, 4, 3, 3, 2], k=self.random.choice([0, 1, 2, 2, 3, 3, 4]))

    def tensor(self, is_written):
        """Its dimensions lie in any order, with gaps. One that is only read may repeat its elements."""
        size = self.usual[0] if self.random.random() < 0.6 else self.size()
        dtype = self.usual[1] if self.random.random() < 0.7 else self.random.choice(DTYPES)
        strides, extent = [0] * len(size), 1
        for dim in self.random.sample(range(len(size)), len(size)):
            strides[dim] = extent * self.random.choice([1, 1, 1, 2] + [0] * (not is_written))
            extent = max(extent, strides[dim] * size[dim])
        return torch.empty(extent + 1, dtype=dtype, device="meta").as_strided(size, strides, self.random.randrange(2))

    def value(self, ty, length, is_written):
        if isinstance(ty, torch.OptionalType):
            return None if self.random.random() < 0.3 else self.value(ty.getElementType(), length, is_written)
        if isinstance(ty, torch.ListType):
            count = length or self.random.choice([0, 1, 1, 2, 2, 3])
            return [self.value(ty.getElementType(), None, is_written) for _ in range(count)]
        return self.tensor(is_written) if isinstance(ty, torch.TensorType) else self.random.choice(VALUES[str(ty)])

    def arguments(self, schema, may_omit):
        positional, keywords = [], {}
        for formal in schema.arguments:
            if may_omit and formal.has_default_value() and self.random.random() < 0.5:
                break
            value = self.value(formal.real_type, formal.N, bool(formal.alias_info and formal.alias_info.is_write))
            if formal.kwarg_only:
                keywords[formal.name] = value
            else:
                positional.append(value)
        return positional, keywords


def described(value):
    if not isinstance(value, torch.Tensor):
        return repr(value)
    # The strides of a dimension with one element, and of a tensor with none, mean nothing.
    strides = [step if value.numel() and value.size(dim) > 1 else "any" for dim, step in enumerate(value.stride())]
    return f"{value.dtype}{list(value.shape)} strides {strides}"


def outcome(op, arguments, device):
    def placed(tensor):
        memory = torch.empty(tensor.untyped_storage().size() // tensor.itemsize, dtype=tensor.dtype, device=device)
        return memory.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())

    positional, keywords = tree_map_only(torch.Tensor, placed, arguments)
    try:
        return [described(result) for result in tree_leaves(op(*positional, **keywords))]
    except (RuntimeError, IndexError) as error:
        return str(error).partition("\n")[0]


def find(namespace, name):
    base, _, overload = name.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), base), overload or "default")


def main(seed, kernels, loose, adapters, cpp_metas, python_metas, python_source):
    ctypes.CDLL(kernels, ctypes.RTLD_GLOBAL)
    __import__("odd")
    library = torch.library.Library("odd_fork", "DEF")
    for schema in python_metas.values():
        library.define(schema)
    module = {}
    exec(python_source.replace('Library("npu"', 'Library("odd_fork"'), module)
    readings = [
        ("adapter", adapters, "odd", "npu"),
        ("C++ Meta", cpp_metas, "odd", "meta"),
        ("Python Meta", python_metas, "odd_fork", "meta"),
    ]
    answer = {name: {} for name in cpp_metas}
    for name, calls in answer.items():
        for number in range(CALLS):
            arguments = Draw(f"{seed} {name} {number}").arguments(find("odd", name)._schema, name not in loose)
            calls[str(tree_map_only(torch.Tensor, described, arguments))] = {
                reading: outcome(find(namespace, name), arguments, device)
                for reading, names, namespace, device in readings
                if name in names
            }
    print(json.dumps(answer))


if __name__ == "__main__":
    main(**json.load(sys.stdin))
