/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#include "counters.h"

#include <linux/cpuhotplug.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "test_feed.h"

static enum cpuhp_state hotplug_state;

static struct perf_event *create(struct pebt_counters *counters, int cpu, struct task_struct *task)
{
	struct perf_event_attr attr = counters->attr;
	perf_overflow_handler_t handler;

	/*
	 * One interrupt for each sample. Of a batch of PEBS records, only the last reaches the
	 * handler.
	 */
	attr.wakeup_events = 1;
	attr.watermark = 0;
	/* Only the system call gives this a default, and later kernels cut stacks to it. */
	attr.sample_max_stack = PEBT_DEVICE_MAX_DEPTH;
	handler = pebt_test_adapt(&attr, counters->handler);
	return perf_event_create_kernel_counter(&attr, cpu, task, handler, counters);
}

static void release(struct pebt_counters *counters, size_t index)
{
	struct perf_event *event = counters->events[index];
	u64 enabled, running;

	if (!event)
		return;
	counters->totals.count += perf_event_read_value(event, &enabled, &running);
	counters->totals.time_enabled += enabled / counters->copies;
	counters->totals.time_running += running;
	perf_event_release_kernel(event);
	counters->events[index] = NULL;
}

/* A CPU that is offline is no failure: it gets its counter when it returns. */
static int open_on_cpu(struct pebt_counters *counters, unsigned int cpu)
{
	struct perf_event *event;

	release(counters, cpu);
	event = create(counters, cpu, NULL);
	if (IS_ERR(event))
		return cpu_online(cpu) && PTR_ERR(event) != -ENODEV ? PTR_ERR(event) : 0;
	counters->events[cpu] = event;
	return 0;
}

static void revive(struct work_struct *work)
{
	struct pebt_counters *counters = container_of(work, struct pebt_counters, revival);
	unsigned int cpu;

	mutex_lock(&counters->lock);
	for_each_cpu(cpu, counters->cpus)
		if (cpumask_test_and_clear_cpu(cpu, counters->returned) &&
		    open_on_cpu(counters, cpu) && counters->on_gap)
			counters->on_gap(counters, cpu);
	mutex_unlock(&counters->lock);
}

/* Making a counter may take the hotplug lock, which is held here. */
static int on_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct pebt_counters *counters = container_of(node, struct pebt_counters, hotplug);

	cpumask_set_cpu(cpu, counters->returned);
	schedule_work(&counters->revival);
	return 0;
}

static int open_on_cpus(struct pebt_counters *counters)
{
	unsigned int cpu;
	int ret;

	counters->events = kcalloc(nr_cpu_ids, sizeof(*counters->events), GFP_KERNEL);
	if (!counters->events || !zalloc_cpumask_var(&counters->returned, GFP_KERNEL)) {
		kfree(counters->events);
		counters->events = NULL;
		return -ENOMEM;
	}
	counters->count = nr_cpu_ids;
	INIT_WORK(&counters->revival, revive);
	ret = cpuhp_state_add_instance_nocalls(hotplug_state, &counters->hotplug);
	mutex_lock(&counters->lock);
	for_each_cpu_and(cpu, counters->cpus, cpu_online_mask)
		ret = ret ?: open_on_cpu(counters, cpu);
	mutex_unlock(&counters->lock);
	return ret;
}

static bool descends_from(struct task_struct *task, struct pid *root)
{
	for (; task_tgid(task) != root; task = rcu_dereference(task->real_parent))
		if (is_idle_task(task))
			return false;
	return true;
}

/* Takes a reference to at most `room` threads of the tree, and gives how many it has. */
static size_t list_tree(struct pid *root, struct task_struct **tasks, size_t room)
{
	struct task_struct *process, *thread;
	size_t count = 0;

	rcu_read_lock();
	for_each_process(process) {
		if (!descends_from(process, root))
			continue;
		for_each_thread(process, thread) {
			if (count < room)
				tasks[count] = get_task_struct(thread);
			count++;
		}
	}
	rcu_read_unlock();
	return count;
}

static void put_tasks(struct task_struct **tasks, size_t count)
{
	while (count--)
		put_task_struct(tasks[count]);
	kvfree(tasks);
}

static struct task_struct **get_tree(struct pid *root, size_t *count)
{
	for (size_t room = 64;; room = 2 * *count) {
		struct task_struct **tasks = kvcalloc(room, sizeof(*tasks), GFP_KERNEL);

		if (!tasks)
			return NULL;
		*count = list_tree(root, tasks, room);
		if (*count <= room)
			return tasks;
		put_tasks(tasks, room);
	}
}

/* A thread that has just ended is no failure. */
static int open_on_task(struct pebt_counters *counters, int cpu, struct task_struct *task)
{
	struct perf_event *event = create(counters, cpu, task);

	if (IS_ERR(event))
		return PTR_ERR(event) == -ESRCH ? 0 : PTR_ERR(event);
	counters->events[counters->count++] = event;
	return 0;
}

/* Later threads and children inherit these. A counter runs on one core type only. */
static int open_on_tree(struct pebt_counters *counters)
{
	bool by_cpu =
		boot_cpu_has(X86_FEATURE_HYBRID_CPU) && counters->attr.type != PERF_TYPE_SOFTWARE;
	size_t count = 0;
	struct task_struct **tasks = get_tree(counters->root, &count);
	unsigned int cpu;
	int ret = 0;

	if (!tasks)
		return -ENOMEM;
	if (by_cpu)
		counters->copies = num_online_cpus();
	counters->events = kvcalloc(
		count + 1, (by_cpu ? nr_cpu_ids : 1) * sizeof(*counters->events), GFP_KERNEL);
	if (!counters->events)
		ret = -ENOMEM;
	for (size_t i = 0; i < count && !ret; i++) {
		if (!by_cpu)
			ret = open_on_task(counters, -1, tasks[i]);
		else
			for_each_online_cpu(cpu)
				ret = ret ?: open_on_task(counters, cpu, tasks[i]);
	}
	put_tasks(tasks, count);
	return ret || counters->count ? ret : -ESRCH;
}

int pebt_counters_open(struct pebt_counters *counters)
{
	int ret;

	mutex_init(&counters->lock);
	INIT_HLIST_NODE(&counters->hotplug);
	counters->count = 0;
	counters->copies = 1;
	ret = counters->root ? open_on_tree(counters) : open_on_cpus(counters);
	if (ret)
		pebt_counters_close(counters);
	return ret;
}

void pebt_counters_enable(struct pebt_counters *counters, bool enable)
{
	mutex_lock(&counters->lock);
	counters->attr.disabled = !enable;
	for (size_t i = 0; i < counters->count; i++)
		if (counters->events[i])
			(enable ? perf_event_enable : perf_event_disable)(counters->events[i]);
	mutex_unlock(&counters->lock);
}

void pebt_counters_close(struct pebt_counters *counters)
{
	if (!counters->events)
		return;
	if (!counters->root) {
		if (!hlist_unhashed(&counters->hotplug))
			cpuhp_state_remove_instance_nocalls(hotplug_state, &counters->hotplug);
		cancel_work_sync(&counters->revival);
		free_cpumask_var(counters->returned);
	}
	for (size_t i = 0; i < counters->count; i++)
		release(counters, i);
	kvfree(counters->events);
	counters->events = NULL;
}

int pebt_counters_module_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "pebt:online", on_cpu_online, NULL);

	hotplug_state = ret;
	return ret < 0 ? ret : 0;
}

void pebt_counters_module_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
