/* SPDX-License-Identifier: MIT */
/* A module for Redis, whose thread holds the server's global lock for half a second, once. */
#include <pthread.h>
#include <stddef.h>
#include <unistd.h>

static void (*set_attributes)(void *context, const char *name, int version, int api_version);
static void *(*get_context)(void *client);
static void (*lock)(void *context), (*unlock)(void *context);

int RedisModule_OnLoad(void *context, void *arguments, int count);

static void *hold_lock(void *unused)
{
	void *context = get_context(NULL);

	usleep(100000);
	lock(context);
	usleep(500000);
	unlock(context);
	return unused;
}

/* A context starts with the function that finds the others. */
int RedisModule_OnLoad(void *context, void *arguments, int count)
{
	int (*find)(const char *name, void *function) = *(int (**)(const char *, void *))context;
	pthread_t thread;

	(void)arguments;
	(void)count;
	if (find("RedisModule_SetModuleAttribs", (void *)&set_attributes) ||
	    find("RedisModule_GetThreadSafeContext", (void *)&get_context) ||
	    find("RedisModule_ThreadSafeContextLock", (void *)&lock) ||
	    find("RedisModule_ThreadSafeContextUnlock", (void *)&unlock))
		return 1;
	set_attributes(context, "lock", 1, 1);
	return pthread_create(&thread, NULL, hold_lock, NULL) != 0;
}
