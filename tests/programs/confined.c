/* SPDX-License-Identifier: MIT */
/*
 * confined NAME [COMMAND...]: puts itself under a limit or into a sandbox, as services do, and then
 * runs the command if there is one.
 */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "cases.h"

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define GIVE(verdict) BPF_STMT(BPF_RET | BPF_K, verdict)
#define ON(call, verdict) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), GIVE(verdict)
#define ALLOW(call) ON(call, SECCOMP_RET_ALLOW)

#define FILTER(...)                                                                                \
	install((struct sock_filter[]){ LOAD(nr), __VA_ARGS__ },                                   \
		COUNT_OF(((struct sock_filter[]){ LOAD(nr), __VA_ARGS__ })))

#define MIB (1UL << 20)

static atomic_long laps;

static void install(struct sock_filter *rules, unsigned short count)
{
	EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	EXPECT(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
		       &(struct sock_fprog){ count, rules }) == 0);
}

static void needs(long result)
{
	if (result < 0) {
		perror("this machine cannot do it");
		exit(MACHINE_LACKS_IT);
	}
}

static void until_told(void)
{
	close(creat("started", 0600));
	while (access("stop", F_OK) != 0)
		laps++;
}

/* As a container's default policy. */
static void no_perf_events(void)
{
	FILTER(ON(perf_event_open, SECCOMP_RET_ERRNO | EPERM), GIVE(SECCOMP_RET_ALLOW));
}

static void killed_for_memfd(void)
{
	FILTER(ON(memfd_create, SECCOMP_RET_KILL_PROCESS), GIVE(SECCOMP_RET_ALLOW));
}

static void allow_few_calls(void)
{
	FILTER(ALLOW(access), ALLOW(creat), ALLOW(close), ALLOW(exit_group),
	       GIVE(SECCOMP_RET_KILL_PROCESS));
}

static void waits_with_allow_list(void)
{
	allow_few_calls();
	until_told();
}

static void waits_with_deny_list(void)
{
	no_perf_events();
	until_told();
}

static void *go_round(void *argument)
{
	for (;; laps++)
		EXPECT(access("no such file", F_OK) < 0);
	return argument;
}

static void *sleep_on(void *argument)
{
	pause();
	return argument;
}

static void filters_all_threads(void)
{
	pthread_t thread;

	for (int i = 0; i < 3; i++)
		EXPECT(pthread_create(&thread, NULL, i ? go_round : sleep_on, NULL) == 0);
	while (laps < 1000)
		usleep(1000);
	FILTER(ALLOW(pause), ALLOW(access), ALLOW(exit_group), ALLOW(rt_sigprocmask), ALLOW(rseq),
	       ALLOW(set_robust_list), GIVE(SECCOMP_RET_KILL_PROCESS));
	for (laps = 0; laps < 1000;)
		continue;
}

/* What systemd's MemoryDenyWriteExecute does since Linux 6.3. */
static void no_writable_code(void)
{
	enum {
		SET_MDWE = 65,
		REFUSE_EXEC_GAIN = 1
	};

	needs(prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0));
}

/* And what it does on older kernels. */
static void no_writable_code_by_filter(void)
{
	FILTER(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 4), LOAD(args[2]),
	       BPF_STMT(BPF_ALU | BPF_AND | BPF_K, PROT_WRITE | PROT_EXEC),
	       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROT_WRITE | PROT_EXEC, 0, 1),
	       GIVE(SECCOMP_RET_ERRNO | EPERM), GIVE(SECCOMP_RET_ALLOW));
}

static void locks_memory(void)
{
	struct __user_cap_data_struct none[2] = { 0 };

	EXPECT(syscall(SYS_capset,
		       &(struct __user_cap_header_struct){ .version = _LINUX_CAPABILITY_VERSION_3 },
		       none) == 0);
	needs(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 4 * MIB, 4 * MIB }));
	EXPECT(mlockall(MCL_CURRENT) == 0);
}

/* It prints how many mebibytes it got. */
static void fills_address_space(void)
{
	int count = 0;

	EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){ 64 * MIB, 64 * MIB }) == 0);
	while (mmap(NULL, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
		count++;
	dprintf(STDOUT_FILENO, "%d\n", count);
}

/* The ring's poller is a thread of this process that never leaves the kernel. */
static void waits_with_io_uring(void)
{
	needs(syscall(SYS_io_uring_setup, 1,
		      &(struct io_uring_params){ .flags = IORING_SETUP_SQPOLL }));
	until_told();
}

extern const char __executable_start[]; /* NOLINT: the linker names it. */

static __attribute__((noinline)) void probed(void)
{
	__asm__ volatile("nop");
}

static void probes_itself(void)
{
	char type[16] = "";
	struct perf_event_attr probe = { .size = sizeof(probe),
					 .uprobe_path = (size_t) "/proc/self/exe",
					 .probe_offset =
						 (size_t)probed - (size_t)__executable_start };

	needs(read(open("/sys/bus/event_source/devices/uprobe/type", O_RDONLY), type,
		   sizeof(type) - 1));
	probe.type = (unsigned)strtoul(type, NULL, 10);
	needs(syscall(SYS_perf_event_open, &probe, 0, -1, -1, 0));
}

int main(int argc, char **argv)
{
	static const struct program_case cases[] = {
		{ "no-perf-events", no_perf_events },
		{ "killed-for-memfd", killed_for_memfd },
		{ "waits-with-allow-list", waits_with_allow_list },
		{ "waits-with-deny-list", waits_with_deny_list },
		{ "filters-all-threads", filters_all_threads },
		{ "no-writable-code", no_writable_code },
		{ "no-writable-code-by-filter", no_writable_code_by_filter },
		{ "locks-memory", locks_memory },
		{ "fills-address-space", fills_address_space },
		{ "waits-with-io-uring", waits_with_io_uring },
		{ "probes-itself", probes_itself },
		{ "probed", probed },
	};

	run_case(cases, COUNT_OF(cases), argc > 1 ? argv[1] : NULL);
	EXPECT(argc == 2 || execvp(argv[2], argv + 2) == 0);
}
