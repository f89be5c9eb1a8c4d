"""The run's events with their evidence, under a verdict on who sounded and what to trust."""

from typing import Any, get_args

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtGui import QColor, QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from nsica.display.narration import moment
from nsica.display.verdict import verdict
from nsica.records import Event, EventKind
from nsica_gui.combo_box import ComboBox
from nsica_gui.theme import blend, theme
from nsica_gui.widgets import label, named
from nsica_gui.window import Window

Index = QModelIndex | QPersistentModelIndex
AROUND_SECONDS = 1.5
"""How much is looped on either side of an event."""
WIDEST_SECONDS = 30.0
"""A time axis that shows more than this closes in on a chosen event."""
REFRESH_MILLISECONDS = 200
_ROOT = QModelIndex()


def headline(event: Event) -> str:
    return f"y{event.source + 1} {event.kind}"


class EventRows(QAbstractTableModel):
    """One column, because a table lays out only the rows in view and a list lays out all."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.events: list[Event] = []
        self.hues: tuple[int, ...] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.events)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        event = self.events[index.row()]
        return f"{headline(event)} at {moment(event.time)}. {event.evidence}"

    def replace(self, events: list[Event], hues: tuple[int, ...]) -> None:
        self.beginResetModel()
        self.events, self.hues = events, hues
        self.endResetModel()


class EventPainter(QStyledItemDelegate):
    def __init__(self, table: "EventTable") -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        metrics, width = self._table.fontMetrics(), self._table.viewport().width()
        room = self._inside(QRect(0, 0, width, 10_000))
        evidence = self._table.rows.events[index.row()].evidence
        height = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, evidence).height()
        return QSize(width, height + metrics.lineSpacing() + 11)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rows, colours, box = self._table.rows, theme(), option.rect
        event, text, bold = rows.events[index.row()], self._inside(box), QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(blend(colours.accent, colours.paper, 0.16)))
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, QColor(colours.grid))
        hue = QColor(colours.source(rows.hues[event.source]))
        painter.fillRect(box.left() + 8, text.top() + 1, 3, text.height() - 2, hue)
        painter.setPen(QColor(colours.text))
        painter.setFont(bold)
        painter.drawText(text, Qt.AlignmentFlag.AlignLeft, headline(event))
        painter.setFont(option.font)
        painter.drawText(text, Qt.AlignmentFlag.AlignRight, moment(event.time))
        painter.setPen(QColor(colours.muted))
        text.setTop(text.top() + option.fontMetrics.lineSpacing())
        painter.drawText(text, Qt.TextFlag.TextWordWrap, event.evidence)
        painter.restore()

    @staticmethod
    def _inside(box: QRect) -> QRect:
        return box.adjusted(18, 5, -8, -5)


class EventTable(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        named(self, "Events")
        self.rows = EventRows(self)
        self.setModel(self.rows)
        self.setItemDelegate(EventPainter(self))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(60)
        self.verticalScrollBar().valueChanged.connect(self.fit_rows)

    def show_events(self, events: list[Event], hues: tuple[int, ...]) -> None:
        """The chosen event stays chosen, and the list stays where it was scrolled to."""
        if (events, hues) == (self.rows.events, self.rows.hues):
            return
        chosen = [self.rows.events[index.row()] for index in self.selectedIndexes()]
        scrolled = self.verticalScrollBar().value()
        self.rows.replace(events, hues)
        if chosen and chosen[0] in events:
            self.selectRow(events.index(chosen[0]))
        self.verticalScrollBar().setValue(scrolled)
        self.fit_rows()

    def fit_rows(self) -> None:
        """Measure the rows in view, and the last page, which decides how far the list scrolls."""
        count = len(self.rows.events)
        for rows in (reversed(range(count)), range(self.verticalScrollBar().value(), count)):
            room = self.viewport().height()
            for row in rows:
                self.resizeRowToContents(row)
                room -= self.rowHeight(row)
                if room <= 0:
                    break

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_rows()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self.fit_rows)
        return super().event(event)


class EventList(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.verdict, self.hint = label(wrap=True), label(role="muted", wrap=True)
        self.outputs, self.kinds = ComboBox("Whose events"), ComboBox("Which events")
        self.kinds.addItems(["All kinds", *get_args(EventKind)])
        self.table = EventTable()
        filters = QHBoxLayout()
        for chooser in (self.outputs, self.kinds):
            chooser.activated.connect(self.refresh)
            filters.addWidget(chooser)
        top = QVBoxLayout()
        top.setContentsMargins(10, 2, 10, 0)
        top.addWidget(self.verdict)
        top.addLayout(filters)
        top.addWidget(self.hint)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addWidget(self.table, 1)

        self.table.clicked.connect(self._visit)
        self.table.activated.connect(self._visit)
        self._pause = QTimer(self, singleShot=True, interval=REFRESH_MILLISECONDS)
        self._pause.timeout.connect(self.refresh)
        window.model.outcome_changed.connect(self._on_outcome)

    def sizeHint(self) -> QSize:
        return QSize(42 * self.fontMetrics().averageCharWidth(), 400)

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._pause.stop()
        outcome = self._window.model.outcome
        hues = outcome.hues if outcome else ()
        self.outputs.offer(["All outputs", *(f"y{m + 1}" for m in range(len(hues)))])
        found = outcome.view.events if outcome else []
        events, output = found, self.outputs.currentIndex() - 1
        if output >= 0:
            events = [event for event in events if event.source == output]
        if self.kinds.currentIndex():
            kind = self.kinds.currentText()
            events = [event for event in events if event.kind == kind]
        self.table.show_events(events, hues)
        self.verdict.setText("\n".join(verdict(outcome.view)) if outcome else "")
        if found:
            count = f"{len(events)} of " * (len(events) < len(found)) + str(len(found))
            noun = "event" if len(found) == 1 else "events"
            self.hint.setText(f"{count} {noun}. Click one to hear it; P stops.")
        else:
            self.hint.setText("No events." if outcome and outcome.is_finished else "No events yet.")

    def _on_outcome(self) -> None:
        outcome = self._window.model.outcome
        if not self.isVisible():
            return
        if outcome is None or outcome.is_finished or self._window.model.is_settled:
            self.refresh()
        elif not self._pause.isActive():
            self._pause.start()

    def _visit(self, index: QModelIndex) -> None:
        window, event = self._window, self.table.rows.events[index.row()]
        timeline = window.timeline
        (first, last), time = timeline.span, event.time
        length = min(last - first, WIDEST_SECONDS)
        if last - first > WIDEST_SECONDS or not first <= time <= last:
            timeline.set_span(time - length / 2, time + length / 2)
        window.model.seek_seconds(time)
        end = min(time + AROUND_SECONDS, timeline.seconds)
        window.listening.loop_output(event.source, time - AROUND_SECONDS, end)
