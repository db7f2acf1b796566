"""Runs the xorcube command, in a folder of its own for each test."""

import os
import subprocess

import numpy as np
import pytest


class Command:
    def words(self, *arguments, ranks=1):
        """The command line. An array among the arguments is saved and stands for its file."""
        words = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
        words.append(os.environ["XORCUBE"])
        for position, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                np.save(f"in{position}.npy", argument)
                argument = f"in{position}.npy"
            words.append(str(argument))
        return words

    def run(self, *arguments, ranks=1, within=(), stdout=subprocess.PIPE):
        return subprocess.run(
            [*within, *self.words(*arguments, ranks=ranks)],
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=60,
            check=False,
        )

    def text(self, *arguments, **how):
        result = self.run(*arguments, **how)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def array(self, *arguments, **how):
        assert self.text(*arguments, "-o", "out.npy", **how) == ""
        return np.load("out.npy")

    def failure(self, *arguments, status=1, **how):
        """The one message of a run that must fail."""
        result = self.run(*arguments, **how)
        assert result.returncode == status, result.stderr
        messages = [line for line in result.stderr.splitlines() if line.startswith("xorcube: ")]
        assert len(messages) == 1, result.stderr
        assert not result.stdout
        return messages[0]


@pytest.fixture
def xorcube(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Open MPI's mpirun otherwise lingers for two seconds after a failure.
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")
    return Command()
