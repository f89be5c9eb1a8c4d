"""The geometry dock."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QVBoxLayout

from nsica.engine import FrameDetail
from nsica_gui.drawing import line_height
from nsica_gui.frame_view import FrameView
from nsica_gui.geometry.choices import OutputPager, PairChooser
from nsica_gui.geometry.handover import Handover, stages
from nsica_gui.geometry.picture import Picture
from nsica_gui.geometry.scatter import Scatter
from nsica_gui.inside.stepper import stepper_of
from nsica_gui.model import Workbench
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import small_font
from nsica_gui.widgets import label, tooltip

HOW_TO_READ = "Samples stretch along each column."
SCATTER_HELP = (
    f"{HOW_TO_READ} The circle has radius r, in the input's units. A silent output's arrow is pale."
)
HANDOVER_HELP = (
    "Read downwards: the last posterior, loosened and moved on, is this frame's prior, and the "
    "frame's samples sharpen that into the new posterior. The truth is dashed."
)
AHEAD = "The first frame, which the method has yet to see."
ROOMY_LINES = 24


class GeometryView(FrameView):
    def __init__(self, model: Workbench) -> None:
        super().__init__(model)
        self._stepper = stepper_of(model)
        self.sensors, self.outputs = PairChooser(), OutputPager()
        self.scatter, self.handover = Scatter(), Handover()
        self.scatter.setToolTip(tooltip(SCATTER_HELP))
        self.handover.setToolTip(tooltip(HANDOVER_HELP))
        self.caption = label(role="muted", wrap=True)
        self.caption.setContentsMargins(8, 4, 8, 0)

        choices = QHBoxLayout()
        choices.setContentsMargins(8, 2, 8, 0)
        choices.addWidget(self.sensors)
        choices.setSpacing(6)
        choices.addStretch()
        choices.addWidget(self.outputs)
        self._diagrams = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._diagrams.addWidget(self.scatter, 2)
        self._diagrams.addWidget(self.handover, 1)
        column = QVBoxLayout(self.page)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.caption)
        column.addLayout(choices)
        column.addLayout(self._diagrams, 1)
        for signal in (self._stepper.changed, self.sensors.changed, self.outputs.activated):
            signal.connect(self.refresh)

    def sizeHint(self) -> QSize:
        return QSize(350, round(26 * line_height()))

    @property
    def _is_wide(self) -> bool:
        return self.width() > max(1.7 * self.height(), 34 * line_height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._diagrams.setDirection(ways.LeftToRight if self._is_wide else ways.TopToBottom)
        self._diagrams.setStretch(1, 2 if self._is_wide else 1)
        self.refresh()

    def preview(self, outcome: Outcome) -> None:
        self.sensors.offer_sensors(outcome.recording.sensors)
        self._show(Picture.ahead(outcome, self.sensors.pair), AHEAD)

    def present(self, outcome: Outcome, detail: FrameDetail) -> None:
        self.sensors.offer_sensors(outcome.recording.sensors)
        picture = Picture.of(outcome, detail, self._stepper.index_in(detail), self.sensors.pair)
        self._show(picture, _lack(outcome, picture))

    def _show(self, picture: Picture, remark: str) -> None:
        has_widths = bool(stages(picture))
        room = int((self.width() * (0.5 if self._is_wide else 1) / line_height() - 6) / 6)
        self.scatter.show_picture(picture)
        self.handover.show_picture(
            picture, self.outputs.page_of(len(picture.hues) if has_widths else 1, room)
        )
        self.handover.setVisible(has_widths)
        is_roomy = self.height() > ROOMY_LINES * line_height()
        self.caption.setFont(small_font())
        self.caption.setText(remark or HOW_TO_READ * is_roomy)
        self.caption.setVisible(bool(self.caption.text()))


def _lack(outcome: Outcome, picture: Picture) -> str:
    if picture.posterior is None:
        return f"{outcome.title} has a column for each frequency, so there is no arrow to draw."
    if not stages(picture):
        return f"{outcome.title} gives columns without a prior or a posterior."
    if picture.prior is None:
        return f"{outcome.title} reports no prior for a frame."
    return ""
