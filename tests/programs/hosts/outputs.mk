$(call c_program,output-host,hosts/output_host.c)
