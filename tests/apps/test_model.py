"""explain and predict, which need no ranks."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

TEXTBOOK = ("--tau", 1023, "--gamma", 0.125)


def test_predict_gives_the_textbook_sum(xorcube):
    text = xorcube.text(
        "predict", "sum", "--elements", 2**20, *TEXTBOOK, "--network", "hypercube", "--plot", "p.svg"
    )
    assert re.search(rf"^16 +{2**16 + 1024 * 4} s .* {1024 * 16 * 4}$", text, re.MULTILINE)
    assert re.search(r"^1048576 +20481 s ", text, re.MULTILINE)
    assert "Minimum time: p = 512," in text
    assert "hold 50%: p = 128," in text
    assert "cost-optimal" in "".join(ElementTree.parse("p.svg").getroot().itertext())


@pytest.mark.parametrize(
    "tau, mu, winner", [(1e-3, 1e-12, "recursive-doubling"), (1e-9, 1e-6, "halving-doubling")]
)
def test_explain_follows_the_profile(xorcube, tau, mu, winner):
    line = {"tau": tau, "mu": mu}
    link = {"class": "numa", "transport": "mpi", **line, "segments": [{"from_bytes": 0, **line}]}
    Path("p.json").write_text(json.dumps({"format": 1, "links": [link]}))
    call = ("explain", "allreduce", "--ranks", 8, "--bytes", "1e5", "--profile", "p.json")
    text = xorcube.text(*call, "--plot", "a.svg", ranks=2)
    assert text.count(f"The winner is {winner}.") == 1
    assert "round 3" in "".join(ElementTree.parse("a.svg").getroot().itertext())


def test_explain_routes_over_a_mesh_and_draws_it(xorcube):
    call = "explain shift --by -9 --ranks 64 --bytes 1 --tau 1 --mu 100 --network mesh"
    text = xorcube.text(*call.split(), "--algorithm", "direct", "--plot", "m.svg")
    assert re.search(r"each way, 13 hops, 2 to a link +network +213 s", text)
    drawn = "".join(ElementTree.parse("m.svg").getroot().itertext())
    assert "8 × 8 mesh" in drawn and "dilation 1" in drawn


@pytest.mark.parametrize(
    "words, cause",
    [
        ("explain sum --ranks 4 --bytes 8", "choose from barrier"),
        ("explain scan --bytes 8", "--ranks"),
        ("explain scan --ranks 2.5 --bytes 8", "whole number"),
        ("explain scan --ranks 4 --bytes -1", "--bytes"),
        ("explain scan --ranks 6 --bytes 8 --network hypercube", "power of two"),
        ("explain scan --ranks 6 --bytes 8 --network ccc", "power of two"),
        ("explain scan --ranks 8 --bytes 8 --by 2", "only for shift"),
        ("predict sum --elements 9 --network ring --ranks-per-node 2", "single ranks"),
        ("predict sum --elements 9 --network star", "choose from complete"),
        ("predict sum --elements 9 --tau nan", "--tau"),
        ("predict sum --elements 9 --efficiency 50", "between 0 and 1"),
    ],
)
def test_wrong_usage(xorcube, words, cause):
    assert cause in xorcube.failure(*words.split(), status=2)


def test_a_damaged_profile_is_named(xorcube):
    Path("p.json").write_text('{"format": 2, "links": []}')
    message = xorcube.failure("predict", "sum", "--elements", 9, "--profile", "p.json")
    assert "p.json" in message and "format" in message
