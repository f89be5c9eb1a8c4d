"""Acts at random on whatever the window offers, so a new control needs no line here."""

from collections import Counter, deque

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
)

from nsica_gui.drawing import Diagram
from tests.window.driving import LEFT, NO_KEYS, click, press

KEYS = ["Space", "Left", "Right", "Home", "End", "F", "K", "P", "Esc", "]", "[", "PgDown", "Ctrl+Z"]
TEXTS = ["0", "1", "2", "3", "0.1", "0.5", "0,9", "-1", "1e9", "nan", "auto", "", "<b>&x"]
SIZES = [(1280, 720), (1280, 720), (900, 560), (1600, 900)]


class Monkey:
    def __init__(self, draw, inputs):
        """`inputs` lists the sets of files that may be dropped on the window."""
        self.draw, self._inputs = draw, inputs
        self.window = None
        self.counts, self.latest = Counter(), deque(maxlen=12)
        self._weights = {
            self.use_a_menu: 26,
            self.press_a_key: 14,
            self.click_a_button: 20,
            self.choose_from_a_list: 11,
            self.drag_a_slider: 7,
            self.type_a_value: 5,
            self.use_the_mouse: 12,
            self.open_a_dock: 3,
            self.fork: 2,
            self.drop_files: 1.5,
            self.resize: 0.5,
        }

    def act(self):
        """Only an action that found something to act on is counted."""
        (action,) = self.draw.choices(list(self._weights), self._weights.values())
        if target := action():
            self.counts[action.__name__] += 1
            self.latest.append(f"{action.__name__}: {target}")

    def answer_a_dialog(self):
        if (dialog := QApplication.activeModalWidget()) is not None:
            action = self.draw.choice([self.click_a_button] * 5 + [self.use_the_mouse])
            self.latest.append(f"in {type(dialog).__name__}: {action(dialog)}")

    def use_a_menu(self):
        menu, action = self.draw.choice(list(self.window.menus.menus.values())), None
        while menu is not None:
            menu.aboutToShow.emit()
            offered = [a for a in menu.actions() if a.isEnabled() and not a.isSeparator()]
            action = self.draw.choice([a for a in offered if a.text() != "&Quit"])
            menu = action.menu()
        text = action.text()
        action.trigger()
        return text

    def press_a_key(self):
        self.window.activateWindow()
        press(self.window, key := self.draw.choice(KEYS))
        return key

    def click_a_button(self, within=None):
        if button := self._find(QAbstractButton, within=within):
            name = button.accessibleName() or button.text()
            click(button)
            return name or "unnamed"
        return None

    def choose_from_a_list(self):
        box = self._find(QComboBox)
        if box is None or not box.count():
            return None
        row = self.draw.randrange(box.count())
        if not box.model().index(row, 0).flags() & Qt.ItemFlag.ItemIsEnabled:
            return None
        name, text = box.accessibleName(), box.itemText(row)
        box.setCurrentIndex(row)
        box.activated.emit(row)
        box.textActivated.emit(text)
        return f"{name} = {text}"

    def drag_a_slider(self, within=None):
        if slider := self._find(QAbstractSlider, within=within):
            slider.setSliderDown(True)
            for _ in range(3):
                slider.setSliderPosition(self.draw.randint(slider.minimum(), slider.maximum()))
            slider.setSliderDown(False)
            return f"{slider.accessibleName()} to {slider.value()}"
        return None

    def type_a_value(self):
        if box := self._find(QLineEdit, QPlainTextEdit):
            name, text = box.accessibleName(), self.draw.choice(TEXTS)
            box.selectAll()
            QTest.keyClicks(box, text)
            QTest.keyClick(box, Qt.Key.Key_Return)
            return f"{name} = {text}"
        return None

    def use_the_mouse(self, within=None):
        view = self._find(Diagram, QGraphicsView, QAbstractItemView, QTabBar, within=within)
        if view is None:
            return None
        draw, name = self.draw, type(view).__name__
        port = view.viewport() if hasattr(view, "viewport") else view
        start, end = (
            QPoint(draw.randint(0, port.width()), draw.randint(0, port.height())) for _ in range(2)
        )
        button = draw.choice([LEFT] * 4 + [Qt.MouseButton.RightButton])
        keys = draw.choice([NO_KEYS] * 4 + [Qt.KeyboardModifier.ShiftModifier])
        gesture = draw.choice(["click", "double click", "drag", "drag", "wheel", "menu"])
        if gesture == "wheel":
            turn, at = QPoint(0, 120 * draw.randint(-9, 9)), QPointF(start)
            still = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(port, QWheelEvent(at, at, QPoint(), turn, *still))
        elif gesture == "menu":
            reason = QContextMenuEvent.Reason.Mouse
            QApplication.sendEvent(port, QContextMenuEvent(reason, start, port.mapToGlobal(start)))
            if isinstance(menu := QApplication.activePopupWidget(), QMenu):
                draw.choice(menu.actions()).trigger()
                menu.close()
        elif gesture == "double click":
            QTest.mouseDClick(port, button, keys, start)
        else:
            QTest.mousePress(port, button, keys, start)
            if gesture == "drag":
                QTest.mouseMove(port, (start + end) / 2)
                if draw.random() < 0.2:
                    self.press_a_key()
                QTest.mouseMove(port, end)
            QTest.mouseRelease(port, button, keys, end if gesture == "drag" else start)
        return f"{gesture} on {name}"

    def open_a_dock(self):
        name = self.draw.choice(list(self.window.docks))
        self.window.docks[name].set_open()
        return name

    def fork(self):
        """Chance alone seldom turns the switch on and then changes a setting."""
        settings = self.window.settings
        self.window.docks["settings"].set_open()
        if not settings.fork.isChecked():
            settings.fork.click()
        return self.drag_a_slider(settings.form)

    def drop_files(self):
        paths = self.draw.choice(self._inputs)
        self.window.open_paths(paths)
        return paths[0].name

    def resize(self):
        self.window.resize(*(size := self.draw.choice(SIZES)))
        return size

    def _find(self, *kinds, within=None):
        """A control in reach. Each dock is as likely as the next, however many it has."""
        groups = {}
        for kind in kinds:
            for widget in (within or self.window).findChildren(kind):
                if widget.isVisible() and widget.isEnabled():
                    holders = (n for n, d in self.window.docks.items() if d.isAncestorOf(widget))
                    groups.setdefault(next(holders, ""), []).append(widget)
        return self.draw.choice(self.draw.choice(list(groups.values()))) if groups else None
