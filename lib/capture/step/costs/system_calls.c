/* SPDX-License-Identifier: MIT */
#include "capture/step/costs/system_calls.h"

#include <asm/unistd.h>
#include <stddef.h>

const char *system_call_name(uint32_t number)
{
	static const char *const names[SYSTEM_CALL_COUNT] = {
#include "lib/capture/step/system_call_names.inc"
	};

	return number < SYSTEM_CALL_COUNT ? names[number] : NULL;
}

enum work system_call_work(uint32_t number)
{
	switch (number) {
	case __NR_open:
	case __NR_openat:
	case __NR_creat:
	case __NR_stat:
	case __NR_lstat:
	case __NR_newfstatat:
	case __NR_statx:
	case __NR_access:
	case __NR_faccessat:
	case __NR_readlink:
	case __NR_readlinkat:
	case __NR_getdents64:
	case __NR_mkdir:
	case __NR_mkdirat:
	case __NR_rmdir:
	case __NR_unlink:
	case __NR_unlinkat:
	case __NR_rename:
	case __NR_renameat:
	case __NR_renameat2:
	case __NR_ftruncate:
	case __NR_fsync:
	case __NR_fdatasync:
	case __NR_pipe:
	case __NR_pipe2:
	case __NR_socket:
	case __NR_socketpair:
	case __NR_connect:
	case __NR_accept:
	case __NR_accept4:
		return WORK_FILE_CALL;
	case __NR_mmap:
	case __NR_munmap:
	case __NR_mremap:
	case __NR_mprotect:
	case __NR_madvise:
	case __NR_brk:
		return WORK_MAPPING_CALL;
	case __NR_clone:
	case __NR_clone3:
	case __NR_fork:
	case __NR_vfork:
	case __NR_execve:
	case __NR_execveat:
	case __NR_exit_group:
		return WORK_PROCESS_CALL;
	default:
		return WORK_LIGHT_CALL;
	}
}

bool system_call_moves_bytes(uint32_t number)
{
	switch (number) {
	case __NR_read:
	case __NR_readv:
	case __NR_pread64:
	case __NR_preadv:
	case __NR_preadv2:
	case __NR_write:
	case __NR_writev:
	case __NR_pwrite64:
	case __NR_pwritev:
	case __NR_pwritev2:
	case __NR_recvfrom:
	case __NR_recvmsg:
	case __NR_sendto:
	case __NR_sendmsg:
	case __NR_sendfile:
	case __NR_splice:
	case __NR_vmsplice:
	case __NR_copy_file_range:
	case __NR_process_vm_readv:
	case __NR_process_vm_writev:
	case __NR_getdents64:
	case __NR_getrandom:
		return true;
	default:
		return false;
	}
}
