"""The commands recurrence, filter and tridiagonal, against SciPy."""

import numpy as np
import pytest
from scipy import linalg, signal

SOS = signal.ellip(7, 1, 60, 0.2, output="sos")


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


def assert_close(actual, expected, tolerance=1e-12):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * abs(expected).max())


def test_higher_orders(xorcube):
    b, denominator = noise(20_011), [1, -1.5, 0.9, -0.2]
    state = signal.lfiltic([1], denominator, [-3, 2])
    expected = signal.lfilter([1], denominator, b, zi=state)[0]
    for given, ranks in [("1.5,-0.9,0.2", 3), (np.tile([1.5, -0.9, 0.2], (b.size, 1)), 2)]:
        options = ["--coefficients", given, "--initial", "-3,2"]
        assert_close(xorcube.array("recurrence", b, *options, ranks=ranks), expected)


def test_complex_numbers(xorcube):
    b = noise(5000) + 1j * noise(5001)[1:]
    expected = signal.lfilter([1], [1, -0.6 + 0.7j], b)
    assert_close(xorcube.array("recurrence", b, "--a", "6e-1-7e-1j", ranks=2), expected)
    a = np.full(b.size, 0.6 - 0.7j, ">c8")
    assert_close(xorcube.array("recurrence", b.astype("c8"), "--a", a), expected.astype("c8"), 1e-5)
    text = xorcube.text("recurrence", np.array([1, 0]), "--a", "1j", "--x0", -2)
    assert [complex(word) for word in text.split()] == [1 - 2j, 2 + 1j]


@pytest.mark.parametrize("ranks", [1, 3])
def test_columns_are_channels(xorcube, ranks):
    x = (noise(10_007, 2) * 1000).astype("i2")
    run = ["filter", x, "--sos", SOS]
    assert_close(xorcube.array(*run, ranks=ranks), signal.sosfilt(SOS, x, axis=0))
    expected = signal.sosfiltfilt(SOS, x.astype("f8"), axis=0)
    assert_close(xorcube.array(*run, "--zero-phase", ranks=ranks), expected)


def test_files_chain_through_the_state(xorcube):
    x = noise(3000, 3) + 1j
    expected, state = signal.sosfilt(SOS, x, axis=0, zi=np.zeros((len(SOS), 2, 3)))
    first = xorcube.array("filter", x[:1001], "--sos", SOS, "--final", "z.npy", ranks=2)
    rest = xorcube.array("filter", x[1001:], "--sos", SOS, "--initial", "z.npy", "--final", "z.npy")
    assert_close(np.concatenate([first, rest]), expected)
    assert_close(np.load("z.npy"), state)


def test_tridiagonal(xorcube):
    lower, diagonal, upper, rhs = noise(4, 10_007)
    diagonal += 10
    expected = linalg.solve_banded((1, 1), [np.roll(upper, 1), diagonal, np.roll(lower, -1)], rhs)
    assert_close(xorcube.array("tridiagonal", lower, diagonal, upper, rhs, ranks=3), expected)


X = np.ones(8)


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["recurrence", X], 2, "either --a or --coefficients"),
        (["recurrence", X, "--coefficients", "1,,2"], 2, "1,,2"),
        (["recurrence", X, "--coefficients", "1,1", "--initial", "1,2,3"], 2, "up to 2 numbers"),
        (["recurrence", X, "--coefficients", np.ones((7, 2))], 1, "each of the 8 steps"),
        (["filter", X, "--sos", SOS.T], 1, "6 numbers for each section"),
        (["filter", X, "--sos", SOS, "--initial", X], 1, "state has (4, 2)"),
        (["filter", X, "--sos", SOS, "--zero-phase"], 1, "more than 24 samples"),
        (["tridiagonal", X[1:], X, X[1:], X], 1, "the lengths differ"),
        (["tridiagonal", X, X, X, X], 1, "singular"),
    ],
)
def test_failures_name_their_cause(xorcube, arguments, status, cause):
    assert cause in xorcube.failure(*arguments, status=status)
