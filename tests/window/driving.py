"""Ways to act on the window as a user does."""

from itertools import groupby

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QWidget

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def press(window, *keys):
    for key in keys:
        QTest.keySequence(window, key)


def control(window, name):
    """The visible control that a screen reader calls `name`."""
    widgets = window.findChildren(QWidget)
    return next(one for one in widgets if one.accessibleName() == name and one.isVisible())


def click(widget):
    QTest.mouseClick(widget, LEFT)


def pick(box, text):
    """Choose a row of a drop-down list with the mouse."""
    box.showPopup()
    row = box.model().index(box.findText(text), 0)
    box.view().scrollTo(row)
    spot = box.view().visualRect(row).center()
    QTest.mouseClick(box.view().viewport(), LEFT, NO_KEYS, spot)
    QApplication.processEvents()
    box.activateWindow()  # with no screen, nothing hands the keys back from the closed list
    QApplication.processEvents()


def trigger(window, menu, text):
    actions = window.menus.menus[menu].actions()
    for submenu in window.findChildren(QMenu):
        actions += submenu.actions() if submenu.menuAction() in actions else []
    next(action for action in actions if action.text().replace("&", "") == text).trigger()


def type_setting(window, name, text):
    box = window.settings.form.fields[name].box
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


def spot(window, seconds, y=None):
    """Where a moment lies on the outputs, or at the height `y`."""
    panel = window.timeline.panels["outputs"]
    y = panel.y() + panel.plot_rect.center().y() if y is None else y
    return QPoint(round(panel.x_of(seconds)), round(y))


def drag(window, start, end, button=LEFT, keys=NO_KEYS, y=None):
    port, points = window.timeline.view.viewport(), [spot(window, at, y) for at in (start, end)]
    QTest.mousePress(port, button, keys, points[0])
    QTest.mouseMove(port, points[1])
    QTest.mouseRelease(port, button, keys, points[1])


def status(window):
    return window.statusBar().sentence.text()


def drawn(window, panel):
    """The y values of each line that a panel has drawn."""
    window.timeline.refresh()
    strokes = window.timeline.panels[panel].canvas.strokes
    paths = [path for path, pen in strokes if pen.capStyle() != Qt.PenCapStyle.RoundCap]
    points = [[path.elementAt(n) for n in range(path.elementCount())] for path in paths]
    return [[y for (_, y), _ in groupby((p.x, p.y) for p in line)] for line in points]
