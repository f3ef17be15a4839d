# shellcheck shell=bash
# Makes git repositories that the user's own settings do not reach.

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=tests GIT_{AUTHOR,COMMITTER}_EMAIL=tests@example.invalid

# commit MESSAGE: of all tracked files.
commit() {
	git commit -qa --allow-empty -m "$1"
}

# Makes one in the working directory, with an empty first commit.
new_repository() {
	needs_program git
	git init -q -b main
	commit first
}

# work_program PARSE PRINT: C whose two benchmarks, on lines 2 and 3, loop that often. It fails if given an argument.
work_program() {
	cat <<-END
		volatile long sum;
		__attribute__((noinline)) void bm_parse(void) { for (long i = 0; i < $1; i++) sum += i; }
		__attribute__((noinline)) void bm_print(void) { for (long i = 0; i < $2; i++) sum ^= i; }
		int main(int argc, char **argv) { bm_parse(); bm_print(); return argc > 1; }
	END
}
