// NVML, loaded at run time. Every reading is optional: containers and WSL withhold some or all.
//
// If CASEBOOK_FAKE_NVML is set, it is the full path of a stand-in that exports
// `casebook_fake_nvml`, and the real library is never tried. A CPU build never tries the real one
// at all.
#pragma once

#include "harness/clocks/nvml_api.h"
#include "harness/results/machine.h"
#include "harness/results/row.h"

#define NVML_POINTER(name, ...)                                                                    \
    nvmlReturn_t (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)

typedef struct nvml {
    struct {
        NVML_FUNCTIONS(NVML_POINTER)
    } call;
    nvmlDevice_t card;
    bool is_open, is_fake;
    char bus_id[32];
    const char *absence; // why it is not open
} nvml;

#define NVML(library, function, ...)                                                               \
    ((library)->is_open && (library)->call.function ? (library)->call.function(__VA_ARGS__)        \
                                                    : NV_ERROR_NOT_SUPPORTED)

// CUDA and NVML number cards differently, so the card is named by its PCI bus id. A machine without
// NVML is no failure, and leaves it closed; a fake that is not one is.
bool open_nvml(const char *bus_id, nvml *opened, failure *why);

void describe_from_nvml(const nvml *library, machine *described);

// NaN if withheld. The power is a mean over about the last second.
double reported_watts(const nvml *library);
double reported_sm_mhz(const nvml *library);

// The worst of the samples since the last row.
typedef struct conditions {
    bool has_reasons, has_processes;
    unsigned long long throttle_reasons;
    unsigned temperature, processes;
} conditions;

void sample_conditions(const nvml *library, conditions *worst);
void record_conditions(conditions worst, row *in);
