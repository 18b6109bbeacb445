SIGNAL_HOST := tests/programs/hosts/signal_host.h
$(call c_program,signal-actions,hosts/signal_actions.c,-z now,$(SIGNAL_HOST))
$(call c_program,signal-actions-gprof,hosts/signal_actions.c,-pg -fno-omit-frame-pointer,\
    $(SIGNAL_HOST))
$(call c_program,signal-masks,hosts/signal_masks.c,,$(SIGNAL_HOST))
$(call c_program,interrupted,hosts/interrupted.c,-z now,$(SIGNAL_HOST))
