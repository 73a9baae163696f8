# plumbline-facts, which shares the probe's code for facts and needs only libc.

FACTS_SOURCES := $(wildcard probes/hook/*.c) probes/base/fault.c probes/base/memory.c \
	$(patsubst %,probes/facts/%.c,adapters counters facts gpus host pci ports sysfs)
FACTS_OBJECTS := $(FACTS_SOURCES:probes/%.c=$(BUILD)/obj/facts/%.o)

.PHONY: facts
all: facts
facts: $(BUILD)/plumbline-facts ## build only plumbline-facts, for the nodes

$(BUILD)/plumbline-facts: $(FACTS_OBJECTS)
	$(call show,LINK) $(CC) $(CFLAGS) $(PROBE_SANITIZER) $(LDFLAGS) -o $@ $^

$(BUILD)/obj/facts/%.o: probes/%.c $(BUILD)/version
	@mkdir -p $(@D)
	$(call show,CC) $(CC) $(COMMON_FLAGS) -Iprobes $(CPPFLAGS) $(CFLAGS) $(PROBE_SANITIZER) -MMD -MP -c -o $@ $<

-include $(FACTS_OBJECTS:.o=.d)
