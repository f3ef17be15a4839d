/* SPDX-License-Identifier: MIT */
#include "base/workers.h"
#include "base/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct workers {
	pthread_mutex_t lock;
	pthread_cond_t submitted, finished;
	struct job *oldest, *newest; /* all pending jobs, linked by `next` */
	struct job *unstarted;       /* the first of them that no thread has taken */
	size_t pending;
	bool closing;
	unsigned thread_limit, started;
	pthread_t threads[MAX_THREADS];
};

static long usable_cores(void)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return CPU_COUNT(&allowed);
#endif
	return sysconf(_SC_NPROCESSORS_ONLN);
}

unsigned thread_count(unsigned requested)
{
	long long count = requested ? (long long)requested : usable_cores();

	if (count < 1)
		return 1;
	return count > MAX_THREADS ? MAX_THREADS : (unsigned)count;
}

unsigned threads_for(unsigned requested, size_t worthwhile)
{
	return worthwhile <= 1 ? 1 : (unsigned)min_u64(thread_count(requested), worthwhile);
}

/* Called, and returns, with the lock held. */
static void run_next_job(struct workers *workers)
{
	struct job *job = workers->unstarted;

	workers->unstarted = job->next;
	pthread_mutex_unlock(&workers->lock);
	job->run(job);
	pthread_mutex_lock(&workers->lock);
	job->done = true;
	pthread_cond_signal(&workers->finished);
}

static void *work(void *argument)
{
	struct workers *workers = argument;

	pthread_mutex_lock(&workers->lock);
	while (!workers->closing) {
		if (workers->unstarted)
			run_next_job(workers);
		else
			pthread_cond_wait(&workers->submitted, &workers->lock);
	}
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

/* Workers block all signals, which are the application's business. */
bool workers_start_thread(struct workers *workers)
{
	sigset_t all, before;
	bool started;

	if (workers->started == workers->thread_limit)
		return false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	started = pthread_create(&workers->threads[workers->started], NULL, work, workers) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	workers->started += started;
	return started;
}

struct workers *workers_create(unsigned thread_limit)
{
	struct workers *workers = calloc(1, sizeof(*workers));

	if (!workers)
		return NULL;
	pthread_mutex_init(&workers->lock, NULL);
	pthread_cond_init(&workers->submitted, NULL);
	pthread_cond_init(&workers->finished, NULL);
	workers->thread_limit = thread_limit < MAX_THREADS ? thread_limit : MAX_THREADS;
	return workers;
}

void workers_submit(struct workers *workers, struct job *job)
{
	job->next = NULL;
	job->done = false;
	workers->pending++;
	if (workers->started < workers->pending)
		workers_start_thread(workers);

	pthread_mutex_lock(&workers->lock);
	if (workers->oldest)
		workers->newest->next = job;
	else
		workers->oldest = job;
	workers->newest = job;
	if (!workers->unstarted)
		workers->unstarted = job;
	if (workers->started)
		pthread_cond_signal(&workers->submitted);
	else
		run_next_job(workers);
	pthread_mutex_unlock(&workers->lock);
}

size_t workers_pending(const struct workers *workers)
{
	return workers->pending;
}

struct job *workers_collect(struct workers *workers, bool wait)
{
	struct job *job = workers->oldest;

	if (!job)
		return NULL;
	pthread_mutex_lock(&workers->lock);
	while (wait && !job->done)
		pthread_cond_wait(&workers->finished, &workers->lock);
	if (job->done) {
		workers->oldest = job->next;
		workers->pending--;
	} else {
		job = NULL;
	}
	pthread_mutex_unlock(&workers->lock);
	return job;
}

void workers_destroy(struct workers *workers)
{
	if (!workers)
		return;
	pthread_mutex_lock(&workers->lock);
	workers->closing = true;
	pthread_cond_broadcast(&workers->submitted);
	pthread_mutex_unlock(&workers->lock);
	for (unsigned i = 0; i < workers->started; i++)
		pthread_join(workers->threads[i], NULL);
	pthread_cond_destroy(&workers->finished);
	pthread_cond_destroy(&workers->submitted);
	pthread_mutex_destroy(&workers->lock);
	free(workers);
}

struct parallel_loop {
	bool (*run)(void *context, size_t part);
	void *context;
	size_t count;
	atomic_size_t next;
	atomic_bool has_failed;
};

struct loop_job {
	struct job job;
	struct parallel_loop *loop;
};

static void run_parts(struct job *job)
{
	struct parallel_loop *loop = ((struct loop_job *)job)->loop;

	for (size_t part; !loop->has_failed && (part = loop->next++) < loop->count;)
		if (!loop->run(loop->context, part))
			loop->has_failed = true;
}

bool run_in_parallel(unsigned threads, size_t count, bool (*run)(void *context, size_t part),
		     void *context)
{
	struct parallel_loop loop = { .run = run, .context = context, .count = count };
	size_t lanes = threads_for(threads, count);
	struct workers *workers = lanes > 1 ? workers_create((unsigned)lanes - 1) : NULL;
	struct loop_job jobs[MAX_THREADS];

	for (size_t i = 0; i < lanes; i++) {
		jobs[i] = (struct loop_job){ .job.run = run_parts, .loop = &loop };
		if (i && workers)
			workers_submit(workers, &jobs[i].job);
	}
	run_parts(&jobs->job);
	while (workers && workers_collect(workers, true))
		continue;
	workers_destroy(workers);
	return !loop.has_failed;
}
