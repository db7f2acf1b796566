"""Preloads the library into programs that know nothing of it."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
PRELOADED = ["env", f"LD_PRELOAD={os.environ['PRELOAD']}", "XORCUBE_REPORT=1"]
NINE = "Allgather Allreduce Alltoall Barrier Bcast Exscan Reduce Reduce_scatter_block Scan".split()
BINDINGS = {"mpif.h": "-fallow-argument-mismatch", "use mpi": "-DMODULE", "mpi_f08": "-DF08"}


def run(*words):
    # Open MPI's mpirun otherwise lingers for two seconds after a failure.
    environment = {**os.environ, "OMPI_MCA_odls_base_sigkill_timeout": "0"}
    return subprocess.run(
        [str(word) for word in words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        env=environment,
    )


def launch(*parts):
    """Each part is a number of ranks and their command."""
    words = [word for ranks, command in parts for word in (":", "-n", ranks, *command)]
    return run(os.environ["MPIEXEC"], *words[1:])


def tally(result):
    """The report of a job that must succeed, as {(call, outcome): calls}."""
    assert result.returncode == 0, result.stdout + result.stderr
    rows = re.findall(r"^  MPI_(\w+) +(\d+)  (.+)$", result.stderr, re.MULTILINE)
    return {(call, outcome): int(calls) for call, calls, outcome in rows}


def all_taken(ranks):
    return {(call, "taken"): ranks for call in NINE} | {("Bcast", "passed on: no data"): ranks}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    made = {}

    def compile_once(compiler, *arguments):
        key = (compiler, *arguments)
        if key not in made:
            path = shutil.which(compiler, path=os.environ["MPI_BIN"]) or shutil.which(compiler)
            if path is None or run(path, "--version").returncode != 0:
                pytest.skip(f"there is no {compiler}")
            output = folder / f"made{len(made)}"
            result = run(path, *arguments, "-o", output)
            assert result.returncode == 0, result.stderr
            made[key] = output
        return made[key]

    return compile_once


@pytest.fixture(scope="module")
def program(build):
    def command_for(language):
        if language == "C":
            return [build("mpicc", PROGRAMS / "collectives.c")]
        if language in BINDINGS:
            return [build("mpifort", BINDINGS[language], PROGRAMS / "collectives.F90")]
        if importlib.util.find_spec("mpi4py") is None:
            pytest.skip("there is no mpi4py")
        return [sys.executable, "-m", "mpi4py", PROGRAMS / "collectives.py"]

    return command_for


@pytest.mark.parametrize("language", ["C", *BINDINGS, "Python"])
def test_every_call_of_an_unchanged_program_is_taken(program, language):
    assert tally(launch((3, PRELOADED + program(language)))) == all_taken(3)


def test_ranks_may_mix_the_languages(program):
    parts = [(1, PRELOADED + program(language)) for language in [*BINDINGS, "C", "Python"]]
    assert tally(launch(*parts)) == all_taken(5)


def test_the_report_names_the_algorithms_and_is_off_unless_asked_for(program):
    assert re.search(r"allreduce +[a-z-]+ +1 +8 ", launch((2, PRELOADED + program("C"))).stderr)
    silent = launch((2, PRELOADED[:2] + program("C")))
    assert (silent.returncode, silent.stdout, silent.stderr) == (0, "", "")


def test_a_program_that_links_xorcube_keeps_its_own_calls(tmp_path):
    if "XORCUBE" not in os.environ:
        pytest.skip("the command is not built")
    profile = tmp_path / "profile.json"
    result = launch((2, [*PRELOADED, os.environ["XORCUBE"], "calibrate", "-o", profile]))
    assert "xorcube preload" in result.stderr
    assert tally(result) == {}


def test_pending_sends_move_while_ranks_only_reduce(build):
    result = launch((2, [*PRELOADED[:2], build("mpicc", PROGRAMS / "pending.c")]))
    assert (result.returncode, result.stdout) == (0, "all arrived\n")


def test_a_process_that_never_starts_mpi_is_left_alone():
    result = run(*PRELOADED, "sh", "-c", "echo fine | cat")
    assert (result.returncode, result.stdout, result.stderr) == (0, "fine\n", "")


def test_another_mpi_library_is_refused_by_name(build, tmp_path):
    (tmp_path / "other.c").write_text(
        "int MPI_Init(int* c, char*** v) { return 0; }\n"
        "int PMPI_Get_library_version(char* text, int* length) { return 0; }\n"
    )
    (tmp_path / "main.c").write_text(
        "int MPI_Init(int*, char***);\n"
        "int main(int c, char** v) { return c > 1 ? MPI_Init(&c, &v) : 0; }\n"
    )
    library = build("cc", "-shared", "-fPIC", tmp_path / "other.c")
    foreign = build("cc", tmp_path / "main.c", library)
    assert run(*PRELOADED, foreign).returncode == 0
    result = run(*PRELOADED, foreign, "start")
    assert result.returncode == 1
    assert "was built for the MPI library" in result.stderr
    assert f"this program uses {library}" in result.stderr


def test_a_rank_without_the_preload_ends_the_job(program):
    result = launch((2, [*PRELOADED, "XORCUBE_TIMEOUT=0.3", *program("C")]), (1, program("C")))
    assert result.returncode != 0
    assert "not every rank has started libxorcube_mpi.so" in result.stderr


def test_a_wrong_setting_ends_the_job_with_one_message(program):
    result = launch((3, [*PRELOADED, "XORCUBE_PROFILE=/no/such/profile", *program("C")]))
    assert result.returncode != 0
    assert result.stderr.count("/no/such/profile") == 1


def test_all_is_passed_on_if_one_rank_accepts_gpu_memory(build, program, tmp_path):
    (tmp_path / "gpu.c").write_text("int MPIX_Query_cuda_support(void) { return 1; }\n")
    with_gpu = build("mpicc", "-rdynamic", PROGRAMS / "collectives.c", tmp_path / "gpu.c")
    outcomes = tally(launch((2, PRELOADED + program("C")), (1, [*PRELOADED, with_gpu])))
    assert {outcome for _, outcome in outcomes} == {"passed on: the MPI library accepts GPU memory"}


def test_a_communicator_with_spawned_ranks_is_passed_on(build):
    spawner = build("mpicc", PROGRAMS / "spawn.c")
    result = launch((2, [*PRELOADED, spawner]))
    assert tally(result) == {("Allreduce", "passed on: ranks from outside MPI_COMM_WORLD"): 2}
    assert result.stdout == "3\n"
