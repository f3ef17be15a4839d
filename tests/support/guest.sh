# shellcheck shell=bash
# Runs cases in QEMU guests, where upsetting the kernel does no harm.

readonly KERNELS=${PEBT_KERNELS:-$BUILD_DIR/kernels} GUEST=$BUILD_DIR/guest-${0##*/}

# It starts the guest's files in ./root.
needs_guest() {
	[[ ! $SANITIZER_CFLAGS ]] || skip "sanitized programs are too slow for an emulated guest"
	[[ $(uname -m) == x86_64 ]] || skip "this is not an x86-64 machine"
	type qemu-system-x86_64 busybox &>/dev/null || skip "it needs qemu-system-x86 and busybox-static"
	[[ -e $KERNELS/$SERIES/build ]] || skip "Linux $SERIES is not in $KERNELS (tests/guest/fetch-kernels gets it)"
	mkdir -p root/{bin,dev,out,proc,sys}
}

# run_guest SCRIPT: from tests/guest. What the guest leaves in /out ends up in $GUEST.
run_guest() {
	cp "$BUILD_DIR/pebt" "$(command -v busybox)" root/bin
	ln -s busybox root/bin/sh
	cp "$SOURCE_DIR/tests/guest/init" root
	cp "$SOURCE_DIR/tests/guest/$1" root/cases.sh
	{ ldd root/bin/{pebt,busybox} || :; } | grep -o ' /[^ ]*\|'$'\t''/[^ ]*' | xargs cp -L --parents -t root
	(cd root && find . | busybox cpio -o -H newc) >initramfs
	# With a thread for each CPU, QEMU may run an int3 that the kernel has just patched out, and so panic it.
	timeout 600 qemu-system-x86_64 -accel tcg,thread=single -cpu Skylake-Client -smp 2 -m 512 -nic none -display none -no-reboot \
		-serial file:console -serial file:out.tar.gz -kernel "$KERNELS/$SERIES/vmlinuz" -initrd initramfs \
		-append "console=ttyS0 loglevel=5 panic=-1 slub_debug=FZP tsc=reliable" 2>/dev/null || :
	mkdir "$GUEST"
	tar -xmzf out.tar.gz -C "$GUEST" || fail "the guest did not finish: $(tail -n 35 console)"
}

# A function outside_NAME, if there is one, looks at the trace that the case of that name made.
passed_in_guest() {
	[[ $(<"$GUEST/$1.status") == 0 ]] || fail "$(<"$GUEST/$1.log")"
	[[ $(type -t "outside_$1") ]] || return 0
	cp "$GUEST/$1.pebt" trace.pebt
	"outside_$1"
}

# in_each_guest TITLE FUNCTION: the function runs a guest with the kernel $SERIES.
in_each_guest() {
	local status name
	for SERIES in 6.1 6.12 newest; do
		rm -rf "$GUEST"
		run_case "Linux $SERIES: $1" "$2"
		for status in "$GUEST"/*.status; do
			name=$(basename "$status" .status)
			[[ ! -e $status ]] || run_case "Linux $SERIES: ${name//[_-]/ }" passed_in_guest "$name"
		done
	done
}
