"""The command fft, against NumPy."""

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def needs_fftw(xorcube):
    result = xorcube.run("fft", np.ones(1))
    if "built without FFTW" in result.stderr:
        assert result.returncode == 1
        pytest.skip("this build has no FFTW")


def noise(size):
    return np.random.default_rng(size).standard_normal(size)


def assert_close(actual, expected, dtype):
    assert (actual.dtype, actual.shape) == (np.dtype(dtype), expected.shape)
    assert np.linalg.norm(actual - expected) <= 5 * np.finfo(dtype).eps * np.linalg.norm(expected)


def test_a_prime_length_there_and_back(xorcube):
    x = noise(20_011) + 1j * noise(20_012)[1:]
    assert_close(xorcube.array("fft", x, ranks=3), np.fft.fft(x), "c16")
    back = xorcube.array("fft", x, "--inverse", "--algorithm", "butterflies", ranks=2)
    assert_close(back, np.fft.ifft(x), "c16")


def test_result_types_are_those_of_numpy_2(xorcube):
    for given, result in [("f2", "c8"), (">f4", "c8"), ("c8", "c8"), ("?", "c16"), ("i8", "c16")]:
        x = (noise(360) * 9).astype(given).reshape(20, 18)
        assert_close(xorcube.array("fft", x), np.fft.fft(x.ravel().astype("c16")), result)


def test_text_reads_back(xorcube):
    text = xorcube.text("fft", np.array([[1, 9], [2, 9], [3, 9], [4, 9]]), "--column", 0)
    assert [complex(word) for word in text.split()] == [10, -2 + 2j, -2, -2 - 2j]


def test_failures_name_their_cause(xorcube):
    assert "the array is empty" in xorcube.failure("fft", np.ones(0))
    assert "choose from" in xorcube.failure("fft", np.ones(4), "--algorithm", "fast", ranks=2)
