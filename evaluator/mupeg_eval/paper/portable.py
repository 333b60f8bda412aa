"""Text in any script, as LaTeX that every engine compiles with no package."""

import re
import unicodedata

from mupeg_eval.errors import printable
from mupeg_eval.reports.styles import latex_text

_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING CEDILLA}": "c",
}
_LETTERS = {"ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "æ": "ae", "Æ": "AE", "œ": "oe"}
_MATHS = {"†": r"\dagger", "‡": r"\ddagger", "×": r"\times", "±": r"\pm", "→": r"\rightarrow"}
_MATHS |= {"−": "-", "≤": r"\leq", "≥": r"\geq", "²": "^2", "³": "^3", "°": r"^\circ"}
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_GREEK = zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True)
_SPELT = {
    **{letter: rf"{{\{name}}}" for letter, name in _LETTERS.items()},
    **{letter: rf"$\{name}$" for letter, name in _GREEK},
    **{symbol: f"${command}$" for symbol, command in _MATHS.items()},
    "\N{EN DASH}": "{--}",
    "\N{EM DASH}": "{---}",
    "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "{'}",
    "\N{LEFT DOUBLE QUOTATION MARK}": "{``}",
    "\N{RIGHT DOUBLE QUOTATION MARK}": "{''}",
}


def portable_latex(text: str) -> str:
    """The text as written. pdfLaTeX shows a character that it lacks by its Unicode number."""
    escaped = latex_text(printable(unicodedata.normalize("NFC", text)))
    return re.sub(r"[^\x00-\x7f]", lambda match: _spelt(match[0]), escaped)


def _spelt(character: str) -> str:
    if character in _SPELT:
        return _SPELT[character]
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return rf"\{_ACCENTS[accents[0]]}{{{letter}}}"
    # Only XeTeX and LuaTeX, which read any character, have \Uchar.
    return rf"{{\ifdefined\Uchar {character}\else[U+{ord(character):04X}]\fi}}"
