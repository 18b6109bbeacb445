# `make lint`: formatting and clang-tidy on all code, a strict compile of the source, a search for
# cycles between its folders, ESLint and TypeScript's checker on the JavaScript, and flake8 and
# mypy on the Python.

ALL_CODE := $(shell find include preload tools tests docs -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu')
NEEDS_CUDA := $(CUDA_SOURCES) $(CUDA_UNITS) tests/standin/% tests/gpu/% %/bench/paging.c tests/programs/nvtx_% \
    %/test_standin.c %/driver_calls.c %/green_contexts.c %/odd_records.c %.cu
TIDIED := $(filter-out %.h $(NEEDS_MPI) $(NEEDS_PYTHON) $(if $(HAVE_STANDIN),,$(NEEDS_CUDA)),$(ALL_CODE))
COMPILED := $(filter preload/%.c tools/%.c,$(TIDIED))

TIDY_FLAGS := -D_GNU_SOURCE -I. -Iinclude $(CUDA_CPPFLAGS) $(TEST_DEFINES) -DCUDA_LIBRARIES='""' \
    -DREAL_CUPTI='""' -idirafter include/cupti_as_c
TIDY_FLAGS.c := -std=c11
# The host's side only, since clang cannot read a newer toolkit's device headers.
TIDY_FLAGS.cu := -x cuda --cuda-host-only -nocudainc -nocudalib -include tests/lint_cuda.h

# openacc.h is GCC's, and other headers in its folder would displace clang's.
$(BUILD)/lint/tests/programs/directives.c.tidy $(BUILD)/lint/tests/programs/mappings.c.tidy: TIDY_FLAGS += \
    -idirafter $(shell gcc -print-file-name=include)

.PHONY: lint linters check-format check-folders lint-javascript lint-python

lint: linters $(COMPILED:%=$(BUILD)/lint/%.o)

# All but the strict compile, for which CI gives -Werror to its ordinary build.
linters: check-format check-folders lint-javascript lint-python $(TIDIED:%=$(BUILD)/lint/%.tidy)

check-format:
	@clang-format --dry-run -Werror $(ALL_CODE)

# Each include becomes a pair of folders. tsort fails on a cycle, and names its folders.
check-folders:
	@grep -r '^#include ".*/' include preload tools \
	    | sed 's,/[^/]*:#include ", ,; s,/[^/]*".*,,' | sort -u | tsort >/dev/null

# Debian keeps ESLint's modules where only its own build of Node.js looks.
lint-javascript:
	@NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 tools/html tests/browser
	@tsc --project tools/html/jsconfig.json

# The frameworks that the scripts use need not be installed.
PYTHON_SCRIPTS := $(shell find tests tools docs -name '*.py')
lint-python:
	@flake8 --max-line-length 100 $(PYTHON_SCRIPTS)
	@mypy --strict --ignore-missing-imports --no-site-packages --no-error-summary \
	    --cache-dir $(BUILD)/lint/mypy $(PYTHON_SCRIPTS)

$(BUILD)/lint/%.tidy: % $(filter %.h,$(ALL_CODE)) .clang-tidy
	@mkdir -p $(@D)
	@echo "  TIDY  $<"
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) $(TIDY_FLAGS$(suffix $<)) >$@.log 2>&1 \
	    || { cat $@.log; exit 1; }
	@touch $@

$(BUILD)/lint/%.o: % $(filter %.h,$(ALL_CODE))
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) -Werror -O2 -c $< -o $@
