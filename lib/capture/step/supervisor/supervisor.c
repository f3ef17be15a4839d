/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/supervisor.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/step/supervisor/attach.h"
#include "capture/step/supervisor/launch.h"
#include "capture/step/supervisor/member_files.h"
#include "capture/step/supervisor/sandbox.h"
#include "capture/step/supervisor/server.h"
#include "capture/system/own_process.h"
#include "capture/system/running.h"
#include "capture/system/system_files.h"

/* Some helpers end only once they notice that the command has. */
#define GRACE_NS NS_PER_SECOND

enum {
	/*
	 * The supervisor has the command's limit on address space, and a thread for each program.
	 */
	FAMILY_STACK_SIZE = 1 << 21
};

struct supervisor {
	const struct orders *orders;
	int socket;
	pthread_mutex_t socket_lock;
	atomic_uint mapping_count;
	_Atomic enum stage stage;
	struct regions regions;
	struct function_maps function_maps;
	struct repertoire repertoire;
	sem_t file_permits;

	pthread_mutex_t lock; /* guards the members below */
	pthread_cond_t has_fewer;
	size_t busy_threads; /* those holding a process that could not continue without them */
	ARRAY(struct control *) controls;
};

enum beginning {
	BEGIN_COMMAND,
	BEGIN_EXEC,
	BEGIN_RUNNING,
};

/* The arguments of a family's thread. They last until that thread has hold of the process. */
struct errand {
	struct supervisor *supervisor;
	enum beginning beginning;
	struct tracee tracee;
	struct inheritance inheritance;
	sem_t has_hold;
	enum loss loss;
	int cause;
};

/* False if the supervisor is already stopping. */
static bool become_busy(struct supervisor *supervisor)
{
	bool is_in_time;

	pthread_mutex_lock(&supervisor->lock);
	is_in_time = atomic_load(&supervisor->stage) == STAGE_SERVING;
	supervisor->busy_threads += is_in_time;
	pthread_mutex_unlock(&supervisor->lock);
	return is_in_time;
}

static void become_idle(struct supervisor *supervisor)
{
	pthread_mutex_lock(&supervisor->lock);
	supervisor->busy_threads--;
	pthread_cond_signal(&supervisor->has_fewer);
	pthread_mutex_unlock(&supervisor->lock);
}

static void *run_family(void *argument);

static enum loss run_errand(struct errand *errand)
{
	pthread_attr_t attributes;
	pthread_t thread;
	int failure;

	sem_init(&errand->has_hold, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, FAMILY_STACK_SIZE);
	failure = pthread_create(&thread, &attributes, run_family, errand);
	pthread_attr_destroy(&attributes);
	if (failure)
		return LOSS_MEMORY;
	pthread_detach(thread);
	while (sem_wait(&errand->has_hold) < 0)
		continue;
	sem_destroy(&errand->has_hold);
	return errand->loss;
}

static enum loss follow_exec(void *supervisor, pid_t tid, struct inheritance inheritance)
{
	return run_errand(&(struct errand){ .supervisor = supervisor,
					    .beginning = BEGIN_EXEC,
					    .tracee = { .tid = tid },
					    .inheritance = inheritance });
}

static void serve(struct supervisor *supervisor, struct family *family)
{
	bool is_listed;

	pthread_mutex_lock(&supervisor->lock);
	is_listed = array_append(&supervisor->controls, family->control);
	pthread_mutex_unlock(&supervisor->lock);
	server_run(&(struct server){ .family = family,
				     .stage = &supervisor->stage,
				     .follow_exec = follow_exec,
				     .context = supervisor });
	pthread_mutex_lock(&supervisor->lock);
	for (size_t i = supervisor->controls.count; is_listed && i-- > 0;)
		if (supervisor->controls.items[i] == family->control)
			supervisor->controls.items[i] =
				supervisor->controls.items[--supervisor->controls.count];
	pthread_mutex_unlock(&supervisor->lock);
}

static enum loss take_hold(struct family *family, struct errand *errand)
{
	pid_t tid = errand->tracee.tid;

	if (errand->beginning == BEGIN_RUNNING)
		return attach(family, tid, &errand->cause);
	if (!tracee_seize(tid)) {
		errand->cause = errno;
		return LOSS_UNREACHABLE;
	}
	if (errand->beginning == BEGIN_EXEC)
		tracee_run(PTRACE_INTERRUPT, &tid);
	return LOSS_NONE;
}

/* The command may never be released, so this thread does not count as busy until it has been. */
static void *run_family(void *argument)
{
	struct errand *errand = argument;
	struct supervisor *supervisor = errand->supervisor;
	struct family family = { .orders = supervisor->orders,
				 .outbox = { .socket = supervisor->socket,
					     .lock = &supervisor->socket_lock },
				 .mapping_count = &supervisor->mapping_count,
				 .function_maps = &supervisor->function_maps,
				 .repertoire = &supervisor->repertoire,
				 .file_permits = &supervisor->file_permits,
				 .inheritance = errand->inheritance };
	enum beginning beginning = errand->beginning;
	struct tracee tracee = errand->tracee;
	bool is_busy = beginning != BEGIN_COMMAND && become_busy(supervisor);
	enum loss loss;

	family_begin(&family);
	loss = is_busy || beginning == BEGIN_COMMAND ? take_hold(&family, errand) : LOSS_OUTLIVED;
	errand->loss = loss;
	sem_post(&errand->has_hold);
	if (!loss && beginning == BEGIN_COMMAND)
		is_busy = launch_await_command(&tracee) && become_busy(supervisor);
	if (!loss &&
	    (beginning == BEGIN_COMMAND ? is_busy
					: beginning == BEGIN_EXEC && launch_await_exec(&tracee)))
		launch_program(&family, &tracee);
	if (family.members.count)
		serve(supervisor, &family);
	outbox_send(&family.outbox);
	family_free(&family);
	if (is_busy)
		become_idle(supervisor);
	return NULL;
}

