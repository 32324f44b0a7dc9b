"""Text to sympy. `typeset` turns LaTeX and Unicode into plain text, with `tokens` and `names`; `plain` reads it.

`conditions` reads the comparisons between such expressions.
"""

from boundcheck.claims.parsing.conditions import parse_conditions
from boundcheck.claims.parsing.names import check_spelling
from boundcheck.claims.parsing.plain import MAX_BITS, parse_expression, parse_name
from boundcheck.claims.parsing.typeset import MAX_DEPTH

__all__ = ["MAX_BITS", "MAX_DEPTH", "check_spelling", "parse_conditions", "parse_expression", "parse_name"]
