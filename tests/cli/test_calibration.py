"""A quick, seeded part of the calibration suite."""

import pytest

import false_positives

DATA_SETS = 80


@pytest.fixture(scope="module")
def rates():
    return false_positives.of_every_null(lambda *trial: false_positives.rates_of(*trial, DATA_SETS))


def standard(rates):
    return [rate for rate in rates if rate.role == "standard"]


def test_no_default_test_gives_too_many_false_positives(rates):
    confidence = 1 - 0.05 / len(standard(rates))
    assert [rate for rate in standard(rates) if rate.too_high(confidence)] == []


def test_the_default_tests_hold_their_level_together_and_do_reject(rates):
    tests = standard(rates)
    assert 0.02 < sum(rate.positives for rate in tests) / (DATA_SETS * len(tests)) < 0.055


def test_the_suite_catches_a_test_that_takes_pairs_for_independent(rates):
    assert any(rate.too_high() for rate in rates if rate.test == "`p_t2`")
