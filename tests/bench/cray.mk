# The part of `make bench` that times the import of Cray's logs. It needs 600 MB in the build folder.

.PHONY: bench-cray
bench: bench-cray
bench-cray: $(TOOL) $(BUILD)/bench/cray_import
	@$(BUILD)/bench/cray_import $(TOOL) $(BUILD)/bench/cray.log $(BUILD)/bench/cray.json

$(BUILD)/bench/cray_import: tests/bench/cray_import.c $(BUILD)/configuration
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $< -o $@
