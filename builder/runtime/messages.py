"""Turns an engine's messages into torchbuild's errors."""

import re

from builder.errors import (
    FREE_ROOM,
    DiskError,
    EngineError,
    InputError,
    NetworkError,
    TorchbuildError,
)
from builder.model.credentials import without_credentials
from builder.model.retrying import TransientError

_OTHER_PLATFORM = re.compile(
    r"no matching manifest|no match for platform|no image found in .* for architecture"
    r"|does not (match|provide) the specified platform",
    re.I,
)
_MISSING = re.compile(r"manifest unknown|not found|access denied|invalid reference", re.I)
_UNAUTHORIZED = re.compile(r"no basic auth|unauthorized|authentication required", re.I)
_TRANSIENT = re.compile(
    r"connection re(fused|set)|toomanyrequests|status: 5\d\d|time(d )?out|EOF|verification failed",
    re.I,
)
CHECK_NETWORK = "Check the engine's network and proxy. If the entry has a `base`, leave it out."


def refusal(action: str, text: str) -> TorchbuildError:
    """Return the error to raise for the engine's message: a full disk, or another failure."""
    text = without_credentials(text.strip())
    if "no space left on device" in text.lower():
        return DiskError(f"The engine's disk filled up while {action}.", FREE_ROOM)
    return EngineError(f"The engine failed while {action}: {text}", "Try `torchbuild doctor`.")


def pull_error(image: str, text: str, login: str = "docker login") -> Exception:
    """Return the error to raise for the message of a failed pull."""
    message = f"Cannot pull {image}: {without_credentials(text)}"
    if "no space left" in text.lower():
        return refusal(f"pulling {image}", text)
    if _UNAUTHORIZED.search(text):
        return InputError(message, f"Run `{login}` for its registry.", cause="registry-login")
    if _OTHER_PLATFORM.search(text):
        return InputError(message, "Use an image that is made for x86-64.", cause="image-not-found")
    if "cannot overwrite digest" in text:
        fix = f"The engine has it for another architecture. Run `docker image rm {image}`."
        return EngineError(message, fix)
    if _MISSING.search(text):
        fix = "Check the tag. NVIDIA deletes old ones: leave `base` out, or use `cuda_installer`."
        return InputError(message, fix, cause="image-not-found")
    if _TRANSIENT.search(text):
        return TransientError(without_credentials(text))
    return NetworkError(message, CHECK_NETWORK)
