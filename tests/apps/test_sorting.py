"""The commands sort and quantile against NumPy."""

import io
import os

import numpy as np
import pytest

RANDOM = np.random.default_rng(6)


def awkward_doubles(size):
    x = RANDOM.integers(-50, 50, size) / 4
    x[RANDOM.integers(0, size, 40)] = np.tile([np.nan, -0.0, np.inf, -np.inf], 10)
    return x


def events(size, align=False):
    fields = [("id", ">i4"), ("größe", "f8"), ("flag", "?"), ("name", "S11"), ("at", "f2", (2,))]
    fields += [("when", "M8[s]"), ("label", ">U3"), ("inner", [("a", "u1"), ("b", "u8")])]
    x = np.zeros(size, np.dtype(fields, align=align))
    x["id"] = RANDOM.integers(-3, 3, size)
    x["größe"] = awkward_doubles(size)
    x["flag"] = RANDOM.integers(0, 2, size)
    x["name"] = RANDOM.choice([b"", b"b", b"abcdefghij", b"abcdefghi", b"\xff"], size)
    x["at"] = RANDOM.integers(0, 3, (size, 2))
    x["when"] = RANDOM.choice(np.array(["NaT", "1960", "2031"], "M8[s]"), size)
    x["label"] = RANDOM.choice(["", "zz", "ab€", "ab"], size)
    x["inner"]["b"] = RANDOM.integers(0, 2**64, size, "u8")
    return x


def assert_same_records(actual, expected):
    assert actual.dtype == expected.dtype and actual.shape == expected.shape
    for name in expected.dtype.names:
        assert actual[name].tobytes() == expected[name].tobytes(), name


@pytest.mark.parametrize(
    "algorithm, ranks",
    [("bitonic", 3), ("odd-even", 4), ("splitters", 7), ("radix", 2), ("quicksort", 5)],
)
def test_indices_are_a_stable_argsort(xorcube, algorithm, ranks):
    x = awkward_doubles(20_011)
    result = xorcube.array("sort", x, "--indices", "i.npy", "--algorithm", algorithm, ranks=ranks)
    np.testing.assert_array_equal(np.load("i.npy"), np.argsort(x, kind="stable"), strict=True)
    assert result.tobytes() == np.sort(x, kind="stable").tobytes()


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2"])
def test_descending_indices_keep_ties_in_order(xorcube, dtype):
    x = RANDOM.integers(0, 5, (40, 7)).astype(dtype)
    result = xorcube.array("sort", x, "--descending", "--indices", "i.npy")
    order = np.argsort(-x.astype(float), axis=None, kind="stable")
    np.testing.assert_array_equal(np.load("i.npy"), order)
    np.testing.assert_array_equal(result, x.ravel()[order], strict=True)


@pytest.mark.filterwarnings("ignore:Stored array in format")
@pytest.mark.parametrize(
    "key, ranks", [("id", 3), ("größe", 8), ("name", 1), ("when", 1), ("label", 1), ("flag", 1)]
)
def test_records_by_a_key(xorcube, key, ranks):
    x = events(1001, align=ranks > 1)
    result = xorcube.array("sort", x, "--key", key, "--indices", "i.npy", ranks=ranks)
    order = np.argsort(x[key], kind="stable")
    np.testing.assert_array_equal(np.load("i.npy"), order)
    assert_same_records(result, x[order])


def test_records_by_several_keys(xorcube):
    x = np.asfortranarray(events(600).reshape(20, 30))
    flat = x.ravel()
    result = xorcube.array("sort", x, "--key", "0,at,inner.b", "--descending", ranks=2)
    order = np.lexsort((flat["inner"]["b"], *flat["at"].T[::-1], flat["id"]))[::-1]
    assert_same_records(result, flat[order])


def test_records_without_a_key_sort_by_all_fields_and_print(xorcube):
    x = np.zeros(300, ">i2,f4,u8")
    for name in x.dtype.names:
        x[name] = RANDOM.integers(0, 4, x.size)
    printed = np.loadtxt(io.StringIO(xorcube.text("sort", x, ranks=3)), x.dtype)
    assert_same_records(printed, np.sort(x, kind="stable"))
    assert_same_records(xorcube.array("sort", x[:0], ranks=2), x[:0])


def test_any_command_reads_one_field(xorcube):
    x = events(100)
    np.testing.assert_array_equal(xorcube.array("sort", x, "--column", "id"), np.sort(x["id"]))
    assert float(xorcube.text("reduce", x, "--column", "at", ranks=2)) == x["at"].sum(dtype=float)


@pytest.mark.parametrize("dtype, ranks", [("f8", 1), ("f8", 3), ("i2", 8), ("u4", 2)])
def test_quantiles(xorcube, dtype, ranks):
    x = (RANDOM.exponential(size=50_002) * 1000).astype(dtype)
    q = [0.5, 0.99, 0, 1, 0.123456, 0.5]
    printed = xorcube.text("quantile", x, "--q", ",".join(map(str, q)), ranks=ranks)
    assert [float(line) for line in printed.splitlines()] == np.quantile(x, q).tolist()


def test_one_nan_makes_every_quantile_nan(xorcube):
    result = xorcube.array("quantile", np.array([1, np.nan, 3], "f4"), "--q", "0,0.5", ranks=4)
    np.testing.assert_array_equal(result, np.full(2, np.nan), strict=True)


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["sort", np.zeros(3, "i4,f8"), "--key", "time"], 1, "f0, f1"),
        (["sort", np.zeros(3, "i4,c8"), "--key", "f1"], 1, "cannot sort by"),
        (["sort", np.zeros(3, "i4,S2")], 1, "cannot be printed"),
        (["sort", np.zeros(3, "i4,O")], 1, "Python objects"),
        (["sort", np.zeros(3), "--key", "x"], 1, "needs records"),
        (["sort", np.zeros(3), "-o", "i.npy", "--indices", "./i.npy"], 2, "its own"),
        (["quantile", np.zeros(3, "i4,S2"), "--q", "1", "--column", "f1"], 1, "not hold numbers"),
        (["quantile", np.zeros(0), "--q", "0.5"], 1, "empty"),
        (["quantile", np.zeros(3), "--q", "0.5,50"], 2, "'50'"),
        (["quantile", np.zeros(3)], 2, "--q"),
    ],
)
def test_failures_name_their_cause(xorcube, arguments, status, cause):
    assert cause in xorcube.failure(*arguments, status=status)
    assert os.listdir() == ["in1.npy"]
