# `make install`, `make uninstall` and `make dist`. Included from the repository root.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define PROFSHIM_VERSION "\(.*\)"/\1/p' include/settings_table.h)
TARBALL := $(BUILD)/profshim-$(VERSION).tar.gz

# Not every shell expands the tilde in PREFIX=~/.local.
EXPANDED_PREFIX := $(if $(filter ~/%,$(firstword $(PREFIX))),$(subst ~/,$(HOME)/,$(PREFIX)),$(PREFIX))
INSTALL_ROOT := $(call quoted,$(DESTDIR)$(EXPANDED_PREFIX))

# MODE:SOURCE:PLACE. The tool and the library find each other in ../lib and ../bin.
INSTALLED := 755:$(TOOL):bin/profshim \
             644:$(SHIM):lib/libprofshim.so \
             644:$(BUILD)/profshim.pc:lib/pkgconfig/profshim.pc \
             644:include/profshim.h:include/profshim.h \
             644:docs/profshim.1:share/man/man1/profshim.1 \
             644:tools/install/completion.bash:share/bash-completion/completions/profshim \
             644:LICENSE:share/doc/profshim/LICENSE

# $(call install_file,MODE SOURCE PLACE)
define install_file
install -D -m $(word 1,$(1)) $(word 2,$(1)) $(INSTALL_ROOT)/$(word 3,$(1))

endef

define uninstall_file
rm -f $(INSTALL_ROOT)/$(word 3,$(1))

endef

for_each_installed = $(foreach entry,$(INSTALLED),$(call $(1),$(subst :, ,$(entry))))

ifneq ($(and $(KEEPS_CHOICES),$(if $(HAVE_CUDA),,yes),$(call last_built_with,HAVE_CUDA)),)
ifneq ($(origin CUDA_HOME),command line)
$(error The build has CUDA, but its toolkit is not in $(CUDA_HOME). Name one with CUDA_HOME=...)
endif
endif

.PHONY: install uninstall dist

# Part of `all`, so that `sudo make install` leaves nothing of root's in the build folder.
all: $(BUILD)/profshim.pc

$(BUILD)/profshim.pc: tools/install/profshim.pc.in include/settings_table.h
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< > $@

install: all
	$(call for_each_installed,install_file)

uninstall:
	$(call for_each_installed,uninstall_file)
	@rmdir $(INSTALL_ROOT)/share/doc/profshim 2>/dev/null || true

dist: $(TARBALL)

$(TARBALL): FORCE
	@mkdir -p $(@D)
	@echo "  PACK  $@"
	@sh tools/install/pack.sh $@
