# What you can ask for. The compile rules are in harness/scripts/build.mk.
SCRIPTS := harness/scripts
include $(SCRIPTS)/set-up.mk

JOBS ?= $(shell nproc)
CLOCK := $(if $(filter 1,$(LOCK)),--lock-clocks,$(addprefix --lock-clocks=,$(filter-out 0,$(LOCK))))
export JOBS

MAKEFLAGS += --no-print-directory
BUILD = @$(MAKE) -j$(JOBS) -f $(SCRIPTS)/build.mk NVCC=$(NVCC) ARCH=$(ARCH)
NEED = @$(SCRIPTS)/install.sh

.PHONY: help run record test test-python gpu cpu library install try-install try-commands dist report listings figures book sass sass-diff sanitize bisect history bundle architectures \
    prototypes fuzz lint format clean
.NOTPARALLEL:

.DEFAULT_GOAL := help
help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 15 | sed 's/^/make /'
	@echo
	@echo 'ARCH=sm_80 builds for another card (now $(ARCH)); NVCC=PATH picks the compiler.'
	@echo 'make run LOCK=1 locks the clock, and LOCK=1200 at that many MHz. make test ONLY="gemm/*".'

run: driver toolkit ## check, time and plot the quick suite; with no GPU, check on the CPU model
	$(NEED) gnuplot || echo 'Going on without plots.'
ifdef HAVE_GPU
	$(BUILD) gpu
	build/gpu/casebook check
	@$(SCRIPTS)/time-and-report.sh build/gpu/casebook $(CLOCK)
else
	$(BUILD) cpu
	build/cpu/casebook check
	build/cpu/casebook report
	@echo 'No GPU could be used, so nothing was timed. The tables and plots show the recorded runs.'
endif

record: TO ?= $(addprefix results/as-sm_,$(AS_ARCH:sm_%=%))
record: driver toolkit ## TO=results/my-card [PARTS="suites probes"]: everything that a published card has; or AS_ARCH=86: the products' ladders
	@test -n '$(TO)' || { echo 'make record needs a folder, as in TO=results/rtx-4090' >&2; exit 2; }
	@test -n '$(HAVE_GPU)' || { echo 'make record needs a GPU, and none can be used here.' >&2; exit 2; }
	$(BUILD) gpu
	@CLOCK='$(CLOCK)' AS_ARCH='$(AS_ARCH)' SEED='$(SEED)' $(SCRIPTS)/record.sh build/gpu/casebook '$(TO)' $(PARTS)

test: toolkit ## run the tests on the CPU model, and on the GPU if there is one
	$(NEED) criterion mpfr gnuplot
	$(BUILD) cpu-tests $(if $(HAVE_GPU),gpu-tests)
	build/cpu/tests --jobs $(JOBS) $(if $(ONLY),--filter '$(ONLY)')
	$(if $(HAVE_GPU),build/gpu/tests --jobs 2 $(if $(ONLY),--filter '$(ONLY)'))

test-python: toolkit ## [PYTHON=python3]: test the Python module; without PyTorch, only against the header
	$(NEED) python3
	$(BUILD) build/cpu/fake-library.so $(if $(HAVE_GPU),library)
	cd harness/python && $(or $(PYTHON),python3) -B -m unittest discover --verbose --start-directory tests

try-commands: toolkit ## [ONLY=regex] [SKIP=regex] [LIMIT=120]: run the commands that the pages print
	$(BUILD) $(if $(HAVE_GPU),gpu,cpu)
	@$(SCRIPTS)/printed-commands.sh build/$(if $(HAVE_GPU),gpu,cpu)/casebook

gpu: toolkit ## build build/gpu/casebook
	$(BUILD) gpu

cpu: toolkit ## build build/cpu/casebook, which runs the kernels on the CPU model
	$(BUILD) cpu

library: toolkit ## build build/lib/libcasebook.so and .a
	$(BUILD) library

install: toolkit ## [PREFIX=/usr/local]: the library, its header, a pkg-config file and the program
	$(BUILD) install

try-install: toolkit ## install into an empty prefix, and build the library page's example against that
	$(NEED) pkg-config
	@$(SCRIPTS)/try-install.sh

