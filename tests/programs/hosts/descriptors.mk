$(call c_program,descriptor-host,hosts/descriptor_host.c)
