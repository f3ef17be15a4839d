/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* /dev/simple-pebs, with the interface of libkperf's driver. Each open file has its own buffer. */
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "counters.h"
#include "devices.h"
#include "overflow.h"

enum {
	SET_CPU = 0x7001,
	GET_SIZE,
	GET_OFFSET,
	START,
	STOP,
	RESET,
};

enum {
	BUFFER_SIZE = 65536,
	MAX_DEPTH = 32,
	PERIOD = 100000,
};

struct record {
	u16 size;
	u8 cpu, lbr_depth;
	u32 padding;
	u64 ip, tsc, tid, tgid;
	u64 lbr_from[MAX_DEPTH], lbr_to[MAX_DEPTH], lbr_info[MAX_DEPTH];
};

static_assert(sizeof(struct record) == 808);

struct reader {
	struct mutex lock;
	int cpu; /* or -1 */
	struct pid_namespace *namespace;
	struct pebt_counters counters;
	void *buffer;
	unsigned int offset; /* of the first free byte */
	unsigned int seen; /* by the last GET_OFFSET; UINT_MAX if there was none since a discard */
	struct irq_work wake;
	wait_queue_head_t waiters;
};

static int set_depth(const char *text, const struct kernel_param *parameter)
{
	return param_set_uint_minmax(text, parameter, 1, MAX_DEPTH);
}

static unsigned int lbr_depth = MAX_DEPTH;
module_param_call(lbr_depth, set_depth, param_get_uint, &lbr_depth, 0444);
MODULE_PARM_DESC(lbr_depth, "the most branches in a record of /dev/simple-pebs (1 to 32)");

static atomic_long_t dropped;

static int get_dropped(char *text, const struct kernel_param *parameter)
{
	return sysfs_emit(text, "%ld\n", atomic_long_read(&dropped));
}

static int refuse_setting(const char *text, const struct kernel_param *parameter)
{
	return -EINVAL;
}

module_param_call(simple_pebs_dropped, refuse_setting, get_dropped, NULL, 0444);
MODULE_PARM_DESC(simple_pebs_dropped, "how many records found a buffer of /dev/simple-pebs full");

/* Readers expect the architectural LBR's own word, which perf has taken apart. */
static u64 info_word(const struct perf_branch_entry *entry)
{
	static const u8 types[] = {
		[PERF_BR_COND] = 0,     [PERF_BR_IND] = 1,  [PERF_BR_UNCOND] = 2,
		[PERF_BR_IND_CALL] = 3, [PERF_BR_CALL] = 4, [PERF_BR_RET] = 5
	};
	const u64 other_type = 8;
	u64 type = entry->type != PERF_BR_UNKNOWN && entry->type < ARRAY_SIZE(types)
			   ? types[entry->type]
			   : other_type;

	return (u64)entry->mispred << 63 | (u64)entry->in_tx << 62 | (u64)entry->abort << 61 |
	       (u64) !!entry->cycles << 60 | type << 56 | entry->cycles;
}

static void fill_record(struct record *record, const struct reader *reader,
			const struct perf_sample_data *data, u64 ip)
{
	const struct perf_branch_entry *entry;
	unsigned int depth = 0;

	memset(record, 0, sizeof(*record));
	record->size = sizeof(*record);
	record->cpu = smp_processor_id();
	record->ip = ip;
	record->tsc = rdtsc();
	record->tid = task_pid_nr_ns(current, reader->namespace);
	record->tgid = task_tgid_nr_ns(current, reader->namespace);
	for (u64 next = 0; depth < lbr_depth && (entry = pebt_next_branch(data, true, &next));
	     depth++) {
		record->lbr_from[depth] = entry->from;
		record->lbr_to[depth] = entry->to;
		record->lbr_info[depth] = info_word(entry);
	}
	record->lbr_depth = depth;
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct reader *reader =
		container_of(event->overflow_handler_context, struct reader, counters);

	if (!pebt_is_user_sample(regs))
		return;
	if (reader->offset + sizeof(struct record) > BUFFER_SIZE) {
		atomic_long_inc(&dropped);
		return;
	}
	fill_record(reader->buffer + reader->offset, reader, data, regs->ip);
	smp_store_release(&reader->offset, reader->offset + sizeof(struct record));
	if (reader->offset == sizeof(struct record))
		irq_work_queue(&reader->wake);
}

