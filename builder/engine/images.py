"""Building, pulling, saving and loading images."""

import re
from pathlib import Path

from docker.errors import APIError, ImageNotFound
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from builder.engine.connection import Engine, reason, refusal, translated
from builder.engine.containers import Write
from builder.engine.streams import Files, tar_stream
from builder.errors import BuildError, InputError, NetworkError, TorchbuildError
from builder.model.addresses import without_credentials
from builder.model.events import Note, Notify, Progress
from builder.model.files import replacing

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_MISSING = re.compile(
    r"manifest unknown|not found|access denied|invalid reference|no matching", re.I
)
_LOGIN = re.compile(r"no basic auth|unauthorized|authentication required", re.I)
_PASSING = re.compile(
    r"connection re(fused|set)|toomanyrequests|status: 5\d\d|time(d )?out|EOF|verification failed",
    re.I,
)


def exists(engine: Engine, image: str) -> bool:
    with translated("looking for an image"):
        try:
            engine.api.inspect_image(image)
        except ImageNotFound:
            return False
    return True


def build(engine: Engine, tag: str, context: Files, write: Write) -> None:
    """Build the context's Dockerfile with no network. A failed step is an event, not an error."""
    with translated("building an image"):
        for event in engine.api.build(
            fileobj=tar_stream(context),  # type: ignore[arg-type]
            custom_context=True,
            tag=tag,
            decode=True,
            rm=True,
            forcerm=True,
            network_mode="none",
            use_config_proxy=False,
        ):
            write(_COLOUR.sub("", event.get("stream", "")).encode())
            if "errorDetail" in event:
                message = event["errorDetail"].get("message", "")
                if "no space left" in message.lower():
                    raise refusal("building an image", message)
                raise BuildError(f"The image did not build: {message}", cause="image-failed")


def _pull_error(image: str, text: str) -> TorchbuildError:
    message = f"Cannot pull {image}: {without_credentials(text)}"
    if "no space left" in text.lower():
        return refusal(f"pulling {image}", text)
    if _LOGIN.search(text):
        return InputError(message, "Run `docker login` for its registry.", cause="registry-login")
    if _MISSING.search(text):
        fix = "Check the tag. NVIDIA deletes old ones: leave `base` out, or use `cuda_installer`."
        return InputError(message, fix, cause="image-not-found")
    return NetworkError(message, "Check the engine's network and proxy, or leave `base` out.")


def _pull_once(engine: Engine, image: str, notify: Notify) -> None:
    layers: dict[str, tuple[int, int]] = {}
    try:
        for event in engine.api.pull(image, stream=True, decode=True):
            if "errorDetail" in event:
                raise _pull_error(image, event["errorDetail"].get("message", ""))
            detail = event.get("progressDetail") or {}
            if event.get("status") == "Downloading" and detail.get("total"):
                layers[event["id"]] = (detail["current"], detail["total"])
                done, total = map(sum, zip(*layers.values(), strict=True))
                notify(Progress(label=image, done=done, total=total, unit="bytes"))
    except APIError as error:
        raise _pull_error(image, reason(error)) from None


def pull(engine: Engine, image: str, notify: Notify) -> None:
    retrying = Retrying(
        retry=retry_if_exception(
            lambda error: isinstance(error, NetworkError) and bool(_PASSING.search(error.message))
        ),
        stop=stop_after_attempt(4),
        wait=wait_exponential(max=30),
        before_sleep=lambda _: notify(Note(text=f"Pulling {image} again.", warning=True)),
        reraise=True,
    )
    with translated(f"pulling {image}"):
        retrying(_pull_once, engine, image, notify)


def pinned(engine: Engine, image: str) -> str:
    """`name@sha256:...`: the registry's digest, or the id of an image that was never pushed."""
    if "@" in image:
        return image
    name = re.sub(r":[^:/]+$", "", image)
    with translated("inspecting an image"):
        details = engine.api.inspect_image(image)
    short = name.removeprefix("docker.io/").removeprefix("library/")
    digests = [
        known for known in details["RepoDigests"] or [] if known.split("@")[0].endswith(short)
    ]
    return f"{name}@{digests[0].split('@')[1] if digests else details['Id']}"


def tag(engine: Engine, image: str, name: str) -> None:
    with translated("tagging an image"):
        repository, _, label = name.rpartition(":")
        engine.api.tag(image, repository, label)


def save(engine: Engine, image: str, path: Path) -> None:
    """Saved by its id, so that loading it replaces no tag on another engine."""
    with translated("saving an image"), replacing(path) as file:
        file.writelines(engine.api.get_image(engine.api.inspect_image(image)["Id"]))


def load(engine: Engine, path: Path, name: str) -> None:
    said = ""
    with translated("loading an image"), path.open("rb") as file:
        for event in engine.api.load_image(file):
            if "errorDetail" in event:
                raise refusal("loading an image", event["errorDetail"].get("message", ""))
            said += event.get("stream", "")
    if not (loaded := re.search(r"Loaded image(?: ID)?: (\S+)", said)):
        raise refusal("loading an image", said)
    tag(engine, loaded[1], name)
