"""Makes matplotlib's SVG small, and cuts it into panels that a page can lay out and restyle."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..styles import THEME
from .paint import POINTS_AN_INCH
from .sheet import Item, Sheet, Text

_GEOMETRY = ("d", "x", "y", "transform")
_LONG_DECIMAL = re.compile(r"(?<=\.\d\d)\d+")
_COLOUR = re.compile(r"#[0-9a-f]{6}")


@dataclass(frozen=True)
class Pieces:
    panels: list[str]
    # Markers by id, and CSS by class. Both names are hashes, so a page needs each once.
    definitions: dict[str, str]
    classes: dict[str, str]


def _groups(root: Element, sheet: Sheet) -> Iterator[tuple[Element, Item]]:
    return zip(root.findall("g"), sheet.items, strict=True)


def parse(source: str, sheet: Sheet) -> Element:
    root = ElementTree.fromstring(source)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        element.tail = None
        if element.tag not in ("text", "style"):
            element.text = None
        for key in element.attrib.keys() & _GEOMETRY:
            element.set(key, " ".join(_LONG_DECIMAL.sub("", element.attrib[key]).split()))
    for group, item in _groups(root, sheet):
        group.attrib = {}
        for inner in group.findall("g"):
            group.remove(inner)
            group.extend(inner)
        if isinstance(item.form, Text) and item.form.anchor != "start":
            for text in group.iter("text"):
                text.set("text-anchor", item.form.anchor)
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return root


def serialise(element: Element) -> str:
    return ElementTree.tostring(element, encoding="unicode")


def _classes(root: Element, sheet: Sheet) -> dict[str, str]:
    """Turns styles into classes, and their colours into the variables that a theme sets."""
    variables = {style.colour: style.colour.replace("#", "c") for style in sheet.styles.values()}
    variables |= THEME
    names: dict[str, str] = {}
    for element in root.iter():
        if style := element.attrib.pop("style", ""):
            if style not in names:
                names[style] = "s" + hashlib.sha256(style.encode()).hexdigest()[:8]
            element.set("class", names[style])
    return {name: _COLOUR.sub(lambda found: f"var(--{variables[found[0]]})"
                              if found[0] in variables else found[0], style)
            for style, name in names.items()}


def cut(root: Element, sheet: Sheet) -> Pieces:
    """Consumes `root`. A pool's marks get its place among the styles as `data-pool`."""
    classes, definitions = _classes(root, sheet), {}
    pools = {pool: str(index) for index, pool in enumerate(sheet.styles)}
    panels = [Element("svg", {
        "viewBox": " ".join(f"{side * POINTS_AN_INCH:.1f}" for side in box), "tabindex": "0",
        "role": "group", "aria-label": title}) for title, box in sheet.panels]
    for group, item in _groups(root, sheet):
        for block in group.findall("defs"):
            definitions.update({marker.attrib["id"]: serialise(marker) for marker in block})
            group.remove(block)
        for mark, tip in zip(group, item.tips):
            mark.set("data-tip", tip)
        if item.pool is not None:
            group.set("data-pool", pools[item.pool])
        if item.panel is not None:
            panels[item.panel].extend(list(group) if item.pool is None else [group])
    return Pieces([serialise(panel) for panel in panels], definitions, classes)
