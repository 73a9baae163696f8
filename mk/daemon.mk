# The plumbline program. All of it but main() is also an archive, for tests and benchmarks.

HAVE_SYSTEMD := $(shell pkg-config --exists libsystemd 2>/dev/null && echo yes)
PACKAGES := sqlite3 libmicrohttpd libcurl jansson yaml-0.1 zlib $(if $(HAVE_SYSTEMD),libsystemd)

SANITIZER_address := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZER_thread := -fsanitize=thread
SANITIZER_fuzzer := $(SANITIZER_address) -fsanitize=fuzzer-no-link
SANITIZER := $(SANITIZER_$(SANITIZE))

DAEMON_FLAGS := $(COMMON_FLAGS) -Idaemon $(if $(HAVE_SYSTEMD),-DHAVE_SYSTEMD) \
	$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null)
DAEMON_LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lcsv -lm
COMPILE = $(CC) $(DAEMON_FLAGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZER) -MMD -MP -c -o $@ $<
LINK = $(CC) -pthread $(CFLAGS) $(SANITIZER) $(LDFLAGS) -o $@

DAEMON_SOURCES := $(sort $(wildcard daemon/*/*.c daemon/*/*/*.c))
DAEMON_OBJECTS := $(DAEMON_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/embedded.o
LIBRARY := $(BUILD)/libplumbline.a

# A release's tarball carries uPlot; a checkout gets it from npm, by the lock file.
UPLOT := $(or $(wildcard vendor/uplot),build/npm/node_modules/uplot)
UPLOT_FILES := $(UPLOT)/dist/uPlot.iife.min.js $(UPLOT)/dist/uPlot.min.css
EMBEDDED := $(sort $(shell find schema web daemon/config daemon/launch daemon/render -type f ! -name '*.[ch]' \
	! -name '*.ts' ! -name '.*' 2>/dev/null))

$(BUILD)/plumbline: $(BUILD)/obj/daemon/main.o $(DAEMON_OBJECTS)
	$(call show,LINK) $(LINK) $^ $(DAEMON_LIBS)

$(LIBRARY): $(DAEMON_OBJECTS)
	$(call show,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/obj/daemon/%.o: daemon/%.c $(BUILD)/version | libraries
	@mkdir -p $(@D)
	$(call show,CC) $(COMPILE)

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c | libraries
	@mkdir -p $(@D)
	$(call show,CC) $(COMPILE)

# The folders are listed so that a removed file is noticed.
$(BUILD)/embedded.c: scripts/embed scripts/slim-web $(EMBEDDED) $(sort $(dir $(EMBEDDED))) $(UPLOT_FILES)
	@mkdir -p $(@D)
	$(call show,EMBED) scripts/embed $(EMBEDDED) \
		$(foreach file,$(UPLOT_FILES),web/vendor/$(notdir $(file))=$(file)) >$@

build/npm/node_modules/uplot/dist/%: build/npm/package-lock.json ;

build/npm/package-lock.json: package-lock.json
	@command -v npm >/dev/null || { echo "npm is missing, and fetches the chart library." \
		"Run 'make deps', or build from a release's tarball." >&2; exit 1; }
	@mkdir -p $(@D) && cp package.json package-lock.json $(@D)
	$(call show,NPM) cd $(@D) && npm ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error

.PHONY: libraries
libraries:
	@CC="$(CC) $(CPPFLAGS)" scripts/check-libraries $(PACKAGES)

-include $(DAEMON_OBJECTS:.o=.d) $(BUILD)/obj/daemon/main.d
