# SPDX-License-Identifier: MIT
"""Spends its time in collatz."""


def collatz(value):
    steps = 0
    while value != 1:
        value = value // 2 if value % 2 == 0 else 3 * value + 1
        steps += 1
    return steps


def middle():
    return sum(map(collatz, range(1, 20000)))


middle()
