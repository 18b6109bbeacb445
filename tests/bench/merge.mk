# The part of `make bench` that merges many ranks. It needs 500 MB for temporary files.

.PHONY: bench-merge
bench: bench-merge
bench-merge: $(TOOL) $(BUILD)/tests/bench/merge
	@$(BUILD)/tests/bench/merge $(TOOL)
