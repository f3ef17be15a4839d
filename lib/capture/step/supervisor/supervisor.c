/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/supervisor.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "capture/step/supervisor/attach.h"
#include "capture/step/supervisor/launch.h"
#include "capture/step/supervisor/server.h"
#include "capture/system/own_process.h"
#include "capture/system/running.h"

struct supervisor {
	const struct orders *orders;
	int socket;
	pthread_mutex_t socket_lock;
	atomic_uint mapping_count;
	atomic_bool is_stopping;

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
	sem_t has_hold;
	enum loss loss;
	int cause;
};

/* False if the supervisor is already stopping. */
static bool become_busy(struct supervisor *supervisor)
{
	bool is_in_time;

	pthread_mutex_lock(&supervisor->lock);
	is_in_time = !atomic_load(&supervisor->is_stopping);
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
	pthread_t thread;

	sem_init(&errand->has_hold, 0, 0);
	if (pthread_create(&thread, NULL, run_family, errand) != 0)
		return LOSS_MEMORY;
	pthread_detach(thread);
	while (sem_wait(&errand->has_hold) < 0)
		continue;
	sem_destroy(&errand->has_hold);
	return errand->loss;
}

static enum loss follow_exec(void *supervisor, pid_t tid, uint64_t signal_mask)
{
	return run_errand(&(struct errand){ .supervisor = supervisor,
					    .beginning = BEGIN_EXEC,
					    .tracee = { .tid = tid, .signal_mask = signal_mask } });
}

static void serve(struct supervisor *supervisor, struct family *family)
{
	bool is_listed;

	pthread_mutex_lock(&supervisor->lock);
	is_listed = array_append(&supervisor->controls, family->control);
	pthread_mutex_unlock(&supervisor->lock);
	server_run(&(struct server){ .family = family,
				     .is_stopping = &supervisor->is_stopping,
				     .follow_exec = follow_exec,
				     .context = supervisor });
	pthread_mutex_lock(&supervisor->lock);
	for (size_t i = supervisor->controls.count; is_listed && i-- > 0;)
		if (supervisor->controls.items[i] == family->control)
			supervisor->controls.items[i] =
				supervisor->controls.items[--supervisor->controls.count];
	pthread_mutex_unlock(&supervisor->lock);
}

static enum loss take_hold(struct family *family, enum beginning beginning, pid_t tid)
{
	if (beginning == BEGIN_RUNNING)
		return attach(family, tid);
	if (!tracee_seize(tid))
		return LOSS_UNREACHABLE;
	if (beginning == BEGIN_EXEC)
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
				 .mapping_count = &supervisor->mapping_count };
	enum beginning beginning = errand->beginning;
	struct tracee tracee = errand->tracee;
	bool is_busy = beginning != BEGIN_COMMAND && become_busy(supervisor);
	enum loss loss = is_busy || beginning == BEGIN_COMMAND
				 ? take_hold(&family, beginning, tracee.tid)
				 : LOSS_UNREACHABLE;

	errand->loss = loss;
	errand->cause = errno;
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
		loss = running_list_threads(errand->supervisor->orders->pid, &threads)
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

static void stop_families(struct supervisor *supervisor)
{
	pthread_mutex_lock(&supervisor->lock);
	atomic_store(&supervisor->is_stopping, true);
	array_each (control, &supervisor->controls)
		server_wake(*control);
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

void supervisor_run(const struct orders *orders, int socket)
{
	struct supervisor supervisor = { .orders = orders,
					 .socket = socket,
					 .socket_lock = PTHREAD_MUTEX_INITIALIZER,
					 .lock = PTHREAD_MUTEX_INITIALIZER,
					 .has_fewer = PTHREAD_COND_INITIALIZER };
	struct errand errand = { .supervisor = &supervisor,
				 .beginning = orders->is_running ? BEGIN_RUNNING : BEGIN_COMMAND,
				 .tracee = { .tid = orders->pid } };
	struct outbox outbox = { .socket = socket, .lock = &supervisor.socket_lock };
	char byte;

	stand_apart(socket);
	errand.loss = orders->is_running ? attach_to_all(&errand) : run_errand(&errand);
	report_outcome(&outbox, &errand);
	while (!errand.loss && read(socket, &byte, 1) > 0)
		continue;
	stop_families(&supervisor);
	report_outcome(&outbox, &(struct errand){ 0 });
	_exit(EXIT_SUCCESS);
}
