step_runtime_files = \
	lib/capture/step/runtime/accesses.c lib/capture/step/runtime/accesses.h \
	lib/capture/step/runtime/cache.c lib/capture/step/runtime/cache.h \
	lib/capture/step/runtime/departure.c lib/capture/step/runtime/departure.h \
	lib/capture/step/runtime/dispatch.c \
	lib/capture/step/runtime/entry.S \
	lib/capture/step/runtime/flow.c lib/capture/step/runtime/flow.h \
	lib/capture/step/runtime/handlers.c lib/capture/step/runtime/handlers.h \
	lib/capture/step/runtime/layout.h \
	lib/capture/step/runtime/mappings.c lib/capture/step/runtime/mappings.h \
	lib/capture/step/runtime/memory.c lib/capture/step/runtime/memory.h \
	lib/capture/step/runtime/offsets.h \
	lib/capture/step/runtime/parcel.h \
	lib/capture/step/runtime/patches.c lib/capture/step/runtime/patches.h \
	lib/capture/step/runtime/protocol.h \
	lib/capture/step/runtime/put_off.c lib/capture/step/runtime/put_off.h \
	lib/capture/step/runtime/requests.c lib/capture/step/runtime/requests.h \
	lib/capture/step/runtime/routes.c lib/capture/step/runtime/routes.h \
	lib/capture/step/runtime/seeds.c lib/capture/step/runtime/seeds.h \
	lib/capture/step/runtime/signal_frame.h \
	lib/capture/step/runtime/signals.c lib/capture/step/runtime/signals.h \
	lib/capture/step/runtime/syscalls.c lib/capture/step/runtime/syscalls.h \
	lib/capture/step/runtime/system.c lib/capture/step/runtime/system.h \
	lib/capture/step/runtime/tables.c lib/capture/step/runtime/tables.h \
	lib/capture/step/runtime/targets.c lib/capture/step/runtime/targets.h \
	lib/capture/step/runtime/threads.c lib/capture/step/runtime/threads.h \
	lib/capture/step/runtime/trail.c lib/capture/step/runtime/trail.h
EXTRA_DIST += $(step_runtime_files) lib/capture/step/runtime/image.ld

