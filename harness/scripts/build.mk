# The compile rules. The Makefile sets NVCC and ARCH, and installs what these rules need.
#
# Sources are found by name, so a new attempt needs no line here. Three kinds of object:
#   build/obj/host/     C files, shared by both programs
#   build/obj/model/    .cu files through the host compiler, for the CPU model
#   build/obj/sm_NN/    .cu files through nvcc; the .log beside each holds ptxas's report
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: cpu-tests gpu-tests lint format FORCE
Q := $(if $(V),,@)

# ---- Toolkit and flags

SM := $(patsubst sm_%,%,$(ARCH))
SM := $(if $(filter 90,$(SM)),90a,$(SM))
ifeq ($(shell echo '$(SM)' | grep -Ex '(75|8[0-9]|90|1[0-9][0-9])[af]?'),)
$(error ARCH=$(ARCH) is not an architecture from sm_75 up. Try ARCH=sm_90a)
endif

CUDA_ROOT := $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
folder_of = $(patsubst %/,%,$(dir $(firstword $(wildcard $(addprefix $(CUDA_ROOT)/,$1)))))
CUDA_INCLUDE := $(call folder_of,$(addsuffix /cuda_runtime.h,include targets/*/include))
CUDA_LIB := $(call folder_of,$(addsuffix /libcudart_static.a,lib64 lib targets/*/lib lib/*))

WARNINGS := -Wall -Wextra -Wshadow -Wno-psabi $(if $(CI),-Werror)
INCLUDES := -I. -Icases $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_INCLUDE)))
# Without contraction, the host rounds exactly where the source says.
HOST_FLAGS := -std=c11 -D_GNU_SOURCE -O2 -g1 -ffp-contract=off $(WARNINGS) -Wstrict-prototypes \
    -Wmissing-prototypes $(INCLUDES)
MODEL_LANGUAGE := -x c++ -std=c++20 $(WARNINGS) -Wno-unknown-pragmas $(INCLUDES) -Iharness/model \
    -include harness/model/builtins.cuh
NO_CXX_RUNTIME := -fno-exceptions -fno-threadsafe-statics
# The sanitizer flags only plant calls to the hooks in harness/model/memory.c.
MODEL_FLAGS := $(MODEL_LANGUAGE) $(NO_CXX_RUNTIME) -O2 -g1 -ffp-contract=off -fno-strict-aliasing \
    -fsanitize=thread,alignment --param=tsan-instrument-func-entry-exit=0
PORTABLE_PTX := compute_$(if $(filter 75,$(SM)),75,80)
DEVICE_FLAGS := -std=c++20 -O3 -lineinfo -gencode arch=compute_$(SM),code=sm_$(SM) \
    -gencode arch=$(PORTABLE_PTX),code=$(PORTABLE_PTX)
GPU_FLAGS := $(DEVICE_FLAGS) -Xptxas -v $(addprefix -Xcompiler ,$(WARNINGS) $(NO_CXX_RUNTIME)) \
    $(if $(CI),-Werror all-warnings) -I. -Icases -Icases/common

HOST_LIBS := -lm -lpthread -ldl
GPU_LIBS := -L$(CUDA_LIB) -lcudart_static -lstdc++ -lrt $(HOST_LIBS)
# DT_RPATH, unlike DT_RUNPATH, also serves Criterion's own dependencies in a bundle.
TEST_LIBS := -lcriterion -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib'

# ---- Sources

sources = $(sort $(wildcard $(addsuffix /*.c,$1) $(addsuffix /*.cu,$1)))
CASES := $(call sources,cases/* cases/*/final)
TESTS := $(call sources,tests tests/kernels)
MODEL := $(call sources,harness/model)

host_objects = $(patsubst %,build/obj/host/%.o,$(filter %.c,$1))
cpu_objects = $(host_objects) $(patsubst %,build/obj/model/%.o,$(filter %.cu,$1))
gpu_objects = $(host_objects) $(patsubst %,build/obj/sm_$(SM)/%.o,$(filter %.cu,$1))

CPU_CORE := $(call cpu_objects,$(CASES) $(MODEL))
GPU_CORE := $(call gpu_objects,$(CASES) harness/gpu/platform.c)

# ---- Programs

cpu-tests: build/cpu/tests
gpu-tests: build/gpu/tests

build/cpu/tests: LIBS = $(TEST_LIBS) $(HOST_LIBS)
build/cpu/tests: $(CPU_CORE) $(call cpu_objects,$(TESTS)) build/obj/cpu.list
build/gpu/tests: LIBS = $(TEST_LIBS) $(GPU_LIBS)
build/gpu/tests: $(GPU_CORE) $(call gpu_objects,$(TESTS)) build/obj/gpu.list

build/cpu/tests build/gpu/tests:
	@echo "link  $@"; mkdir -p $(@D)
	$(Q)$(CC) -o $@ $(filter %.o,$^) $(LIBS)

# ---- Objects

build/obj/host/%.o: % build/obj/host.flags
	@echo "cc    $<"; mkdir -p $(@D)
	$(Q)$(CC) $(HOST_FLAGS) -MMD -MP -c $< -o $@

build/obj/model/%.o: % build/obj/model.flags
	@echo "model $<"; mkdir -p $(@D)
	$(Q)$(CXX) $(MODEL_FLAGS) -MMD -MP -c $< -o $@

build/obj/sm_$(SM)/%.o: % build/obj/sm_$(SM).flags
	@echo "sm_$(SM) $<"; mkdir -p $(@D)
	$(Q)$(NVCC) $(GPU_FLAGS) -MMD -MP -c $< -o $@ 2>$(@:.o=.log) || { cat $(@:.o=.log); exit 1; }
	@grep -A3 -i warning $(@:.o=.log) || true

# Files that change only when their text does, so that what depends on them is rebuilt just then.
remember = @mkdir -p $(@D); echo '$1' | cmp -s - $@ || echo '$1' >$@
build/obj/host.flags: FORCE; $(call remember,$(CC) $(HOST_FLAGS))
build/obj/model.flags: FORCE; $(call remember,$(CXX) $(MODEL_FLAGS))
build/obj/sm_$(SM).flags: FORCE; $(call remember,$(NVCC) $(GPU_FLAGS))
build/obj/cpu.list: FORCE; $(call remember,$(CPU_CORE) $(TESTS))
build/obj/gpu.list: FORCE; $(call remember,$(GPU_CORE) $(TESTS))

-include $(shell find build/obj -name '*.d' 2>/dev/null)

# ---- Lint

CODE := $(shell find cases harness tests -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')

format:
	clang-format -i $(CODE)

lint: $(patsubst %,build/obj/tidy/%.ok,$(filter %.c %.cu,$(CODE)))
	@clang-format --dry-run -Werror $(CODE)
	@shellcheck .ci/run harness/scripts/*.sh
	@echo "lint: $(words $(CODE)) files are clean"

# clang-tidy reads a .cu file as the CPU model does.
build/obj/tidy/%.ok: % .clang-tidy $(filter %.h %.cuh,$(CODE))
	@echo "tidy  $<"; mkdir -p $(@D)
	$(Q)clang-tidy --quiet $< -- $(if $(filter %.c,$<),$(HOST_FLAGS),$(MODEL_LANGUAGE)) \
	    >$@ 2>&1 || { cat $@; exit 1; }
