"""From a log or a machine to a cause."""
