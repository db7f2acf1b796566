"""The commands `moments` and `bispectrum`, against NumPy."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest


def signal(count):
    return np.random.default_rng(count).exponential(size=count)


def dense(x, order, max_lag):
    padded = np.concatenate([x, np.zeros(max_lag)]).astype(np.longdouble)
    shifts = np.array([padded[lag : lag + len(x)] for lag in range(max_lag + 1)])
    subscripts = ["n->", "n,in->i", "n,in,jn->ij", "n,in,jn,kn->ijk"][order - 1]
    return np.einsum(subscripts, shifts[0], *[shifts] * (order - 1)) / len(x)


def packed(array):
    return np.array([array[i] for i in np.ndindex(array.shape) if list(i) == sorted(i)[::-1]])


def needs_fftw(xorcube):
    if "without FFTW" in xorcube.run("bispectrum", signal(9), "--max-lag", 1).stderr:
        pytest.skip("built without FFTW")


@pytest.mark.parametrize("order, ranks", [(1, 2), (2, 3), (3, 1), (4, 4)])
def test_all_lags_of_integers_are_exact(xorcube, order, ranks):
    x = np.random.default_rng(1).integers(-300, 300, 16, dtype=np.int16)
    found = xorcube.array("moments", x, "--order", order, ranks=ranks)
    np.testing.assert_array_equal(found, dense(x, order, 15).astype(float), strict=True)


def test_packed_shares_are_written_and_printed_in_order(xorcube):
    x = signal(24)
    arguments = ["moments", x, "--order", 4, "--packed", "--algorithm", "lags"]
    found = xorcube.array(*arguments, ranks=4)
    np.testing.assert_allclose(found, packed(dense(x, 4, 23)), rtol=1e-14)
    np.testing.assert_array_equal(np.array(xorcube.text(*arguments, ranks=4).split(), float), found)


def test_unbiased_cumulants_of_overlapping_segments(xorcube):
    x = signal(1000) + 1e6
    found = xorcube.array(
        *["moments", x, "--order", 3, "--max-lag", 5, "--cumulants", "--unbiased"],
        *["--segment", 300, "--overlap", 100],
        ranks=3,
    )
    segments = [x[start : start + 300] - 1e6 for start in range(0, 701, 200)]
    expected = np.mean([dense(s - s.mean(), 3, 5) for s in segments], axis=0)
    np.testing.assert_allclose(found, expected * 300 / (300 - np.indices((6, 6)).max(0)), atol=1e-13)


def test_a_result_too_large_is_refused_with_a_lag_that_fits(xorcube):
    message = xorcube.failure("moments", np.ones(200_000), "--order", 4, "-o", "out.npy", ranks=2)
    assert re.search(r"the result of [\d.]+ TiB .*--max-lag \d+", message)


@pytest.mark.parametrize("options", [["--max-lag", 10**6], ["--bicoherence", "--segment", 10**6]])
def test_a_grid_too_large_is_refused_before_the_samples_are_read(xorcube, options):
    needs_fftw(xorcube)
    np.lib.format.open_memmap("long.npy", "w+", np.int8, (2**32,))  # a sparse file
    within = ["prlimit", f"--as={2**31}"]
    message = xorcube.failure("bispectrum", "long.npy", *options, within=within)
    assert "too large for memory" in message


def test_the_limit_of_address_space_counts(xorcube):
    arguments = ["moments", np.ones(2000), "--order", 4, "--packed"]
    message = xorcube.failure(*arguments, within=["prlimit", f"--as={2**31}"])
    assert 300 < int(re.search(r"--max-lag (\d+)", message)[1]) < 1170


@pytest.mark.parametrize(
    "options, status, cause",
    [
        (["moments"], 2, "--order"),
        (["moments", "--order", 5], 2, "1, 2, 3 or 4"),
        (["moments", "--order", 3, "--max-lag=-1"], 2, "negative"),
        (["moments", "--order", 3, "--max-lag", 10], 1, "its largest is 9"),
        (["moments", "--order", 3, "--overlap", 2], 2, "needs --segment"),
        (["moments", "--order", 3, "--algorithm", "ring"], 2, "lags or samples"),
        (["bispectrum"], 2, "--max-lag"),
        (["bispectrum", "--max-lag", 2, "--plot", "in1.npy"], 2, "a file of its own"),
        (["bispectrum", "--bicoherence", "--segment", 4, "--unbiased"], 2, "has no --unbiased"),
    ],
)
def test_bad_options(xorcube, options, status, cause):
    assert cause in xorcube.failure(options[0], signal(10), *options[1:], status=status)


def test_bispectrum_is_the_transform_of_the_cumulants(xorcube):
    needs_fftw(xorcube)
    x = signal(20)
    found = xorcube.array(
        *["bispectrum", x, "--max-lag", 19, "--window", "rectangular", "--sample-rate", 50],
        *["--axis", "f.npy", "--plot", "b.svg"],
        ranks=3,
    )
    spectrum = np.fft.fft(x - x.mean(), 64)
    sums = np.indices((64, 64)).sum(0) % 64
    expected = np.outer(spectrum, spectrum) * spectrum[sums].conj() / 20
    np.testing.assert_allclose(found, expected, atol=1e-12)
    np.testing.assert_array_equal(np.load("f.npy"), np.fft.fftfreq(64, 1 / 50))
    assert "Magnitude of the bispectrum" in ElementTree.parse("b.svg").getroot().itertext()


def test_bicoherence_shares_the_axes_of_the_bispectrum(xorcube):
    needs_fftw(xorcube)
    x = signal(500)
    found = xorcube.array("bispectrum", x, "--bicoherence", "--max-lag", 7, ranks=2)
    segments = np.lib.stride_tricks.sliding_window_view(x, 16)[::8]
    spectra = np.fft.fft((segments - segments.mean(1, keepdims=True)) * np.hanning(17)[:-1])
    pairs = spectra[:, :, None] * spectra[:, None, :]
    third = spectra[:, np.indices((16, 16)).sum(0) % 16]
    bound = (abs(pairs) ** 2).sum(0) * (abs(third) ** 2).sum(0)
    np.testing.assert_allclose(found, abs((pairs * third.conj()).sum(0)) ** 2 / bound, atol=1e-13)
