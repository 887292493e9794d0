"""The false-positive rate of every test in every command. See docs/calibration.md."""

import sys
from itertools import groupby

import harness

import false_positives

DATA_SETS, MORE_DATA_SETS = 2000, 8000
METHOD = f"""How often each test gives p <= .05 on simulated null data with spatially correlated noise, with
Clopper and Pearson's 95% interval. [The manual](../../docs/calibration.md) describes the nulls. A test holds
unless its whole interval is above the nominal rate. By chance that happens to one exact test in 40, so when
it does, that null's {DATA_SETS:,} data sets are extended to {MORE_DATA_SETS:,}, and all are counted."""
HEADER = ["null", "test", "data sets", "rate", "95% interval", "verdict"]
EXCUSES = {"paper": "the paper's, not a default", "not its null": "not the null that it tests"}


def fails(rate):
    return rate.role == "standard" and rate.too_high()


def measure(command, null):
    rates = false_positives.rates_of(command, null, DATA_SETS)
    return false_positives.rates_of(command, null, MORE_DATA_SETS) if any(map(fails, rates)) else rates


def verdict(rate):
    word = "conservative" if rate.interval().high < rate.nominal else "holds"
    if rate.too_high():
        word = "NOT MET" if fails(rate) else "too high"
    notes = [EXCUSES[rate.role]] if rate.role in EXCUSES else []
    if rate.nominal != 0.05:
        notes.append(f"nominal {rate.nominal:.1%}")
    return "; ".join([word, *notes])


def row(rate):
    share, interval = rate.positives / rate.data_sets, "{:.1%} to {:.1%}".format(*rate.interval())
    return [rate.null, rate.test, f"{rate.data_sets:,}", f"{share:.1%}", interval, verdict(rate)]


def main():
    record = harness.Record("calibration", METHOD)
    rates = false_positives.of_every_null(measure)
    for command, own in groupby(rates, lambda rate: rate.command):
        record.table(command, HEADER, [row(rate) for rate in own])
    record.save()
    if any(map(fails, rates)):
        sys.exit("a default test gives too many false positives")


if __name__ == "__main__":
    main()
