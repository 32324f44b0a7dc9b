"""LaTeX as MathML. latex2mathml builds the tree, but its serialiser escapes nothing, so it is written out here."""

import html
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

RELATIONS = frozenset("=<>≤≥≠≈∈→∼:⟹≪≫∣")
SIGNS = frozenset("+−×·⋅")
OPENING, CLOSING = frozenset("([{⟨⌈⌊"), frozenset(")]}⟩⌉⌋")
PRIMES = frozenset("′″‴")

_BEFORE_UNARY = RELATIONS | OPENING | {",", ";"}
_UPRIGHT = frozenset("/∞∇….ΓΔΘΛΞΠΣΦΨΩ")
_FUNCTIONS = {"log", "ln", "exp", "sin", "cos"}
_LONG = 60  # symbols
_TALL = {"mfrac", "msqrt", "mroot", "mtable"}
_BARS = frozenset("|‖")
_ATTRIBUTES = {"accent", "displaystyle", "form", "linethickness", "mathvariant", "stretchy", "width"}


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool = False) -> Markup:
    """A formula that cannot be typeset is shown as it was written."""
    tree = parse(latex)
    if tree is None:
        return Markup("<code>{}</code>").format(latex)
    if not block:
        return Markup(f'<span class="inline"><math>{_children(tree)}</math></span>')
    pieces = "".join(f'<math displaystyle="true"><mrow>{piece}</mrow></math>' for piece in _pieces(tree[0]))
    return Markup(f'<span class="display">{pieces}</span>')


@lru_cache(maxsize=256)
def parse(latex: str) -> Element | None:
    """A page shows a witness both typeset and as text, and the two share this tree."""
    try:
        return convert_to_element(latex)
    except Exception:  # its errors have no common base
        return None


def content(element: Element) -> str:
    return html.unescape(element.text or "")


def _pieces(row: Element) -> list[str]:
    """Browsers do not break a formula across lines, so it is cut before each sign that stands outside brackets.

    A long one is also cut after each comma.
    """
    pieces, depth, before = [""], 0, "("
    for child in row:
        text = content(child)
        depth += (text in OPENING) - (text in CLOSING)
        if text in RELATIONS | {"+", "−"} and before not in _BEFORE_UNARY and depth == 0:
            pieces.append("<mi></mi>")  # keeps the sign infix
        elif before == "," and len(row) > _LONG:
            pieces.append("")
        pieces[-1] += _serialised(child, before)
        before = text
    return pieces


def _children(element: Element) -> str:
    """Its brackets stretch only if something in it is tall."""
    fences = [child for child in element if child.tag == "mo" and "fence" in child.attrib]
    if fences and any(part.tag in _TALL or content(part) in ("∑", "∏") for part in element.iter()):
        fences = []
    pairs = zip(element, ["(", *map(content, element)], strict=False)
    return "".join([_serialised(child, before, rigid=child in fences) for child, before in pairs])


def _serialised(element: Element, before: str = "", *, rigid: bool = False) -> str:
    """With the spacing of TeX, where a browser's own differs."""
    tag, text = element.tag, content(element)
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    if rigid:  # a bracket that may stretch is given the width of its largest form
        attributes["stretchy"] = "false"
    if tag in ("msup", "msubsup") and content(element[-1]) in PRIMES:  # the glyph is raised already
        primed = f'<mrow>{_serialised(element[0])}<mi mathvariant="normal">{content(element[-1])}</mi></mrow>'
        return primed if tag == "msup" else f"<msub>{primed}{_serialised(element[1])}</msub>"
    if tag == "mi" and (text in RELATIONS or text == ";"):
        tag = "mo"
    elif tag in ("mi", "mo") and text in _UPRIGHT:
        tag, attributes = "mi", {"mathvariant": "normal"}
    elif tag == "mi" and text in _FUNCTIONS:
        tag, attributes = "mo", {"lspace": "0" if before in _BEFORE_UNARY else "0.15em", "rspace": "0.12em"}
    elif tag == "mo" and text in _BARS | OPENING | CLOSING:
        attributes |= {"lspace": "0", "rspace": "0"}
    elif text == "−" and before in _BEFORE_UNARY:
        attributes["form"] = "prefix"
    listed = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{listed}>{html.escape(text)}{_children(element) if len(element) else ''}</{tag}>"
