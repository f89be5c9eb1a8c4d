"""An update's equations, and the graphical model with its nodes lit."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtWidgets import QSizePolicy

from nsica.inspection import Node
from nsica_gui.drawing import Brush, Diagram, bearing, distance, line_height, polar
from nsica_gui.inside.typesetting import EM, Typesetter, fill
from nsica_gui.theme import blend, theme

LEADING = 0.3 * EM


class Equations(Diagram):
    """The lines are set as large as the room allows."""

    def __init__(self, typesetter: Typesetter) -> None:
        super().__init__("Equations")
        self.lines: Sequence[str] = ()
        self._typesetter = typesetter
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        typesetter.ready.connect(self.update)

    def minimumSizeHint(self) -> QSize:
        return QSize(12, 5) * line_height()

    def show_lines(self, lines: Sequence[str]) -> None:
        if lines != self.lines:
            self.lines = lines
            self.setAccessibleDescription("; ".join(lines))
            self.update()

    def draw(self, brush: Brush, box: QRectF) -> None:
        outlines = [o for o in map(self._typesetter.outline, self.lines) if o is not None]
        if len(outlines) < len(self.lines):
            brush.explain(box, "Typesetting…")
        elif outlines:
            sizes = [outline.boundingRect().size() for outline in outlines]
            width = max(1, *(size.width() for size in sizes))
            height = sum(size.height() + LEADING for size in sizes)
            zoom = min(1.8 * line_height() / EM, (box.width() - 2) / width, box.height() / height)
            top = box.center().y() - zoom * (height - LEADING) / 2
            for outline, size in zip(outlines, sizes, strict=True):
                fill(brush, outline, QPointF(1, top), zoom, theme().text)
                top += zoom * (size.height() + LEADING)


class Graph(Diagram):
    """Observed variables are shaded, as usual; those being updated take the accent colour."""

    def __init__(self, typesetter: Typesetter) -> None:
        super().__init__("Graphical model")
        self.nodes: Sequence[Node] = ()
        self.lit: Collection[str] = ()
        self._typesetter = typesetter
        typesetter.ready.connect(self.update)

    def minimumSizeHint(self) -> QSize:
        return QSize(8, 7) * line_height()

    def show_nodes(self, nodes: Sequence[Node], lit: Collection[str]) -> None:
        if (nodes, lit) != (self.nodes, self.lit):
            self.nodes, self.lit = nodes, lit
            self.setAccessibleDescription(f"Being updated: {', '.join(lit)}")
            self.update()

    def places(self) -> tuple[dict[str, QPointF], float]:
        """Each node's middle, and the radius of all. A narrow view turns the graph on its side."""
        across, down = zip(*(node.position for node in self.nodes), strict=True)
        upright, turned = self._laid_out(across, down), self._laid_out(down, across)
        return turned if upright[1] < min(0.75 * line_height(), 0.8 * turned[1]) else upright

    def _laid_out(
        self, across: Sequence[float], down: Sequence[float]
    ) -> tuple[dict[str, QPointF], float]:
        wide = min((self.width() - 6) / (max(across) - min(across) + 0.9), 5 * line_height())
        tall = min((self.height() - 6) / (max(down) - min(down) + 0.7), 5 * line_height())
        middle = (max(across) + min(across)) / 2, (max(down) + min(down)) / 2
        places = {
            node.name: QRectF(self.rect()).center()
            + QPointF(wide * (x - middle[0]), tall * (y - middle[1]))
            for node, x, y in zip(self.nodes, across, down, strict=True)
        }
        needs_room = any(  # for an arrow between close neighbours
            distance(places[node.name], places[parent]) < 1.01 * wide
            for node in self.nodes
            for parent in node.parents
        )
        return places, min((0.37 if needs_room else 0.45) * wide, 0.35 * tall)

    def draw(self, brush: Brush, box: QRectF) -> None:
        if not self.nodes:
            brush.explain(box, "This method has no graphical model.")
            return
        colours, (places, radius) = theme(), self.places()
        pen = colours.pen(colours.muted, 1.1)
        for node in self.nodes:
            end = places[node.name]
            for start in (places[parent] for parent in node.parents):
                way = bearing(start, end)
                brush.arrow(polar(start, radius, way), polar(end, -radius - 1, way), pen)
        for node in self.nodes:
            middle, ink = places[node.name], colours.text
            if node.name in self.lit:
                ink = colours.paper
                brush.disc(
                    middle, radius, colours.accent, colours.pen(colours.accent, 4, opacity=0.3)
                )
            else:
                shade = blend(colours.muted, colours.paper, 0.3 * node.observed)
                brush.disc(middle, radius, shade, pen)
            if (symbol := self._typesetter.outline(node.symbol)) is not None:
                size = symbol.boundingRect().size()
                zoom = radius * min(1.15 / EM, 1.65 / max(size.width(), 1))
                fill(
                    brush,
                    symbol,
                    middle - QPointF(size.width(), size.height()) * zoom / 2,
                    zoom,
                    ink,
                )
