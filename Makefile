# What you can ask for. The compile rules are in harness/scripts/build.mk.
SCRIPTS := harness/scripts
TOOLKIT := build/toolkit/nvidia/cu13/bin/nvcc

ifndef NVCC
NVCC := $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc) $(TOOLKIT))
endif
DETECTED := $(shell $(SCRIPTS)/detect-arch.sh)
ARCH ?= $(or $(DETECTED),sm_90a)
JOBS ?= $(shell nproc)
HAVE_GPU := $(if $(DETECTED),yes)
export NVCC ARCH JOBS

MAKEFLAGS += --no-print-directory
BUILD = @$(MAKE) -j$(JOBS) -f $(SCRIPTS)/build.mk
NEED = @$(SCRIPTS)/install.sh

.PHONY: help test lint format clean toolkit
.NOTPARALLEL:

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 15 | sed 's/^/make /'
	@echo
	@echo 'ARCH=sm_80 builds for another card (now $(ARCH)); NVCC=PATH picks the compiler.'

test: toolkit ## run the tests on the CPU model, and on the GPU if there is one
	$(NEED) criterion
	$(BUILD) cpu-tests $(if $(HAVE_GPU),gpu-tests)
	build/cpu/tests --jobs $(JOBS) $(if $(ONLY),--filter '$(ONLY)')
	$(if $(HAVE_GPU),build/gpu/tests --jobs 2 $(if $(ONLY),--filter '$(ONLY)'))

lint: toolkit ## check the formatting, and run clang-tidy and shellcheck
	$(NEED) criterion clang-format clang-tidy shellcheck
	$(BUILD) lint

format: ## format every source file
	$(NEED) clang-format
	$(BUILD) format

clean: ## remove what was built, but keep a downloaded toolkit
	rm -rf $(filter-out build/toolkit,$(wildcard build/*))

toolkit:
	$(NEED) compiler
	@$(SCRIPTS)/toolkit.sh '$(NVCC)' $(TOOLKIT)
