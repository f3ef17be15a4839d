/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* /dev/pebt. */
#include <linux/compat.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "devices.h"
#include "session.h"
#include "test_feed.h"

/* The one session that is configured. */
static struct pebt_session *owner;
static DEFINE_MUTEX(owner_lock);

static int open_session(struct inode *inode, struct file *file)
{
	struct pebt_session *session;

	if (!perfmon_capable())
		return -EPERM;
	session = kzalloc(sizeof(*session), GFP_KERNEL);
	if (!session || !zalloc_cpumask_var(&session->cpus, GFP_KERNEL)) {
		kfree(session);
		return -ENOMEM;
	}
	mutex_init(&session->lock);
	init_waitqueue_head(&session->readers);
	session->namespace = get_pid_ns(task_active_pid_ns(current));
	file->private_data = session;
	return nonseekable_open(inode, file);
}

/* For a struct whose size is the 32 bits at `size_offset`, and which the caller has set. */
static int copy_struct_out(void __user *to, size_t size_offset, const void *ours, u32 our_size)
{
	u32 __user *size_field = to + size_offset;
	u32 size;

	if (get_user(size, size_field))
		return -EFAULT;
	if (size < size_offset + sizeof(size))
		return -EINVAL;
	size = min(size, our_size);
	return copy_to_user(to, ours, size) || put_user(size, size_field) ? -EFAULT : 0;
}

static int query(void __user *to)
{
	struct pebt_device_info info;

	pebt_query(&info);
	return copy_struct_out(to, offsetof(struct pebt_device_info, size), &info, sizeof(info));
}

static int copy_config(struct pebt_device_config *config, const void __user *from)
{
	u32 size;

	if (get_user(size, (const u32 __user *)from))
		return -EFAULT;
	if (size > PAGE_SIZE)
		return -E2BIG;
	return copy_struct_from_user(config, sizeof(*config), from, size);
}

static int choose_cpus(struct cpumask *cpus, const struct pebt_device_config *config)
{
	size_t size = min_t(size_t, config->cpu_mask_size, DIV_ROUND_UP(nr_cpu_ids, BITS_PER_BYTE));
	const u8 __user *mask = u64_to_user_ptr(config->cpu_mask);
	int rest_is_zero;

	cpumask_copy(cpus, cpu_present_mask);
	if (!config->cpu_mask_size)
		return 0;
	if (config->cpu_mask_size > PAGE_SIZE)
		return -EINVAL;
	cpumask_clear(cpus);
	rest_is_zero = check_zeroed_user(mask + size, config->cpu_mask_size - size);
	if (rest_is_zero < 0 || copy_from_user(cpumask_bits(cpus), mask, size))
		return -EFAULT;
	if (!rest_is_zero ||
	    find_next_bit(cpumask_bits(cpus), size * BITS_PER_BYTE, nr_cpu_ids) <
		    size * BITS_PER_BYTE ||
	    !cpumask_subset(cpus, cpu_present_mask))
		return -ENXIO;
	return cpumask_intersects(cpus, cpu_online_mask) ? 0 : -ENXIO;
}

/* A thread's id stands for its process. */
static struct pid *get_process(pid_t number, struct pid_namespace *namespace)
{
	struct task_struct *task;
	struct pid *process;

	rcu_read_lock();
	task = pid_task(find_pid_ns(number, namespace), PIDTYPE_PID);
	process = task ? get_pid(task_tgid(task)) : NULL;
	rcu_read_unlock();
	return process;
}

static void count_gap(struct pebt_counters *counters, unsigned int cpu)
{
	struct pebt_ring *ring = &container_of(counters, struct pebt_session, counters)->rings[cpu];

	WRITE_ONCE(ring->shared->gaps, ++ring->gaps);
}

static int make_rings(struct pebt_session *session)
{
	unsigned int cpu;
	int ret = 0;

	if ((u64)session->ring_size * cpumask_weight(session->cpus) >
	    (u64)totalram_pages() * PAGE_SIZE / 4)
		return -ENOMEM;
	session->rings = kvcalloc(nr_cpu_ids, sizeof(*session->rings), GFP_KERNEL);
	if (!session->rings)
		return -ENOMEM;
	for_each_cpu(cpu, session->cpus)
		ret = ret
			      ?: pebt_ring_init(&session->rings[cpu], session->ring_size,
						&session->readers);
	return ret;
}

/* Only perf knows what the hardware takes, so it is asked with counters that never run. */
static int try_counters(struct pebt_counters *counters)
{
	struct perf_event_attr attr = counters->attr;
	int ret;

	counters->attr.disabled = 1;
	counters->attr.enable_on_exec = 0;
	ret = pebt_counters_open(counters);
	pebt_counters_close(counters);
	counters->attr = attr;
	return ret;
}

static void unconfigure(struct pebt_session *session)
{
	pebt_counters_close(&session->counters);
	put_pid(session->counters.root);
	session->counters.root = NULL;
	for (unsigned int cpu = 0; session->rings && cpu < nr_cpu_ids; cpu++)
		pebt_ring_destroy(&session->rings[cpu]);
	kvfree(session->rings);
	session->rings = NULL;
}

