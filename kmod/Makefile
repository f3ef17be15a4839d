# SPDX-License-Identifier: MIT OR GPL-2.0
# make [KDIR=the kernel's build directory] [modules | modules_install | clean]
KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: modules modules_install clean
modules modules_install clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) $@
