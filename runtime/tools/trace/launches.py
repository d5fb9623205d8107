"""What the kernels that do nothing have noted, as arguments with their types."""

from __future__ import annotations

import math
import re
import struct
from typing import Any, Dict, Iterator, List, Optional, Tuple

Json = Dict[str, Any]
# The name and the C type of each argument of a launch. The type is None where the log does not give it.
Signature = List[Tuple[str, Optional[str]]]

# aclFormat.
FORMATS = {
    0: "NCHW", 1: "NHWC", 2: "ND", 3: "NC1HWC0", 4: "FRACTAL_Z", 12: "NC1HWC0_C04", 16: "HWCN", 27: "NDHWC",
    29: "FRACTAL_NZ", 30: "NCDHW", 32: "NDC1HWC0", 33: "FRACTAL_Z_3D", 35: "NC", 47: "NCL",
    50: "FRACTAL_NZ_C0_16", 51: "FRACTAL_NZ_C0_32",
}  # fmt: skip
# How `struct` reads each type from the start of a register.
NUMBERS = {
    "bool": "?", "int8_t": "b", "uint8_t": "B", "int16_t": "h", "uint16_t": "H", "int32_t": "i", "uint32_t": "I",
    "int64_t": "q", "uint64_t": "Q", "float": "f", "double": "d", "aclDataType": "i",
}  # fmt: skip
SCALARS = {"int64": "q", "float64": "d", "bool": "?", "complex128": "dd"}
# The words with which op-plugin's log starts a plain value.
LOGGED = {"int": "int32_t", "ScalarType": "aclDataType", "char*": "char*", **{name: name for name in NUMBERS}}


def signatures(log: str) -> dict[str, list[Signature]]:
    """For each kernel, what op-plugin's log says of its launches, in order."""
    found: dict[str, list[Signature]] = {}
    for kernel, lines in re.findall(r"(aclnn\w+) EXEC_NPU.*\n((?:[^\[\n].*\n)*)", log):
        signature: Signature = []
        for name, value in re.findall(r"^(.+?): (.*)$", lines, re.M):
            is_unknown = value.startswith("unknown dtype")
            signature.append((name.strip(), None if is_unknown else LOGGED.get(value.partition(":")[0], "descriptor")))
        found.setdefault(kernel, []).append(signature)
    return found


def is_untyped(noted: list[Json]) -> bool:
    """Whether some launch came from a compiled adapter, which does not say what it passes."""
    return any("words" in launch for launch in noted)


def decode(noted: list[Json], logged: dict[str, list[Signature]], owners: dict[int, str]) -> list[Json]:
    """`owners` names the op's own tensors, by the addresses of their storage."""
    launches = []
    for launch in noted:
        name = text(launch["name"])
        if "described" in launch:
            arguments = launch["described"]
        elif "typed" in launch:
            # A `float` has come as a `double`.
            arguments = [
                {**of_word(word, "double" if text(ty) == "float" else text(ty)), **number_type(text(ty))}
                for ty, word in launch["typed"]
            ]
        else:
            arguments = list(from_registers(launch, (logged.get(name) or [[]]).pop(0)))
        launches.append({"name": name, "arguments": [finished(argument, owners) for argument in arguments]})
    return launches


def number_type(ty: str) -> Json:
    return {"type": ty} if ty in NUMBERS else {}


def from_registers(launch: Json, signature: Signature) -> Iterator[Json]:
    """Integers and pointers fill one set of registers, reals another, and what is left over shares the stack."""
    words, count = launch["words"], launch["registers"]
    integers, stack = iter(words[:count]), iter(words[count:])
    reals = iter({"bytes": real} for real in launch["reals"])
    if not signature:
        yield from (of_word(word, None) for word in words[: launch["count"]])
    for name, ty in signature:
        word = next(reals if ty in ("float", "double") else integers, None) or next(stack, None)
        if word is not None:
            yield {**of_word(word, ty), "name": name}


def of_word(word: Json, ty: str | None) -> Json:
    bits = bytes.fromhex(word["bytes"])
    if ty in NUMBERS:
        return {"type": ty, "value": struct.unpack_from(NUMBERS[ty], bits)[0]}
    if "handle" in word:
        return dict(word["handle"])
    if "text" in word:
        return {"type": "char*", "text": word["text"]}
    if ty is not None and not any(bits):
        return {"type": "null"}
    # A narrow integer leaves the rest of its register as it was.
    wide, narrow = struct.unpack_from("q", bits)[0], struct.unpack_from("i", bits)[0]
    return {"type": None, "value": wide if abs(wide) < 1 << 40 else narrow}


def finished(argument: Json, owners: dict[int, str]) -> Json:
    """Codes become names, and bytes become values."""
    argument = dict(argument)
    ty, bits = argument["type"], bytes.fromhex(argument.pop("bytes", ""))
    if "text" in argument:
        argument["value"] = text(argument.pop("text"))
    if ty == "tensor":
        argument["format"] = FORMATS.get(argument["format"], str(argument["format"]))
        argument["of"] = owners.get(argument.pop("storage"))
    elif ty in ("tensor[]", "scalar[]"):
        argument["value"] = [finished(item, owners) for item in argument["value"]]
    elif ty == "scalar":
        parts = struct.unpack_from(SCALARS.get(argument["dtype"], "B"), bits)
        argument["value"] = parts[0] if len(parts) == 1 else list(parts)
    elif ty == "bool[]":
        argument["value"] = [bool(item) for item in argument["value"]]
    elif ty == "float[]":
        argument["value"] = [item for (item,) in struct.iter_unpack("f", bits)]
    elif bits:
        argument["value"] = struct.unpack_from(NUMBERS[ty], bits)[0]
    return {**argument, "value": plain(argument["value"])} if "value" in argument else argument


def plain(value: Any) -> Any:
    """JSON has no infinity and no NaN."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def text(noted: str) -> str:
    return noted.encode("latin-1").decode("utf-8", "replace")
