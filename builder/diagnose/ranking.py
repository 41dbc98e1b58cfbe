"""Chooses, among a log's findings, the one that accounts for the failure."""

from builder.diagnose.catalog import UNKNOWN, Weight
from builder.diagnose.findings import Finding
from builder.diagnose.patterns import matcher


class Search:
    """The best finding since the last sign of success, and the best one before it."""

    def __init__(self) -> None:
        self.weight = Weight.NOTHING
        self._best: Finding | None = None
        self._survived: Finding | None = None
        self._warnings: dict[str, Finding] = {}

    def add(self, finding: Finding) -> None:
        weight = finding.weight
        if weight == Weight.WARNING:
            self._warnings.setdefault(finding.cause.id, finding)
        elif weight >= Weight.ERROR and (warning := self._warning_behind(finding)):
            finding, weight = warning, Weight.DECISIVE
        if weight > self.weight:
            self._best, self.weight = finding, weight

    def _warning_behind(self, error: Finding) -> Finding | None:
        """The earlier warning of which this error is only a symptom."""
        for warning in self._warnings.values():
            cause = warning.cause
            vague = error.cause.id == UNKNOWN and error.weight == Weight.ERROR
            open_to_it = vague or error.cause.id in cause.explains
            if open_to_it and cause.symptoms and matcher(cause.symptoms)(error.text):
                return warning
        return None

    def survive(self) -> None:
        best = self._best
        if best and best.weight != Weight.SUMMARY and not best.cause.passing:
            self._survived = max(best, self._survived or best, key=lambda found: found.weight)
        self._best, self.weight = None, Weight.NOTHING
        self._warnings.clear()

    def answer(self) -> Finding | None:
        if self.weight >= Weight.WARNING or not self._survived:
            return self._best
        return self._survived if self._survived.weight > self.weight else self._best
