"""The seeds of property tests. TAKT_SEEDS=FROM:TO tries others than the usual."""

import os


def seeds(count):
    return range(*map(int, os.environ.get("TAKT_SEEDS", f"0:{count}").split(":")))
