"""Made-up calls of an op: first guesses from its schema, and the calls that differ from a given one in one thing."""

from __future__ import annotations

import dataclasses
import enum
import math
import re
from typing import Any, Callable, Dict, Iterator, Tuple

import torch
from opgen_hints import Hint, Hints, distinct
from opgen_samples import Random

Sample = Dict[str, Any]

# No two sizes are equal, so that dimensions which were mixed up show. The last ones suit most alignments.
SIZES = [3, 2, 4, 16, 64]
FLOATS = [torch.float16, torch.bfloat16, torch.float32]
# These are tried before the rarer dtypes that a text may name.
COMMON = [*FLOATS, torch.int8, torch.int32, torch.int64, torch.uint8, torch.bool]
LAYOUTS = ["BNSD", "BSH", "TND", "BSND"]
# What an argument's name says of it.
IS_INDEX = re.compile(
    r"ind(ex|ices)|idx|ids?$|lens?$|length|counts?$|table|_list$|positions?$|label|target|mapping|_loc$"
)
IS_ROW = re.compile(r"gamma|beta|bias|scale|offset|zero_point|running_|smooth")
IS_DTYPE = re.compile(r"dtype|(src|dst|out|output)_type")
IS_MODE = re.compile(r"mode|type|flag|alg|precise|reduction|layout|format")
IS_DIM = re.compile(r"(^|_)(dims?|axis|axes)$")


class Change(str, enum.Enum):
    """What differs between two calls. It decides how far a difference that comes with it is trusted."""

    FLAG = "flag"
    OPTIONAL = "optional"
    # A string or a small number takes a value that the op's own texts give it.
    MODE = "mode"
    DTYPE_CODE = "dtype-code"
    NUMBER = "number"
    # One floating-point dtype becomes another. This and the next five change all tensors that share the value.
    PRECISION = "precision"
    DTYPE = "dtype"
    RANK = "rank"
    SIZE = "size"
    EMPTY = "empty"
    STRIDES = "strides"
    ONE_TENSOR = "one-tensor"


OPTIONS = (Change.FLAG, Change.OPTIONAL, Change.MODE)
Variation = Tuple[Change, Sample]


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    # torch's name for the type, or for that of a list's items, as in `Tensor`, `Int` or `ScalarType`.
    kind: str
    is_optional: bool
    is_list: bool
    length: int | None
    has_default: bool
    default: Any

    @staticmethod
    def of(formal: Any) -> Parameter:
        kinds, ty = [], formal.real_type
        while True:
            kinds.append(re.sub(r"^Sym|Type$", "", ty.kind()))
            if kinds[-1] not in ("Optional", "List"):
                break
            ty = ty.getElementType()
        is_optional, has_default = kinds[0] == "Optional", formal.has_default_value()
        return Parameter(
            formal.name, kinds[-1], is_optional, "List" in kinds, formal.N, has_default, formal.default_value
        )

    def takes_dtype(self) -> bool:
        return self.kind == "ScalarType" or (self.kind == "Int" and IS_DTYPE.search(self.name) is not None)


