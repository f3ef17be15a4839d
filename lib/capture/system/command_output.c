/* SPDX-License-Identifier: MIT */
#include "capture/system/command_output.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/system/system_files.h"

static bool spawn(const char *const *argv, int output, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	bool is_started;

	if (posix_spawn_file_actions_init(&actions))
		return false;
	is_started = !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
		     !posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
						       O_WRONLY, 0) &&
		     !posix_spawnp(pid, *argv, &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return is_started;
}

struct word command_output(const char *const *argv, size_t most, struct buffer *storage)
{
	struct word output;
	bool is_started;
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return (struct word){ 0 };
	is_started = spawn(argv, ends[1], &pid);
	close(ends[1]);
	output = word_of(read_system_start(storage, most, ends[0]));
	if (is_started)
		waitpid(pid, NULL, 0);
	return output;
}
