/* SPDX-License-Identifier: MIT */
#include "capture/step/syscall_repair.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

/* The kernel's own results for a call that is to be made again. */
enum {
	FIRST_RESTART_CODE = 512,
	RESTART_UNLESS_HANDLED = 514,
	LAST_RESTART_CODE = 516,
};

enum {
	SYSCALL_LENGTH = 2,
	MEMORY_DEVICES = 1, /* the major number of /dev/zero and /dev/urandom */
	KERNEL_LOG = 11,    /* the minor number of one of those, which gives one record to a read */
};

struct descriptor_path {
	char text[64];
};

static struct descriptor_path path_of(pid_t tid, uint64_t fd)
{
	struct descriptor_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%d/fd/%d", tid, (int)fd);
	return path;
}

static bool stat_descriptor(pid_t tid, uint64_t fd, struct stat *status)
{
	return stat(path_of(tid, fd).text, status) == 0;
}

static bool is_stream_socket(pid_t tid, uint64_t fd)
{
	char protocol[32] = "";

	getxattr(path_of(tid, fd).text, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	return strstr(protocol, "TCP") || strstr(protocol, "STREAM");
}

/* Whether, left alone, the call would have gone on until all was moved. */
static bool would_go_on(pid_t tid, const registers *regs)
{
	struct stat file;

	switch (regs->orig_rax) {
	case SYS_getrandom:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_sendfile:
		return true;
	case SYS_recvfrom:
		return (regs->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
		       is_stream_socket(tid, regs->rdi);
	case SYS_write:
	case SYS_writev:
		return stat_descriptor(tid, regs->rdi, &file) && !S_ISREG(file.st_mode);
	case SYS_read:
		return stat_descriptor(tid, regs->rdi, &file) && S_ISCHR(file.st_mode) &&
		       major(file.st_rdev) == MEMORY_DEVICES && minor(file.st_rdev) != KERNEL_LOG;
	default:
		return false;
	}
}

/* Aims a call at what is left of the first of several buffers that is not done. */
static void aim_at_vector(pid_t tid, uint64_t vector, uint64_t count, uint64_t done,
			  registers *call)
{
	struct iovec buffer;

	call->rdx = 0;
	for (uint64_t i = 0; i < count && i < IOV_MAX &&
			     tracee_read(tid, vector + i * sizeof(buffer), &buffer, sizeof(buffer));
	     i++) {
		if (done < buffer.iov_len) {
			call->rsi = (uintptr_t)buffer.iov_base + done;
			call->rdx = buffer.iov_len - done;
			return;
		}
		done -= buffer.iov_len;
	}
}

/* Gives the size of the next part, or 0 if nothing is left. */
static uint64_t aim_at_rest(pid_t tid, const registers *cut, registers *call)
{
	struct msghdr message = { 0 };

	*call = *cut;
	call->rax = cut->orig_rax;
	call->rip -= SYSCALL_LENGTH;
	switch (cut->orig_rax) {
	case SYS_getrandom:
		call->rdi += cut->rax;
		return call->rsi -= cut->rax;
	case SYS_sendfile:
		return call->r10 -= cut->rax;
	case SYS_writev:
		call->rax = SYS_write;
		aim_at_vector(tid, cut->rsi, cut->rdx, cut->rax, call);
		return call->rdx;
	case SYS_sendmsg:
		tracee_read(tid, cut->rsi, &message, sizeof(message));
		call->rax = SYS_sendto;
		call->r10 = cut->rdx;
		call->r8 = call->r9 = 0;
		aim_at_vector(tid, (uintptr_t)message.msg_iov, message.msg_iovlen, cut->rax, call);
		return call->rdx;
	default:
		call->rsi += cut->rax;
		return call->rdx -= cut->rax;
	}
}

static bool start_part(pid_t tid, struct transfer *transfer)
{
	registers call;

	transfer->part_size = aim_at_rest(tid, &transfer->cut_short, &call);
	transfer->has_entered = false;
	return transfer->part_size && tracee_set_registers(tid, &call) &&
	       tracee_request(PTRACE_SYSCALL, tid, 0, 0);
}

static int64_t result_of(const registers *regs)
{
	return runs_64_bit_code(regs) ? (int64_t)regs->rax : (int32_t)regs->rax;
}

bool syscall_will_restart(const registers *regs)
{
	return (int32_t)regs->orig_rax >= 0 && result_of(regs) <= -FIRST_RESTART_CODE &&
	       result_of(regs) >= -LAST_RESTART_CODE;
}

enum repair syscall_repair(pid_t tid, const registers *regs, struct transfer *transfer)
{
	int64_t result = result_of(regs);

	if ((int32_t)regs->orig_rax < 0)
		return REPAIR_NOT_NEEDED;
	if (syscall_will_restart(regs))
		return REPAIR_RESTARTING;
	if (!runs_64_bit_code(regs))
		return REPAIR_NOT_NEEDED;
	/* close() has done its work even when it is interrupted. */
	if (result == -EINTR && regs->orig_rax != SYS_close) {
		registers restart = *regs;

		restart.rax = (uint64_t)-RESTART_UNLESS_HANDLED;
		tracee_set_registers(tid, &restart);
		return REPAIR_RESTARTING;
	}
	transfer->cut_short = *regs;
	return result > 0 && would_go_on(tid, regs) && start_part(tid, transfer)
		       ? REPAIR_TRANSFERRING
		       : REPAIR_NOT_NEEDED;
}

bool transfer_on_stop(pid_t tid, struct transfer *transfer)
{
	registers regs;

	if (!transfer->has_entered) {
		transfer->has_entered = true;
		return tracee_request(PTRACE_SYSCALL, tid, 0, 0);
	}
	if (!tracee_get_registers(tid, &regs) || (int64_t)regs.rax <= 0)
		return false;
	transfer->cut_short.rax += regs.rax;
	return regs.rax == transfer->part_size && start_part(tid, transfer);
}

void transfer_end(pid_t tid, const struct transfer *transfer)
{
	tracee_set_registers(tid, &transfer->cut_short);
}
