"""How surprising each letter is after each other, in English and in the names that code uses.

The pairs were counted in Python's standard library by `tests/secrets/count_letter_pairs.py`.
"""

from itertools import pairwise

# A row is the first letter and a column is the second, in the same order. A space is the edge of
# the word. Each hex digit is a number of bits.
_ROWS = {
    " ": "c45444455487545548434565788",
    "a": "58544975a5b6343c5a34366776a",
    "b": "33656388945937746b446398a58",
    "c": "4396737935c4478289563589b7c",
    "d": "24775277a39a58748a65659997c",
    "e": "2584465798b955386733496757a",
    "f": "3497644792bb48737a4554a8a6c",
    "g": "1587829654cb57558c446589ca8",
    "h": "2398729a93c867739c5656a9b7c",
    "i": "65645555c9c945245a543b6c6c6",
    "j": "24c6728cc5c68c936c6583c9c7c",
    "k": "2576627694ca595678747685c7b",
    "l": "3387526993c948737c855589b4b",
    "m": "3358628aa4c865843c9565aac7c",
    "n": "3494335395b678647a843669b8b",
    "o": "47644866a6b644254c35446579a",
    "p": "3387637974c738834a354588c5c",
    "q": "3789789c89ac6a577c6580a8ccc",
    "r": "23856276a4c765547c544678b6c",
    "s": "2695838854b7688559843598a6c",
    "t": "2486737b43c867846b445597959",
    "u": "65456466b5ca44364c3439bc9cb",
    "v": "3286b17a93cb97857c778aa8abc",
    "w": "3387537a42b96844794478978cc",
    "x": "2574736974ca66873b762889568",
    "y": "1876757895cc65563c744976988",
    "z": "3498716c73cc67747c8768c8c77",
}
_BITS = {
    (first, second): int(bits, 16)
    for first, row in _ROWS.items()
    for second, bits in zip(_ROWS, row, strict=True)
}


def bits_to_spell(word: str) -> int:
    """What it costs to write `word`, which is all ASCII letters, as if it were a real word."""
    return sum(map(_BITS.__getitem__, pairwise(f" {word.lower()} ")))
