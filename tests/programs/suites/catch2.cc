// SPDX-License-Identifier: MIT
// A suite of Catch2, of version 2 or 3. "once.h" is the recipe of docs/benchmarks.md.
#ifdef VERSION_2
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#else
#include <catch2/catch_all.hpp>
#endif

#include "once.h"

static volatile long sink;

extern "C" __attribute__((noipa)) void work()
{
	sink = 1;
}

TEST_CASE("case")
{
	BENCHMARK("plain")
	{
		work();
	};
	BENCHMARK_ADVANCED("advanced")(Catch::Benchmark::Chronometer meter)
	{
		work();
		meter.measure([] { work(), work(); });
	};
}
