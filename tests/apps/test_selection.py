"""Segmented scans, compact, split and sight against NumPy."""

import xml.etree.ElementTree as xml

import numpy as np
import pytest
from numpy.testing import assert_array_equal

SIZE = 10_007


def random(seed=1):
    return np.random.default_rng(seed)


def by_segments(accumulate, x, flags):
    return np.concatenate([accumulate(part) for part in np.split(x, np.flatnonzero(flags))])


def test_segmented_scans(xorcube):
    x = random().integers(-999, 999, SIZE).astype("i2")
    flags = random(2).random(SIZE) < 0.02
    flags[3000:7000] = False
    sums = by_segments(np.cumsum, x, flags)
    assert_array_equal(xorcube.array("scan", x, "--segments", flags, ranks=3), sums, strict=True)
    offsets = xorcube.array("scan", x, "--segments", flags * 256, "--exclusive")
    assert_array_equal(offsets, sums - x)
    peaks = xorcube.array("scan", x / 2, "--segments", flags, "--op", "max")
    assert_array_equal(peaks, by_segments(np.maximum.accumulate, x / 2, flags))


def test_nothing_passes_from_one_segment_to_the_next(xorcube):
    flags = np.array([0, 0, 1, 0])
    x = np.array([np.inf, np.nan, 2, 3])
    products = xorcube.array("scan", x, "--segments", flags, "--op", "prod")
    assert_array_equal(products, [np.inf, np.nan, 2, 6])
    x = np.array([2**62, 0, 2**62, 1])
    assert xorcube.array("scan", x, "--segments", flags, ranks=2)[-1] == 2**62 + 1
    assert "element 2" in xorcube.failure("scan", x, "--segments", flags * 0)


def test_compact(xorcube):
    x = random().standard_normal((101, 99)).astype("f4")
    kept = xorcube.array("compact", x, "--keep", x > 0, "--indices", "at.npy", ranks=3)
    assert_array_equal(kept, x[x > 0], strict=True)
    assert_array_equal(np.load("at.npy"), np.flatnonzero(x > 0), strict=True)
    assert_array_equal(xorcube.array("compact", x, "--keep", x > 9), x[x > 9], strict=True)


@pytest.mark.parametrize("dtype, ranks", [("?", 3), ("i1", 8), ("i8", 3), ("u8", 1)])
def test_split(xorcube, dtype, ranks):
    x = random().standard_normal(SIZE)
    names = np.array([False, True]) if dtype == "?" else np.frombuffer(random().bytes(400), dtype)
    classes = random(2).choice(names, SIZE)
    order = np.argsort(~classes if dtype == "?" else classes, kind="stable")
    grouped = xorcube.array("split", x, "--classes", classes, "--indices", "at.npy", ranks=ranks)
    assert_array_equal(grouped, x[order], strict=True)
    assert_array_equal(np.load("at.npy"), order, strict=True)


def seen_from_the_start(heights, eye):
    slopes = (heights[1:] - float(eye)) / np.arange(1, len(heights))
    return np.append(True, slopes >= np.maximum.accumulate(slopes))


def test_sight_along_a_profile(xorcube):
    z = np.cumsum(random().integers(-5, 6, SIZE))
    words = ["--from", 4000, "--height", 90, "--plot", "view.svg"]
    seen = xorcube.array("sight", z, *words, ranks=3)
    assert_array_equal(seen[4000:], seen_from_the_start(z[4000:], z[4000] + 90), strict=True)
    assert_array_equal(seen[4000::-1], seen_from_the_start(z[4000::-1], z[4000] + 90))
    assert xml.parse("view.svg").getroot().get("aria-label").startswith(f"{seen.sum()} of {SIZE}")


def test_sight_over_a_map(xorcube):
    z = random().integers(0, 9, (60, 70)).astype("u1")
    words = ["--from", "-1,0", "--height", 40, "--plot", "view.svg"]
    seen = xorcube.array("sight", z, *words, ranks=3)
    for ray in [lambda a: a[-1], lambda a: a[::-1, 0], lambda a: a[::-1].diagonal()]:
        assert_array_equal(ray(seen), seen_from_the_start(ray(z), z[-1, 0] + 40), strict=True)
    assert f"{seen.sum()} of 4200" in xml.parse("view.svg").getroot().get("aria-label")


def test_bad_input_is_named(xorcube):
    x = np.zeros((2, 3))
    assert "lengths differ" in xorcube.failure("compact", x, "--keep", np.ones(5, "?"))
    assert "holds float64" in xorcube.failure("split", x, "--classes", x)
    words = ["--keep", x > 0, "--indices", "./a.npy", "-o", "a.npy"]
    assert "of its own" in xorcube.failure("compact", x, *words, status=2)
    assert "shape is 2 by 3" in xorcube.failure("sight", x, "--from", "0,3")
    assert "I,J" in xorcube.failure("sight", x, "--from", 1, status=2)
    assert "3 dimensions" in xorcube.failure("sight", x[None])
    assert "too narrow" in xorcube.failure("sight", np.zeros((2, 70_000), "i1"))
