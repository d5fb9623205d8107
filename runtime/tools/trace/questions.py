"""What opgen can ask the tracer. The answer about a name that is no op is null."""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator

import torch

from . import official
from .calls import find_op, read_sample, warm_up
from .explore import Search
from .launches import Json
from .package import Package
from .worker import Worker

# Each process holds a torch of its own once it has touched its pages.
MOST_PROCESSES = 8
# Starting a worker costs more than all the calls of an ATen op.
OPS_FOR_A_WORKER = 40


@dataclass
class Tracer:
    namespace: str
    kernels: ctypes.CDLL
    seconds: float
    package: Package | None

    @contextlib.contextmanager
    def worker(self, limits_memory: bool = False) -> Iterator[Worker]:
        worker = Worker(self.namespace, self.kernels, self.seconds, limits_memory)
        try:
            yield worker
        finally:
            worker.stop()

    def on_all_cores(self, answer: Callable[[Tracer, Any], Any], items: list[Any]) -> Iterator[Any]:
        """The answers come in the items' order."""
        count = min(len(os.sched_getaffinity(0)), len(items), MOST_PROCESSES) or 1
        # A fork inherits the tracer, which could not be pickled.
        with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), INHERITED.append, (self,)) as pool:
            yield from pool.map(answer_in_fork, [answer] * len(items), items)


INHERITED: list[Tracer] = []


def answer_in_fork(answer: Callable[[Tracer, Any], Any], item: Any) -> Any:
    return answer(INHERITED[0], item)


def schemas(tracer: Tracer, others: list[str]) -> Iterator[tuple[str, str]]:
    """The name and the schema of each op of the namespace, and of each of the `others` that is an op.

    The ATen ops for which torch_npu has a kernel come with them, and have no namespace either.
    """
    prefix = f"{tracer.namespace}::"
    names = [name.replace(prefix, "") for name in torch._C._dispatch_get_all_op_names() if name.startswith(prefix)]
    names += [name.replace(prefix, "") for name in others]
    names += official.with_npu_kernels()
    ops = ((name, find_op(tracer.namespace, name)) for name in sorted(names, key=lambda name: "::" not in name))
    # A custom op comes later, and so keeps its name.
    yield from sorted({name.replace("aten::", ""): str(op._schema) for name, op in ops if op}.items())


def registry(tracer: Tracer, _: list[Any]) -> Iterator[Json]:
    """What the package has registered."""
    if tracer.package:
        yield tracer.package.describe()


def calls(tracer: Tracer, listed: list[Json]) -> Iterator[Json | None]:
    """What came of each `{"op": NAME, "with": SAMPLE}`."""
    with tracer.worker() as worker:
        for call in listed:
            yield find_op(tracer.namespace, call["op"]) and worker.outcome(call["op"], read_sample(call["with"]))


def explore(tracer: Tracer, ops: list[Json]) -> Iterator[list[Json] | None]:
    """The calls that were made up for each `{"op": NAME, "samples": [SAMPLE], "checks": [TEXT], "seed": N}`."""
    warm_up()
    return tracer.on_all_cores(explore_op, ops)


def explore_op(tracer: Tracer, asked: Json) -> list[Json] | None:
    op = find_op(tracer.namespace, asked["op"])
    # Each op has a fresh process, so that its calls do not depend on which other ops were chosen.
    with tracer.worker(limits_memory=True) as worker:
        samples = [read_sample(sample) for sample in asked["samples"]]
        return op and Search(asked["op"], op, worker, asked["seed"]).run(samples, asked["checks"])


def survey(tracer: Tracer, ops: list[Json]) -> Iterator[list[Json]]:
    """The calls that OpInfo's samples lead to for each `{"op": NAME}` of ATen."""
    official.load_samples(Path(os.environ["ASCEND_HOME_PATH"]))
    names = [asked["op"] for asked in ops]
    batches = [names[start : start + OPS_FOR_A_WORKER] for start in range(0, len(names), OPS_FOR_A_WORKER)]
    return itertools.chain.from_iterable(tracer.on_all_cores(survey_ops, batches))


def survey_ops(tracer: Tracer, names: list[str]) -> list[list[Json]]:
    surveyor = official.Surveyor(tracer.namespace, tracer.kernels, tracer.seconds, limits_memory=True)
    try:
        return [surveyor.survey(name) for name in names]
    finally:
        surveyor.stop()


ANSWERS: dict[str, Callable[[Tracer, list[Any]], Iterator[Any]]] = {
    "schemas": schemas,
    "registry": registry,
    "calls": calls,
    "explore": explore,
    "official": survey,
}
