"""Prints each row with both of its sides. Nothing else may compile while it runs."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.rows import ROWS
from builder.model.events import ignore
from builder.pipeline.run import Options, Run

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(ROWS)}")
rows = parser.parse_args().rows or list(ROWS)
if unknown := set(rows) - ROWS.keys():
    parser.error(f"there is no row {min(unknown)}")

print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
with tempfile.TemporaryDirectory() as folder, Run(Options(), ignore) as run:
    bench = Bench(run, Path(folder))
    for name in rows:
        print(f"{name}: {ROWS[name](bench)}", flush=True)
