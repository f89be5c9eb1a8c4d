import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from nsica import InputError
from nsica.files import FileInput, RateNeededError, load, tables

X = np.random.default_rng(0).normal(size=(40, 2)).round(4)
TIMES = np.arange(40) / 250


def lines(pattern, times=TIMES):
    rows = enumerate(zip(times, X, strict=True))
    return "".join(pattern.format(i=i, t=t, a=a, b=b) + "\n" for i, (t, (a, b)) in rows)


PLAIN = "time,Fz,left arm\n" + lines("{t},{a},{b}")


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "mesures d'été.csv"
        path.write_bytes(text.encode())
        return load(FileInput(paths=[path], **options))

    return read


SPELLINGS = {
    "plain": PLAIN,
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "time,Fz,left arm\n" + lines('"{t}","{a}","{b}"').replace(".", ","),
    "aligned": 'time  Fz  "left arm"\n' + lines("  {t:8} {a:9}  {b:9} "),
    "spaces after commas": PLAIN.replace(",", ", "),
    "trailing commas": PLAIN.replace("\n", ",\n"),
    "title": "Run 3, 5 March\nrate,250\n\n" + PLAIN + "\n,,\n",
    "commented header": "# logged today\n# " + PLAIN,
    "minus signs": PLAIN.replace("-", "−"),
    "time last": "Fz,left arm,t\n" + lines("{a},{b},{t}"),
    "milliseconds": "Time (ms),Fz,left arm\n" + lines("{t:.0f},{a},{b}", TIMES * 1000),
    "unix milliseconds": "timestamp,Fz,left arm\n"
    + lines("{t:.0f},{a},{b}", TIMES * 1000 + 1.7e12),
    "dates": "when,Fz,left arm\n" + lines("2024-03-05 10:00:{t:06.3f},{a},{b}"),
    "minutes and seconds": "clock,Fz,left arm\n" + lines("0:{t:06.3f},{a},{b}"),
    "counter": ",time,Fz,left arm\n" + lines("{i},{t},{a},{b}"),
    "labels": "state\ttime\tFz\tleft arm\n" + lines("trial 1\t{t}\t{a}\t{b}"),
    "empty column": "time,Fz,left arm,marker\n" + lines("{t},{a},{b},"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_is_spelt(read, spelling):
    recording = read(SPELLINGS[spelling])
    assert (recording.rate, recording.names) == (250, ("Fz", "left arm"))
    np.testing.assert_allclose(recording.samples, X, rtol=1e-15)


def test_a_row_of_units_joins_the_names_and_sets_the_time_unit(read):
    recording = read("time,a,b\nms,mV,-\n" + lines("{t:.0f},{a},{b}", TIMES * 1000))
    assert (recording.rate, recording.names) == (250, ("a (mV)", "b"))


@pytest.mark.parametrize(
    "text",
    [lines("{a} {b}"), lines("{i},{a},{b}"), "0,1\n" + lines("{a},{b}"), pd.DataFrame(X).to_csv()],
)
def test_with_no_time_column_the_rate_is_asked_for(read, text):
    with pytest.raises(RateNeededError, match="--rate"):
        read(text)
    recording = read(text, rate=100)
    assert (recording.rate, recording.names) == (100, ("x1", "x2"))
    np.testing.assert_array_equal(recording.samples, X)


def test_an_unnamed_time_column_is_no_sensor(read):
    recording = read(lines("{t} {a} {b}"))
    assert (recording.rate, recording.sensors) == (250, 2)


def test_a_temperature_named_t_is_a_sensor(read):
    assert read("T,p\n" + lines("{a},{b}"), rate=10).names == ("T", "p")


def test_rounded_times_give_the_exact_rate(read):
    rows = "".join(f"{i / 44100:.4f},{i % 7},{i % 5}\n" for i in range(20_000))
    assert read("time,a,b\n" + rows).rate == 44100


def test_a_gap_is_reported_and_leaves_the_rate_alone(read):
    recording = read("time,a,b\n" + lines("{t:.3f},{a},{b}", TIMES + 2 * (TIMES > 0.05)))
    assert recording.rate == 250
    assert "row 15" in recording.notes[-1]


@pytest.mark.parametrize("times", [TIMES * 1000, TIMES[::-1], 45_356.5 + TIMES / 400])
def test_times_of_doubtful_meaning_are_not_guessed(read, times):
    with pytest.raises(RateNeededError):
        read("time,a,b\n" + lines("{t},{a},{b}", times))


@pytest.mark.parametrize("cell", ["oops", "", "NaN", "inf", "#DIV/0!"])
@pytest.mark.parametrize(("row", "column"), [(0, 0), (0, 1), (25, 0), (39, 1)])
def test_a_bad_cell_is_named_by_row_and_column(read, monkeypatch, cell, row, column):
    monkeypatch.setattr(tables, "BLOCK_VALUES", 16)
    cells = X.astype(str).tolist()
    cells[row][column] = cell
    with pytest.raises(InputError, match=f"{cell}.* row {row + 4}, column {column + 1} "):
        read("A title\n\na,b\n" + "\n".join(map(",".join, cells)), rate=100)


def test_a_bad_cell_outside_the_choice_does_no_harm(read):
    text = PLAIN.replace(str(X[30, 1]), "oops")
    np.testing.assert_array_equal(read(text, channels=["Fz"]).samples, X[:, :1])
    np.testing.assert_array_equal(read(text, end=0.1).samples, X[:25])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n", "no rows of numbers"),
        (PLAIN + "0.16,1,2,3\n", "row 42"),
        (PLAIN + "0.16,1,2,3,4,5\n", "row 42"),
        (PLAIN + "Total,1,2\n", "'Total' at row 42"),
        ("a;b\n" + "1,234;987\n" * 9, "decimals or thousands"),
        (("0.5," * 300 + "\n") * 2, "transposed"),
        (("0.5," * 80 + "\n") * 300, "limit is 64"),
    ],
    ids=lambda value: value[-12:],
)
def test_an_unusable_table_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, rate=100)


