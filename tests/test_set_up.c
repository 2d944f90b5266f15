// How make chooses the card and the compiler, among stand-ins for nvidia-smi, nvcc, pip and conda.
#include "tests/shell.h"

static void write_program(const char *name, const char *text) {
    write_file(name, text);
    run_expecting(0, "chmod +x '%s'", name);
}

// It takes its version from its path, knows sm_120 from 12.8, and fails if that is in the file
// $BROKEN.
#define FAKE_NVCC                                                                                  \
    "#!/bin/sh\n"                                                                                  \
    "version=$(realpath \"$0\" | grep -o '1[23]\\.[0-9]' || echo 13.0)\n"                          \
    "[ \"$1\" != --version ] || exec echo \"tools, release $version, V$version.1\"\n"              \
    "case ${BROKEN:-} in *$version*) echo 'math.h(9): error: rsqrt clashes' >&2; exit 1;; esac\n"

// Both put the stand-in, or an empty header, where the real package would.
#define FAKE_FETCHER                                                                               \
    "#!/bin/sh\n"                                                                                  \
    "for word; do\n"                                                                               \
    "    case $last in --target) root=$word/nvidia/cu13;; --prefix) root=$word;; esac\n"           \
    "    last=$word\n"                                                                             \
    "    [ -z \"$root\" ] || mkdir -p \"$root/bin\" \"$root/include\"\n"                           \
    "    case $word in\n"                                                                          \
    "    *nvcc*) cp ../nvcc \"$root/bin\";;\n"                                                     \
    "    *cublas*) touch \"$root/include/cublasLt.h\";;\n"                                         \
    "    *cudnn*) touch \"$root/include/cudnn_graph.h\";;\n"                                       \
    "    esac\n"                                                                                   \
    "done\n"

// A checkout with a space in its path, which looks for installed toolkits in ../local.
static void set_the_scene(void) {
    enter_scratch();
    skip_outside_checkout();
    run_expecting(
        0, "mkdir -p 'my checkout/harness' && cd 'my checkout' && cp \"$SOURCE/Makefile\" . && "
           "cp -R \"$SOURCE/harness/scripts\" harness && "
           "sed -i 's,/usr/local/,../local/,g' harness/scripts/toolkit.sh && "
           "sed -i 's,/usr/lib/wsl/lib,../wsl,' harness/scripts/detect-arch.sh && "
           "printf '%%%%: ; @echo built $@ for $(ARCH) with $(NVCC)\\n' >harness/scripts/build.mk");
    write_program("nvcc", FAKE_NVCC);
    write_program("bin/python3", FAKE_FETCHER);
    write_program("bin/micromamba", FAKE_FETCHER);
    write_program("bin/nvidia-smi", "#!/bin/sh\ncat ../cards\n! grep -q Failed ../cards\n");
    write_file("cards", "0, GPU-aaa, 9.0, 580.65.06\n");
    run_expecting(0, "mkdir cuda-12.4 && cp nvcc cuda-12.4 && ln -s ../cuda-12.4/nvcc bin/nvcc");
}

TestSuite(set_up, .init = set_the_scene, .fini = leave_scratch, .timeout = TEST_SECONDS);

static const transcript *in_checkout(int status, const char *command) {
    return run_expecting(status,
                         "unset NVCC ARCH CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER; "
                         "export PATH=\"$PWD/bin:$PATH\"; cd 'my checkout' && %s",
                         command);
}

static void assert_builds(const char *command, const char *what) {
    const char *output = in_checkout(0, command)->output;
    assert_contains(output, what);
}

static void assert_stops(const char *command, const char *cause) {
    const transcript *said = in_checkout(2, command);
    assert_contains(said->errors, cause);
    assert_lacks(said->output, "built");
}

// A driver whose device 0 has this major version, or which fails at 0.
static void fake_the_driver(int major) {
    run_expecting(0,
                  "echo 'int cuInit(void) { return !%d; } int cuDeviceGet(void) { return 0; } "
                  "int cuDeviceGetAttribute(int *v, int a) { *v = a == 75 ? %d : 0; return 0; }' | "
                  "cc -x c -shared -fPIC - -o libcuda.so.1",
                  major, major);
}

Test(set_up, the_card_is_the_one_that_cuda_would_use) {
#define MAKE_GPU "LD_LIBRARY_PATH=.. make gpu"
    write_file(
        "cards",
        "0, GPU-aaa, 7.5, 580.65.06\n1, GPU-bbb, 9.0, 580.65.06\n2, GPU-ccc, 8.0, 580.65.06\n");
    fake_the_driver(8);
    assert_builds(MAKE_GPU, "gpu for sm_80 ");
    fake_the_driver(0);
    assert_builds(MAKE_GPU, "gpu for sm_90a ");
    assert_builds("CUDA_DEVICE_ORDER=PCI_BUS_ID " MAKE_GPU, "gpu for sm_75 ");
    assert_builds("CUDA_VISIBLE_DEVICES=2,1 " MAKE_GPU, "gpu for sm_80 ");
    assert_builds("CUDA_VISIBLE_DEVICES=GPU-aa " MAKE_GPU, "gpu for sm_75 ");
    assert_stops("CUDA_VISIBLE_DEVICES= make record TO=x", "needs a GPU");
}

