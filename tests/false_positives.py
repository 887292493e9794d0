"""Runs tests/calibration, which counts how often each of the program's tests rejects a true null."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from scipy import stats

import support


@dataclass
class Rate:
    command: str
    null: str
    test: str
    role: str  # only a "standard" test must hold its level
    nominal: float
    positives: float
    data_sets: int

    def interval(self, confidence=0.95):
        """Clopper and Pearson's."""
        return stats.binomtest(round(self.positives), self.data_sets).proportion_ci(confidence)

    def too_high(self, confidence=0.95):
        return self.interval(confidence).low > self.nominal


def calibrate(*words):
    printed = subprocess.check_output([support.BUILD / "tests/calibrate", *map(str, words)], text=True)
    return [line.split("\t") for line in printed.splitlines()]


def rates_of(command, null, data_sets):
    return [
        Rate(command, null, test, role, float(nominal), float(positives), int(count))
        for test, role, nominal, positives, count in calibrate(command, null, data_sets)
    ]


def of_every_null(measure):
    """The rates that `measure(command, null)` gives, joined."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return [rate for rates in pool.map(lambda trial: measure(*trial), calibrate()) for rate in rates]
