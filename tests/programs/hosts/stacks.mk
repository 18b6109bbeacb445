# A program with small, deep, odd and many stacks.

$(call c_program,stacks,hosts/stacks.c,-z now)
$(call c_program,short-threads,hosts/short_threads.c)
