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

.PHONY: help run test gpu cpu report bundle architectures lint format clean toolkit
.NOTPARALLEL:

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 15 | sed 's/^/make /'
	@echo
	@echo 'ARCH=sm_80 builds for another card (now $(ARCH)); NVCC=PATH picks the compiler.'

run: toolkit ## check, time and plot the quick suite; with no GPU, check on the CPU model
	$(NEED) gnuplot || echo 'Going on without plots.'
ifdef HAVE_GPU
	$(BUILD) gpu
	build/gpu/casebook check
	build/gpu/casebook bench
	build/gpu/casebook report
else
	$(BUILD) cpu
	build/cpu/casebook check
	build/cpu/casebook report
	@echo 'No GPU was found, so nothing was timed. The tables and plots show the recorded runs.'
endif

test: toolkit ## run the tests on the CPU model, and on the GPU if there is one
	$(NEED) criterion gnuplot
	$(BUILD) cpu-tests $(if $(HAVE_GPU),gpu-tests)
	build/cpu/tests --jobs $(JOBS) $(if $(ONLY),--filter '$(ONLY)')
	$(if $(HAVE_GPU),build/gpu/tests --jobs 2 $(if $(ONLY),--filter '$(ONLY)'))

gpu: toolkit ## build build/gpu/casebook
	$(BUILD) gpu

cpu: toolkit ## build build/cpu/casebook, which runs the kernels on the CPU model
	$(BUILD) cpu

report: cpu ## regenerate every table and plot from results/
	$(NEED) gnuplot || echo 'Going on without plots.'
	build/cpu/casebook report $(addprefix --page ,README.md $(wildcard notes/*.md))

bundle: toolkit ## pack one architecture's programs and tests for an offline host
	$(NEED) criterion
	$(BUILD) gpu-tests
	@$(SCRIPTS)/bundle.sh $(ARCH)

architectures: toolkit ## compile for five generations; a final may not spill or serialise wgmma
	@for arch in sm_75 sm_80 sm_90a sm_100 sm_120; do \
	    $(MAKE) -j$(JOBS) -f $(SCRIPTS)/build.mk ARCH=$$arch reports || exit; done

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
