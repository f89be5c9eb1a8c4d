"""The dock that steps through a frame's updates."""

import re
from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPalette, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from nsica.engine import FrameDetail
from nsica.methods import REGISTRY
from nsica_gui.drawing import RIGHT, line_height, text_width
from nsica_gui.frame_view import FrameView
from nsica_gui.icons import icon
from nsica_gui.inside.bound import Climb, Terms
from nsica_gui.inside.formulas import Equations, Graph
from nsica_gui.inside.stepper import stepper_of
from nsica_gui.inside.typesetting import Typesetter
from nsica_gui.model import Workbench
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import small_font
from nsica_gui.theme import appearance, theme
from nsica_gui.widgets import Scroller, label, tool_button, tooltip

NARROWEST_ROW = 42
"""In lines of type. A narrower dock stacks its parts."""


class InsideView(QWidget):
    """The buttons stay, whether or not there is a frame to show."""

    def __init__(self, model: Workbench, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.updates = Updates(model)
        self.buttons = {}
        bar = QHBoxLayout()
        bar.setContentsMargins(8, 0, 8, 3)
        bar.setSpacing(2)
        for name, action in actions.items():
            text = action.text().replace("&", "")
            button = self.buttons[name] = tool_button(text, action.trigger)
            button.setToolTip(tooltip(f"{text} ({action.shortcut().toString()})"))
            button.setAutoRepeat(name in ("back", "forward"))
            bar.addWidget(button)
        forward = self.buttons["forward"]
        forward.setText("Next update")
        forward.setProperty("role", "primary")
        bar.addSpacing(8)
        bar.addWidget(self.updates.position)
        bar.addSpacing(6)
        bar.addWidget(self.updates.objective, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(bar)
        column.addWidget(self.updates, 1)
        appearance().changed.connect(self._restyle)
        self._restyle()

    def sizeHint(self) -> QSize:
        return QSize(24, 17) * line_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles = Qt.ToolButtonStyle
        has_room = self.width() > 27 * line_height()
        style = styles.ToolButtonTextBesideIcon if has_room else styles.ToolButtonIconOnly
        self.buttons["forward"].setToolButtonStyle(style)

    def _restyle(self) -> None:
        for name, button in self.buttons.items():
            button.setIcon(icon(name, theme().paper if name == "forward" else None))
            button.setIconSize(QSize(16, 16) * theme().scale)


class Updates(FrameView):
    def __init__(self, model: Workbench) -> None:
        super().__init__(model)
        self._stepper = stepper_of(model)
        self.typesetter = Typesetter(self)
        self.position, self.title = label(), label(role="heading")
        self.reference = label(role="muted")
        self.explanation = label(role="muted", wrap=True)
        self.graph, self.equations = Graph(self.typesetter), Equations(self.typesetter)
        self.terms, self.climb = Terms(), Climb()
        self.objective = Caption()
        self.position.setMinimumWidth(1)

        story = QVBoxLayout()
        story.setSpacing(2)
        for part in (self.title, self.reference, self.equations, self.explanation):
            story.addWidget(part)
        sheet = QWidget()
        self._parts = QBoxLayout(QBoxLayout.Direction.LeftToRight, sheet)
        self._parts.setContentsMargins(8, 5, 8, 4)
        self._parts.setSpacing(14)
        self._parts.addWidget(self.graph, 19)
        self._parts.addLayout(story, 40)
        self._bound = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._bound.addWidget(self.terms)
        self._bound.addWidget(self.climb, 1)
        self._parts.addLayout(self._bound)
        self._scroller = Scroller(sheet)
        self._scroller.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        sheet.setBackgroundRole(QPalette.ColorRole.Base)
        whole = QVBoxLayout(self.page)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(self._scroller)
        self._stepper.changed.connect(self.refresh)
        self.climb.chosen.connect(self._stepper.choose)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, 12) * line_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """A short table goes above the curve, which leaves the equations more width."""
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        is_wide = self.width() >= NARROWEST_ROW * line_height()
        stacked = self.terms.minimumSizeHint().height() + self.climb.minimumSizeHint().height()
        is_stacked = not is_wide or stacked + 0.5 * line_height() + 12 <= self.height()
        self._parts.setDirection(across if is_wide else down)
        self._bound.setDirection(down if is_stacked else across)
        self._bound.setSpacing(2 if is_stacked else 14)
        self._parts.setStretch(2, 0 if self.terms.isHidden() else 20 if is_stacked else 42)

    def refresh(self) -> None:
        if self.model.cursor < 0:
            self.position.clear()
            self.objective.show_text("")
        super().refresh()

    def present(self, outcome: Outcome, detail: FrameDetail) -> str | None:
        self.position.setText(f"Frame {detail.index + 1}")
        if not detail.updates:
            self.objective.show_text("")
            if REGISTRY[outcome.plan.method].batch:
                return (
                    f"{outcome.title} was fitted to the whole recording before its first frame, so "
                    "nothing is updated within one. Choose an online method, such as NB-ICA."
                )
            return f"{outcome.title} made no update in this frame."
        index, method = self._stepper.index_in(detail), outcome.method
        factor, now = detail.updates[index]
        factors = dict.fromkeys([factor, *(each for each, _ in detail.updates)])
        self.typesetter.prepare(
            [*(n.symbol for n in method.graph), *(line for f in factors for line in f.equations)]
        )
        self.position.setText(
            f"Frame {detail.index + 1}, update {index + 1} of {len(detail.updates)}"
        )
        self.title.setText(factor.title)
        self.reference.setText(
            f"In the paper: {factor.reference.replace('-', '–')}"
            if factor.reference
            else "Not in the paper"
        )
        self.explanation.setText(factor.explanation)
        for words in (self.reference, self.explanation):
            words.setFont(small_font())
        self.equations.show_lines(factor.equations)
        self.graph.show_nodes(method.graph, factor.nodes)
        self.terms.setVisible(bool(now.terms))
        self.climb.setVisible(bool(now.terms))
        if now.terms:
            self.terms.show_terms(now.terms, detail.updates[index - 1][1].terms if index else None)
            self.climb.show_values([sum(seen.terms.values()) for _, seen in detail.updates], index)
            self.climb.setToolTip(tooltip(f"{method.objective}\nClick to choose an update."))
        self._arrange()
        self.objective.show_text(
            method.objective if now.terms else f"{outcome.title} has no bound to climb."
        )
        return None


class Caption(QLabel):
    """As many clauses as fit in the room that is left. Its tooltip has them all."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", "muted")
        self.setAlignment(RIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.whole = ""

    def show_text(self, text: str) -> None:
        self.whole = text
        self.setFont(small_font())
        self.setToolTip(tooltip(text))
        starts = [text[: stop.start()] for stop in re.finditer(r"[:;] |\. |, with |$", text)]
        fitting = (one for one in starts if text_width(one) < self.width())
        self.setText(max(fitting, key=len, default=""))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_text(self.whole)
