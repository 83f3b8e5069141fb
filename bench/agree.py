"""Checks random models and properties against Storm, both in fractions. Run it with bench/.venv/bin/python."""

import random
import tempfile
import warnings
from fractions import Fraction
from pathlib import Path

import kemeny as km
import stormpy

MODELS = 400
pick = random.choice


def condition(depth=1):
    atom = pick([f"{pick('xy')}{pick(['=', '!=', '<', '>='])}{pick(range(4))}", "b", "!b", "x+y<4", "mod(x,2)=0", "f"])
    return f"({atom} {pick(['&', '|', '=>'])} {condition(depth - 1)})" if depth and pick([0, 1]) else atom


def module(name, variable, others):
    def update():
        value = pick([f"min({variable}+1,3)", f"max({variable}-1,0)", "mod(x+y,4)", "(b ? 1 : 2)", str(pick(range(4)))])
        return f"({variable}'={value})" + pick(["", others.format(condition(0))])

    def command():
        first = pick(["1/3", "0.25", "p", "(x+1)/5"])
        return f"[{pick(['', '', 'go'])}] {condition()} -> {first} : {update()} + 1-{first} : {update()};"

    commands = " ".join([*(command() for _ in range(3)), f"[go] {condition()} -> true;"])
    return f"module {name} {variable} : [0..3] init {pick(range(4))}; {'b : bool;' * bool(others)} {commands} endmodule"


def model():
    modules = module("one", "x", " & (b'={})") + " " + module("two", "y", "")
    rewards = f"rewards {condition()} : x+1; [go] {condition()} : 2.5; [] true : y; endrewards"
    return f"dtmc const double p = 0.1; formula f = x>y; {modules} {rewards}"


def properties():
    a, b, steps = condition(), condition(), pick(range(1, 6))
    paths = [f"F {a}", f"G {a}", f"X {a}", f"{a} U {b}", f"{a} U<={steps} {b}", f"F P>0.5 [ X {a} ]"]
    rewards = [f"F {a}", f"C<={steps}", f"I={steps}", "S"]
    return [f"S=? [ {a} ]", *(f"P=? [ {path} ]" for path in paths), *(f"R=? [ {kind} ]" for kind in rewards)]


def main():
    warnings.simplefilter("ignore", km.Notice)
    compared = differing = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(MODELS):
            random.seed(seed)
            (path := Path(folder, "model.prism")).write_text(model())
            texts, program = properties(), stormpy.parse_prism_program(str(path))
            exact, floats = (km.check(path, property=texts, exact=exact).results for exact in (True, False))
            parsed = stormpy.parse_properties(";".join(texts), program)
            built = stormpy.build_model[stormpy.Rational](program, parsed)
            for text, one, ours, rounded in zip(texts, parsed, exact, floats, strict=True):
                # Storm pays no state reward in a deadlock, and we do.
                if text.startswith("R") and built.labeling.get_states("deadlock").get_number_of_set_bits():
                    continue
                theirs = Fraction(
                    str(stormpy.model_checking(built, one).get_value(built.initial_states[0])).replace("inf", "1e11")
                )
                # Storm's fractions stand for infinity by a large number.
                agrees = (
                    theirs >= 1e11
                    if ours.value == float("inf")
                    else abs(rounded.value - theirs) <= 1e-12 * theirs and ours.value == theirs
                )
                compared, differing = compared + 1, differing + (not agrees)
                if not agrees:
                    print(f"model {seed}, {text}: ours {ours.value} and {rounded.value}, Storm's {theirs}")
    print(f"{differing} of {compared} results differ")


if __name__ == "__main__":
    main()
