/* SPDX-License-Identifier: MIT */
/* Small readers for /proc and /sys; lists of CPUs; and the clocks. */
#ifndef CAPTURE_SYSTEM_SYSTEM_FILES_H
#define CAPTURE_SYSTEM_SYSTEM_FILES_H

#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <time.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/compiler.h"

/* Reads a whole file into `storage`, and gives it as a string, or NULL if it cannot be read. */
char *read_system_file(struct buffer *storage, const char *path_format, ...) PRINTF_LIKE(2);

/* The same for an open file, or -1, which it closes. It stops soon after that many bytes. */
char *read_system_start(struct buffer *storage, size_t size, int fd);

/* As open(). */
int open_system_file(int flags, const char *path_format, ...) PRINTF_LIKE(2);

/* Reads such a file afresh, as read_system_file() would. */
char *reread_system_file(struct buffer *storage, int fd);

/* The same, but it stops soon after that many bytes. */
char *reread_system_start(struct buffer *storage, size_t size, int fd);

/* For a file that starts with a decimal number. */
bool read_system_number(int64_t *number, const char *path_format, ...) PRINTF_LIKE(2);

/* Cuts the next line out of a text, and moves past it. NULL at the end. */
char *next_line(char **text);

/* Parses a list such as "0-3,8". False if it is none, or when memory runs out. */
bool parse_cpu_list(const char *text, u32_array *cpus);

bool cpu_list_holds(const u32_array *cpus, uint32_t cpu);

uint64_t clock_now(clockid_t clock);

/* As poll(). */
int poll_for(struct pollfd *polls, size_t count, uint64_t timeout_ns);

/* Sets them to a list such as "4-11". False if none of those is allowed. */
bool affinity_narrow(const char *list, cpu_set_t *before);

void affinity_restore(const cpu_set_t *before);

#endif
