"""Speed, memory and disk, measured. Run `python -m benchmarks --help`."""
