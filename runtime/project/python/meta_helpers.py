"""What generated Meta functions call. A module gets the helpers that it needs, and not this head."""

import torch

_Shape = list[int] | tuple[int, ...]
# A module gets these filled from opgen's tables. The first two give each dtype's number in torch, and in CANN.
_DTYPE_CODES: "dict[str, int]" = {}
_ACL_DTYPES: "dict[str, int]" = {}
_ACL_CODE_OFFSET = 0


def _check(condition: bool, message: str) -> None:
    torch._check(condition, lambda: message)


def _require(condition: bool, message: str, values: "torch.types.Any" = dict, code: str = "PARAM") -> None:
    """One of an entry's checks. `values` gives what the condition read, by name. It is called only if that fails."""

    def refusal() -> str:
        read = ", ".join(f"{name} is {_shown(value)}" for name, value in values().items())
        return (f"{message} ({read})" if read else message) + _error_line(code)

    torch._check(condition, refusal)


def _error_line(code: str) -> str:
    """How torch_npu ends a message. This module can also be loaded without it."""
    import sys

    errors = sys.modules.get("torch_npu.utils._error_code")
    return errors.ops_error(errors.ErrCode[code]) if errors else ""


def _shown(value: object) -> str:
    if isinstance(value, torch.Tensor):
        return f"{_shown(value.dtype)}{list(value.shape)}"
    if isinstance(value, torch.dtype):
        return str(value)[len("torch.") :]
    if isinstance(value, float):
        return f"{value:g}"
    return repr(list(value) if isinstance(value, tuple) else value)


def _is_decided(condition: "torch.types.Any") -> bool:
    """A size that comes from data has no value while a graph is traced."""
    return isinstance(condition, bool) or bool(condition.node.has_hint())


def _is_known(condition: bool) -> bool:
    return _is_decided(condition) and bool(condition)


def _both(first: bool, second: "torch.types.Any") -> "torch.types.Any":
    """As `first and second()`, but it leaves undecided what is so."""
    return (bool(first) and second()) if _is_decided(first) else first & second()


def _either(first: bool, second: "torch.types.Any") -> "torch.types.Any":
    return (bool(first) or second()) if _is_decided(first) else first | second()


def _same_sizes(a: "_Shape", b: "_Shape") -> "torch.types.Any":
    if len(a) != len(b) or not a:
        return len(a) == len(b)
    return _both(a[0] == b[0], lambda: _same_sizes(a[1:], b[1:]))


def _empty(size: "_Shape", dtype: torch.dtype) -> torch.Tensor:
    """A contiguous tensor, as the adapter allocates, whatever the strides of the inputs."""
    return torch.empty(size, dtype=dtype, device="meta")


def _settled(result: "torch.types.Any", keeps_strides: bool = False) -> "torch.types.Any":
    """As the adapter leaves a `value`: in memory of its own, and contiguous unless it keeps its strides."""
    if not torch.is_tensor(result):
        return None if result is None else [_settled(item) for item in result]
    if keeps_strides:
        return torch.empty_strided(result.shape, result.stride(), dtype=result.dtype, device="meta")
    return _empty(result.shape, result.dtype)


def _resize(op: str, out: torch.Tensor, size: "_Shape", dtype: torch.dtype) -> None:
    _check(out.dtype == dtype, f"{op}: expected an out tensor of dtype {dtype}, but got {out.dtype}")
    if not _is_known(_same_sizes(out.shape, size)):
        out.resize_(size)


def _tensors_in(value: "torch.types.Any") -> "list[torch.Tensor]":
    return [item for item in (value if isinstance(value, (list, tuple)) else [value]) if item is not None]


def _write_untracked(
    op: str, written: "dict[str, object]", buffers: "dict[str, object]", sources: "dict[str, object]"
) -> None:
    """Refuses a call after which backward would go through the old value of what the op writes."""
    for target, value in {**written, **buffers}.items():
        has_gradient = any(item.is_floating_point() or item.is_complex() for item in _tensors_in(value))
        for source, given in {target: value, **(sources if target in written and has_gradient else {})}.items():
            _check(
                not (torch.is_grad_enabled() and any(item.requires_grad for item in _tensors_in(given))),
                f"{op} writes {target}, to which torch_npu's autograd gives no new history, but {source} requires "
                "grad. Call it under torch.no_grad(), or with detached tensors",
            )


def _value(optional: "torch.types.Any") -> "torch.types.Any":
    _check(optional is not None, "the value of an optional argument is needed, but it is None")
    return optional


def _item(items: "torch.types.Any", index: int) -> "torch.types.Any":
    """C++ has no negative indices."""
    _check(0 <= index < len(items), f"index {index} is out of range for {len(items)} items")
    return items[index]


def _last_item(items: "torch.types.Any") -> "torch.types.Any":
    return _item(items, len(items) - 1)


def _divisor(number: "torch.types.Any") -> "torch.types.Any":
    _check(number != 0, "division by zero")
    return number


def _quotient(a: int, b: int) -> int:
    """C++'s integer division, which rounds toward zero."""
    if not _is_decided(a < 0):
        rounded: int = torch.sym_max(a, 0) // abs(_divisor(b)) - torch.sym_max(-a, 0) // abs(b)
        return -rounded if b < 0 else rounded
    magnitude = abs(a) // abs(_divisor(b))
    return magnitude if bool(a < 0) == bool(b < 0) else -magnitude


