"""The autograd code that torch_npu's build makes of a fork's derivatives: PyTorch's generator, with its templates."""

import re
from pathlib import Path

import torchgen
import yaml
from torchgen.api import cpp
from torchgen.api.autograd import match_differentiability_info
from torchgen.context import native_function_manager
from torchgen.gen import parse_native_yaml
from torchgen.packaged.autograd.gen_autograd_functions import gen_autograd_functions_lib
from torchgen.packaged.autograd.gen_inplace_or_view_type import gen_formals
from torchgen.packaged.autograd.gen_variable_type import emit_body
from torchgen.packaged.autograd.load_derivatives import load_derivatives


def write(derivatives: Path, templates: Path, out: Path) -> None:
    """Writes what `harness.cpp` includes. Each result of an op is a copy of its first argument."""
    schemas = [entry["name"] for entry in yaml.safe_load(derivatives.read_text())]
    native, tags = out / "native.yaml", str(Path(torchgen.__file__).parent / "packaged/ATen/native/tags.yaml")
    native.write_text(yaml.safe_dump([{"func": schema} for schema in schemas]))
    infos, _ = load_derivatives(str(derivatives), str(native), tags)
    folder = out / "torch_npu/csrc/aten"
    gen_autograd_functions_lib(str(folder), infos, str(templates))
    (folder / "CustomFunctions.h").write_text("")

    kernels, registrations = [], []
    for each in match_differentiability_info(parse_native_yaml(str(native), tags).native_functions, infos):
        with native_function_manager(each.func):
            name = cpp.name(each.func.func)
            body = "\n".join(emit_body(each, "Default"))
            for called in (f"at::redispatch::{name}_symint", f"at::redispatch::{name}"):
                body = body.replace(called, "copy_first" if len(each.func.func.returns) == 1 else "copy_first_twice")
            # torch_npu takes this fallback of forward mode out too.
            body = re.sub(r"return impl::run_jit_decomposition_with_args_for_jvp.*", "TORCH_CHECK(false);", body)
            kernels.append(
                f"{cpp.returns_type(each.func.func.returns).cpp_type()} {name}({gen_formals(each.func)}) {{\n{body}\n}}"
            )
            registrations.append(f'm.def("{each.func.func}");')
            registrations.append(f'm.impl("{name}", c10::DispatchKey::Autograd, TORCH_FN({name}));')
    library = "\n".join(["TORCH_LIBRARY(forked, m) {", *registrations, "}"])
    (out / "kernels.inc").write_text("\n".join([*kernels, library]))