static void wake_waiters(struct irq_work *work)
{
	wake_up_interruptible(&container_of(work, struct reader, wake)->waiters);
}

static int open_reader(struct inode *inode, struct file *file)
{
	struct reader *reader;

	if (!perfmon_capable())
		return -EPERM;
	reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	if (reader)
		reader->buffer = vmalloc_user(BUFFER_SIZE);
	if (!reader || !reader->buffer) {
		kfree(reader);
		return -ENOMEM;
	}
	mutex_init(&reader->lock);
	init_waitqueue_head(&reader->waiters);
	init_irq_work(&reader->wake, wake_waiters);
	reader->cpu = -1;
	reader->namespace = get_pid_ns(task_active_pid_ns(current));
	reader->counters.handler = on_overflow;
	file->private_data = reader;
	return nonseekable_open(inode, file);
}

/* The counter must not be running. What lies past `bytes` moves to the front. */
static void discard(struct reader *reader, unsigned int bytes)
{
	bytes = min(bytes, reader->offset);
	memmove(reader->buffer, reader->buffer + bytes, reader->offset - bytes);
	smp_store_release(&reader->offset, reader->offset - bytes);
	reader->seen = UINT_MAX;
}

static int bind(struct reader *reader, unsigned long cpu)
{
	int ret;

	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -EINVAL;
	if (!perfmon_capable())
		return -EPERM;
	pebt_counters_close(&reader->counters);
	discard(reader, UINT_MAX);
	reader->counters.cpus = cpumask_of(cpu);
	reader->counters.attr = (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_HARDWARE, /* a raw code would reach one core type only */
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER |
				      PERF_SAMPLE_BRANCH_TYPE_SAVE,
		.precise_ip = 2,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.disabled = 1,
	};
	ret = pebt_counters_open(&reader->counters);
	WRITE_ONCE(reader->cpu, ret ? -1 : cpu);
	return ret;
}

/* Unlike libkperf's, a RESET keeps the records that came after the reader's GET_OFFSET. */
static int change(struct reader *reader, unsigned int request, unsigned long argument)
{
	if (request == SET_CPU)
		return bind(reader, argument);
	if (request < GET_OFFSET || request > RESET)
		return -ENOTTY;
	if (reader->cpu < 0)
		return -EINVAL;
	if (request == GET_OFFSET) {
		reader->seen = smp_load_acquire(&reader->offset);
		return put_user(reader->seen, (unsigned int __user *)argument);
	}
	pebt_counters_enable(&reader->counters, false);
	if (request != STOP) {
		discard(reader, request == RESET ? reader->seen : UINT_MAX);
		pebt_counters_enable(&reader->counters, true);
	}
	return 0;
}

static long control(struct file *file, unsigned int request, unsigned long argument)
{
	struct reader *reader = file->private_data;
	int ret;

	if (request == GET_SIZE)
		return put_user(BUFFER_SIZE, (int __user *)argument);
	mutex_lock(&reader->lock);
	ret = change(reader, request, argument);
	mutex_unlock(&reader->lock);
	return ret;
}

static int map_buffer(struct file *file, struct vm_area_struct *vma)
{
	struct reader *reader = file->private_data;
	int cpu = READ_ONCE(reader->cpu);

	if (cpu < 0 || vma->vm_end - vma->vm_start != BUFFER_SIZE || vma->vm_pgoff)
		return -EINVAL;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	if (!cpu_online(cpu))
		return -EIO;
	pebt_vma_forbid(vma, VM_MAYWRITE | VM_MAYEXEC);
	return remap_vmalloc_range(vma, reader->buffer, 0);
}

static __poll_t poll_buffer(struct file *file, poll_table *wait)
{
	struct reader *reader = file->private_data;

	poll_wait(file, &reader->waiters, wait);
	return smp_load_acquire(&reader->offset) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int close_reader(struct inode *inode, struct file *file)
{
	struct reader *reader = file->private_data;

	pebt_counters_close(&reader->counters);
	irq_work_sync(&reader->wake);
	put_pid_ns(reader->namespace);
	vfree(reader->buffer);
	kfree(reader);
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = open_reader,
	.unlocked_ioctl = control,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = map_buffer,
	.poll = poll_buffer,
	.release = close_reader,
};

struct miscdevice pebt_simple_pebs_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "simple-pebs",
	.fops = &operations,
};
