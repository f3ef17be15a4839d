/* SPDX-License-Identifier: MIT */
/*
 * simple_pebs_checks NAME: uses /dev/simple-pebs as libkperf does. It goes by offsets, not by a
 * struct.
 */
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

#define DEVICE "/dev/simple-pebs"

enum {
	SET_CPU = 0x7001,
	GET_SIZE = 0x7002,
	GET_OFFSET = 0x7003,
	START = 0x7004,
	STOP = 0x7005,
	RESET = 0x7006,
	SIZE = 65536,
	RECORD = 808,
	CPUS = 2,
};

static uint64_t field(const uint8_t *record, size_t offset, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, record + offset, size);
	return value;
}

static unsigned offset_of(int fd)
{
	unsigned offset;

	EXPECT(ioctl(fd, GET_OFFSET, &offset) == 0);
	return offset;
}

/* Gives the number of records that the feeder made. */
static int read_buffer(int fd, const uint8_t *buffer, unsigned cpu, pid_t feeder)
{
	unsigned end = offset_of(fd);
	int fed = 0;

	for (const uint8_t *record = buffer; record < buffer + end; record += field(record, 0, 2)) {
		EXPECT(field(record, 0, 2) == RECORD && record + RECORD <= buffer + end);
		EXPECT(field(record, 2, 1) == cpu && !field(record, 4, 4) && field(record, 16, 8) &&
		       !(field(record, 8, 8) >> 63));
		if (field(record, 8, 8) != 0xfeed1)
			continue;
		fed++;
		EXPECT((pid_t)field(record, 24, 8) == feeder &&
		       (pid_t)field(record, 32, 8) == feeder);
		EXPECT(field(record, 3, 1) == 16 && field(record, 40 + 8 * 15, 8) == 0x100f &&
		       !field(record, 40 + 8 * 16, 8));
		EXPECT(field(record, 40, 8) == 0x1000 && field(record, 296, 8) == 0x2000 &&
		       field(record, 552, 8) == 0x9400000000000007);
	}
	return fed;
}

/* The module must have been loaded with lbr_depth=16. */
static void libkperf_loop(void)
{
	struct pollfd cpus[CPUS];
	const uint8_t *buffers[CPUS];
	int fed = 0, status;
	pid_t feeder;

	for (unsigned cpu = 0; cpu < CPUS; cpu++) {
		int fd = open(DEVICE, O_RDONLY | O_CLOEXEC), size = 0;

		EXPECT(ioctl(fd, GET_SIZE, &size) == 0 && size == SIZE);
		EXPECT(ioctl(fd, SET_CPU, cpu) == 0 && ioctl(fd, RESET, 0) == 0);
		buffers[cpu] = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0);
		EXPECT(buffers[cpu] != MAP_FAILED && ioctl(fd, RESET, 0) == 0 &&
		       ioctl(fd, START, 0) == 0);
		cpus[cpu] = (struct pollfd){ fd, POLLIN };
	}
	feeder = fork();
	if (!feeder)
		_exit(execlp("feed", "feed", (char *)NULL));
	while (!waitpid(feeder, &status, WNOHANG)) {
		EXPECT(poll(cpus, CPUS, 0) >= 0);
		for (unsigned cpu = 0; cpu < CPUS; cpu++) {
			if (cpus[cpu].revents & POLLIN) {
				fed += read_buffer(cpus[cpu].fd, buffers[cpu], cpu, feeder);
				EXPECT(ioctl(cpus[cpu].fd, RESET, 0) == 0);
			}
		}
		usleep(1000);
	}
	for (unsigned cpu = 0; cpu < CPUS; cpu++) {
		EXPECT(ioctl(cpus[cpu].fd, STOP, 0) == 0);
		fed += read_buffer(cpus[cpu].fd, buffers[cpu], cpu, feeder);
	}
	EXPECT(status == 0 && fed == 1);
}

static void states(void)
{
	int fd = open(DEVICE, O_RDONLY);
	unsigned seen;

	move_to_cpu(0);
	EXPECT(ioctl(fd, SET_CPU, 0) == 0);
	spin(20);
	EXPECT(offset_of(fd) == 0 && ioctl(fd, START, 0) == 0);
	while (offset_of(fd) < 81 * RECORD)
		spin(10);
	spin(20);
	EXPECT(offset_of(fd) == 81 * RECORD && ioctl(fd, RESET, 0) == 0);
	seen = offset_of(fd);
	spin(200);
	EXPECT(ioctl(fd, RESET, 0) == 0 && ioctl(fd, STOP, 0) == 0 &&
	       offset_of(fd) >= 81 * RECORD - seen);
	EXPECT(ioctl(fd, START, 0) == 0 && ioctl(fd, STOP, 0) == 0);
	seen = offset_of(fd);
	spin(20);
	EXPECT(seen < 40 * RECORD && offset_of(fd) == seen);
}

static void bad_requests(void)
{
	int fd = open(DEVICE, O_RDWR);
	void *buffer;

	for (unsigned long request = GET_OFFSET; request <= RESET; request++)
		REFUSED(ioctl(fd, request, &(unsigned){ 0 }), EINVAL);
	REFUSED(ioctl(fd, 0x7007, 0), ENOTTY);
	REFUSED(ioctl(fd, GET_SIZE, NULL), EFAULT);
	REFUSED(ioctl(fd, SET_CPU, CPUS), EINVAL);
	REFUSED(mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0), EINVAL);
	EXPECT(ioctl(fd, SET_CPU, 1) == 0 && ioctl(fd, SET_CPU, 0) == 0);
	REFUSED(ioctl(fd, GET_OFFSET, NULL), EFAULT);
	REFUSED(mmap(NULL, SIZE / 2, PROT_READ, MAP_SHARED, fd, 0), EINVAL);
	REFUSED(mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 4096), EINVAL);
	REFUSED(mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), EPERM);
	buffer = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0);
	EXPECT(buffer != MAP_FAILED);
	REFUSED(mprotect(buffer, SIZE, PROT_WRITE), EACCES);
}

int main(int argc, char **argv)
{
	static const struct check checks[] = { { "libkperf_loop", libkperf_loop },
					       { "states", states },
					       { "bad_requests", bad_requests },
					       { 0 } };

	return run_check(checks, argc, argv);
}