/*
 * Repeats until no new process appears. An attached process's later forks are recorded by
 * themselves, but the other processes may fork meanwhile.
 */
static enum loss attach_to_all(struct errand *errand)
{
	running_list threads = { 0 };
	struct key_table seen = { 0 };
	enum loss loss = LOSS_NONE;

	for (uint32_t known = UINT32_MAX; !loss && known != seen.count;) {
		known = seen.count;
		threads.count = 0;
		loss = running_list_threads(
			       (struct pid_list){ .items = &errand->supervisor->orders->pid,
						  .count = 1 },
			       &threads)
			       ? LOSS_NONE
			       : LOSS_MEMORY;
		for (size_t i = 0; !loss && i < threads.count; i++) {
			const uint64_t key[] = { (uint64_t)threads.items[i].pid };

			errand->tracee.tid = threads.items[i].pid;
			if (errand->tracee.tid != getpid() && errand->tracee.tid != getppid() &&
			    threads.items[i].parent != getppid() &&
			    key_table_find(&seen, &key) == KEY_NONE)
				loss = key_table_add(&seen, &key) == KEY_NONE ? LOSS_MEMORY
									      : run_errand(errand);
		}
	}
	key_table_free(&seen);
	array_free(&threads);
	return loss;
}

static void wake_families(struct supervisor *supervisor)
{
	array_each (control, &supervisor->controls)
		server_wake(*control);
}

static void stop_families(struct supervisor *supervisor, bool has_command_ended)
{
	uint64_t end = clock_now(CLOCK_MONOTONIC) + GRACE_NS;
	const struct timespec deadline = { .tv_sec = (time_t)(end / NS_PER_SECOND),
					   .tv_nsec = (long)(end % NS_PER_SECOND) };

	pthread_mutex_lock(&supervisor->lock);
	wake_families(supervisor);
	while (has_command_ended && supervisor->busy_threads &&
	       pthread_cond_clockwait(&supervisor->has_fewer, &supervisor->lock, CLOCK_MONOTONIC,
				      &deadline) == 0)
		continue;
	atomic_store(&supervisor->stage, has_command_ended ? STAGE_OUTLIVED : STAGE_STOPPED);
	wake_families(supervisor);
	while (supervisor->busy_threads)
		pthread_cond_wait(&supervisor->has_fewer, &supervisor->lock);
	pthread_mutex_unlock(&supervisor->lock);
}

/* Keeps signals that are aimed at the recorder, by its name or process group, from this process. */
static void stand_apart(int socket)
{
	sigset_t signals;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	setpgid(0, 0);
	own_process_rename("step-supervisor");
	own_process_close_files_but(socket);
}

static void report_outcome(struct outbox *outbox, const struct errand *errand)
{
	outbox_put(outbox,
		   (struct message){ .kind = MESSAGE_OUTCOME,
				     .thread.pid = errand->tracee.tid,
				     .value = errand->loss },
		   &errand->cause, sizeof(errand->cause));
	outbox_send(outbox);
}

/* It comes first, since a thread's contexts are sent under the highest of its regions. */
static uint32_t number_left_out(const struct orders *orders, struct regions *regions)
{
	return orders->finds_benchmarks
		       ? regions_nest(regions, 0, regions_name(regions, REGION_LEFT_OUT))
		       : 0;
}

void supervisor_run(const struct orders *orders, int socket)
{
	struct supervisor supervisor = { .orders = orders,
					 .socket = socket,
					 .socket_lock = PTHREAD_MUTEX_INITIALIZER,
					 .lock = PTHREAD_MUTEX_INITIALIZER,
					 .has_fewer = PTHREAD_COND_INITIALIZER };
	struct errand errand = { .supervisor = &supervisor,
				 .beginning = orders->is_running ? BEGIN_RUNNING : BEGIN_COMMAND,
				 .tracee = { .tid = orders->pid },
				 .inheritance.base.is_cut = orders->is_running };
	struct outbox outbox = { .socket = socket, .lock = &supervisor.socket_lock };
	char byte;

	supervisor.regions =
		(struct regions){ .lock = PTHREAD_MUTEX_INITIALIZER, .outbox = outbox };
	supervisor.function_maps =
		(struct function_maps){ .orders = orders,
					.regions = &supervisor.regions,
					.left_out = number_left_out(orders, &supervisor.regions),
					.lock = PTHREAD_MUTEX_INITIALIZER };
	supervisor.repertoire =
		(struct repertoire){ .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP };
	file_permits_init(&supervisor.file_permits);
	stand_apart(socket);
	errand.loss = sandbox_check_own(orders->is_running, &errand.cause);
	if (!errand.loss)
		errand.loss = orders->is_running ? attach_to_all(&errand) : run_errand(&errand);
	report_outcome(&outbox, &errand);
	while (!errand.loss && read(socket, &byte, 1) > 0)
		continue;
	stop_families(&supervisor, !orders->is_running && !process_is_running(orders->pid));
	report_outcome(&outbox, &(struct errand){ 0 });
	_exit(EXIT_SUCCESS);
}
