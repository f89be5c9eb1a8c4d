"""A lesson's step: its words, its question and its few controls."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLabel,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from nsica.explore.lesson import Step
from nsica.methods import REGISTRY
from nsica_gui.choosers import method_title
from nsica_gui.combo_box import ComboBox
from nsica_gui.explore.lessons import Lessons
from nsica_gui.form import SettingsForm
from nsica_gui.model import Workbench
from nsica_gui.theme import appearance, blend, theme
from nsica_gui.widgets import Scroller, column, label, named, push_button

COLUMNS = 46


class Option(QWidget):
    """A radio button whose words wrap."""

    def __init__(self, text: str, pick: Callable[[], object]) -> None:
        super().__init__()
        self.button = named(QRadioButton(), text)
        self.button.clicked.connect(lambda: pick())
        self.words = label(text, wrap=True)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        row.addWidget(self.button, 0, Qt.AlignmentFlag.AlignTop)
        row.addWidget(self.words, 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.button.click()


class LessonView(QWidget):
    def __init__(self, lessons: Lessons, model: Workbench) -> None:
        super().__init__()
        self._lessons, self._model = lessons, model
        self.where = label(role="muted", wrap=True)
        self.title, self.text = label(role="heading", wrap=True), label(wrap=True)
        self.question = label(role="heading", wrap=True)
        self.verdict, self.answer = label(role="heading", wrap=True), label(wrap=True)
        self.options: list[Option] = []
        self._group = QButtonGroup(self)
        self._card = QFrame()
        self._card.setObjectName("question")
        self._choices = QWidget()
        self._choice_rows = column(self._choices, margin=0, spacing=5)
        card = column(self._card, self.question, self._choices, self.verdict, self.answer)
        card.setContentsMargins(10, 8, 8, 8)

        self.method = ComboBox("Method")
        for name, entry in REGISTRY.items():
            self.method.add(method_title(name), name, entry.summary)
        self.method.activated.connect(lambda: lessons.adjust("method", self.method.currentData()))
        self.form = SettingsForm()
        self.form.edited.connect(lessons.adjust)
        self._controls = QWidget()
        column(self._controls, self.method, self.form, margin=0)

        page = QWidget()
        parts = self.where, self.title, self.text, self._card, self._controls
        column(page, *parts).addStretch()
        self._scroller = Scroller(page, COLUMNS)
        self.back = push_button("Back", lambda: lessons.go_to(lessons.index - 1))
        self.forward = push_button("", lessons.advance, role="primary")
        buttons = QHBoxLayout()
        buttons.setContentsMargins(10, 0, 10, 8)
        buttons.addWidget(self.back, 1)
        buttons.addWidget(self.forward, 2)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(self._scroller)
        whole.addLayout(buttons)

        lessons.step_changed.connect(self._show_step)
        lessons.answer_changed.connect(self._reveal)
        model.experiment_changed.connect(self._show_controls)
        model.transport_changed.connect(self._show_buttons)
        appearance().changed.connect(self._restyle)
        self._restyle()
        self._show_step()

    def sizeHint(self) -> QSize:
        return self._scroller.sizeHint()

    def _show_step(self) -> None:
        lesson, index = self._lessons.lesson, self._lessons.index
        step = self._lessons.step or Step(text="Choose a lesson from the Lessons menu.")
        _say(self.where, f"{index + 1} of {len(lesson.steps)} · {lesson.title}" if lesson else "")
        _say(self.title, step.title)
        _say(self.text, step.text)
        _say(self.question, step.question)
        self._card.setVisible(bool(step.question))
        for option in self.options:
            option.hide()
            option.deleteLater()
        self.options = [
            Option(text, partial(self._lessons.predict, number))
            for number, text in enumerate(step.choices)
        ]
        for number, option in enumerate(self.options):
            self._group.addButton(option.button)
            self._choice_rows.addWidget(option)
            option.button.setChecked(self._lessons.predictions.get(index) == number)
        self._scroller.verticalScrollBar().setValue(0)
        self._show_answer()

    def _reveal(self) -> None:
        self._show_answer()
        QTimer.singleShot(50, self, self._scroll_to_answer)  # once it has its height

    def _scroll_to_answer(self) -> None:
        self._scroller.ensureWidgetVisible(self.answer, 0, 12)

    def _show_answer(self) -> None:
        lessons, step = self._lessons, self._lessons.step
        is_answered = step is not None and lessons.index in lessons.answered
        self._choices.setVisible(bool(self.options) and not is_answered)
        _say(self.answer, step.answer if step and is_answered else "")
        guess = lessons.predictions.get(lessons.index)
        _say(self.verdict, _verdict(step, guess) if step and is_answered else "")
        self._show_controls()
        self._show_buttons()

    def _show_controls(self) -> None:
        """They wait for the answer, which a change would make untrue."""
        step, experiment = self._lessons.step, self._model.experiment
        names = step.controls if step and not self._lessons.is_asking else ()
        self._controls.setVisible(bool(names))
        if not names:
            return
        knobs = {name: knob for name, knob in experiment.knobs().items() if name in names}
        self.form.show_values(knobs, {name: experiment.value_of(name) for name in knobs})
        self.form.limit(knobs)
        self.method.setVisible("method" in names)
        self.method.setCurrentIndex(self.method.findData(experiment.method))

    def _show_buttons(self) -> None:
        lessons, lesson = self._lessons, self._lessons.lesson
        if lessons.is_asking:
            text = "Skip to the answer" if self._model.is_moving else "Run and see"
        elif lesson is None or lessons.index + 1 < len(lesson.steps):
            text = "Next"
        else:
            text = "Finish" if lessons.following is None else "Next lesson"
        self.forward.setText(text)
        self.forward.setEnabled(lesson is not None)
        self.back.setEnabled(lesson is not None and lessons.index > 0)

    def _restyle(self) -> None:
        colours, radius = theme(), round(6 * theme().scale)
        self._card.setStyleSheet(
            f"#question {{ background: {blend(colours.accent, colours.paper, 0.08)}; "
            f"border-left: 3px solid {colours.accent}; }}"
            f"QRadioButton::indicator {{ width: {2 * radius}px; height: {2 * radius}px; "
            f"border: 1px solid {colours.muted}; border-radius: {radius + 1}px; }}"
            f"QRadioButton::indicator:checked {{ background: {colours.accent}; }}"
        )
        self.verdict.setStyleSheet(f"color: {colours.accent};")


def _say(words: QLabel, text: str) -> None:
    words.setText(text.strip())
    words.setVisible(bool(text))


def _verdict(step: Step, guess: int | None) -> str:
    right = "" if step.correct is None else step.choices[step.correct - 1]
    if guess is None:
        return right
    if guess + 1 == step.correct:
        return f"✓ {right}"
    return f"You predicted: {step.choices[guess]}" + (right and f"\nIn fact: {right}")
