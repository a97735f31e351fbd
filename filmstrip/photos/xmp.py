"""Read and change an XMP packet, keeping all that other programs put in it."""

import codecs
from collections.abc import Callable, Iterator
from xml.dom import minidom
from xml.parsers.expat import ExpatError

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "darktable": "http://darktable.sf.net/",
    "filmstrip": "urn:filmstrip:xmp:1/",
}
_RDF = NAMESPACES["rdf"]
_EMPTY = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<rdf:RDF xmlns:rdf="{_RDF}">\n</rdf:RDF>\n</x:xmpmeta>'
    '<?xpacket end="w"?>'
).encode()


class Packet:
    """Properties are named as `xmp:Rating`, whatever prefix the packet itself uses."""

    def __init__(self, data: bytes | str | None = None) -> None:
        """Raises ValueError for anything but XMP."""
        data = data.encode() if isinstance(data, str) else data or b""
        if not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.strip(b"\0 \t\r\n")  # Packets inside files are padded.
        try:
            self._document = minidom.parseString(data or _EMPTY)
        except (ExpatError, LookupError, RecursionError) as error:
            raise ValueError(f"is not well-formed XML: {error}") from error
        roots = self._document.getElementsByTagNameNS(_RDF, "RDF")
        if not roots or self._document.doctype:
            raise ValueError("is not XMP")
        self._root = roots[0]

    def to_bytes(self) -> bytes:
        return "\n".join(node.toxml() for node in self._document.childNodes).encode() + b"\n"

    def text(self, name: str) -> str | None:
        return next((_text_of(node) for node in self._nodes(name)), None)

    def items(self, name: str) -> list[str]:
        return [_text_of(item) for item in self._list_items(name)]

    def set_text(self, name: str, text: str) -> None:
        """In place, as an attribute or as an element, if the property is there already."""
        for node in list(self._nodes(name)) or [self._add_property(name)]:
            if isinstance(node, minidom.Attr):
                node.value = text
            else:
                node.childNodes[:] = []
                node.appendChild(self._document.createTextNode(text))

    def swap_item(self, name: str, old: str | None, new: str) -> None:
        """Take one item out of a list, and put another in."""
        if new in (items := self.items(name)) and (old == new or old not in items):
            return
        for item in self._list_items(name):
            if _text_of(item) in (old, new) and item.parentNode:
                item.parentNode.removeChild(item)
        holders = [node for node in self._nodes(name) if isinstance(node, minidom.Element)]
        holder = holders[0] if holders else self._add_property(name)
        bag = next(_children(holder), None) or self._add_rdf(holder, "Bag")
        self._add_rdf(bag, "li").appendChild(self._document.createTextNode(new))

    def remove(self, name: str) -> None:
        prefix, local_name = name.split(":")
        self.remove_where(lambda *found: found == (NAMESPACES[prefix], local_name))

    def remove_where(self, is_unwanted: Callable[[str, str], bool]) -> None:
        """Take out every property for whose namespace and local name this is true."""
        for description in _children(self._root):
            for attribute in list(description.attributes.values()):
                if is_unwanted(attribute.namespaceURI or "", attribute.localName or ""):
                    description.removeAttributeNode(attribute)
            for child in list(_children(description)):
                if is_unwanted(child.namespaceURI or "", child.localName or ""):
                    description.removeChild(child)

    def add_description(self, content: str, attributes: str = "") -> None:
        """Add properties written as XML. Each declares its own namespaces, except `rdf`."""
        opening = f'<rdf:Description xmlns:rdf="{_RDF}" rdf:about="" {attributes}>'
        if element := minidom.parseString(f"{opening}{content}</rdf:Description>").documentElement:
            self._root.appendChild(self._document.importNode(element, True))

    def _nodes(self, name: str) -> Iterator[minidom.Attr | minidom.Element]:
        prefix, local_name = name.split(":")
        for description in _children(self._root):
            if attribute := description.getAttributeNodeNS(NAMESPACES[prefix], local_name):
                yield attribute
            for child in _children(description):
                if (child.namespaceURI, child.localName) == (NAMESPACES[prefix], local_name):
                    yield child

    def _list_items(self, name: str) -> list[minidom.Element]:
        holders = [node for node in self._nodes(name) if isinstance(node, minidom.Element)]
        return [item for holder in holders for item in holder.getElementsByTagNameNS(_RDF, "li")]

    def _add_property(self, name: str) -> minidom.Element:
        prefix = name.split(":")[0]
        description = next(_children(self._root), None)
        if description is None:
            description = self._add_rdf(self._root, "Description")
            description.setAttributeNS(_RDF, f"{self._root.prefix}:about", "")
        element = self._document.createElementNS(NAMESPACES[prefix], name)
        # Declared where it can clash with nothing, unless it is declared just so already.
        if description.getAttribute(f"xmlns:{prefix}") != NAMESPACES[prefix]:
            element.setAttribute(f"xmlns:{prefix}", NAMESPACES[prefix])
        description.appendChild(element)
        description.appendChild(self._document.createTextNode("\n"))
        return element

    def _add_rdf(self, parent: minidom.Element, local_name: str) -> minidom.Element:
        name = f"{self._root.prefix}:{local_name}" if self._root.prefix else local_name
        # In a sidecar of Lightroom's name, darktable takes the first child of a list for space.
        parent.appendChild(self._document.createTextNode("\n"))
        return parent.appendChild(self._document.createElementNS(_RDF, name))


def _children(parent: minidom.Element) -> Iterator[minidom.Element]:
    return (node for node in parent.childNodes if isinstance(node, minidom.Element))


def _text_of(node: minidom.Attr | minidom.Element) -> str:
    return "".join(text.data for text in node.childNodes if isinstance(text, minidom.Text)).strip()
