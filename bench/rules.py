"""PRISM models, parsing and building included. MODELS names a folder of the PRISM benchmark suite's files."""

import os
import warnings
from pathlib import Path

import kemeny as km
import stormpy
from job import Job

FOLDER = Path(os.environ.get("MODELS", Path(__file__).parents[2] / "shared/data/prism"))
warnings.simplefilter("ignore", km.Notice)


def by_storm(path, properties, constants=""):
    """Each property's greatest value in an initial state."""
    program = stormpy.parse_prism_program(path)
    program, parsed = stormpy.instantiate_constants(program, constants, stormpy.parse_properties(properties, program))
    model = stormpy.build_model(program, parsed)
    return [max(map(stormpy.model_checking(model, one).get_value, model.initial_states)) for one in parsed]


def race(name, properties, **constants):
    if not (path := FOLDER / name).exists():
        return None

    def ours():
        return [getattr(r.value, "max", r.value) for r in km.check(path, property=properties, set=constants).results]

    return Job("Storm", 3, ours, lambda: by_storm(path, properties, ",".join(f"{k}={v}" for k, v in constants.items())))


JOBS = {
    "PRISM, crowds (5, 20)": lambda: race("crowds.prism", "P=? [ F observe0>1 ]", TotalRuns=5, CrowdSize=20),
    "PRISM, nand (40, 1)": lambda: race("nand.prism", "P=? [ F s=4 & z/N<0.1 ]", N=40, K=1),
    "PRISM, egl (5, 8)": lambda: race("egl.prism", 'P=? [ F !"knowA" & "knowB" ]', N=5, L=8),
    "PRISM, herman 15": lambda: race("herman.15.prism", 'R=? [ F "stable" ]'),
}
