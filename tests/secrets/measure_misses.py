"""Print the share of generated secrets that `redact` misses: python -m tests.secrets.measure_misses

Nothing marks the secrets as such, and a miss is any eight characters in a row that are left.
"""

import random

from gembawalk.domain.base.secrets import redact
from tests.support.secrets import ALPHABETS, draw, leaks

LENGTHS = (10, 12, 16, 20, 24, 32, 40)
DRAWS = 5000


def main():
    rng = random.Random(2024)
    print(f"{'length':24}", *(f"{length:>7}" for length in LENGTHS))
    for name, alphabet in ALPHABETS.items():
        shares = []
        for length in LENGTHS:
            drawn = [draw(rng, alphabet, length) for _ in range(DRAWS)]
            shares.append(sum(leaks(each, redact(f"try {each} now")) for each in drawn) / DRAWS)
        print(f"{name:24}", *(f"{share:7.2%}" for share in shares))


if __name__ == "__main__":
    main()