def _remainder(a: int, b: int) -> int:
    return a - _quotient(a, b) * b


def _isfinite(number: float) -> bool:
    return abs(float(number)) < float("inf")


def _isinf(number: float) -> bool:
    return abs(float(number)) == float("inf")


def _isnan(number: float) -> bool:
    return not _isfinite(number) and not _isinf(number)


def _floor(number: float) -> float:
    """Python's division would make an infinity NaN."""
    return number if isinstance(number, float) and _isinf(number) else number // 1.0


def _ceil(number: float) -> float:
    return -_floor(-number)


def _wrap_dim(dim: int, rank: int) -> int:
    _check(-rank <= dim < rank, f"dimension {dim} is out of range for {rank} dimensions")
    return dim % rank


def _broadcast(a: "_Shape", b: "_Shape") -> "_Shape":
    """As in ATen's ops, a size that comes from data is taken not to be 1, and is checked when the graph runs."""
    result = list(b if len(a) < len(b) else a)
    for dim in range(-min(len(a), len(b)), 0):
        is_second = _is_known(a[dim] == 1)
        if not is_second and not _is_known(b[dim] == 1):
            _check(a[dim] == b[dim], f"the sizes {list(a)} and {list(b)} do not broadcast")
        result[dim] = b[dim] if is_second else a[dim]
    return result


def _reduce(shape: "_Shape", dims: "_Shape", keepdim: bool) -> "_Shape":
    """No dimensions stand for all of them."""
    reduced = {_wrap_dim(dim, max(len(shape), 1)) for dim in dims} or set(range(len(shape)))
    return [1 if dim in reduced else size for dim, size in enumerate(shape) if keepdim or dim not in reduced]


def _drop_dim(shape: "_Shape", dim: int) -> "_Shape":
    dim = _wrap_dim(dim, len(shape))
    return [*shape[:dim], *shape[dim + 1 :]]


def _replace_dim(shape: "_Shape", dim: int, size: int) -> "_Shape":
    dim = _wrap_dim(dim, len(shape))
    return [*shape[:dim], size, *shape[dim + 1 :]]


def _insert_dim(shape: "_Shape", dim: int, size: int) -> "_Shape":
    dim = _wrap_dim(dim, len(shape) + 1)
    return [*shape[:dim], size, *shape[dim:]]


def _divide_dim(shape: "_Shape", dim: int, divisor: int) -> "_Shape":
    size = shape[_wrap_dim(dim, len(shape))]
    torch._check(size % _divisor(divisor) == 0, lambda: f"expected a multiple of {divisor} (dimension {dim} is {size})")
    return _replace_dim(shape, dim, size // divisor)


def _product(sizes: "_Shape") -> int:
    product = 1
    for size in sizes:
        product *= size
    return product


def _sum(sizes: "_Shape") -> int:
    total = 0
    for size in sizes:
        total += size
    return total


def _is_integral(dtype: torch.dtype, include_bool: bool) -> bool:
    return str(dtype).startswith(("torch.int", "torch.uint")) or (include_bool and dtype == torch.bool)


def _result_type(tensors: "list[torch.Tensor]") -> torch.dtype:
    """Tensors with no dimensions count for less than the others, as they do in torch.result_type."""
    _check(len(tensors) > 0, "index 0 is out of range for 0 items")
    dtypes: dict[bool, torch.dtype] = {}
    for tensor in tensors:
        has_dims = tensor.dim() > 0
        dtypes[has_dims] = torch.promote_types(dtypes.get(has_dims, tensor.dtype), tensor.dtype)
    stand_ins = [_empty([1] if has_dims else [], dtype) for has_dims, dtype in dtypes.items()]
    return torch.result_type(stand_ins[0], stand_ins[-1])


def _toupper(text: str) -> str:
    """As in the adapter, only ASCII letters change."""
    return text.encode().upper().decode()


def _tolower(text: str) -> str:
    return text.encode().lower().decode()


def _lookup(what: str, key: str, table: "dict[str, int]") -> int:
    _check(key in table, f"{what} has to be one of {', '.join(table)}, but is {key}")
    return table[key]


def _code_of_dtype(dtype: torch.dtype) -> int:
    return _DTYPE_CODES[str(dtype)[len("torch.") :]]


def _dtype_of_code(code: int) -> "torch.types.Any":
    names = {own: name for name, own in _DTYPE_CODES.items() if hasattr(torch, name)}
    _check(code in names, f"{code} is not the code of a dtype")
    return getattr(torch, names[code])


def _acl_of_code(code: int) -> int:
    values = {own: _ACL_DTYPES[name] for name, own in _DTYPE_CODES.items() if name in _ACL_DTYPES}
    _check(code >= _ACL_CODE_OFFSET or code in values, f"CANN has no dtype for the code {code}")
    return values.get(code, code - _ACL_CODE_OFFSET)


def _acl_of_dtype(dtype: torch.dtype) -> int:
    return _acl_of_code(_code_of_dtype(dtype))


def _dtype_of_acl(acl: int) -> torch.dtype:
    """A float that torch lacks is held in uint8."""
    names = {own: name if name in _DTYPE_CODES else "uint8" for name, own in _ACL_DTYPES.items()}
    _check(acl in names, f"torch has no dtype for the aclDataType {acl}")
    return getattr(torch, names[acl], torch.uint8)
