"""What can go wrong as the corner ops are imported. Each case runs in a fork of a process that has not done that."""

import ctypes
import functools
import importlib.util
import multiprocessing
import re
import threading
import time

import pytest
import torch
import torch_npu

FITTING = "defined_by_them(Tensor x, Tensor y, Scalar alpha=2) -> Tensor"
UNFITTING = "defined_by_them(Tensor x) -> Tensor"
LIBRARIES = []


def in_a_fork(test):
    @functools.wraps(test)
    def run(**arguments):
        process = multiprocessing.get_context("fork").Process(target=test, kwargs=arguments)
        process.start()
        process.join()
        assert process.exitcode == 0

    return run


def define(namespace, schema):
    LIBRARIES.append(torch.library.Library(namespace, "FRAGMENT"))
    LIBRARIES[-1].define(schema)


def load():
    return importlib.import_module("corner_ops")


def has_kernel(name):
    return name in torch._C._dispatch_get_registrations_for_dispatch_key("PrivateUse1")


@pytest.mark.parametrize(
    ("namespace", "schema", "message"),
    [
        ("corner", "square(int n) -> int", r"corner::square\(.*PLACE"),
        (
            "corner",
            "square(Tensor x) -> Tensor",
            r"cannot define corner::square\(Tensor x\).* is taken by .*PLACE",
        ),
        ("theirs", "defined_by_us.v1() -> ()", r"theirs::defined_by_us.v1\(\) -> \(\)"),
        ("theirs", UNFITTING, r"(?s)theirs::defined_by_them\(Tensor x\).*corner::sound\(Tensor x, Tensor y, "),
        ("theirs", FITTING.replace("Scalar", "float"), "(?s)float alpha.*Scalar alpha"),
        ("theirs", FITTING.replace("-> Tensor", "-> Tensor[]"), r"(?s)-> Tensor\[\].*corner::sound"),
        ("theirs", FITTING.replace("Tensor y", "Tensor(a!) y"), r"(?s)Tensor\(a!\) y.*corner::sound"),
        ("theirs", FITTING.replace("x, Tensor y", "y, Tensor x"), "(?s)Tensor y, Tensor x.*corner::sound"),
    ],
)
@in_a_fork
def test_a_clash_raises_and_leaves_nothing_registered(namespace, schema, message):
    define(namespace, schema)
    # This is the place in this file, though torch 2.7 keeps only its line.
    place = re.search("registered at .*", torch._C._dispatch_dump(f"{namespace}::{schema.partition('(')[0]}"))[0]
    before = set(torch._C._dispatch_get_all_op_names())
    for _ in range(2):
        with pytest.raises(ImportError, match=message.replace("PLACE", re.escape(place))):
            load()
    added = set(torch._C._dispatch_get_all_op_names()) - before
    assert {name.partition("::")[0] for name in added} <= {"hazard", "corner_host"}


@in_a_fork
def test_a_clash_raises_in_a_loader_of_the_users_own():
    define("corner", "square(int n) -> int")
    (folder,) = importlib.util.find_spec("corner_ops").submodule_search_locations
    with pytest.raises(ImportError, match="cannot define corner::square"):
        ctypes.CDLL(f"{folder}/libcorner_ops.so")


@in_a_fork
def test_it_can_be_imported_again():
    assert importlib.reload(load()).sevens(1).tolist() == [7]


@pytest.mark.parametrize("module", [torch, torch_npu], ids=["torch", "torch_npu"])
@in_a_fork
def test_another_release_is_refused(module):
    built, module.__version__ = module.__version__, "2.1.0"
    with pytest.raises(ImportError) as raised:
        load()
    assert f"built for {module.__name__} {built}, but this is {module.__name__} 2.1.0" in str(raised.value)
    module.__version__ = built.partition("+")[0] + "+other"
    load()


@in_a_fork
def test_a_bound_name_waits_for_its_owner():
    load()
    assert "theirs::defined_by_them" not in torch._C._dispatch_get_all_op_names()
    define("theirs", "defined_by_them(Tensor a, Tensor b, *, Scalar times=3) -> Tensor")
    x = torch.ones(2).npu()
    assert torch.ops.theirs.defined_by_them(x, b=x).tolist() == [-2, -2]


@in_a_fork
def test_an_owner_may_come_on_another_thread():
    load()
    owner = threading.Thread(target=define, args=("theirs", FITTING))
    owner.start()
    owner.join()
    deadline = time.monotonic() + 60
    while not has_kernel("theirs::defined_by_them"):
        assert time.monotonic() < deadline


@in_a_fork
def test_a_later_owner_whose_schema_differs_is_told():
    package = load()
    with pytest.raises(RuntimeError, match=r"corner_ops: cannot give a kernel to theirs::defined_by_them\(Tensor x\)"):
        define("theirs", UNFITTING)
    assert not has_kernel("theirs::defined_by_them")
    x = torch.ones(2).npu()
    assert package.sound(x, x).tolist() == [-1, -1]


@pytest.mark.parametrize("is_late", [False, True])
@in_a_fork
def test_an_operator_that_cann_has_missed_says_why(is_late):
    if is_late:
        ctypes.CDLL("libnnopbase.so").NnopbaseInit()
    package = load()
    with pytest.raises(RuntimeError, match="161002" if is_late else "1002") as raised:
        package.bundled(torch.ones(2).npu(), "ab")
    advice = "imported too late" in str(raised.value) and "corner_ops/vendors/ours in ASCEND_CUSTOM" in str(
        raised.value
    )
    assert advice == is_late
