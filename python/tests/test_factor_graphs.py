"""Factor graphs from files, tables and the command line."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import kemeny as km
import pandas as pd
import pytest

LAWN = Path(__file__).parents[2] / "examples" / "lawn.csv"


def command(*words):
    line = [sys.executable, "-m", "kemeny", *map(str, words), "--json"]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)


def means(found):
    assert all(value.standard_error == 0 for variable in found.marginals for value in variable)
    return [value.mean for variable in found.marginals for value in variable]


@pytest.mark.parametrize("law", [LAWN, pd.read_csv(LAWN), pd.read_csv(LAWN).to_dict("list")])
def test_a_joint_law_is_a_factor_graph(law):
    found = km.sample.factor_graph(law, evidence={"lawn": "wet"})
    assert means(found) == pytest.approx([22 / 54, 32 / 54, 14 / 54, 40 / 54, 0, 1], rel=1e-14)
    assert json.loads(found.to_json())["variables"][0] == {"name": "season", "values": ["summer", "winter"]}
    assert 10 ** km.count.factor_graph(law, evidence={"lawn": "wet"}).log10_count.mean == pytest.approx(0.54)


def test_numbers_are_values_in_rising_order():
    assert means(km.sample.factor_graph({"count": [1, 3], "die": [10, 9]})) == [0.75, 0.25]


@pytest.mark.parametrize(
    ("law", "evidence", "reason"),
    [
        ({"a": [0, 1], "b": [1, 2]}, None, "probability or weight"),
        ({"weight": [60, 70], "p": [0.5, 0.5]}, None, "rename"),
        ({"a": [0, 0], "weight": [1, 2]}, None, "line 2 too"),
        ({"a": [0, 1], "weight": [1, -2]}, None, "negative"),
        ({"a": [0, 1], "weight": [1]}, None, "same length"),
        ({"a": [0, None], "b": [0, 1], "weight": [1, 2]}, None, "no value of"),
        ({"a": [0, 1], "weight": [1, 2]}, {"b": 0}, "no variable"),
        ({"a": [0, 1], "weight": [1, 2]}, {"a": 2}, "no value"),
        ({"a": [0, 1], "weight": [1, 0]}, {"a": 1}, "no state is possible"),
        ([([0], [1, Fraction(1, 10**400)])], None, "too small"),
    ],
)
def test_a_faulty_law_is_refused(law, evidence, reason):
    with pytest.raises(km.InputError, match=reason):
        km.sample.factor_graph(law, evidence=evidence)


def test_uai_weights_may_lie_beyond_doubles(tmp_path):
    path = tmp_path / "model.uai"
    path.write_text("MARKOV 2 2 2 2 1 0 1 1 2 1e-400 3e-400 2 1e500 1e500")
    assert means(km.sample.factor_graph(path)) == pytest.approx([0.25, 0.75, 0.5, 0.5], rel=1e-14)
    assert km.count.factor_graph(path, evidence={1: 0}).log10_count.mean == pytest.approx(100 + math.log10(4))


def test_the_command_line_has_tables_and_potts():
    found = command("sample", "factor-graph", LAWN, "--given", "lawn=wet", "--given", "season=summer")
    assert found["moves"] == "exact" and found["marginals"][1][1]["mean"] == pytest.approx(10 / 22)
    # The sites of a path are a Markov chain, whose every step has the same total weight.
    count = command("count", "potts", "--grid", "1x5", "--colours", 3, "--coupling", -0.5)["log10_count"]["mean"]
    assert count == pytest.approx(math.log10(3 * (2 + math.exp(-0.5)) ** 4))
    assert km.count.potts((1, 5), colours=3, coupling=-0.5).log10_count.mean == count
    alone = command("sample", "potts", "--grid", "1x1", "--coupling", 1, "--field", -1)
    assert alone["marginals"][0][0]["mean"] == pytest.approx(1 / (1 + math.e))
