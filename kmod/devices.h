/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The module's two devices. */
#ifndef PEBT_DEVICES_H
#define PEBT_DEVICES_H

#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/version.h>

extern struct miscdevice pebt_device, pebt_simple_pebs_device;

/* So that mprotect() cannot grant later what mmap() refused. */
static inline void pebt_vma_forbid(struct vm_area_struct *vma, vm_flags_t flags)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
	vm_flags_clear(vma, flags);
#else
	vma->vm_flags &= ~flags;
#endif
}

#endif
