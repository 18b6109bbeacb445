# `make test-install`. Included from the repository root.

.PHONY: test-install

test-install: $(TARBALL) standin
	@CUDA_HOME=$(CUDA_HOME) sh tests/install/check.sh $(abspath $(TARBALL) $(STANDIN_DIR))
