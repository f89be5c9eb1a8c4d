"""Run methods side by side, hear what each gave, and write the report."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from nsica.aliases import Progress
from nsica.compare.claims import verdicts
from nsica.compare.comparison import Attempt, Comparison, paper_mixtures
from nsica.display.sound import Sound
from nsica.errors import InputError
from nsica.methods import REGISTRY
from nsica_gui.asking import ask_for_path
from nsica_gui.combo_box import ComboBox
from nsica_gui.explore.comparison_table import ComparisonTable
from nsica_gui.explore.experiments import current_experiment, show_run
from nsica_gui.explore.runner import Runner
from nsica_gui.icons import icon
from nsica_gui.theme import appearance, theme
from nsica_gui.widgets import Scroller, column, label, named, push_button, row, tooltip
from nsica_gui.window import Window

HINT = "Tick the methods to compare. Batch methods see the whole recording before they answer."
PLAYERS_IN_A_ROW = 4


class ComparisonView(Scroller):
    def __init__(self, window: Window) -> None:
        page = QWidget()
        super().__init__(page, columns=60)
        self._window, self._listening = window, window.listening
        self.comparison: Comparison | None = None
        self._drawn = 0
        self._heard: tuple[int, str] | None = None  # the track, and its name in the player
        self.inputs = ComboBox("What to compare on")
        self.inputs.addItems(["The current input", "Six paper mixtures"])
        self.inputs.setToolTip(
            tooltip(
                "On the current input, the current method keeps your settings. On the six "
                "mixtures of the paper's kind, every method has its defaults."
            )
        )
        self.runner = Runner(window, "Compare", self._start)
        self.table = ComparisonTable()
        self.caption = label(HINT, "muted", wrap=True)
        self.mixture = ComboBox("Mixture")
        self.players: list[QToolButton] = []
        self._player_grid = QGridLayout(players := QWidget())
        self._player_grid.setContentsMargins(0, 0, 0, 0)
        self._player_grid.setSpacing(0)
        self._player_grid.setColumnStretch(PLAYERS_IN_A_ROW, 1)
        self.open_run = push_button("Open this run", self._open)
        self.writer = Runner(window, "Write report…", self._write)
        self.writer.button.setProperty("role", "")
        layout = column(
            page,
            row(self.inputs, self.runner, stretched=self.runner),
            self.table,
            self.caption,
            row(self.mixture, players, stretched=players),
            row(self.open_run, self.writer, stretched=self.writer),
            spacing=6,
        )
        layout.setStretchFactor(self.table, 1)

        self.runner.ticked.connect(self._draw_news)
        self.runner.changed.connect(self._draw)
        self.writer.succeeded.connect(self._on_written)
        self.table.currentItemChanged.connect(self._on_chosen)
        self.table.header().sectionResized.connect(self._fit_table)
        self.table.itemActivated.connect(self._open)
        self.mixture.activated.connect(self._on_chosen)
        self._listening.changed.connect(self._show_players)
        appearance().changed.connect(self._draw)
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_table()

    def _fit_table(self) -> None:
        bar = self.table.verticalScrollBar().sizeHint().width()
        self._window.docks["comparison"].widen(lambda: self.table.header().length() + bar + 24)

    @property
    def attempt(self) -> Attempt | None:
        """Of the chosen method, on the chosen mixture."""
        attempts = self.comparison.attempts if self.comparison else {}
        return attempts.get((str(self.table.chosen), self.mixture.currentIndex()))

    def _start(self) -> None:
        methods, last = self.table.ticked, self.comparison
        if self.inputs.currentIndex():
            comparison = Comparison(paper_mixtures(), methods)
        else:
            now = current_experiment(self._window)
            settings = {method: now.with_method(method).settings for method in methods}
            comparison = Comparison([now.input], methods, settings)
        if last is not None:
            comparison.take_over(last)
        self.comparison = comparison
        self.mixture.clear()
        self.mixture.addItems([f"Mixture {n + 1}" for n in range(len(comparison.inputs))])
        self.runner.launch(comparison.run)

    def _draw_news(self) -> None:
        if self.comparison is not None and len(self.comparison.attempts) != self._drawn:
            self._draw()

    def _draw(self) -> None:
        comparison = self.comparison
        self._drawn = len(comparison.attempts) if comparison else 0
        self.table.show_results(comparison)
        if self._drawn and self.table.chosen is None:
            self.table.setCurrentItem(self.table.topLevelItem(0))  # type: ignore[arg-type]
        self.mixture.setVisible(self.mixture.count() > 1)
        self.writer.setEnabled(self.writer.is_busy or (self._drawn > 0 and not self.runner.is_busy))
        self._show_caption()
        self._show_players()

    def _show_caption(self) -> None:
        comparison, attempt = self.comparison, self.attempt
        if comparison is None:
            return
        inputs, total = comparison.inputs, len(comparison.inputs) * len(comparison.methods)
        where = f"Means over {len(inputs)} mixtures" if len(inputs) > 1 else f"“{inputs[0].title}”"
        lines, details = [f"{where}: {self._drawn} of {total} runs."], []
        if attempt is not None and attempt.error:
            lines.append(attempt.error)
        elif self._drawn and all(
            made.scores is None for made in comparison.attempts.copy().values()
        ):
            lines.append("SIR and the errors need the true sources.")
        elif self._drawn == total and len(inputs) > 1:
            judged = [verdict for verdict in verdicts(comparison) if verdict.result != "untested"]
            details = [f"{v.claim.text} Here: {v.detail}" for v in judged if v.result == "differs"]
            if judged:
                lines.append(
                    f"Of the paper's rankings, {len(judged) - len(details)} hold here and "
                    f"{len(details)} do not. The report says which."
                )
        self.caption.setText(" ".join(lines))
        self.caption.setToolTip(tooltip("\n\n".join(details)))

    def _on_chosen(self) -> None:
        """A sound that is playing goes over to the new choice, at the same place."""
        if self._playing is not None:
            self._play(self._playing)
        self._show_caption()
        self._show_players()

    @property
    def _playing(self) -> int | None:
        is_ours = self._heard is not None and self._heard[1] == self._listening.name
        return (
            self._heard[0]
            if self._heard and is_ours and self._listening.player.is_playing
            else None
        )

    def _tracks(self) -> list[str]:
        """The mixture, then the outputs. Those matched to a source come in the sources' order."""
        attempt = self.attempt
        if attempt is None or attempt.run is None:
            return []
        return ["Mixture", *(f"y{output + 1}" for output in attempt.output_order)]

    def _show_players(self) -> None:
        tracks = self._tracks()
        while len(self.players) < len(tracks):
            button = named(QToolButton())
            button.setCheckable(True)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.clicked.connect(partial(self._toggle, len(self.players)))
            self._player_grid.addWidget(button, *divmod(len(self.players), PLAYERS_IN_A_ROW))
            self.players.append(button)
        for track, button in enumerate(self.players):
            button.setVisible(track < len(tracks))
            if track < len(tracks):
                button.setText(tracks[track])
                button.setAccessibleName(f"Hear {tracks[track]} of the chosen method")
                button.setChecked(track == self._playing)
                ink = theme().source(track - 1) if track else None
                button.setIcon(icon("pause" if track == self._playing else "play", ink))
        self.open_run.setEnabled(bool(tracks))

    def _toggle(self, track: int, is_checked: bool = False) -> None:
        if track == self._playing:
            self._listening.player.pause()
        else:
            self._play(track)
        self._show_players()

    def _play(self, track: int) -> None:
        attempt, tracks = self.attempt, self._tracks()
        if attempt is None or attempt.run is None or track >= len(tracks):
            self._listening.player.pause()
            return
        recording = attempt.run.recording
        if track:
            samples = attempt.outputs[:, attempt.output_order[track - 1]]
            name = f"{tracks[track]} of {REGISTRY[attempt.run.method].title}"
        else:
            samples, name = recording.samples[:, 0], "the compared mixture"
        self._heard = track, name
        self._listening.play_sound(Sound.of_samples(samples, recording.rate), name)

    def _open(self) -> None:
        attempt, now = self.attempt, self._window.model.experiment
        if attempt is not None and attempt.run is not None:
            is_variation = attempt.experiment.input == now.input and not now.forks
            show_run(self._window, attempt.experiment, is_variation=is_variation)

    def _write(self) -> None:
        if self.comparison is None:
            raise InputError("There is nothing to report yet. Compare some methods first.")
        path = ask_for_path(self._window, "Write the report", "report.html", {".html": "Web page"})
        self.writer.launch(partial(_write_report, self.comparison, path))

    def _on_written(self, path: Path) -> None:
        read = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.absolute()))
        self._window.banners.post("export", f"Wrote the report to {path}.", "note", {"Read": read})


def _write_report(comparison: Comparison, path: Path, progress: Progress) -> Path:
    from nsica.compare.report import write_report  # matplotlib is slow to import

    write_report(comparison, path, overwrite=True, progress=progress)
    return path
