"""Computes the tables of the random number generators, as macros for C.

write_tables.py JUMPS_HEADER LIBRARY_HEADER BOOST_SOBOL_TABLE

A polynomial over GF(2) is an integer here, whose bit k is the coefficient of x^k.
"""

import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

Polynomial = TypeVar("Polynomial")
Product = Callable[[Polynomial, Polynomial], Polynomial]
WORD = 2**32 - 1

# For each half of MRG32k3a: the modulus, and x^3 in terms of 1, x and x^2.
MRG_RECURRENCES = [(4294967087, (-810728, 1403580, 0)), (4294944443, (-1370589, 0, 527612))]
TWISTER_BITS, TWISTER_WORDS, TWISTER_LEVELS = 19937, 624, 13


def characteristic_polynomial(bits: Iterable[int], degree: int) -> int:
    """Of the shortest recurrence that gives the bits, by the algorithm of Berlekamp and Massey."""
    current, previous, length, history = 1, 1, 0, 0
    for index, bit in enumerate(islice(bits, 2 * degree)):
        history = history << 1 | bit
        previous <<= 1
        if (current & history).bit_count() % 2:
            corrected = current ^ previous
            if 2 * length <= index:
                previous, length = current, index + 1 - length
            current = corrected
    assert length == degree
    return int(f"{current:0{degree + 1}b}"[::-1], 2)


def powers_in(polynomial: int) -> list[int]:
    return [power for power, digit in enumerate(f"{polynomial:b}"[::-1]) if digit == "1"]


def times_powers(polynomial: int, powers: list[int]) -> int:
    product = 0
    for power in powers:
        product ^= polynomial << power
    return product


def binary_product(modulus: list[int], first: int, second: int) -> int:
    """The modulus is given by its powers. Squaring only spreads the coefficients."""
    product = int(f"{first:b}", 4) if first == second else times_powers(first, powers_in(second))
    degree = modulus[-1]
    while excess := product >> degree:
        product ^= times_powers(excess, modulus)
    return product


def mrg_product(first: list[list[int]], second: list[list[int]]) -> list[list[int]]:
    halves = []
    for (modulus, cube), left, right in zip(MRG_RECURRENCES, first, second, strict=True):
        terms = [sum(left[i] * right[k - i] for i in range(3) if 0 <= k - i < 3) for k in range(5)]
        for high in (4, 3):
            for low in range(3):
                terms[high - 3 + low] += terms[high] * cube[low]
        halves.append([term % modulus for term in terms[:3]])
    return halves


def squared(product: Product[Polynomial], base: Polynomial, times: int) -> Polynomial:
    for _ in range(times):
        base = product(base, base)
    return base


def digit_powers(product: Product[Polynomial], one: Polynomial, base: Polynomial) -> Iterator[Polynomial]:
    """base^(value * 16^digit), for 16 digits of 16 values."""
    for _ in range(16):
        power = one
        for _ in range(16):
            yield power
            power = product(power, base)
        base = power


def words_of(polynomial: int, count: int) -> list[int]:
    return [polynomial >> 32 * index & WORD for index in range(count)]


def macro(name: str, rows: Iterable[object]) -> str:
    text = ", \\\n".join(map(str, rows)).replace("[", "{").replace("]", "}")
    return f"#define {name} \\\n{text}\n"


def jump_macro(name: str, jumps: list[object]) -> str:
    return macro(f"DRYWARP_JUMPS_{name}", (jumps[start : start + 16] for start in range(0, 256, 16)))


def xorwow_bits() -> Iterator[int]:
    words = [1, 2, 3, 4, 5]
    while True:
        oldest, newest = words[0] ^ words[0] >> 2, words[4]
        words = [*words[1:], (newest ^ newest << 4 ^ oldest ^ oldest << 1) & WORD]
        yield words[4] & 1


def jump_macros() -> Iterator[str]:
    product = partial(binary_product, powers_in(characteristic_polynomial(xorwow_bits(), 160)))
    for name, exponent in {"STEPS": 0, "SUBSEQUENCES": 67}.items():
        jumps = digit_powers(product, 1, squared(product, 2, exponent))
        yield jump_macro(f"XORWOW_{name}", [words_of(jump, 5) for jump in jumps])
    for name, exponent in {"STEPS": 0, "SUBSEQUENCES": 76, "SEQUENCES": 127}.items():
        base = squared(mrg_product, [[0, 1, 0]] * 2, exponent)
        powers = digit_powers(mrg_product, [[1, 0, 0]] * 2, base)
        yield jump_macro(f"MRG_{name}", list(powers))


def twister_macro() -> str:
    """Jumps of 1, 2, 4 and so on times 2^2048 steps. Python's own generator is MT19937."""
    generator = random.Random(0)
    modulus = characteristic_polynomial(iter(lambda: generator.getrandbits(1), None), TWISTER_BITS)
    product = partial(binary_product, powers_in(modulus))
    jumps = [squared(product, 2, 2048)]
    while len(jumps) < TWISTER_LEVELS:
        jumps.append(squared(product, jumps[-1], 1))
    return macro("TWISTER_JUMPS", (words_of(jump, TWISTER_WORDS) for jump in jumps))


def sobol_macro(boost_table: str) -> str:
    """For each dimension but the first: Joe and Kuo's polynomial, and their first direction numbers."""
    polynomials, numbers = (
        [int(number) for number in re.findall(r"\d+", body)]
        for body in re.findall(r"value_type sobol_\w+\[.*?\] = \{(.*?)\}", boost_table, re.DOTALL)
    )
    assert len(numbers) == 15 * len(polynomials)
    return macro(
        "SOBOL_STARTS", ([each, numbers[15 * i : 15 * i + 15]] for i, each in enumerate(polynomials))
    )


def main() -> None:
    jumps_header, library_header, boost_table = map(Path, sys.argv[1:])
    notice = "/* Computed by drywarp's build. */\n"
    jumps_header.parent.mkdir(parents=True, exist_ok=True)
    jumps_header.write_text(notice + "".join(jump_macros()), "utf-8")
    library_header.write_text(notice + twister_macro() + sobol_macro(boost_table.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
