"""From a GPU's name, as people type it, to its compute capability."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from builder.compat.tables import document
from builder.compat.toolkits import arch_of_sm
from builder.errors import InputError
from builder.model.arch import Arch

_CAPABILITY = re.compile(
    r"(?:(?:cc|sm|compute)(?:[ _]capability)?[ _-]?)?"
    r"(?:([1-9][0-9]?)\.([0-9])|([2-9][0-9]|1[0-2][0-9]))[af]?"
)
_BRANDS = re.compile(r"(nvidia|geforce|tesla|quadro|titan|jetson|rtx|gtx|gts|gt(?=[0-9]))")
_GLUED = re.compile(r"(?<=[0-9])(ti|super|sxm|pcie|nvl|ada|bit)")
_AMOUNTS = re.compile(r"\b[0-9]+ ?(?:gb|mb|gib|mib|w)\b")
_OTHER_MAKERS = {"amd", "radeon", "rx", "ati", "instinct", "intel", "arc", "iris", "apple"}
_ASK_THE_CARD = "`nvidia-smi --query-gpu=name,compute_cap --format=csv` or deviceQuery shows it"


def _words(name: str) -> frozenset[str]:
    text = _GLUED.sub(r" \1 ", _BRANDS.sub(r" \1 ", _AMOUNTS.sub(" ", name.lower())))
    text = re.sub(r"\b(mx|gh|gb|[abhklmptv])[ -](?=[0-9])", r"\1", text)
    text = re.sub(r"(?<=[0-9]{3}) (mx?)\b", r"\1", text)
    words = frozenset(re.findall(r"[a-z0-9]+", text))
    # "1060M" and "2070S" are informal names of models that share the plain model's chip family.
    return words | {word[:4] for word in words if re.fullmatch(r"[0-9]{4}[ms]", word)}


@cache
def known_names() -> tuple[tuple[str, frozenset[str], Arch], ...]:
    return tuple(
        (name, _words(name), Arch.parse(capability))
        for capability, names in document("gpus")["names"].items()
        for name in names.split(", ")
    )


def capability_of(name: str) -> Arch:
    """Takes a name ("1080ti", "Tesla V100-SXM2-16GB") or a capability ("6.1", "sm_61")."""
    text = unicodedata.normalize("NFKC", name.replace("™", " ")).strip().lower()
    if match := _CAPABILITY.fullmatch(text):
        return arch_of_sm(match[3] or match[1] + match[2])
    typed = _words(text)
    if typed & _OTHER_MAKERS:
        raise InputError(f"{name!r} is not an NVIDIA GPU.", "CUDA runs on NVIDIA GPUs only.")
    matches = [(words, arch) for _, words, arch in known_names() if words <= typed]
    best = sorted({arch for words, arch in matches if not any(words < o for o, _ in matches)})
    if len(best) == 1:
        return best[0]
    if best:
        raise InputError(
            f"{name!r} covers more than one chip: compute capability "
            f"{' or '.join(arch.name for arch in best)}. Which one is yours?",
            f"Give {' or '.join(f'--gpu {arch.name}' for arch in best)}; {_ASK_THE_CARD}.",
            cause="ambiguous-gpu",
        )
    raise InputError(
        f"{name!r} is not a GPU name that torchbuild knows.{_hint(typed)}",
        f"Give its compute capability instead, as in --gpu 6.1; {_ASK_THE_CARD}.",
    )


def _hint(typed: frozenset[str]) -> str:
    names = {name.lower(): name for name, _, _ in known_names()}
    for word in sorted(typed):
        if close := difflib.get_close_matches(word, names, n=1, cutoff=0.75):
            return f" The nearest is {names[close[0]]}."
    return ""


def is_arm_only(capability: Arch) -> bool:
    return capability.name in document("gpus")["arm_only"].split()


def has_machine_code(archs: Iterable[Arch], capability: Arch) -> bool:
    """Machine code runs on its own major from its minor up; an `a` target on its chip only."""
    return any(
        arch.major == capability.major
        and (
            arch.minor == capability.minor if arch.suffix == "a" else arch.minor <= capability.minor
        )
        for arch in archs
    )


def has_ptx(archs: Iterable[Arch], capability: Arch) -> bool:
    """Whether the driver can compile one of these for the GPU."""
    return any(
        arch.ptx
        and not arch.suffix
        and (arch.major, arch.minor) <= (capability.major, capability.minor)
        for arch in archs
    )
