"""Bad input ends in one message and a status, and costs no earlier result."""

import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

X = np.arange(1000.0)


def on_a_tmpfs(folder, size, script):
    """Words that run a shell script with a private tmpfs, and with the command as "$@"."""
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={size} tmpfs {folder}"
    if subprocess.run([*words, mount], capture_output=True, check=False).returncode != 0:
        pytest.skip("this user may not mount a tmpfs")
    return [*words, f"{mount} && {script}", "sh"]


@pytest.mark.parametrize("ranks", [1, 3])
def test_bad_files_leave_the_output_whole(xorcube, ranks):
    np.save("short.npy", X)
    os.truncate("short.npy", 4000)
    Path("text.npy").write_text("1 2 3\n")
    Path("out.npy").write_text("earlier")
    causes = {"none.npy": "No such file", "short.npy": "truncated", "text.npy": "not a .npy file"}
    for name, cause in causes.items():
        message = xorcube.failure("sort", name, "-o", "out.npy", ranks=ranks)
        assert name in message and cause in message
    assert Path("out.npy").read_text() == "earlier"
    assert sorted(os.listdir()) == ["out.npy", "short.npy", "text.npy"]


@pytest.mark.parametrize(
    "dtype, name",
    [
        ("O", "Python objects"),
        ("c16", "complex"),
        ("U3", "strings"),
        ("M8[s]", "dates"),
        ("i4,f8", "records"),
    ],
)
def test_other_types_are_refused_by_name(xorcube, dtype, name):
    assert name in xorcube.failure("reduce", np.zeros(3, dtype))


def test_an_archive_is_named(xorcube):
    np.savez("in.npz", X)
    assert ".npz or zip archive" in xorcube.failure("reduce", "in.npz")


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["reduce", np.full(3, 2**62)], "the sum does not fit in int64"),
        (["reduce", np.full(2, 2**63, "u8")], "the sum does not fit in uint64"),
        (["reduce", np.full(300, 2, "i1"), "--op", "prod"], "the product does not fit"),
        (["scan", np.array([0, 2**62, 2**62, -(2**62)])], "element 2 of the scan does not fit"),
        (["scan", np.full(70, 2, "u1"), "--op", "prod"], "element 63 of the scan does not fit"),
        (["reduce", X[:0], "--op", "min"], "has no min"),
        (["recurrence", X, "--a", X[1:]], "the lengths differ"),
        (["recurrence", X, "--a", "0,5"], "cannot read 0,5"),
        (["scan", X.reshape(-1, 2), "--column", 2], "no column 2"),
        (["scan", X, "--profile", "none.json"], "none.json"),
        (["scan", X, "-o", "none/out.npy"], "cannot write none/out.npy"),
    ],
)
def test_failures_name_their_cause(xorcube, arguments, cause):
    assert cause in xorcube.failure(*arguments, ranks=2)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([], "COMMAND is missing"),
        (["srot"], "srot"),
        (["sort"], "IN is missing"),
        (["sort", X, "extra"], "extra"),
        (["sort", X, "--desc"], "--desc"),
        (["sort", X, "--algorithm", "bubble"], "bitonic"),
        (["shift", X], "--by is required"),
        (["shift", X, "--by", 1.5], "1.5"),
        (["shift", X, "--by", 1, "--by", 2], "more than once"),
        (["reduce", X, "--op", "mean"], "mean"),
        (["recurrence", X, "--a", 1, "--x0", "one"], "one"),
    ],
)
def test_wrong_usage(xorcube, arguments, cause):
    assert cause in xorcube.failure(*arguments, status=2)


def test_only_rank_0_speaks(xorcube):
    assert "IN is missing" in xorcube.failure("sort", status=2, ranks=3)
    assert xorcube.text("--help", ranks=3).count("Usage:") == 1


def test_every_command_has_help_with_an_example(xorcube):
    commands = re.findall(r"^  (\w+)", xorcube.text("--help"), re.MULTILINE)
    assert {"reduce", "scan", "shift", "sort", "recurrence"} <= set(commands)
    for command in commands:
        text = xorcube.text(command, "--help")
        assert "--profile" in text and f"xorcube {command}" in text.split("Example:")[1]


def test_a_full_standard_output_is_a_failure(xorcube):
    with open("/dev/full", "w") as full:
        assert "No space left" in xorcube.failure("scan", X, stdout=full)


def test_a_full_disk_leaves_the_output_whole(xorcube):
    os.mkdir("small")
    script = 'echo earlier >small/out.npy; "$@"; status=$?; cp -r small after; exit $status'
    within = on_a_tmpfs("small", "64k", script)
    message = xorcube.failure("scan", np.ones(10**5), "-o", "small/out.npy", ranks=3, within=within)
    assert "No space left" in message
    assert [path.read_text() for path in Path("after").iterdir()] == ["earlier\n"]


def test_a_full_dev_shm_is_no_failure(xorcube):
    within = on_a_tmpfs("/dev/shm", "4k", 'echo full >/dev/shm/filler; "$@"')
    assert np.array_equal(xorcube.array("scan", X, ranks=2, within=within), np.cumsum(X))


def test_a_killed_job_leaves_no_partial_result(xorcube):
    size = 2**25
    np.lib.format.open_memmap("zeros.npy", "w+", "i1", (size,))
    Path("out.npy").write_text("earlier")
    with subprocess.Popen(xorcube.words("scan", "zeros.npy", "-o", "out.npy")) as job:
        while job.poll() is None and not any(Path().glob("*.partial")):
            time.sleep(0.001)
        job.kill()
    if any(Path().glob("*.partial")):
        assert Path("out.npy").read_text() == "earlier"
    else:  # The job won the race.
        assert np.load("out.npy", mmap_mode="r").shape == (size,)


def test_a_rank_that_fails_alone_ends_the_job(xorcube):
    rank_0 = [os.environ["MPIEXEC"], "-n", "1", *xorcube.words("reduce", X), ":", "-n", "1"]
    assert "srot" in xorcube.failure("srot", status=2, within=rank_0)


@pytest.mark.parametrize("words", [["sort", X], ["compact", X, "--keep", X > 5]])
def test_earlier_indices_outlive_a_result_that_cannot_be_written(xorcube, words):
    Path("indices.npy").write_text("earlier")
    assert "nowhere" in xorcube.failure(*words, "--indices", "indices.npy", "-o", "nowhere/out.npy")
    assert Path("indices.npy").read_text() == "earlier"
    assert not any(Path().glob("*.partial"))