static int set_up(struct pebt_session *session, const struct pebt_device_config *config)
{
	struct pebt_counters *counters = &session->counters;

	counters->handler = pebt_record_overflow;
	counters->on_gap = count_gap;
	counters->cpus = session->cpus;
	counters->root = config->pid ? get_process(config->pid, session->namespace) : NULL;
	session->depth = config->depth ?: PEBT_DEVICE_MAX_DEPTH;
	session->ring_size = config->ring_size;
	if (config->pid && !counters->root)
		return -ESRCH;
	return make_rings(session) ?: try_counters(counters);
}

static int configure(struct pebt_session *session, const void __user *from)
{
	struct pebt_device_config config;
	int ret;

	/* The descriptor may have been handed to someone else. */
	if (!perfmon_capable())
		return -EPERM;
	ret = copy_config(&config, from);
	if (!ret)
		ret = pebt_config_to_attr(&config, &session->counters.attr);
	if (!ret)
		ret = choose_cpus(session->cpus, &config);
	if (ret)
		return ret;
	mutex_lock(&owner_lock);
	ret = owner ? -EBUSY : set_up(session, &config);
	if (ret)
		unconfigure(session);
	else
		owner = session;
	mutex_unlock(&owner_lock);
	return ret;
}

static int enter(struct pebt_session *session, enum pebt_state state, int result)
{
	if (!result)
		smp_store_release(&session->state, state);
	return result;
}

/*
 * The counters exist only while it runs. Disabling them would not do: it does not reach those that
 * children have inherited.
 */
static int change(struct pebt_session *session, unsigned int request, void __user *argument)
{
	enum pebt_state state = session->state;

	switch (request) {
	case PEBT_DEVICE_CONFIGURE:
		return state == PEBT_UNCONFIGURED
			       ? enter(session, PEBT_STOPPED, configure(session, argument))
			       : -EBADFD;
	case PEBT_DEVICE_GET_ATTR:
		if (state == PEBT_UNCONFIGURED)
			return -EBADFD;
		return copy_struct_out(argument, offsetof(struct perf_event_attr, size),
				       &session->counters.attr, sizeof(session->counters.attr));
	case PEBT_DEVICE_START:
		return state == PEBT_STOPPED ? enter(session, PEBT_RUNNING,
						     pebt_counters_open(&session->counters))
					     : -EBADFD;
	case PEBT_DEVICE_STOP:
		if (state != PEBT_RUNNING)
			return -EBADFD;
		pebt_counters_close(&session->counters);
		session->counters.attr.disabled = session->counters.attr.enable_on_exec = 0;
		enter(session, PEBT_STOPPED, 0);
		wake_up_interruptible(&session->readers);
		return 0;
	case PEBT_DEVICE_GET_TOTALS:
		if (state != PEBT_STOPPED)
			return -EBADFD;
		return copy_struct_out(argument, offsetof(struct pebt_device_totals, size),
				       &session->counters.totals, sizeof(session->counters.totals));
	default:
		return pebt_test_control(request, argument);
	}
}

static long control(struct file *file, unsigned int request, unsigned long argument)
{
	struct pebt_session *session = file->private_data;
	int ret;

	if (request == PEBT_DEVICE_QUERY)
		return query((void __user *)argument);
	mutex_lock(&session->lock);
	ret = change(session, request, (void __user *)argument);
	mutex_unlock(&session->lock);
	return ret;
}

/* It takes no lock of the session's, since that is held while user memory is read. */
static int map_ring(struct file *file, struct vm_area_struct *vma)
{
	struct pebt_session *session = file->private_data;
	unsigned long pages, cpu;

	if (smp_load_acquire(&session->state) == PEBT_UNCONFIGURED)
		return -EBADFD;
	pages = 1 + session->ring_size / PAGE_SIZE;
	cpu = vma->vm_pgoff / pages;
	if (vma_pages(vma) != pages || vma->vm_pgoff % pages || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_flags & VM_EXEC)
		return -EPERM;
	if (cpu >= nr_cpu_ids || !session->rings[array_index_nospec(cpu, nr_cpu_ids)].shared)
		return -ENXIO;
	pebt_vma_forbid(vma, VM_MAYEXEC);
	return remap_vmalloc_range(vma, session->rings[cpu].shared, 0);
}

static __poll_t poll_rings(struct file *file, poll_table *wait)
{
	struct pebt_session *session = file->private_data;
	enum pebt_state state;

	poll_wait(file, &session->readers, wait);
	state = smp_load_acquire(&session->state);
	if (state == PEBT_UNCONFIGURED)
		return EPOLLERR;
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (pebt_ring_is_ready(&session->rings[cpu], state == PEBT_STOPPED))
			return EPOLLIN | EPOLLRDNORM;
	return 0;
}

/* A mapping would hold the file open, so no ring is still mapped here. */
static int close_session(struct inode *inode, struct file *file)
{
	struct pebt_session *session = file->private_data;

	mutex_lock(&owner_lock);
	unconfigure(session);
	if (owner == session)
		owner = NULL;
	mutex_unlock(&owner_lock);
	put_pid_ns(session->namespace);
	free_cpumask_var(session->cpus);
	kfree(session);
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = open_session,
	.unlocked_ioctl = control,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = map_ring,
	.poll = poll_rings,
	.release = close_session,
};

struct miscdevice pebt_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pebt",
	.fops = &operations,
};
