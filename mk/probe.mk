# plumbline-probe, built once for each MPI: make probe MPICC=... BUILD=DIR

# libfabric is loaded at run time, so its headers are all that the build needs. LIBFABRIC= leaves it out.
LIBFABRIC_CFLAGS ?= $(shell pkg-config --cflags libfabric 2>/dev/null)
ifeq ($(origin LIBFABRIC),undefined)
LIBFABRIC := $(shell $(MPICC) $(LIBFABRIC_CFLAGS) $(CPPFLAGS) -E -include rdma/fi_tagged.h -x c /dev/null \
	>/dev/null 2>&1 && echo yes)
endif

PROBE_SOURCES := $(filter-out probes/hook/% $(if $(LIBFABRIC),,probes/transports/ofi%),$(wildcard probes/*.c probes/*/*.c))
PROBE_OBJECTS := $(PROBE_SOURCES:%.c=$(BUILD)/obj/%.o)
PROBE_FLAGS := $(COMMON_FLAGS) -Iprobes $(if $(LIBFABRIC),-DHAVE_LIBFABRIC $(LIBFABRIC_CFLAGS))
PROBE_LIBS := -lm -ldl
PROBE_SANITIZER := $(if $(filter address,$(SANITIZE)),$(SANITIZER))

.PHONY: probe
probe: $(BUILD)/plumbline-probe ## build only the probe, for the MPI in MPICC

$(BUILD)/plumbline-probe: $(PROBE_OBJECTS)
	$(call show,LINK) $(MPICC) -pthread $(CFLAGS) $(PROBE_SANITIZER) $(LDFLAGS) -o $@ $^ $(PROBE_LIBS)

$(BUILD)/obj/probes/%.o: probes/%.c $(BUILD)/version
	@mkdir -p $(@D)
	$(call show,MPICC) $(MPICC) $(PROBE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(PROBE_SANITIZER) -MMD -MP -c -o $@ $<

-include $(PROBE_OBJECTS:.o=.d)
