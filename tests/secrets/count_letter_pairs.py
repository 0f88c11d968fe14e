"""Print the table in `letter_pairs.py`: python -m tests.secrets.count_letter_pairs"""

import math
import re
import string
import sysconfig
from collections import Counter
from itertools import pairwise
from pathlib import Path

LETTERS = " " + string.ascii_lowercase
LEFT_OUT = {"site-packages", "test", "encodings"}
MAX_BITS = 12


def main():
    root = Path(sysconfig.get_path("stdlib"))
    words = Counter()
    for path in root.rglob("*.py"):
        if not LEFT_OUT & set(path.relative_to(root).parts):
            found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", path.read_text(errors="replace"))
            words.update(word.lower() for word in found)
    pairs = Counter()
    for word, times in words.items():
        for pair in pairwise(f" {word} "):
            # Without the root, `self` and `return` would drown out the rest of the language.
            pairs[pair] += math.sqrt(times - 1)
    for first in LETTERS:
        total = sum(pairs[first, second] for second in LETTERS)
        bits = [math.log2(total / (pairs[first, second] + 0.1)) for second in LETTERS]
        row = "".join(f"{min(round(each), MAX_BITS):x}" for each in bits)
        print(f'    "{first}": "{row}",')


if __name__ == "__main__":
    main()