if STEP_SOURCE
lib_libtoolkit_a_SOURCES += \
	lib/capture/step/events.c lib/capture/step/events.h \
	lib/capture/step/inbox.c lib/capture/step/inbox.h \
	lib/capture/step/isa.c lib/capture/step/isa.h \
	lib/capture/step/runtime_image.S \
	lib/capture/step/step_source.c \
	lib/capture/step/system_call_object.c lib/capture/step/system_call_object.h \
	lib/capture/step/channel/messages.h \
	lib/capture/step/channel/outbox.c lib/capture/step/channel/outbox.h \
	lib/capture/step/costs/caches.c lib/capture/step/costs/caches.h \
	lib/capture/step/costs/predictor.c lib/capture/step/costs/predictor.h \
	lib/capture/step/costs/system_calls.c lib/capture/step/costs/system_calls.h \
	lib/capture/step/costs/work.c lib/capture/step/costs/work.h \
	lib/capture/step/follower/block.c lib/capture/step/follower/block.h \
	lib/capture/step/follower/callers.c lib/capture/step/follower/callers.h \
	lib/capture/step/follower/contexts.c lib/capture/step/follower/contexts.h \
	lib/capture/step/follower/count_report.c lib/capture/step/follower/count_report.h \
	lib/capture/step/follower/departures.c lib/capture/step/follower/departures.h \
	lib/capture/step/follower/edges.c lib/capture/step/follower/edges.h \
	lib/capture/step/follower/follower.c lib/capture/step/follower/follower.h \
	lib/capture/step/follower/frames.c lib/capture/step/follower/frames.h \
	lib/capture/step/follower/meter.c lib/capture/step/follower/meter.h \
	lib/capture/step/follower/regions.c lib/capture/step/follower/regions.h \
	lib/capture/step/follower/sending.c lib/capture/step/follower/sending.h \
	lib/capture/step/follower/shadows.c lib/capture/step/follower/shadows.h \
	lib/capture/step/follower/state.h \
	lib/capture/step/follower/sums.h \
	lib/capture/step/follower/tally.h \
	lib/capture/step/supervisor/attach.c lib/capture/step/supervisor/attach.h \
	lib/capture/step/supervisor/client_requests.c lib/capture/step/supervisor/client_requests.h \
	lib/capture/step/supervisor/code_mappings.c lib/capture/step/supervisor/code_mappings.h \
	lib/capture/step/supervisor/code_window.c lib/capture/step/supervisor/code_window.h \
	lib/capture/step/supervisor/family.c lib/capture/step/supervisor/family.h \
	lib/capture/step/supervisor/followed_threads.c lib/capture/step/supervisor/followed_threads.h \
	lib/capture/step/supervisor/function_maps.c lib/capture/step/supervisor/function_maps.h \
	lib/capture/step/supervisor/harnesses.c lib/capture/step/supervisor/harnesses.h \
	lib/capture/step/supervisor/hooks.c lib/capture/step/supervisor/hooks.h \
	lib/capture/step/supervisor/identity.c lib/capture/step/supervisor/identity.h \
	lib/capture/step/supervisor/injector.c lib/capture/step/supervisor/injector.h \
	lib/capture/step/supervisor/launch.c lib/capture/step/supervisor/launch.h \
	lib/capture/step/supervisor/measuring.c lib/capture/step/supervisor/measuring.h \
	lib/capture/step/supervisor/member_files.c lib/capture/step/supervisor/member_files.h \
	lib/capture/step/supervisor/orders.h \
	lib/capture/step/supervisor/program_start.c lib/capture/step/supervisor/program_start.h \
	lib/capture/step/supervisor/remote_call_code.S \
	lib/capture/step/supervisor/remote_calls.c lib/capture/step/supervisor/remote_calls.h \
	lib/capture/step/supervisor/routing.c lib/capture/step/supervisor/routing.h \
	lib/capture/step/supervisor/sandbox.c lib/capture/step/supervisor/sandbox.h \
	lib/capture/step/supervisor/server.c lib/capture/step/supervisor/server.h \
	lib/capture/step/supervisor/supervisor.c lib/capture/step/supervisor/supervisor.h \
	lib/capture/step/supervisor/test_names.c lib/capture/step/supervisor/test_names.h \
	lib/capture/step/supervisor/tracee.c lib/capture/step/supervisor/tracee.h \
	lib/capture/step/supervisor/trails.c lib/capture/step/supervisor/trails.h \
	lib/capture/step/supervisor/translate.c lib/capture/step/supervisor/translate.h \
	lib/capture/step/translator/assembler.c lib/capture/step/translator/assembler.h \
	lib/capture/step/translator/branch_code.c lib/capture/step/translator/branch_code.h \
	lib/capture/step/translator/code_reader.c lib/capture/step/translator/code_reader.h \
	lib/capture/step/translator/code_records.c lib/capture/step/translator/code_records.h \
	lib/capture/step/translator/emitter.h \
	lib/capture/step/translator/fragment_code.c lib/capture/step/translator/fragment_code.h \
	lib/capture/step/translator/instruction_work.c lib/capture/step/translator/instruction_work.h \
	lib/capture/step/translator/linking.c lib/capture/step/translator/linking.h \
	lib/capture/step/translator/passage.c lib/capture/step/translator/passage.h \
	lib/capture/step/translator/probes.c lib/capture/step/translator/probes.h \
	lib/capture/step/translator/repertoire.c lib/capture/step/translator/repertoire.h \
	lib/capture/step/translator/route_plan.c lib/capture/step/translator/route_plan.h \
	lib/capture/step/translator/stretch.c lib/capture/step/translator/stretch.h \
	lib/capture/step/translator/source_fragment.c lib/capture/step/translator/source_fragment.h

# The runtime runs inside other programs, so it is built without the user's flags, and with no library.
STEP_RUNTIME_FLAGS = -std=c11 -O2 -g -fPIE -fvisibility=hidden -ffreestanding -mgeneral-regs-only \
	-fno-stack-protector -fcf-protection=none -fno-asynchronous-unwind-tables -fno-jump-tables -U_FORTIFY_SOURCE \
	-nostdlib -static -no-pie -Wl,--build-id=none,-T,$(srcdir)/lib/capture/step/runtime/image.ld

lib/capture/step/runtime.elf: $(step_runtime_files) lib/capture/step/runtime/image.ld
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) $(WARNING_CFLAGS) $(STEP_RUNTIME_FLAGS) -o $@ \
		$(addprefix $(srcdir)/,$(filter %.c %.S,$(step_runtime_files)))

lib/capture/step/runtime.bin: lib/capture/step/runtime.elf
	$(AM_V_GEN)$(OBJCOPY) -O binary -j .text lib/capture/step/runtime.elf $@

lib/capture/step/runtime_image.$(OBJEXT): lib/capture/step/runtime.bin

lib/capture/step/system_call_names.inc:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '#include <asm/unistd.h>' | $(CPP) $(CPPFLAGS) -dM - | \
		$(SED) -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "sys_\1",/p' | sort >$@.new && \
		test -s $@.new && mv $@.new $@

lib/capture/step/costs/system_calls.$(OBJEXT): lib/capture/step/system_call_names.inc
MOSTLYCLEANFILES = lib/capture/step/runtime.elf lib/capture/step/runtime.bin lib/capture/step/system_call_names.inc
else
lib_libtoolkit_a_SOURCES += lib/capture/step/unavailable.c
endif
