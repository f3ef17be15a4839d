AC_PREREQ([2.69])
AC_INIT([pebt], [0.3.0])
AC_CONFIG_SRCDIR([lib/include/pebt/reader.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects dist-xz no-dist-gzip -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AS
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AM_PROG_AR
AC_PROG_AWK
AC_PROG_LN_S
AC_SYS_LARGEFILE
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4.0])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([ZLIB], [zlib])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h is needed (libxxhash-dev)])])

dnl PEBT_OPTIONAL(name, what it is for, test that sets found=yes)
AC_DEFUN([PEBT_OPTIONAL], [
	AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $2])], [], [with_$1=check])
	found=no
	AS_IF([test "$with_$1" != no], [$3])
	AS_IF([test "$with_$1$found" = yesno], [AC_MSG_ERROR([--with-$1 was given, but it was not found])])
	AC_SUBST([with_$1], [$found])
])

dnl Version 4 introduced this function, and the interface that pebt uses.
PEBT_OPTIONAL([zydis], [x86 decoding, and so without the step source], [
	AC_CHECK_HEADER([Zydis/Zydis.h], [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [
		found=yes
		AC_DEFINE([HAVE_ZYDIS])
		AC_SUBST([ZYDIS_LIBS], [-lZydis])])])
])

dnl It is loaded when AArch64 code is first shown, so only its headers and its name are needed.
AC_ARG_VAR([LLVM_CONFIG], [the llvm-config of LLVM 14 or later])
PEBT_OPTIONAL([llvm], [the text of AArch64 instructions], [
	AC_CHECK_PROG([LLVM_CONFIG], [llvm-config], [llvm-config], [false])
	llvm_headers=$($LLVM_CONFIG --includedir)
	llvm_soname=$($OBJDUMP -p "$($LLVM_CONFIG --link-shared --libfiles)" 2>/dev/null | sed -n 's/^ *SONAME *//p')
	AS_IF([test -n "$llvm_soname" && test -f "$llvm_headers/llvm-c/Disassembler.h" &&
	       test "$($LLVM_CONFIG --version | cut -d . -f 1)" -ge 14], [AC_SEARCH_LIBS([dlopen], [dl], [
		found=yes
		AC_DEFINE_UNQUOTED([LLVM_SONAME], ["$llvm_soname"])
		AC_SUBST([LLVM_CPPFLAGS], ["-idirafter $llvm_headers"])])])
])

PEBT_OPTIONAL([libdw], [source lines, inlined frames and unwinding], [
	AC_CHECK_HEADER([elfutils/libdw.h], [AC_CHECK_LIB([dw], [dwarf_get_units], [
		found=yes
		AC_DEFINE([HAVE_LIBDW])
		AC_SUBST([DW_LIBS], [-ldw])])])
])

PEBT_OPTIONAL([libpfm], [the names of each CPU model's events], [
	AC_CHECK_HEADER([perfmon/pfmlib_perf_event.h], [AC_CHECK_LIB([pfm], [pfm_get_os_event_encoding], [
		found=yes
		AC_DEFINE([HAVE_LIBPFM])
		AC_SUBST([PFM_LIBS], [-lpfm])])])
])

PEBT_OPTIONAL([libsodium], [pseudonyms, and so without redact], [
	AC_CHECK_HEADER([sodium.h], [AC_CHECK_LIB([sodium], [crypto_pwhash_argon2id], [
		found=yes
		AC_DEFINE([HAVE_LIBSODIUM])
		AC_SUBST([SODIUM_LIBS], [-lsodium])])])
])

PEBT_OPTIONAL([demangler], [demangling C++ and Rust names], [
	AC_CHECK_HEADER([libiberty/demangle.h], [AC_CHECK_LIB([iberty], [rust_demangle_callback], [
		found=yes
		AC_DEFINE([HAVE_LIBIBERTY])
		AC_SUBST([DEMANGLE_LIBS], [-liberty])])], [], [#define HAVE_DECL_BASENAME 1])
])

PEBT_OPTIONAL([liblzma], [MiniDebugInfo], [
	AC_CHECK_HEADER([lzma.h], [AC_CHECK_LIB([lzma], [lzma_stream_decoder], [
		found=yes
		AC_DEFINE([HAVE_LIBLZMA])
		AC_SUBST([LZMA_LIBS], [-llzma])])])
])

PEBT_OPTIONAL([debuginfod], [fetching debug files], [
	AC_CHECK_HEADER([elfutils/debuginfod.h], [AC_SEARCH_LIBS([dlopen], [dl], [
		found=yes
		AC_DEFINE([HAVE_DEBUGINFOD])])])
])

AC_ARG_ENABLE([capture], [AS_HELP_STRING([--disable-capture], [leave out recording, which needs Linux])])
AS_CASE([$host_os:$enable_capture],
	[*:no], [can_capture=no],
	[linux*], [can_capture=yes; AC_DEFINE([HAVE_CAPTURE])],
	[*:yes], [AC_MSG_ERROR([recording needs Linux])],
	[can_capture=no])
AM_CONDITIONAL([CAN_RUN], [test "$cross_compiling" != yes])
AM_CONDITIONAL([CAPTURE], [test "$can_capture" = yes])
AM_CONDITIONAL([LIBDW], [test "$with_libdw" = yes])
AM_CONDITIONAL([STEP_SOURCE], [test "$host_cpu:$with_zydis" = x86_64:yes])

AC_SUBST([WARNING_CFLAGS], ["-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla \
-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers \
-Wno-format-nonliteral"])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan, or with =thread for TSan])])
AS_CASE([$enable_sanitizers],
	[yes], [SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"],
	[thread], [SANITIZER_CFLAGS=-fsanitize=thread])
AC_SUBST([SANITIZER_CFLAGS])

dnl Debian has no static Zydis, so the static recorder does without it.
AC_MSG_CHECKING([whether pebt-record can be linked statically])
saved_LDFLAGS=$LDFLAGS saved_LIBS=$LIBS
LDFLAGS="$LDFLAGS $SANITIZER_CFLAGS -static"
LIBS="$PFM_LIBS $ZSTD_LIBS $DW_LIBS $ELF_LIBS $DEMANGLE_LIBS $LZMA_LIBS $ZLIB_LIBS -lm -pthread $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [static_recorder=$can_capture], [static_recorder=no])
LDFLAGS=$saved_LDFLAGS LIBS=$saved_LIBS
AC_MSG_RESULT([$static_recorder])
AC_SUBST([static_recorder])
AM_CONDITIONAL([STATIC_RECORDER], [test "$static_recorder" = yes])

AC_CONFIG_FILES([Makefile libpebt.pc:lib/libpebt.pc.in])
AC_OUTPUT

AC_MSG_NOTICE([recording: $can_capture; static recorder: $static_recorder; x86 decoding: $with_zydis; AArch64 text: $with_llvm; source lines: $with_libdw; demangling: $with_demangler; MiniDebugInfo: $with_liblzma; debuginfod: $with_debuginfod; event names: $with_libpfm; redaction: $with_libsodium])
