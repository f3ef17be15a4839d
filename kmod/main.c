/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#include <linux/module.h>

#include "counters.h"
#include "devices.h"

static bool simple_pebs;
module_param(simple_pebs, bool, 0444);
MODULE_PARM_DESC(simple_pebs, "also offer /dev/simple-pebs, for readers of libkperf's driver");

static int __init pebt_init(void)
{
	int ret = pebt_counters_module_init();

	if (ret)
		return ret;
	ret = misc_register(&pebt_device);
	if (!ret && simple_pebs) {
		ret = misc_register(&pebt_simple_pebs_device);
		if (ret)
			misc_deregister(&pebt_device);
	}
	if (ret)
		pebt_counters_module_exit();
	return ret;
}

/* Every open file holds the module, so no counter is left. */
static void __exit pebt_exit(void)
{
	if (simple_pebs)
		misc_deregister(&pebt_simple_pebs_device);
	misc_deregister(&pebt_device);
	pebt_counters_module_exit();
}

module_init(pebt_init);
module_exit(pebt_exit);

MODULE_DESCRIPTION("PEBS samples and LBR branch stacks, through the kernel's own counters");
MODULE_LICENSE("Dual MIT/GPL");
