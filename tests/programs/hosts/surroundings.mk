$(call c_program,confined-host,hosts/confined_host.c)
$(call c_program,full-disk.so,hosts/full_disk.c,$(LIBRARY))
$(call c_program,environment-host,hosts/environment_host.c)
