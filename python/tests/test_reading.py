"""One log, however it is written or held, gives the same counts or a refusal."""

import bz2
import gzip
import lzma
import warnings
import zipfile
from collections import Counter, namedtuple
from datetime import datetime, timedelta
from itertools import pairwise

import dask
import dask.dataframe as dd
import kemeny as km
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

pytestmark = pytest.mark.filterwarnings("ignore::kemeny.Notice")

DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y/%m/%d", "%m/%d/%y", "%d-%b-%y", "%Y%m%d"]
MONTHS = ["%Y-%m", "%Y/%m", "%m/%Y", "%m.%Y", "%b %Y", "%Y%m"]
CLOCKS = [" %H:%M:%S", "T%H:%M:%S+01:00", " %I:%M:%S %p"]


def steps(fit):
    return {(a, b): count for a, row in fit.counts.to_pandas().iterrows() for b, count in row.items() if count}


def random_log(random):
    """A log in order, the spellings that keep its times whole, and its true counts."""
    kind = random.choice(["days", "months", "events"])
    start = datetime(int(random.choice([1966, 1998, 2023])), int(random.integers(1, 13)), 1)
    rows, truth = [], Counter()
    for subject in range(random.integers(1, 7)):
        length = random.integers(4, 45)
        if kind == "events":
            seconds = np.cumsum(random.integers(1, 200_000, length))
            times = [start + timedelta(seconds=int(second)) for second in seconds]
        else:
            times = pd.date_range(start, periods=length, freq="D" if kind == "days" else "MS")
        states = random.choice(["low", "mid", "high", None], length, p=[0.4, 0.3, 0.27, 0.03])
        rows += [(f"s{subject}", time, state) for time, state in zip(times, states, strict=True)]
        truth.update(pair for pair in pairwise(states) if None not in pair)
    spellings = {
        "days": DAYS,
        "months": DAYS + MONTHS,
        "events": [day + clock for day in DAYS[:-1] for clock in CLOCKS],
    }
    return pd.DataFrame(rows, columns=["id", "time", "state"]), spellings[kind], dict(truth)


def reordered(log, random):
    by_time = log.sort_values("time", kind="stable")
    return [log, by_time, by_time[::-1], log.sample(frac=1, random_state=random)][random.integers(4)]


def as_text(log, random, path):
    options = {"sep": random.choice([",", ";", "\t", "|"]), "na_rep": random.choice(["", "NA", "#N/A"])}
    text = log.to_csv(index=random.random() < 0.3, quoting=int(random.integers(2)), **options)
    text = random.choice(["", "Monthly report\n\n", "# exported\n"]) + text + random.choice(["", "\nSource: our own\n"])
    data = text.replace("\n", random.choice(["\n", "\r\n"])).encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))
    if random.random() < 0.1:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("log.csv", data)
    else:
        path.write_bytes([bytes, bytes, gzip.compress, bz2.compress, lzma.compress][random.integers(5)](data))
    return path


def as_parquet(log, random, path):
    if random.random() < 0.5:
        log.to_parquet(path, compression=random.choice(["snappy", "brotli", "zstd"]))
        return path
    path.mkdir()
    cuts = [0, *sorted(random.integers(len(log), size=11)), len(log)]
    for number, (first, last) in enumerate(pairwise([0, *cuts])):
        log[first:last].to_parquet(path / f"part.{number}.parquet")
    (path / "_SUCCESS").touch()
    return path


HOLDERS = [
    as_text,
    as_text,
    as_text,
    as_parquet,
    lambda log, *_: log,
    lambda log, *_: log.set_index(list(log.columns[:2])),
    lambda log, *_: pl.from_pandas(log).lazy(),
    lambda log, *_: pa.Table.from_pandas(log),
    lambda log, *_: log.to_dict("records"),
    lambda log, *_: log.to_dict("list"),
    lambda log, random, _: dd.from_pandas(log.reset_index(drop=True), npartitions=int(random.integers(1, 5))),
]


