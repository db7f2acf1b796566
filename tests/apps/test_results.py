"""The commands against NumPy."""

import io
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
each_rank_count = pytest.mark.parametrize("ranks", [1, 2, 3, 8])


def assert_identical(actual, expected):
    expected = np.asarray(expected)
    expected = expected.astype(expected.dtype.newbyteorder("="))
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert actual.tobytes() == expected.tobytes()


def doubles(size=100_003):
    return np.random.default_rng(1).standard_normal(size)


def serial_recurrence(a, b, x):
    result = []
    for factor, term in zip(np.broadcast_to(a, b.shape).tolist(), b.tolist()):
        x = factor * x + term
        result.append(x)
    return np.array(result)


@each_rank_count
def test_sums_are_correctly_rounded(xorcube, ranks):
    x = doubles() * 10.0 ** (np.arange(100_003) % 30)
    assert float(xorcube.text("reduce", x, ranks=ranks)) == math.fsum(x)


@each_rank_count
def test_scans(xorcube, ranks):
    x = doubles()
    np.testing.assert_allclose(xorcube.array("scan", x, ranks=ranks), np.cumsum(x), atol=1e-10)
    raster = (x[:9000] * 5000).astype("i2").reshape(90, 100)
    offsets = xorcube.array("scan", raster, "--exclusive", ranks=ranks)
    assert_identical(offsets, np.cumsum(raster) - raster.ravel())


@each_rank_count
def test_shift_keeps_the_shape(xorcube, ranks):
    x = np.asfortranarray(doubles(7 * 11 * 13).reshape(7, 11, 13), ">f8")
    assert_identical(xorcube.array("shift", x, "--by", -2345, ranks=ranks), np.roll(x, -2345))


@each_rank_count
def test_sort_is_stable(xorcube, ranks):
    x = np.round(doubles(), 1)
    x[::97], x[5::101], x[7::103], x[9::107] = np.nan, -np.nan, np.inf, -np.inf
    assert_identical(xorcube.array("sort", x, ranks=ranks), np.sort(x, kind="stable"))
    descending = xorcube.array("sort", x, "--descending", "--algorithm", "bitonic", ranks=ranks)
    assert_identical(descending, -np.sort(-x, kind="stable"))


@each_rank_count
def test_recurrences(xorcube, ranks):
    b = doubles()
    for a in [-0.999, np.cos(b)]:
        x = xorcube.array("recurrence", b, "--a", a, "--x0", -2.5, ranks=ranks)
        np.testing.assert_allclose(x, serial_recurrence(a, b, -2.5), atol=1e-10)


def test_fewer_elements_than_ranks(xorcube):
    x = np.array([5, 3, 4])
    assert xorcube.text("reduce", x, "--op", "min", ranks=8) == "3\n"
    assert xorcube.text("scan", x, "--op", "prod", ranks=8) == "5\n15\n60\n"
    assert xorcube.text("scan", x / 2, "--op", "prod", "--exclusive", ranks=8) == "1\n2.5\n3.75\n"
    assert xorcube.text("sort", x, ranks=8) == "3\n4\n5\n"
    assert xorcube.text("shift", x, "--by", 1, ranks=8) == "4\n5\n3\n"


@pytest.mark.parametrize("dtype", TYPES)
def test_result_types_follow_numpy(xorcube, dtype):
    x = np.array([3, 1, 2, 5, 1, 4, 0, 2]).astype(">" + dtype)
    if x.dtype.kind in "if":
        x[2] = -2
    for name, ufunc in UFUNCS.items():
        assert_identical(xorcube.array("reduce", x, "--op", name), ufunc.reduce(x))
        assert_identical(xorcube.array("scan", x, "--op", name), ufunc.accumulate(x))
    assert_identical(xorcube.array("sort", x), np.sort(x))
    assert_identical(xorcube.array("shift", x, "--by", 3), np.roll(x, 3))
    solution = serial_recurrence(0.5, x, 0).astype(dtype if x.dtype.kind == "f" else "f8")
    assert_identical(xorcube.array("recurrence", x, "--a", 0.5), solution)


