import csv
import os

import numpy as np
import pytest

from nsica import InputError, plugins
from nsica.explore.experiment import Experiment
from nsica.explore.measures import measure
from nsica.explore.sweep import Axis, Sweep
from nsica.explore.workers import Workers
from nsica.scenes import PRESETS
from nsica.scenes.editing import change

EXPERIMENT = Experiment(input=change(PRESETS["voices"], seconds=1), method="fastica")


class CancelError(Exception):
    pass


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as pool:
        yield pool


def test_axes_are_spaced_as_their_settings_ask():
    assert Axis.spanning(EXPERIMENT, "frame_seconds", 0.1, 10, 3).values == (0.1, 1, 10)
    assert Axis.spanning(EXPERIMENT, "scene.snr", 0, 40, 3).values == (0, 20, 40)
    assert Axis.spanning(EXPERIMENT, "n_sources", 1, 2, 5).values == (1, 2)
    assert Axis.spanning(EXPERIMENT.with_method("nb-ica"), "wishart").values == (False, True)
    in_room = Experiment(input=PRESETS["room"], method="fastica")
    assert in_room.with_values({"room.spacing": 0.2}).input.room.spacing == 0.2


@pytest.mark.parametrize(
    ("axes", "seeds", "named"),
    [
        ([Axis("scene.nsr", [1])], 1, "scene.nsr"),
        ([Axis("room.spacing", [0.1])], 1, "room.spacing"),
        ([Axis("scene.snr", [10, 999])], 1, "snr"),
        ([Axis("seed", [1]), Axis("seed", [2])], 1, "different"),
        ([Axis("seed", [1])], 10**9, "10000"),
    ],
)
def test_a_bad_sweep_is_refused_before_it_runs(axes, seeds, named):
    with pytest.raises(InputError, match=named):
        Sweep(EXPERIMENT, axes, seeds)


def test_each_point_equals_its_own_experiment_and_a_failure_costs_only_itself(workers, tmp_path):
    sweep = Sweep(EXPERIMENT, [Axis("scene.snr", [0, 40]), Axis("n_sources", [2, 3])], seeds=2)
    arrived = []
    sweep.run(workers, on_trial=lambda point, trial: arrived.append(point.position))
    assert sorted(arrived) == sorted(sweep.points)

    direct = measure(sweep.points[1, 0, 1].experiment.start().finish())
    assert sweep.grid("sir")[1, 0, 1] == pytest.approx(direct.sir)
    mean, spread = sweep.summary("sir")
    assert mean[1, 0] > mean[0, 0] + 10
    assert spread[1, 0] > 0
    assert np.isnan(mean[:, 1]).all()
    assert "cannot find 3 sources" in sweep.trials[0, 1, 0].error

    sweep.save_csv(tmp_path / "sweep.csv")
    with (tmp_path / "sweep.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 8
    assert (rows[5]["scene.snr"], rows[5]["n_sources"], rows[5]["seed_offset"]) == ("40", "2", "1")
    assert float(rows[5]["sir"]) == pytest.approx(direct.sir)


def test_a_cancelled_sweep_keeps_its_results_and_resumes(workers):
    def cancel_after_the_first(share):
        if share:
            raise CancelError

    sweep = Sweep(EXPERIMENT, [Axis("scene.snr", range(30))])
    with pytest.raises(CancelError):
        sweep.run(workers, cancel_after_the_first)
    early = dict(sweep.trials)
    assert 0 < len(early) < 30
    sweep.run(workers)
    assert np.isfinite(sweep.grid("sir")).all()
    assert all(sweep.trials[at] is trial for at, trial in early.items())


def test_workers_load_plugins_and_their_death_is_survived(tmp_path, monkeypatch):
    fuse, plugin = tmp_path / "fuse", tmp_path / "plugin.py"
    plugin.write_text(
        "import os, pathlib\n"
        f"if os.getpid() != {os.getpid()} and pathlib.Path({str(fuse)!r}).exists():\n"
        "    os._exit(1)\n"
    )
    monkeypatch.setattr(plugins, "_loaded", {})
    plugins.load_plugin(plugin)
    sweep = Sweep(EXPERIMENT, [Axis("scene.snr", [40])])
    with Workers(1) as pool:
        fuse.touch()
        with pytest.raises(InputError, match="ended early"):
            sweep.run(pool)
        fuse.unlink()
        assert sweep.run(pool).grid("sir")[0, 0] > 15
