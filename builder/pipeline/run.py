"""What the entries of one run share: options, the runtime, the GPU route and the deadline."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from builder.errors import EngineError, InputError
from builder.fetch.context import Context
from builder.fetch.debian_images import DebianImages
from builder.model.events import Note, Notify
from builder.model.settings import settings
from builder.runtime import choice
from builder.runtime.protocol import Runtime

GpuMode = Literal["auto", "on", "off"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `matrix build`. `memory` is in bytes, and `time_limit` in seconds."""

    out: Path = Path("dist")
    no_cache: bool = False
    locked: bool = False
    rehearse: bool = False
    bundle: Path | None = None
    gpu: GpuMode = "auto"
    jobs: int | None = None
    memory: int | None = None
    time_limit: int | None = None
    remote_cache: str | None = None
    share: tuple[int, int] | None = None
    """I and N, to compile only share I of N."""

    @property
    def trial(self) -> Literal["rehearsal", "share"] | None:
        """What the run does in place of making wheels, which also names its log and manifest."""
        return "share" if self.share else "rehearsal" if self.rehearse else None


class Stopped(Exception):
    """The user interrupted the run."""


def no_gpu(fault: str) -> EngineError:
    """Return the error for `--gpu on` when no route to the GPUs works."""
    return EngineError(
        f"--gpu on, but the engine cannot give a container a GPU: {fault}",
        "For Docker, install the NVIDIA Container Toolkit and restart the engine. Or pass "
        "--gpu auto: building needs no GPU.",
        cause="gpu-runtime-missing",
    )


def _able(runtime: Runtime, options: Options) -> Runtime:
    """Return the runtime, or raise if it lacks the rights for an option."""
    if options.memory and not runtime.limits_memory:
        raise InputError(
            f"--memory needs cgroups, which cannot be set with {runtime.describe().product}.",
            "Leave it out. Pass --jobs, or set the limit for the whole job, as Slurm's --mem does.",
        )
    return runtime


class Run(ExitStack):
    """One invocation of a command. It calls `connect` only when something needs the runtime."""

    def __init__(
        self, options: Options, notify: Notify, connect: Callable[[], Runtime] | None = None
    ) -> None:
        super().__init__()
        self.options = options
        self.notify = notify
        self.token = secrets.token_hex(6)
        self.stopping = threading.Event()
        self.deadline = time.monotonic() + options.time_limit if options.time_limit else None
        self.one_torch_at_a_time = threading.Lock()
        self._guard = threading.RLock()
        self._connect = connect or choice.connect
        self._runtime: Runtime | None = None
        self._debian_images = DebianImages(self.runtime)
        self._route: str | None = None
        self._must_probe_gpu = options.gpu != "off"

    def context(self, entry: str = "") -> Context:
        """Return a context whose events carry this entry id."""
        cache = settings().cache_dir
        images = self._debian_images
        return Context.at(cache, lambda event: self.notify(replace(event, entry=entry)), images)

    def check_not_stopped(self) -> None:
        if self.stopping.is_set():
            raise Stopped

    def runtime(self) -> Runtime:
        """Return the runtime, and connect to it at the first call."""
        from filelock import FileLock

        with self._guard:
            if self._runtime is None:
                self._runtime = _able(self._connect(), self.options)
                # `clean` leaves shared things alone while this file is held.
                marker = settings().cache_dir / "runs" / self.token
                marker.parent.mkdir(parents=True, exist_ok=True)
                self.callback(marker.unlink, missing_ok=True)
                self.enter_context(FileLock(marker, thread_local=False))
                if self.options.no_cache:
                    self.callback(self._drop_compiler_cache, self._runtime)
            return self._runtime

    def compiler_cache(self) -> str:
        """Return the name of ccache's volume. With `--no-cache`, the run has its own empty one."""
        return self.runtime().name("ccache", *([self.token] if self.options.no_cache else []))

    def _drop_compiler_cache(self, runtime: Runtime) -> None:
        # Not through `runtime()`, whose guard a thread may hold while the engine hangs.
        def drop() -> None:
            if runtime.answers():
                for left in list(runtime.running):
                    left.remove()
                runtime.volumes.remove(runtime.name("ccache", self.token))

        if self.stopping.is_set():
            runtime.in_a_hurry(drop)
        else:
            drop()

    def require_gpu_route(self) -> None:
        """Raise if the runtime knows no route to the GPUs, as an empty image shows at once."""
        runtime = self.runtime()
        image = f"{runtime.name('empty')}:1"
        text = f"FROM scratch\nLABEL torchbuild.owner={runtime.owner}\n"
        runtime.images.build(image, {"Dockerfile": text.encode()}, lambda _: None)
        routes = list(runtime.gpu_routes(image))
        if all(route.absent for route in routes):
            raise no_gpu(routes[0].fault)

    def _find_gpu_route(self, image: str) -> str | None:
        """Return the first route on which a GPU is seen, or else the first that starts at all."""
        tried = []
        for route in self.runtime().gpu_routes(image):
            if route.sees_gpu:
                return route.name
            tried.append(route)
        started = next((route.name for route in tried if not route.fault), None)
        if started is None and self.options.gpu == "on":
            raise no_gpu(min(tried, key=lambda route: route.absent).fault)
        return started

    def gpu_route(self, image: str) -> str | None:
        """Return the route that gives a container the GPUs. It is probed once a run."""
        with self._guard:
            if self._must_probe_gpu:
                self._route = self._find_gpu_route(image)
                self._must_probe_gpu = False
            return self._route

    def stop(self) -> None:
        """Stop the run's containers, and tell its threads to end."""
        self.stopping.set()
        if runtime := self._runtime:
            for container in list(runtime.running):
                runtime.in_a_hurry(container.stop)
            if runtime.hung:
                text = "The engine does not answer, so a container may still be running."
                self.notify(Note(text=text, warning=True))