def test_every_way_of_writing_a_log_gives_its_counts_or_a_refusal(tmp_path):
    answers = 0
    for seed in range(330):
        random = np.random.default_rng(seed)
        log, spellings, truth = random_log(random)
        written = reordered(log, random)
        spelling = str(random.choice(spellings))
        if random.random() < 0.8:
            written = written.assign(time=written.time.dt.strftime(spelling))
        if random.random() < 0.3:
            written = written.assign(amount=random.random(len(log)).round(2))
        id_name = random.choice(["id", "ID", "id", "loan"])
        written = written.rename(columns={"id": id_name, "time": random.choice(["time", "Date"]), "state": "State"})
        with dask.config.set(scheduler="synchronous"):
            data = HOLDERS[seed % len(HOLDERS)](written, random, tmp_path / str(seed))
            try:
                found = steps(km.fit(data))
            except km.InputError as error:
                is_id_unnamed = id_name == "loan" and "id='loan'" in str(error)
                assert is_id_unnamed or "date_format=" in str(error), seed
                options = {"id": id_name} | ({} if written.iloc[:, 1].dtype.kind == "M" else {"date_format": spelling})
                found = steps(km.fit(data, **options))
            else:
                answers += 1
        assert found == truth, seed
    assert answers > 200


def test_other_layouts_give_the_same_counts():
    for seed in range(30):
        log, _, truth = random_log(np.random.default_rng(seed))
        by_id = {id: list(own.state) for id, own in log.groupby("id")}
        wide = log.assign(wave="w" + log.groupby("id").cumcount().astype(str)).pivot(
            index="id", columns="wave", values="state"
        )
        listed = pd.DataFrame([(*pair, count) for pair, count in truth.items()], columns=["from", "to", "count"])
        for data, options in [
            (by_id, {}),
            (wide, {"columns": None, "wide": True}),
            (listed, {"counts": True}),
            (truth, {"counts": True}),
            (listed.pivot(index="from", columns="to", values="count"), {"counts": True}),
            (pl.from_pandas(listed).pivot("to", index="from"), {"counts": True}),
        ]:
            assert steps(km.fit(data, **options)) == truth, seed


DAY_FIRST = pd.DataFrame(
    {
        "User ID": np.tile([1, 2, 3], 20),
        "When": np.repeat(pd.date_range("2024-01-01", periods=20).strftime("%d/%m/%Y"), 3),
        "state": np.random.default_rng(1).choice(["rain", "sun"], 60),
    }
).query("not (`User ID` == 1 and When > '10')")


def test_dask_reads_as_pandas_does():
    def outcome(frame):
        try:
            return km.fit(frame, id="user_id", time="when", seed=1).to_json()
        except km.InputError as error:
            return str(error).removeprefix("the frame: ")

    slip = DAY_FIRST.assign(state=DAY_FIRST.state.where(DAY_FIRST["User ID"] != 3, DAY_FIRST.state.str.upper()))
    filters = list(warnings.filters)
    assert outcome(dd.from_pandas(DAY_FIRST, npartitions=5)) == outcome(DAY_FIRST)
    levels = dd.from_delayed([dask.delayed(DAY_FIRST.set_index(["User ID", "When"])[at::2]) for at in (0, 1)])
    assert steps(km.fit(levels, id="user_id", time="when")) == steps(km.fit(DAY_FIRST, id="user_id", time="when"))
    assert "dates with the day first" in outcome(DAY_FIRST)
    assert "looks like a slip" in outcome(dd.from_pandas(slip, npartitions=5))
    assert [own for own in warnings.filters if own[2] is km.Notice] == [own for own in filters if own[2] is km.Notice]


def test_the_account_is_in_the_result_and_its_report(tmp_path):
    fit = km.fit(DAY_FIRST.assign(extra=[[1], {}] * 24 + [None]), id=1, time="When")
    assert fit.read.rows == 49 and fit.read.columns.id == ["User ID"] and fit.read.columns.unused == ["extra"]
    fit.report(tmp_path / "fit.html")
    assert str(fit).startswith("Read 49 rows") and "Read 49 rows" in (tmp_path / "fit.html").read_text()