def test_npy_keeps_values_and_field_names(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, (X * 1000).astype(np.int16))
    recording = load(FileInput(paths=[path], rate=50))
    np.testing.assert_array_equal(recording.samples, np.trunc(X * 1000))
    np.save(tmp_path / "named.npy", np.rec.fromarrays([TIMES, *X.T], names="t,p,q"))
    recording = load(FileInput(paths=[tmp_path / "named.npy"]))
    assert (recording.rate, recording.names) == (250, ("p", "q"))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}, {}]), "Python objects"),
        (X * 1j, "real numbers"),
        (np.zeros((2, 500)), "transposed"),
        (np.zeros((0, 2)), "empty"),
        (np.where(X[7, 1] == X, np.nan, X), "row 8, column 2"),
    ],
)
def test_an_unusable_array_is_refused_with_its_cause(tmp_path, array, cause):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(InputError, match=cause):
        load(FileInput(paths=[tmp_path / "x.npy"], rate=50))


@pytest.mark.parametrize(
    "variables",
    [
        {"x": X, "S": -X, "Fs": 250, "labels": ["p", "q"]},
        {"EEG": {"data": X.T, "srate": 250.0, "names": np.array(["p", "q"], object)}},
        {"p": X[:, 0], "q": X[:, 1], "t": TIMES, "gain": 3},
    ],
)
def test_mat_gives_its_matrix_rate_and_names(tmp_path, variables):
    savemat(tmp_path / "x.mat", variables)
    recording = load(FileInput(paths=[tmp_path / "x.mat"]))
    assert (recording.rate, recording.names) == (250, ("p", "q"))
    np.testing.assert_array_equal(recording.samples, X)


def test_mat_with_two_likely_matrices_is_not_guessed(tmp_path):
    savemat(tmp_path / "x.mat", {"before": X, "after": X})
    with pytest.raises(InputError, match="before, after"):
        load(FileInput(paths=[tmp_path / "x.mat"], rate=250))


def test_excels_other_encodings_load_or_are_named(tmp_path):
    path = tmp_path / "excel.txt"
    text = PLAIN.replace("Fz", "T (°C)")
    path.write_text(text, "cp1252")
    recording = load(FileInput(paths=[path]))
    np.testing.assert_array_equal(recording.samples, X)
    assert "not in UTF-8" in recording.notes[0]
    path.write_text(text.replace("time", "time (µs)"), "cp1252")
    with pytest.raises(RateNeededError, match="not in UTF-8"):
        load(FileInput(paths=[path]))
    path.write_text(text, "utf-16")
    with pytest.raises(InputError, match="UTF-16"):
        load(FileInput(paths=[path]))
