# The part of `make bench` that times a large HTML report. It needs Chromium and Node.js.

.PHONY: bench-html
bench: bench-html
bench-html: $(TOOL)
	@mkdir -p $(BUILD)/bench
	@if command -v chromium-headless-shell >/dev/null && command -v node >/dev/null; then \
	    node tests/browser/bench.js $(TOOL) $(BUILD)/bench; \
	else echo "The HTML report is not timed: that needs chromium-headless-shell and Node.js."; fi