@pytest.mark.parametrize(
    "dtype, op, identity",
    [("f2", "min", np.inf), ("f8", "max", -np.inf), ("i1", "min", 127), ("?", "max", False)],
)
def test_exclusive_scans_start_from_the_identity(xorcube, dtype, op, identity):
    result = xorcube.array("scan", np.array([1, 0], dtype), "--op", op, "--exclusive")
    assert_identical(result, np.array([identity, 1], dtype))


@pytest.mark.parametrize("dtype", [*TYPES, ">c16"])
def test_text_reads_back_exactly(xorcube, dtype):
    x = np.frombuffer(np.random.default_rng(2).bytes(4800), dtype).reshape(-1, 3)
    x = x.view("u1") > 127 if dtype == "?" else x
    text = xorcube.text("shift", x, "--by", 0)
    np.testing.assert_array_equal(np.loadtxt(io.StringIO(text), dtype), x, strict=True)


def test_every_float16_keeps_its_bits(xorcube):
    x = np.arange(2**16, dtype="u2")[::-1].view("f2")
    assert_identical(xorcube.array("sort", x), np.sort(x, kind="stable"))


def test_short_floats_are_rounded_once(xorcube):
    for dtype, values in [("f2", [2048, 1, 2**-24]), ("f4", [2**24, 1, 2**-100])]:
        assert xorcube.array("reduce", np.array(values, dtype)) == values[0] + 2


def test_products_survive_a_block_that_overflows(xorcube):
    x = np.array([2.0**-1000, 1, 2.0**1000, 2.0**1000])
    assert_identical(xorcube.array("reduce", x, "--op", "prod", ranks=2), np.prod(x))
    assert_identical(xorcube.array("scan", x, "--op", "prod", ranks=2), np.cumprod(x))


def test_integers_are_exact_to_64_bits(xorcube):
    top = 2**63 - 1
    assert int(xorcube.text("reduce", np.array([top, top, -top]), ranks=2)) == top
    assert int(xorcube.text("reduce", np.array([top, top, 1], "u8"))) == 2**64 - 1
    assert int(xorcube.text("reduce", np.array([2**62, 2, -1]), "--op", "prod")) == -(2**63)
    assert int(xorcube.text("reduce", np.array([top] * 5 + [0]), "--op", "prod", ranks=2)) == 0
    assert xorcube.array("scan", np.array([top, top]), "--exclusive").tolist() == [0, top]
    x = np.array([-top, 0, top, top])
    assert xorcube.array("scan", x, ranks=2).tolist() == [-top, -top, 0, top]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_each_version_of_the_format(xorcube, version):
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, np.arange(10), version)
    assert xorcube.text("reduce", "in.npy") == "45\n"


@pytest.mark.parametrize("shape", [(), (0,), (3, 0)])
def test_arrays_without_axes_or_elements(xorcube, shape):
    x = np.full(shape, 2.5)
    assert_identical(xorcube.array("reduce", x), np.sum(x))
    assert_identical(xorcube.array("scan", x, ranks=2), np.cumsum(x))
    assert_identical(xorcube.array("sort", x), np.sort(x, axis=None))
    assert_identical(xorcube.array("shift", x, "--by", 1), np.roll(x, 1))
    assert_identical(xorcube.array("recurrence", x, "--a", 2), x.ravel())


def test_columns(xorcube):
    table = np.arange(30.0).reshape(10, 3) % 4
    assert_identical(xorcube.array("scan", table, "--column", -1, ranks=3), table[:, -1].cumsum())
    expected = serial_recurrence(table[:, 1], table[:, 1], 0)
    for a in [table, table[:, 1]]:
        assert_identical(xorcube.array("recurrence", table, "--a", a, "--column", 1), expected)


def test_runs_without_mpirun_may_overlap(xorcube):
    np.save("in.npy", np.arange(10))
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: xorcube.text("reduce", "in.npy"), range(40))) == {"45\n"}


def test_the_output_may_replace_the_input(xorcube):
    np.save("out.npy", np.arange(5000, dtype="i2"))
    assert_identical(xorcube.array("scan", "out.npy", ranks=3), np.cumsum(np.arange(5000)))
