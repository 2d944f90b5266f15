#include "harness/clocks/nvml.h"

#include "harness/base/text.h"
#include "harness/platform.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

static bool load_fake(const char *file, void **handle, failure *why) {
    *handle = *file == '/' ? dlopen(file, RTLD_NOW) : NULL;
    return (*handle && dlsym(*handle, "casebook_fake_nvml")) ||
           fail(why, EXIT_BAD_INPUT,
                "CASEBOOK_FAKE_NVML=%s is not the full path of a fake NVML; correct or unset it",
                file);
}

bool open_nvml(const char *bus_id, nvml *opened, failure *why) {
    const char *fake = getenv("CASEBOOK_FAKE_NVML");
    void *handle = NULL;
    *opened = (nvml){.is_fake = fake != NULL, .absence = "libnvidia-ml.so.1 is not available"};
    FORMAT(opened->bus_id, "%s", bus_id);
    if (fake && !load_fake(fake, &handle, why))
        return false;
    if (!fake && !platform_is_model())
        handle = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!handle)
        return true;
#define LOOK_UP(name, ...) *(void **)&opened->call.name = dlsym(handle, #name);
    NVML_FUNCTIONS(LOOK_UP)
    opened->is_open = opened->call.nvmlInit_v2 && opened->call.nvmlInit_v2() == NV_SUCCESS;
    opened->absence = opened->is_open ? "NVML does not know this card" : "NVML does not start";
    opened->is_open =
        NVML(opened, nvmlDeviceGetHandleByPciBusId_v2, bus_id, &opened->card) == NV_SUCCESS;
    return true;
}

void describe_from_nvml(const nvml *library, machine *described) {
    char version[96];
    unsigned milliwatts = 0;
    if (NVML(library, nvmlSystemGetDriverVersion, version, sizeof version) == NV_SUCCESS)
        set_fact(described, "driver", "%s", version);
    if (NVML(library, nvmlDeviceGetEnforcedPowerLimit, library->card, &milliwatts) == NV_SUCCESS)
        set_fact(described, "power limit", "%u W", milliwatts / 1000);
    set_fact(described, "nvml", "%s",
             library->is_fake   ? "fake"
             : library->is_open ? "real"
                                : "absent");
}

double reported_watts(const nvml *library) {
    unsigned milliwatts = 0;
    const nvmlReturn_t read = NVML(library, nvmlDeviceGetPowerUsage, library->card, &milliwatts);
    return read == NV_SUCCESS ? milliwatts / 1e3 : NAN;
}

double reported_sm_mhz(const nvml *library) {
    unsigned mhz = 0;
    const nvmlReturn_t read =
        NVML(library, nvmlDeviceGetClockInfo, library->card, NV_CLOCK_SM, &mhz);
    return read == NV_SUCCESS ? (double)mhz : NAN;
}

void sample_conditions(const nvml *library, conditions *worst) {
    unsigned long long reasons = 0;
    unsigned temperature = 0;
    unsigned processes = 0;
    if (NVML(library, nvmlDeviceGetCurrentClocksThrottleReasons, library->card, &reasons) ==
        NV_SUCCESS) {
        worst->has_reasons = true;
        worst->throttle_reasons |= reasons;
    }
    if (NVML(library, nvmlDeviceGetTemperature, library->card, NV_TEMPERATURE_GPU, &temperature) ==
        NV_SUCCESS)
        worst->temperature = greater(worst->temperature, temperature);
    // Asked to fill no entries, it says how many there are.
    const nvmlReturn_t listed =
        NVML(library, nvmlDeviceGetComputeRunningProcesses_v3, library->card, &processes, NULL);
    if (listed == NV_SUCCESS || listed == NV_ERROR_INSUFFICIENT_SIZE) {
        worst->has_processes = true;
        worst->processes = greater(worst->processes, processes);
    }
}

void record_conditions(conditions worst, row *in) {
#define NAME_REASON(bit, theirs, ours)                                                             \
    if (worst.throttle_reasons & (bit))                                                            \
        APPEND(in->throttle, "%s%s", *in->throttle ? " " : "", ours);
    NVML_THROTTLE_REASONS(NAME_REASON)
    if (worst.has_reasons && !*in->throttle)
        FORMAT(in->throttle, "none");
    if (worst.temperature > 0)
        in->temperature_c = worst.temperature;
    // One is our worker. Its pid cannot be matched, because a container numbers processes anew.
    if (worst.has_processes)
        in->other_processes = (double)greater((int64_t)worst.processes - 1, 0);
}
