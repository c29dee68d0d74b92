"""Makes matplotlib's SVG small, and cuts it into panels that a page can lay out and hide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .figure import Drawing

_POINTS_AN_INCH = 72
_GEOMETRY = ("d", "x", "y", "transform")
_LONG_DECIMAL = re.compile(r"-?\d+\.\d{3,}")


@dataclass(frozen=True)
class Pieces:
    panels: list[str]
    # Markers and clip paths by id. An id is a hash of the content, so a page needs each once.
    definitions: dict[str, str]


def _flatten(parent: Element) -> None:
    """Dissolves the groups that only carry one of matplotlib's running numbers."""
    children: list[Element] = []
    for child in parent:
        _flatten(child)
        idle = (child.tag == "g" and set(child.attrib) <= {"id"}
                and not child.get("id", "").startswith(("series-", "panel-")))
        children += list(child) if idle else [child]
    parent[:] = children


def parse(source: bytes) -> Element:
    root = ElementTree.fromstring(source)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        element.tail = None
        if element.tag not in ("text", "style"):
            element.text = None
        for key in element.attrib.keys() & _GEOMETRY:
            rounded = _LONG_DECIMAL.sub(lambda found: f"{float(found[0]):.2f}", element.attrib[key])
            element.set(key, " ".join(rounded.split()))
        if element.get("transform", "").startswith("rotate(-0 "):
            del element.attrib["transform"]
    _flatten(root)
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return root


def serialise(element: Element) -> str:
    return ElementTree.tostring(element, encoding="unicode")


def cut(root: Element, drawing: Drawing, names: Sequence[str]) -> Pieces:
    """Consumes `root`. A pool's marks get its place in `names` as `data-pool`."""
    definitions = {}
    for parent in list(root.iter()):
        for block in parent.findall("defs"):
            definitions.update({item.attrib["id"]: serialise(item) for item in block
                                if "id" in item.attrib})
            parent.remove(block)
    for group in root.iter("g"):
        if tag := drawing.tags.get(group.get("id", "")):
            group.attrib = {"data-pool": str(names.index(tag.name))}
            for marker, tip in zip(group.iter("use"), tag.tips):
                ElementTree.SubElement(marker, "title").text = tip
    panels = []
    for group in root.findall("g[@id]"):
        box = drawing.boxes[group.attrib["id"]]
        group.tag = "svg"
        group.attrib = {"viewBox": " ".join(f"{side * _POINTS_AN_INCH:.1f}" for side in box)}
        panels.append(serialise(group))
    return Pieces(panels, definitions)
