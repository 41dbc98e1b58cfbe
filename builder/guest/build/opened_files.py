"""Watches which files of some folders any process opens, with Linux's inotify."""

import ctypes
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_OPEN, _OVERFLOW, _IS_FOLDER = 0x20, 0x4000, 0x40000000
_EVENT = struct.Struct("iIII")


class Watch:
    """A watch on the files directly in `folders`, from now until `finish`."""

    def __init__(self, folders: Iterable[Path]) -> None:
        libc = ctypes.CDLL(None)
        self._events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._folders = {
            libc.inotify_add_watch(self._events, bytes(folder), _OPEN): folder for folder in folders
        }

    def _read(self) -> Iterator[tuple[int, int, str]]:
        with suppress(BlockingIOError):
            while data := os.read(self._events, 1 << 16):
                at = 0
                while at < len(data):
                    watch, mask, _, length = _EVENT.unpack_from(data, at)
                    at += _EVENT.size + length
                    yield watch, mask, os.fsdecode(data[at - length : at].rstrip(b"\0"))

    def finish(self) -> set[Path]:
        """Return the files that were opened, or none at all if a limit of the kernel hid some."""
        if self._events < 0:
            return set()
        events = [event for event in self._read() if not event[1] & _IS_FOLDER]
        os.close(self._events)
        if -1 in self._folders or any(mask & _OVERFLOW for _, mask, _ in events):
            return set()
        return {self._folders[watch] / name for watch, _, name in events if name}
