/* SPDX-License-Identifier: MIT */
/* The CPU header of a hybrid machine, as the module would describe one. The facts are made up. */
#include "capture/device/device_cpu.h"

#include "../support/tap.h"

static void each_core_type_keeps_its_own_facts(void)
{
	const uint32_t all = PEBT_CORE_HAS_CAPABILITIES | PEBT_CORE_HAS_PEBS | PEBT_CORE_HAS_LBR;
	const struct pebt_device_info info = {
		.vendor = "GenuineIntel",
		.family = 6,
		.model = 151,
		.core_type_count = 2,
		.core_types = { { 0x40, 16, all, .perf_capabilities = 0xf47f, .pebs_format = 4,
				  .lbr_format = PEBT_CORE_ARCHITECTURAL, .lbr_depth = 32 },
				{ 0x20, 8, PEBT_CORE_HAS_CAPABILITIES,
				  .perf_capabilities = 0x743f } }
	};
	struct description description;
	const struct pebt_cpu *cpu;

	description_init(&description);
	device_describe_cpu(&info, &description);
	cpu = description_view(&description)->cpu;
	CHECK(cpu->pebs_format.value == 4 && cpu->pebs_format.origin == PEBT_READ &&
	      cpu->pebs_trap.value);
	CHECK(cpu->lbr_format.value == PEBT_FORMAT_ARCHITECTURAL && cpu->core_type_count == 2);
	CHECK_CONTAINS(cpu->core_types[1]->name, "cpu_atom");
	CHECK(cpu->core_types[0]->lbr_depth.value == 32 &&
	      cpu->core_types[1]->lbr_depth.origin == PEBT_UNKNOWN);
	CHECK_EQUAL(cpu->core_types[1]->perf_capabilities.value, 0x743f);
	description_free(&description);
}

int main(void)
{
	static const struct test tests[] = { TEST(each_core_type_keeps_its_own_facts) };

	return RUN_TESTS(tests);
}
