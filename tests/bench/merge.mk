# Part of `make bench`: how the time and memory of `profshim report` grow with the ranks.

.PHONY: bench-merge
bench-merge: $(TOOL) $(BUILD)/tests/bench/merge
	@$(BUILD)/tests/bench/merge $(TOOL)
