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
