"""Running ONNX networks, and running them on several cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, Literal, TypeVar

import onnxruntime
from numpy.typing import NDArray

from chemner.errors import DeviceError, InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
OnError = Literal["raise", "return"]


class Network:
    """It has no threads of its own, so it survives a fork and always sums in the same order."""

    def __init__(self, weights: bytes, *, device: str = "cpu") -> None:
        provider = f"{device.upper()}ExecutionProvider"
        if provider not in onnxruntime.get_available_providers():
            raise DeviceError(
                f"for this model, expected cpu, or cuda with onnxruntime-gpu; got {device!r}"
            )
        # For a program that imported ONNX Runtime before chemner.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # This would keep memory for every input shape that was ever seen.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(weights, options, [provider])
        self.inputs = [known.name for known in self._session.get_inputs()]
        self.output_width = self._session.get_outputs()[0].shape[-1]

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """Inputs that the network does not use are passed over."""
        used = {name: inputs[name] for name in self.inputs}
        outputs: list[NDArray[Any]] = self._session.run(None, used)
        return outputs


def core_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def positive(name: str, value: int) -> int:
    if value < 1:
        raise ValueError(f"expected {name} of at least 1, got {value}")
    return value


def map_lazily(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    threads: int,
    batch_size: int,
    on_error: OnError,
) -> Iterator[Result | InputError]:
    """Give the results in order, reading only a few batches ahead."""
    if on_error not in ("raise", "return"):
        raise ValueError(f"expected on_error to be 'raise' or 'return', got {on_error!r}")
    if isinstance(items, str | bytes | os.PathLike):
        raise TypeError("expected several inputs, got one; put it in a list")

    def attempt(item: Item) -> Result | InputError:
        try:
            return function(item)
        except InputError as error:
            return error

    def results() -> Iterator[Result | InputError]:
        ordered = (
            map(attempt, items) if threads == 1 else _ahead(attempt, items, threads, batch_size)
        )
        for result in ordered:
            if isinstance(result, InputError) and on_error == "raise":
                raise result
            yield result

    return results()


def _ahead(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, batch_size: int
) -> Iterator[Result]:
    remaining = iter(items)
    pending: deque[Future[list[Result]]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        while batch := list(islice(remaining, batch_size)):
            pending.append(pool.submit(list, map(function, batch)))
            if len(pending) > 2 * threads:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
