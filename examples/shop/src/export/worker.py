"""Takes export jobs off the queue and writes each as a CSV file."""

import csv
from collections.abc import Iterable
from pathlib import Path


def export(invoices: Iterable[tuple[str, int]], target: Path) -> None:
    with target.open("w", newline="") as file:
        csv.writer(file).writerows([("number", "cents"), *invoices])
