"""Where torchbuild keeps downloads and state."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    chosen = os.environ.get("TORCHBUILD_CACHE_DIR")
    return (
        Path(chosen).expanduser().resolve()
        if chosen
        else platformdirs.user_cache_path("torchbuild")
    )