class Variations:
    def __init__(self, schema: Any) -> None:
        self.parameters = {formal.name: Parameter.of(formal) for formal in schema.arguments}
        self.hints = Hints(list(self.parameters))

    def first_call(self, shape: list[int], dtype: torch.dtype, heeds_names: bool) -> Sample:
        """The arguments that have no default. Unless it `heeds_names`, all tensors have that shape."""
        required = [parameter for parameter in self.parameters.values() if not parameter.has_default]
        return {parameter.name: self.guess(parameter, Random(dtype, shape), heeds_names) for parameter in required}

    def guess(self, parameter: Parameter, model: Random, heeds_names: bool = True) -> Any:
        """A value that may go with the tensor `model`. It is None for a type that a sample cannot have."""
        name, hint = parameter.name, self.hints.about[parameter.name]
        item: Any
        if parameter.kind == "Tensor":
            item = guess_tensor(name, model, self.hints.documented[name], heeds_names)
        elif parameter.takes_dtype():
            # An op often takes a short cut for the dtype that its tensor has already.
            other = torch.float16 if model.dtype == torch.float32 or parameter.kind == "Int" else torch.float32
            item = (self.hints.documented[name].dtypes or hint.dtypes or [other])[0]
        elif parameter.kind == "Int":
            if parameter.is_list and not parameter.length and re.search(r"shape|sizes?$|perm", name):
                return list(reversed(range(len(model.shape)))) if "perm" in name else model.shape
            item = len(model.shape) - 1 if IS_DIM.search(name) else 0 if IS_MODE.search(name) else 2
        else:
            words = self.words(name) or ["none"]
            item = {"Float": 0.5, "Number": 0.5, "Bool": False, "String": words[0], "DeviceObj": "npu"}.get(
                parameter.kind
            )
        length = parameter.length or (1 if parameter.kind == "Tensor" or IS_DIM.search(name) else 2)
        return [item] * length if parameter.is_list and item is not None else item

    def words(self, name: str) -> list[str]:
        hint = self.hints.about[name]
        return distinct(hint.words + LAYOUTS * ("layout" in name) + hint.capitals)

    def value(self, sample: Sample, name: str) -> Any:
        return sample.get(name, self.parameters[name].default)

    def is_bare(self, sample: Sample) -> bool:
        return all(self.value(sample, name) is None for name, each in self.parameters.items() if each.is_optional)

    def harmless(self, sample: Sample) -> list[Sample]:
        """The variations that very probably keep a legal call legal."""
        changes = [*OPTIONS, Change.PRECISION]
        variations = [*self.of_options(sample), *self.of_shared(sample)]
        return [other for change, other in variations if change in changes and other != sample]

    def with_unknown_modes(self, sample: Sample) -> Iterator[tuple[str, Sample]]:
        """For each argument that may name a mode, the call in which it names none."""
        for name, parameter in self.parameters.items():
            is_mode = parameter.kind == "String" or (parameter.kind == "Int" and IS_MODE.search(name))
            if is_mode and not parameter.is_list and not parameter.takes_dtype():
                yield name, {**sample, name: "?" if parameter.kind == "String" else 99}

    def of_options(self, sample: Sample) -> Iterator[Variation]:
        """Flips each flag, gives or leaves out each optional, and tries each mode."""
        yield Change.OPTIONAL, {name: None if self.parameters[name].is_optional else sample[name] for name in sample}
        for name, parameter in self.parameters.items():
            value = self.value(sample, name)
            if parameter.is_optional and value is not None:
                yield Change.OPTIONAL, {**sample, name: None}
            elif parameter.is_optional and parameter.kind != "String" and not parameter.takes_dtype():
                given = self.guess(parameter, model_of(sample))
                yield Change.OPTIONAL, {**sample, name: given}
                # Weights and scales often stay wide beside half-precision data.
                if isinstance(given, Random) and given.dtype in FLOATS[:2]:
                    yield Change.ONE_TENSOR, {**sample, name: retyped(given, torch.float32)}
            yield from ((change, {**sample, name: other}) for change, other in self.choices(parameter, value))

    def choices(self, parameter: Parameter, value: Any) -> Iterator[tuple[Change, Any]]:
        """The values of an argument that has only a few."""
        hint = self.hints.about[parameter.name]
        if parameter.kind == "Bool" and parameter.is_list:
            for at, flag in enumerate(value or []):
                yield Change.FLAG, [*value[:at], not flag, *value[at + 1 :]]
        elif parameter.kind == "Bool":
            yield Change.FLAG, not value
        elif parameter.is_list:
            return
        elif parameter.kind == "String":
            for word in self.words(parameter.name) or ["none"] * (value is None):
                yield Change.MODE if word in hint.words else Change.NUMBER, word
        elif parameter.takes_dtype():
            # Ops disagree on whether torch's packed 4-bit float stands for torch_npu's, and a docstring rarely says.
            documented = [dtype for dtype in self.hints.documented[parameter.name].dtypes if "float4" not in str(dtype)]
            is_free = parameter.kind == "ScalarType" and "dtype" in parameter.name and not documented
            documented += FLOATS * is_free
            for dtype in distinct([*hint.dtypes, *FLOATS, torch.int8]):
                yield Change.MODE if dtype in documented else Change.DTYPE_CODE, dtype
        elif parameter.kind == "Int" and IS_MODE.search(parameter.name):
            named = [number for number in hint.numbers if 0 <= number < 10]
            for mode in distinct([0, 1, 2, *named]):
                yield Change.MODE if mode in named else Change.NUMBER, mode

    def of_numbers(self, sample: Sample) -> Iterator[Variation]:
        for name, parameter in self.parameters.items():
            value = self.value(sample, name)
            others: list[Any] = []
            if value is None or parameter.takes_dtype():
                continue
            if parameter.is_list and parameter.kind != "Bool":
                others = [[], value + value[-1:], value[:-1]]
                if value and parameter.kind == "Int":
                    others += [[value[0] + 1, *value[1:]], [0] * len(value), value[::-1]]
            elif parameter.kind == "Int" and not IS_MODE.search(name):
                others = [0, 1, -1, -2] if IS_DIM.search(name) else [0, 1, 2, 3]
            elif parameter.kind in ("Float", "Number"):
                others = [0.0, 0.5, 1.0 if parameter.kind == "Float" else 2]
            yield from ((Change.NUMBER, {**sample, name: other}) for other in others)

    def of_shared(self, sample: Sample) -> Iterator[Variation]:
        """Changes a dtype, a rank, a size or the layout, in all tensors that have it."""
        tensors = tensors_of(sample)
        model = model_of(sample)
        for old in distinct(tensor.dtype for tensor in tensors):
            others = FLOATS if old.is_floating_point else [torch.int32, torch.int64]
            for new in distinct([*others, *COMMON[:5]] if old == model.dtype else others):
                is_precision = old == model.dtype and old in FLOATS and new in FLOATS
                yield Change.PRECISION if is_precision else Change.DTYPE, with_dtype(sample, old, new)
        rank = len(model.shape)
        yield from ((Change.RANK, with_rank(sample, rank, new)) for new in (rank + 1, rank - 1) if new >= 0)
        for size in distinct(size for tensor in tensors for size in tensor.shape):
            for new in (size * 2, size + 1, 1, 0):
                yield Change.SIZE if new else Change.EMPTY, with_size(sample, size, new)
        yield Change.SIZE, mapped(sample, lambda tensor: resized(tensor, [size | 1 for size in tensor.shape]))
        yield Change.STRIDES, mapped(sample, transposed)
        yield (
            Change.STRIDES,
            mapped(sample, lambda tensor: transposed(tensor) if tensor.shape == model.shape else tensor),
        )

    def of_one_tensor(self, sample: Sample) -> Iterator[Variation]:
        for name, value in sample.items():
            for tensor in tensors_of(value)[:1]:
                dtypes = distinct([torch.float32, *self.hints.about[name].tensor_dtypes(), torch.int8])
                shape = tensor.shape
                shapes = [shape[1:], [5, *shape], [1, *shape[1:]], [*shape[:-1], 32], [*shape[:-2], *shape[:-3:-1]]]
                others = [retyped(tensor, dtype) for dtype in dtypes[:4]] + [resized(tensor, new) for new in shapes]
                yield from ((Change.ONE_TENSOR, with_tensor(sample, name, other)) for other in others)
                yield Change.STRIDES, with_tensor(sample, name, transposed(tensor))
                if isinstance(value, list):
                    yield from (
                        (Change.ONE_TENSOR, {**sample, name: [*value, other]}) for other in (others[0], others[-2])
                    )


