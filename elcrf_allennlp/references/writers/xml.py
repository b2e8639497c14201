"""What the two XML formats share."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: Element, tag: str, text: str | None, **attributes: str) -> None:
    """Adds nothing for None. In an attribute's name, `_` stands for `-`."""
    if text is not None:
        named = {name.replace("_", "-"): value for name, value in attributes.items()}
        SubElement(parent, tag, named).text = text


def written(root: Element) -> str:
    indent(root)
    return _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