@pytest.mark.parametrize(
    ("states", "labels"),
    [
        (pd.Series([True, False, True]), [True, False]),
        (pd.Series([b"up", b"down", b"up"]), ["up", "down"]),
        (pd.cut(pd.Series([3, 1, 3]), [0, 2, 4]), [pd.Interval(0, 2), pd.Interval(2, 4)]),
        (pd.Series([(1, "a"), (2, "b"), (1, "a")]), [(1, "a"), (2, "b")]),
    ],
)
def test_a_frames_labels_keep_their_kind(states, labels):
    fit = km.fit(pd.DataFrame({"state": states}))
    assert fit.states == labels and fit.counts[labels[0], labels[1]] == 1


def test_plain_containers():
    Event = namedtuple("Event", "id state")
    assert steps(km.fit([Event(1, "a"), Event(2, "b"), Event(1, "b"), Event(2, "a")])) == {("a", "b"): 1, ("b", "a"): 1}
    assert steps(km.fit(pd.Series(list("abba"), pd.Index([1, 1, 2, 2], name="id")))) == {("a", "b"): 1, ("b", "a"): 1}
    pairs = pd.DataFrame({"from": list("aab"), "to": list("bba")})
    assert steps(km.fit(pairs.value_counts(), counts=True)) == {("a", "b"): 2, ("b", "a"): 1}
    assert steps(km.fit(["a", "b", pd.NaT, "b"])) == {("a", "b"): 1}
    assert steps(km.fit(scipy.sparse.csr_array([[0, 3], [1, 2]]), counts=True)) == {(0, 1): 3, (1, 0): 1, (1, 1): 2}
    assert steps(km.fit({"id": 1, "state": state} for state in "ab")) == {("a", "b"): 1}
    assert km.fit(np.array([1, 2, np.nan, 1, -9999, 2]), missing=[-9999]).states == [1, 2]
    with pytest.raises(km.InputError, match="may be columns"):
        km.fit({"user": [1, 1, 2], "weather": ["dry", "wet", "dry"]})
    with pytest.raises(km.InputError, match="missing='NA,-9999'"):
        km.fit(np.array([0.0, 2.5, -9999, 1]), cut=1)


def test_times_in_an_index_or_as_durations():
    newest_first = pd.Series(list("cba"), pd.date_range("2024-01-01", periods=3)[::-1])
    durations = pd.DataFrame({"time": pd.to_timedelta([36, 12, 24], unit="h"), "state": list("cab")})
    assert steps(km.fit(newest_first)) == steps(km.fit(durations)) == {("a", "b"): 1, ("b", "c"): 1}
    assert km.fit(durations).step == "43200s"


def test_frames_of_chains_go_by_their_labels(tmp_path):
    edges = pl.DataFrame({"from": [1, 1, 2, 3], "to": [2, 3, 3, 1], "p": [0.25, 0.75, 1, 1]})
    chain = km.Chain(edges)
    edges.write_parquet(tmp_path / "chain.parquet")
    assert km.read(tmp_path / "chain.parquet") == km.Chain(edges.lazy()) == chain
    assert km.Chain(edges.pivot("to", index="from")) == chain
    assert km.Chain(edges.to_pandas().pivot(index="from", columns="to", values="p")) == chain
    not_square = pd.DataFrame({"grade": [1, 2, 3], "1": [1, 0, 1], "2": [1, 1, 0]})
    assert km.Chain(not_square, normalize=True).matrix[3, 1] == 1


def test_prices_are_taken_in_the_order_of_their_dates():
    oldest_first = pd.Series([100.0, 97, 115, 108, 120], pd.date_range("2024-03-04", periods=5))
    expected = km.price(history=list(oldest_first), steps=4, strike=120)
    for history in [oldest_first[::-1], oldest_first[::-1].rename("Close").reset_index()]:
        found = km.price(history=history, steps=4, strike=120)
        assert (found.spot, found.call) == (120, expected.call)
