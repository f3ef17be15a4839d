/* SPDX-License-Identifier: MIT */
#include "capture/step/tracee.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/system_files.h"

/* The system call takes numbers where the C library's wrapper wants pointers and an enum. */
bool tracee_request(int request, pid_t tid, uintptr_t address, uintptr_t data)
{
	return syscall(SYS_ptrace, (long)request, (long)tid, address, data) >= 0;
}

static void read_state(struct tracee_status *status, char state)
{
	status->is_running = state == 'R';
	status->has_ended = state == 'Z' || state == 'X';
}

static void read_status_line(struct tracee_status *status, const char *name, const char *value)
{
	if (strcmp(name, "Name:") == 0)
		snprintf(status->name, sizeof(status->name), "%s", value);
	else if (strcmp(name, "State:") == 0)
		read_state(status, *value);
	else if (strcmp(name, "TracerPid:") == 0)
		status->tracer = (pid_t)strtol(value, NULL, 10);
	else if (strcmp(name, "Tgid:") == 0)
		status->pid = (pid_t)strtol(value, NULL, 10);
	else if (strcmp(name, "PPid:") == 0)
		status->parent = (pid_t)strtol(value, NULL, 10);
	else if (strcmp(name, "SigPnd:") == 0 || strcmp(name, "ShdPnd:") == 0)
		status->pending |= strtoull(value, NULL, 16);
	else if (strcmp(name, "SigBlk:") == 0)
		status->blocked = strtoull(value, NULL, 16);
	else if (strcmp(name, "SigIgn:") == 0)
		status->ignored = strtoull(value, NULL, 16);
	else if (strcmp(name, "SigCgt:") == 0)
		status->caught = strtoull(value, NULL, 16);
}

bool tracee_status(pid_t tid, struct tracee_status *status)
{
	struct buffer storage = { 0 };
	char *text = read_system_file(&storage, "/proc/%d/task/%d/status", tid, tid), *line;

	*status = (struct tracee_status){ 0 };
	while ((line = next_line(&text))) {
		const char *name = strsep(&line, "\t");

		if (line)
			read_status_line(status, name, line);
	}
	buffer_free(&storage);
	return status->pid;
}

/* For a kernel without scheduler statistics. It counts in hundredths of a second. */
static bool read_coarse_time(pid_t tid, uint64_t *ns)
{
	enum {
		FIELDS_AFTER_NAME_BEFORE_TIMES = 11
	};
	struct buffer storage = { 0 };
	char *text = read_system_file(&storage, "/proc/%d/task/%d/stat", tid, tid);
	char *field = text ? strrchr(text, ')') : NULL;
	bool found;

	for (int i = 0; field && i <= FIELDS_AFTER_NAME_BEFORE_TIMES; i++)
		field = strchr(field + 1, ' ');
	found = field;
	if (field) {
		uint64_t ticks = strtoull(field, &field, 10);

		ticks += strtoull(field, NULL, 10);
		*ns = ticks * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
	}
	buffer_free(&storage);
	return found;
}

bool tracee_cpu_time(pid_t tid, uint64_t *ns)
{
	int64_t time;

	if (!read_system_number(&time, "/proc/%d/task/%d/schedstat", tid, tid) || !time)
		return read_coarse_time(tid, ns);
	*ns = (uint64_t)time;
	return true;
}

bool tracee_get_registers(pid_t tid, registers *regs)
{
	*regs = (registers){ 0 };
	return tracee_request(PTRACE_GETREGS, tid, 0, (uintptr_t)regs);
}

bool tracee_set_registers(pid_t tid, const registers *regs)
{
	return tracee_request(PTRACE_SETREGS, tid, 0, (uintptr_t)regs);
}

bool tracee_read(pid_t tid, uint64_t address, void *data, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process. */
	struct iovec local = { data, size }, remote = { (void *)address, size };

	if (process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size)
		return true;
	/* Some containers forbid that call, and it cannot read execute-only code. */
	for (size_t done = 0; done < size; done += sizeof(long)) {
		long word = 0;

		if (!tracee_request(PTRACE_PEEKDATA, tid, address + done, (uintptr_t)&word))
			return false;
		memcpy((char *)data + done, &word, min_u64(sizeof(word), size - done));
	}
	return true;
}
