# Programs whose callers or names are hard to find.

$(call c_program,walks,hosts/walks.c)
