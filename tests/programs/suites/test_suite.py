# SPDX-License-Identifier: MIT
"""A suite for pytest-codspeed. SIZE makes one of its benchmarks slower."""

import os

import pytest


def test_sum(benchmark):
    benchmark(sum, range(int(os.environ["SIZE"])))


@pytest.mark.parametrize("count", [10, 1000])
def test_join(benchmark, count):
    benchmark(",".join, ["word"] * count)
