"""Joins this process's terminal to a container."""

import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from docker.errors import APIError
from docker.utils.socket import STDERR, frames_iter

from builder.engine.connection import translated
from builder.engine.containers import Container

# The engine's default, Ctrl-P Ctrl-Q, would swallow the shell's "previous command" key.
_DETACH_KEYS = "ctrl-^,ctrl-^,ctrl-^"


@contextmanager
def _raw_terminal(container: Container) -> Iterator[None]:
    import termios
    import tty

    def resize(*_: object) -> None:
        size = shutil.get_terminal_size()
        with suppress(APIError):
            container.engine.api.resize(container.id, height=size.lines, width=size.columns)

    before = termios.tcgetattr(0)
    handler = signal.signal(signal.SIGWINCH, resize)
    try:
        tty.setraw(0, termios.TCSANOW)
        resize()
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, before)
        signal.signal(signal.SIGWINCH, handler)


def _send_input(connection: Any) -> None:
    with suppress(OSError):
        while data := os.read(0, 4096):
            connection.sendall(data)
    with suppress(OSError, AttributeError):
        connection.shutdown(socket.SHUT_WR)


def _show_output(stream: Any, tty: bool) -> None:
    for channel, data in frames_iter(stream, tty):
        target = sys.stderr if channel == STDERR else sys.stdout
        target.buffer.write(data)
        target.flush()


def interact(container: Container, tty: bool) -> int:
    """Start a container that was created with `stdin`, and return its exit code."""
    api = container.engine.api
    options = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1, "detachKeys": _DETACH_KEYS}
    with translated("attaching the terminal"):
        stream: Any = api.attach_socket(container.id, params=options)
        # A plain connection arrives as a read-only wrapper; TLS and SSH ones arrive bare.
        connection = getattr(stream, "_sock", stream)
        container.start()
        threading.Thread(target=_send_input, args=(connection,), daemon=True).start()
        if tty:
            with _raw_terminal(container):
                _show_output(stream, tty)
        else:
            _show_output(stream, tty)
        return int(api.wait(container.id)["StatusCode"])
