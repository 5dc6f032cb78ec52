"""Reads and edits the XML in which both kinds of DDS take their profiles."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring

from pose_core.errors import PoseError
from pose_ros.network import ROOM_PORTS


def read(path: str) -> Element:
    try:
        return parse(Path(path).read_bytes(), path)
    except OSError as error:
        raise PoseError(
            f"Cannot read the DDS profile {path}: {error.strerror}. Mend it, or unset its variable."
        ) from None


def parse(xml: bytes, origin: str) -> Element:
    try:
        root = fromstring(xml)
    except ParseError as error:
        raise PoseError(
            f"The DDS profile in {origin} is not whole XML: {error}. Mend it, or unset it."
        ) from None
    # Neither DDS needs namespaces, and neither reads the prefixes that we would write.
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name: value for name, value in element.items() if "}" not in name}
    return root


def at(parent: Element, path: str) -> Element:
    """The element at that path, made if it is missing."""
    for tag in path.split("/"):
        child = parent.find(tag)
        parent = SubElement(parent, tag) if child is None else child
    return parent


def remove(root: Element, paths: str) -> None:
    for path in paths.split():
        for parent in root.findall(f"{path}/.."):
            for child in parent.findall(path.rpartition("/")[2]):
                parent.remove(child)


def move_ports(parent: Element, for_discovery: str, for_data: str) -> None:
    at(parent, for_discovery).text, at(parent, for_data).text = map(str, ROOM_PORTS[:2])
