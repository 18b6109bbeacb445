# The part of `make bench` that reports a million OpenACC mappings. It needs 300 MB for temporary
# files, and 2 GB of memory for its yardstick.

.PHONY: bench-mappings
bench: bench-mappings
bench-mappings: all $(BUILD)/tests/bench/mappings $(PROGRAMS_DIR)/many-mappings
	@$(BUILD)/tests/bench/mappings $(abspath $(SHIM) $(TOOL) $(PROGRAMS_DIR)/many-mappings)
