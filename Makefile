# Building and testing plumbline. `make help` lists the goals; mk/ holds their rules.

.PHONY: deps
ifneq ($(filter deps,$(MAKECMDGOALS)),)

# What is installed decides the rules, so the goals after `deps` get a make of their own.
LATER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(LATER_GOALS)
deps: ## install what the goals after it need: make deps run, make deps test
	@scripts/deps $(LATER_GOALS)
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(LATER_GOALS))
$(LATER_GOALS): deps
	@:

else

VERSION := $(shell cat VERSION)
BUILD ?= build
MPICC ?= $(firstword $(shell command -v mpicc) $(wildcard /usr/lib64/openmpi/bin/mpicc) mpicc)
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g

COMMON_FLAGS := -std=c11 -D_GNU_SOURCE -DPLUMBLINE_VERSION='"$(VERSION)"' -pthread \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(CI)$(WERROR),-Werror)

HAVE_MPI := $(shell command -v $(MPICC))

# V=1 shows the commands.
show = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-6s %s\n' $(1) $@;))

.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

include mk/daemon.mk mk/probe.mk mk/test.mk
include $(filter-out mk/daemon.mk mk/probe.mk mk/test.mk,$(wildcard mk/*.mk))

# Another version is built afresh, even from files older than the last build, as those of a tarball may be.
$(BUILD)/version: FORCE
	@mkdir -p $(@D) && { cmp -s VERSION $@ || cat VERSION >$@; }

.PHONY: all run clean help FORCE
all: $(BUILD)/plumbline $(if $(HAVE_MPI),probe) ## build the daemon and, where there is an MPI, the probe
	$(if $(HAVE_MPI),,@echo "Built the daemon alone: $(MPICC) was not found. For the probe, load an MPI or run 'make deps'.")

run: all ## build, then serve and measure this host
	$(BUILD)/plumbline serve $(ARGS)

clean: ## remove what was built
	rm -rf $(BUILD)

help: ## list the goals
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile mk/*.mk | expand -t 16

endif
