"""LaTeX as one line of Unicode, written from its MathML tree, with the brackets that a line needs."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from boundcheck.report.mathml import CLOSING, OPENING, PRIMES, RELATIONS, SIGNS, content, parse

_SPACED = RELATIONS | set("+−×")
_SCRIPTS = {"_": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"), "^": str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")}
_ACCENTS = {"¯": "\u0304", "―": "\u0304", "^": "\u0302", "~": "\u0303"}
_OPERATOR = re.compile(r"log|ln|exp|sin|cos|sup|inf|max|min|[∑∏]")
_ONE_SYMBOL = re.compile(r"√?([\d.]+|[^\W\d](_\w|[₀-₉⁰¹²³⁴-⁹′]*))")


@lru_cache(maxsize=4096)
def formula_text(latex: str) -> str:
    tree = parse(latex)
    text = latex if tree is None else re.sub(r" +", " ", _linear(tree)).strip()
    return re.sub(r"(?<=[(\[{⟨]) | (?=[)\]}⟩,;])", "", text)


def _linear(element: Element) -> str:
    parts = [_linear(child) for child in element]
    match element.tag, parts:
        case "mfrac", [top, bottom] if element.get("linethickness") == "0":
            return f"{_grouped(top)} choose {_grouped(bottom)}"
        case "mfrac", [top, bottom]:
            return f"{_grouped(top, product=True)}/{_grouped(bottom)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts), powers=False)}"
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case "msub" | "munder", [base, low]:
            return base + _script("_", low)
        case "msup", [base, high]:
            return base + _script("^", high)
        case "mover", [base, accent]:
            return base + _ACCENTS.get(accent, _script("^", accent))
        case "msubsup" | "munderover", [base, low, high]:
            return base + _script("_", low) + _script("^", high)
        case "mtable" | "mtr", _:
            return ("; " if element.tag == "mtable" else ", ").join(parts)
        case "mspace", _:
            return " "
        case _, []:
            return content(element).replace("\xa0", " ")
    return _row(list(element), parts)


def _row(children: list[Element], parts: list[str]) -> str:
    """Signs get their spaces, and what could swallow the next factor is set off from it."""
    text = ""
    for place, (child, part) in enumerate(zip(children, parts, strict=True)):
        after = next((later.lstrip()[0] for later in parts[place + 1 :] if later.strip()), "")
        followed = bool(after) and after not in _SPACED | CLOSING and after not in ",;."
        if part in _SPACED:
            unary = part in SIGNS and text.rstrip()[-1:] in {"", ",", ";", *_SPACED, *OPENING}
            part = part if unary else f" {part} "
        elif part in (",", ";"):
            part += " "
        elif child.tag == "mfrac" and followed and not (after in "|‖" and place == len(parts) - 2):
            part = f"({part})"
        elif _OPERATOR.match(part) and child.tag != "mrow":
            part = f"{' ' * text[-1:].isalnum()}{part}{' ' * (not part.isalpha() or after not in OPENING)}"
        elif len(child) > 1 and all(letter.get("mathvariant") == "normal" for letter in child):
            part = f"{' ' * text[-1:].isalnum()}{part}{' ' * after.isalnum()}"  # a word, not a product
        elif followed and after.isalnum() and (child.tag == "msqrt" or re.search(r"[_^]\w$", part)):
            part += " "
        text += part
    return text


def _grouped(text: str, *, product: bool = False, powers: bool = True) -> str:
    """In brackets, unless it is one symbol, or one product where that will do."""
    outside = text = text.strip()
    while (shorter := re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "x", outside)) != outside:
        outside = shorter
    raised = not powers and re.search("[⁰¹²³⁴-⁹]", outside)
    plain = not re.search(r"[+−/∑∏]", outside) if product else _ONE_SYMBOL.fullmatch(outside) and not raised
    return text if plain else f"({text})"


def _script(sign: str, text: str) -> str:
    text = text.strip()
    if text in PRIMES or text in ("*", "∗"):
        return text
    if re.fullmatch(r"[0-9]+" if sign == "_" else r"−?[0-9]+", text):
        return text.translate(_SCRIPTS[sign])
    return sign + (text if len(text) == 1 else f"({text.replace(' = ', '=')})")
