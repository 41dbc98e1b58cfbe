"""Keeps files that a mirror lists, but does not hold, out of a lock."""

from collections.abc import Callable

from builder.errors import InputError
from builder.inputs.faults import MissingFileError
from builder.inputs.locations import is_served
from builder.inputs.parallel import in_parallel
from builder.inputs.store import Store
from builder.model.events import Note
from builder.model.lock import Artifact

ROUNDS = 12


def choose_served(
    store: Store, solve: Callable[[list[Artifact]], tuple[Artifact, ...]]
) -> tuple[Artifact, ...]:
    """Calls `solve` with the files to avoid, until every file that it chooses can be had."""
    gone: list[Artifact] = []
    served: set[Artifact] = set()
    for _ in range(ROUNDS):
        try:
            solution = solve(gone)
        except InputError:
            if not gone:
                raise
            break
        unsure = [each for each in solution if not (each in served or store.path(each).exists())]
        answers = in_parallel(lambda artifact: is_served(artifact, store.notify), unsure)
        served.update(each for each, here in zip(unsure, answers, strict=True) if here)
        missing = [each for each in unsure if each not in served]
        if not missing:
            if gone:
                text = f"The mirror lists {_names(gone)} but lacks it; another build is locked."
                store.notify(Note(text=text, warning=True))
            return solution
        gone += missing
    raise MissingFileError(
        f"The mirror lists {_names(gone)} but does not hold it, and nothing else fits.",
        f"Choose another version, or name a mirror that has it in "
        f"TORCHBUILD_{gone[0].kind.upper()}_SNAPSHOT.",
    )


def _names(artifacts: list[Artifact]) -> str:
    more = f" (and {len(artifacts) - 1} more)" if len(artifacts) > 1 else ""
    return artifacts[0].file + more