dist: ## pack the sources of the current commit
	@test -e .git || { echo 'make dist packs a commit, so it needs a git checkout; this folder is not one.' >&2; exit 2; }
	@name=casebook-$$(sed -n 's/^.define CB_VERSION "\(.*\)"/\1/p' cases/casebook.h); mkdir -p build; \
	    git archive --prefix=$$name/ --add-virtual-file=$$name/.commit:$$(git rev-parse --short=12 HEAD) \
	    -o build/$$name.tar.gz HEAD && echo "wrote build/$$name.tar.gz"

report: cpu ## regenerate every table and plot from results/
	$(NEED) gnuplot || echo 'Going on without plots.'
	build/cpu/casebook report $(addprefix --page ,README.md $(wildcard notes/*.md))

listings: toolkit ## [PAGES=notes/gemm.md]: regenerate the SASS listings that the notes quote
	@$(SCRIPTS)/listings.sh $(PAGES)

figures: toolkit ## draw notes/figures/*.svg from the sources beside them
	$(BUILD) build/cpu/figures
	rm -f notes/figures/*.svg && build/cpu/figures notes/figures

book: ## build the book as an offline site, in build/book/index.html
	$(NEED) mkdocs
	PYTHONDONTWRITEBYTECODE=1 mkdocs build --quiet --strict --config-file harness/book/mkdocs.yml
	@echo 'wrote build/book/index.html'

sass: toolkit ## A=gemm/07: resources and instruction mix, with no GPU
	@$(SCRIPTS)/sass.sh '$(A)'

sass-diff: toolkit ## A=gemm/06 B=gemm/07, or B=gemm/06@COMMIT, or NVCC_B=PATH: two side by side
	@NVCC_B='$(NVCC_B)' $(SCRIPTS)/sass.sh '$(A)' '$(or $(B),$(A))'

sanitize: gpu ## [A=gemm/08]: run compute-sanitizer's four tools on the finals and the failures
	build/gpu/casebook sanitize $(A)

bisect: toolkit ## GOOD=COMMIT A=gemm/final [BAD=] [SHAPE="m=..."] [MIN_RATIO=0.95] [ON=cpu]
	@$(SCRIPTS)/bisect.sh '$(GOOD)' '$(or $(BAD),HEAD)' '$(A)' '$(SHAPE)' '$(MIN_RATIO)' \
	    $(or $(ON),$(if $(HAVE_GPU),gpu,cpu))

history: toolkit ## [RANGE=a..b]: build each commit for the model, and check the cases it touches
	@$(SCRIPTS)/history.sh '$(or $(RANGE),HEAD)'

bundle: toolkit ## pack one architecture's programs and tests for an offline host
	$(NEED) criterion mpfr
	$(BUILD) gpu-tests
	@$(SCRIPTS)/bundle.sh $(ARCH)

architectures: toolkit ## compile for five generations; a final may not spill or serialise wgmma
	@for arch in sm_75 sm_80 sm_90a sm_100 sm_120; do \
	    $(MAKE) -j$(JOBS) -f $(SCRIPTS)/build.mk NVCC=$(NVCC) ARCH=$$arch \
	        $$([ $$arch = $(ARCH) ] || echo cubin-)reports || exit; done

prototypes: toolkit ## prove that our NVML declarations agree with nvml.h
	@$(SCRIPTS)/wheel.sh nvidia-nvml-dev==13.0.87 include/nvml.h
	$(BUILD) prototypes

fuzz: toolkit ## [SECONDS=60]: fuzz the shape and CSV parsers under ASan
	$(NEED) libfuzzer
	$(BUILD) build/fuzz/parsers
	build/fuzz/parsers -max_total_time=$(or $(SECONDS),60) -artifact_prefix=build/fuzz/ build/fuzz/corpus

lint: toolkit ## check the formatting, and run clang-tidy, shellcheck, ruff and mypy
	$(NEED) criterion mpfr clang-format clang-tidy shellcheck
	$(BUILD) lint

format: ## format every source file
	$(NEED) clang-format
	$(BUILD) format

clean: ## remove what was built, but keep a downloaded toolkit
	rm -rf $(filter-out build/toolkit build/toolkit-12.9 build/toolkit-13.2,$(wildcard build/*))