Test(set_up, wsl_keeps_nvidia_smi_off_the_path) {
    if (strstr(run_expecting(0, "command -v nvidia-smi || true")->output, "nvidia-smi"))
        cr_skip_test("the real nvidia-smi would be found first");
    write_file("cards", "0, GPU-aaa, 8.9, 581.29\n");
    run_expecting(0, "mkdir wsl && mv bin/nvidia-smi wsl");
    assert_builds("make gpu", "gpu for sm_89 ");
}

Test(set_up, neither_an_old_card_nor_a_strange_arch_stops_the_model) {
    write_file("cards", "0, GPU-aaa, 6.1, 470.256.02\n");
    const transcript *said = in_checkout(0, "ARCH=x86_64 make cpu");
    assert_contains(said->output, "built cpu");
    assert_contains(said->errors, "The card is an sm_61");
    assert_builds("ARCH=8.6 make gpu", "for sm_86 ");
    assert_builds("make gpu ARCH=90", "for sm_90a ");
    assert_builds("make gpu ARCH=12.0", "for sm_120 ");
    assert_stops("make gpu ARCH=x86_64", "not an architecture");
    assert_stops("ARCH=sm_61 make gpu", "not an architecture");
}

Test(set_up, a_broken_driver_does_not_pass_for_no_gpu) {
    write_file("cards", "Failed to initialize NVML: Driver/library version mismatch\n");
    assert_stops("make run", "version mismatch'. Reboot");
    assert_contains(in_checkout(0, "make cpu")->errors, "version mismatch");
    write_file("cards", "0, GPU-aaa, 8.0, 515.105.01\n");
    assert_stops("make record TO=x", "Install 525 or newer");
}

Test(set_up, an_unsuitable_compiler_is_passed_over_with_the_reason) {
    const transcript *said = in_checkout(0, "make gpu");
    assert_contains(said->errors, "bin/nvcc is CUDA 12.4");
    assert_contains(said->output, "with build/toolkit/nvidia/cu13/bin/nvcc");
    in_checkout(0, "test -e build/toolkit/nvidia/cu13/include/cudnn_graph.h");
    assert_lacks(in_checkout(0, "make clean gpu")->errors, "Fetching");

    run_expecting(0, "mkdir -p local/cuda-12.8/bin && cp nvcc local/cuda-12.8/bin");
    assert_builds("make gpu", "with ../local/cuda-12.8/bin/nvcc");
    assert_contains(in_checkout(0, "make gpu")->errors, "12.8 serialises");
    said = in_checkout(0, "BROKEN='12.8 13.0' make gpu");
    assert_contains(said->errors, "cannot compile for sm_90a here (rsqrt clashes)");
    assert_contains(said->output, "with build/toolkit-13.2/");
    assert_stops("BROKEN='12.8 13.0 13.2' make gpu", "No CUDA toolkit suits");
}

Test(set_up, a_driver_older_than_580_gets_cuda_12) {
    write_file("cards", "0, GPU-aaa, 8.0, 550.163.01\n");
    run_expecting(0, "ln -sf ../nvcc bin/nvcc");
    assert_builds("make cpu", "/bin/nvcc");
    in_checkout(0, "test ! -e build/toolkit-12.9");
    const transcript *said = in_checkout(0, "make gpu");
    assert_contains(said->errors, "is CUDA 13.0, which needs a driver of 580");
    assert_contains(said->output, "with build/toolkit-12.9/bin/nvcc");
    in_checkout(0, "test -e build/toolkit-12.9/include/cudnn_graph.h");

    write_file("cards", "0, GPU-aaa, 8.0, 550.163.01\nCUDA Version: 13.0\n");
    assert_lacks(in_checkout(0, "make gpu")->output, "12.9");
}

Test(set_up, an_unpacked_tarball_is_not_packed_again) {
    assert_stops("make dist", "needs a git checkout");
    cr_assert_not(exists("my checkout/build"));
}

Test(set_up, a_given_compiler_is_tried_but_never_replaced) {
    assert_stops("make gpu NVCC=../cuda-12.4/nvcc", "is CUDA 12.4");
    assert_stops("NVCC=./missing make cpu", "./missing does not run");
    run_expecting(0, "mkdir -p 'my cuda/bin' && cp nvcc 'my cuda/bin'");
    assert_builds("make gpu NVCC='../my cuda/bin/nvcc'", "with build/linked-toolkit/bin/nvcc");
    assert_builds("make gpu NVCC=build/toolkit-12.9/bin/nvcc", "with build/toolkit-12.9/bin/nvcc");
}

// What glibc 2.42 adds, on whatever glibc is here.
Test(set_up, the_real_compiler_survives_the_declarations_of_a_new_glibc) {
    write_file("glibc/bits/mathcalls.h",
               "#include_next <bits/mathcalls.h>\n"
               "#ifndef __GLIBC_USE_IEC_60559_FUNCS_EXT_C23\n"
               "#define __GLIBC_USE_IEC_60559_FUNCS_EXT_C23 1\n"
               "#endif\n"
               "#if __GLIBC_USE_IEC_60559_FUNCS_EXT_C23 && __CUDACC_VER_MAJOR__ * 100 + "
               "__CUDACC_VER_MINOR__ < 1302\n"
               "double rsqrt(double) noexcept(true);\n"
               "#endif\n");
    write_file("empty.cu", "");
    run_expecting(0, "cd \"$SOURCE\" && \"${NVCC:-nvcc}\" -Icases/common -isystem "
                     "\"$OLDPWD/glibc\" -c \"$OLDPWD/empty.cu\" -o \"$OLDPWD/empty.o\"");
}