def guess_tensor(name: str, model: Random, hint: Hint, heeds_names: bool) -> Random:
    dtype, shape = model.dtype, model.shape
    if "mask" in name:
        dtype = torch.bool
    elif IS_INDEX.search(name):
        dtype, shape = torch.int32, shape[:1]
    elif IS_ROW.search(name):
        dtype, shape = torch.float32 if "scale" in name else dtype, shape[-1:]
    documented = hint.tensor_dtypes() or [dtype]
    dtype = next(each for each in [dtype, *COMMON, *documented] if each in documented)
    return Random(dtype, shape if heeds_names else model.shape)


def tensors_of(value: Any) -> list[Random]:
    """`value` is a sample, or a part of one."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in tensors_of(item)]
    return [value] if isinstance(value, Random) else []


def model_of(sample: Sample) -> Random:
    """The tensor that others are guessed from, which is the first."""
    return (tensors_of(sample) or [Random(torch.float16, SIZES[-2:])])[0]


def mapped(sample: Sample, change: Callable[[Random], Random]) -> Sample:
    return {name: changed(value, change) for name, value in sample.items()}


def changed(value: Any, change: Callable[[Random], Random]) -> Any:
    if isinstance(value, (list, tuple)):
        return [changed(item, change) for item in value]
    return change(value) if isinstance(value, Random) else value


def with_dtype(sample: Sample, old: torch.dtype, new: torch.dtype) -> Sample:
    return mapped(sample, lambda tensor: retyped(tensor, new) if tensor.dtype == old else tensor)


def with_rank(sample: Sample, old: int, new: int) -> Sample:
    return mapped(sample, lambda tensor: of_rank(tensor, new) if len(tensor.shape) == old else tensor)


def with_tensor(sample: Sample, name: str, tensor: Random) -> Sample:
    """A list gets the tensor in each of its places."""
    value = sample.get(name)
    return {**sample, name: [tensor] * max(len(value), 1) if isinstance(value, list) else tensor}


def with_size(sample: Sample, old: int, new: int) -> Sample:
    return mapped(sample, lambda tensor: resized(tensor, [new if size == old else size for size in tensor.shape]))


def retyped(tensor: Random, dtype: torch.dtype) -> Random:
    keeps_values = dtype.is_floating_point == tensor.dtype.is_floating_point and dtype.itemsize >= 4
    return dataclasses.replace(tensor, dtype=dtype) if keeps_values else Random(dtype, tensor.shape, nz=tensor.nz)


def resized(tensor: Random, shape: list[int]) -> Random:
    return tensor if shape == tensor.shape else dataclasses.replace(tensor, shape=shape, strides=None, elements=None)


def of_rank(tensor: Random, rank: int) -> Random:
    """Dimensions come and go at the front."""
    shape = [2] * rank + SIZES[: max(len(SIZES) - len(tensor.shape), 0)] + tensor.shape
    return resized(tensor, shape[len(shape) - rank :])


def transposed(tensor: Random) -> Random:
    """The same sizes, with the last two dimensions stored the other way round."""
    if len(tensor.shape) < 2 or tensor.nz or tensor.elements is not None:
        return tensor
    strides = [math.prod(tensor.shape[at + 1 :]) for at in range(len(tensor.shape) - 2)]
    return dataclasses.replace(tensor, strides=[*strides, 1, tensor.shape[-2]])
