# Installing, and making the tarball and the packages.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/plumbline
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d
TMPFILESDIR ?= $(PREFIX)/lib/tmpfiles.d
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions

RELEASE := plumbline-$(VERSION)
TARBALL := $(BUILD)/$(RELEASE).tar.gz
SHIPPED := .ci .clang-format .clang-tidy .flake8 .gitignore .npmrc CHANGELOG.md LICENSE Makefile NOTICE README.md VERSION \
	daemon docs eslint.config.js examples mk package-lock.json package.json packaging probes \
	pytest.ini schema scripts systemd tests tsconfig.json web

$(BUILD)/plumbline.1: packaging/man/plumbline.1.in packaging/man/commands $(BUILD)/plumbline
	$(call show,MAN) packaging/man/commands $(BUILD)/plumbline <$< >$@

.PHONY: install uninstall dist deb rpm test-package

install: all $(BUILD)/plumbline.1 ## install under PREFIX (/usr/local) and DESTDIR
	install -D -t $(DESTDIR)$(BINDIR) $(BUILD)/plumbline $(BUILD)/plumbline-facts $(wildcard $(BUILD)/plumbline-probe)
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man1 $(BUILD)/plumbline.1 $(wildcard packaging/man/plumbline-*.1)
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man5 packaging/man/plumbline.yaml.5
	install -D -m 644 packaging/completion.bash $(DESTDIR)$(COMPLETIONDIR)/plumbline
	install -D -m 644 systemd/plumbline.sysusers $(DESTDIR)$(SYSUSERSDIR)/plumbline.conf
	install -D -m 644 systemd/plumbline.tmpfiles $(DESTDIR)$(TMPFILESDIR)/plumbline.conf
	install -D -m 644 systemd/plumbline.service.in $(DESTDIR)$(UNITDIR)/plumbline.service
	sed -i 's|@BINDIR@|$(BINDIR)|g' $(DESTDIR)$(UNITDIR)/plumbline.service
	install -D -m 644 $(UPLOT)/LICENSE $(DESTDIR)$(DOCDIR)/uPlot.LICENSE
	install -m 644 README.md CHANGELOG.md LICENSE NOTICE $(DESTDIR)$(DOCDIR)
	find docs examples -type f -exec install -D -m 644 {} $(DESTDIR)$(DOCDIR)/{} \;

uninstall: ## remove what install put there; the configuration and the state stay
	rm -f $(addprefix $(DESTDIR),$(BINDIR)/plumbline $(BINDIR)/plumbline-probe \
		$(BINDIR)/plumbline-facts $(MANDIR)/man1/plumbline-facts.1 \
		$(MANDIR)/man1/plumbline.1 $(MANDIR)/man1/plumbline-probe.1 $(MANDIR)/man5/plumbline.yaml.5 \
		$(COMPLETIONDIR)/plumbline $(SYSUSERSDIR)/plumbline.conf $(TMPFILESDIR)/plumbline.conf \
		$(UNITDIR)/plumbline.service)
	rm -rf $(DESTDIR)$(DOCDIR)

dist: $(UPLOT_FILES) ## make a tarball that builds with no network and no Node.js
	rm -rf $(BUILD)/dist
	install -D -m 644 -t $(BUILD)/dist/$(RELEASE)/vendor/uplot/dist $(UPLOT_FILES)
	install -m 644 $(UPLOT)/LICENSE $(BUILD)/dist/$(RELEASE)/vendor/uplot
	cp -R $(SHIPPED) $(BUILD)/dist/$(RELEASE)
	tar -C $(BUILD)/dist --exclude=__pycache__ --owner=0 --group=0 --sort=name -czf $(TARBALL) $(RELEASE)

# A package is built from the tarball, by a make that knows nothing of this one.
deb: dist ## make a Debian package in build/dist
	cp -R packaging/debian $(BUILD)/dist/$(RELEASE)
	cd $(BUILD)/dist/$(RELEASE) && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign

rpm: dist ## make an RPM in build/dist/RPMS
	env -u MAKEFLAGS -u BUILD rpmbuild -tb --define '_topdir $(abspath $(BUILD))/dist' $(RPMBUILD_FLAGS) $(TARBALL)

test-package: $(UPLOT_FILES) ## as root: build, install and try the tarball and both packages
	$(PYTEST) tests/package
