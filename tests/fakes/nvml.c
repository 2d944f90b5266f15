// A stand-in for libnvidia-ml.so.1. Its card is two files in the current folder: `card-is-locked`
// holds the locked clock, and `nvml.log` gets a line for every call of a setter.
// FAKE_NVML_FAILS names functions that fail, and FAKE_NVML_ERROR is their error (no permission).
#include "harness/clocks/nvml_api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const int casebook_fake_nvml = 1;

static unsigned setting(const char *name, unsigned preset) {
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 0) : preset;
}

static nvmlReturn_t result_of(const char *function) {
    const char *failing = getenv("FAKE_NVML_FAILS");
    return failing && strstr(failing, function) ? setting("FAKE_NVML_ERROR", NV_ERROR_NO_PERMISSION)
                                                : NV_SUCCESS;
}

static void append(const char *file, const char *what, unsigned mhz) {
    FILE *to = fopen(file, "a");
    if (to) {
        fprintf(to, mhz ? "%s%u\n" : "%s\n", what, mhz);
        fclose(to);
    }
}

static nvmlReturn_t reading(const char *function, nvmlDevice_t device, unsigned *value,
                            unsigned given) {
    *value = given;
    return device == (nvmlDevice_t)&casebook_fake_nvml ? result_of(function)
                                                       : NV_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlInit_v2(void) {
    return result_of(__func__);
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned length) {
    snprintf(version, length, "999.1");
    return result_of(__func__);
}

// The CPU model's card is at bus id 0.
nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *pciBusId, nvmlDevice_t *device) {
    *device = (nvmlDevice_t)&casebook_fake_nvml;
    return strcmp(pciBusId, "00000000:00:00.0") == 0 ? result_of(__func__)
                                                     : NV_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *limit) {
    return reading(__func__, device, limit, 350000);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *power) {
    return reading(__func__, device, power, 123500);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *clock) {
    return reading(__func__, device, clock, (unsigned)type == NV_CLOCK_SM ? 1980 : 0);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensorType,
                                      unsigned *temp) {
    return reading(__func__, device, temp, (unsigned)sensorType == NV_TEMPERATURE_GPU ? 61 : 0);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *clocksThrottleReasons) {
    *clocksThrottleReasons = setting("FAKE_NVML_THROTTLE", 0);
    return reading(__func__, device, &(unsigned){0}, 0);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *infoCount,
                                                     nvmlProcessInfo_t *infos) {
    const nvmlReturn_t result =
        reading(__func__, device, infoCount, setting("FAKE_NVML_PROCESSES", 1));
    return result || infos ? (unsigned)result : NV_ERROR_INSUFFICIENT_SIZE;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *currentMode,
                                  unsigned *pendingMode) {
    *pendingMode = 0;
    return reading(__func__, device, currentMode, setting("FAKE_NVML_MIG", 0));
}

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t device, unsigned *count,
                                                unsigned *clocksMHz) {
    clocksMHz[0] = 405;
    clocksMHz[1] = 2619;
    return reading(__func__, device, count, 2);
}

// From 1980 MHz down to 345, in steps of 15, but only at the full memory clock.
nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t device, unsigned memoryClockMHz,
                                                  unsigned *count, unsigned *clocksMHz) {
    enum { CLOCKS = 110 };
    for (unsigned i = 0; i < CLOCKS; i++)
        clocksMHz[i] = 1980 - 15 * i;
    return reading(__func__, device, count, memoryClockMHz == 2619 ? CLOCKS : 0);
}

nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t device, unsigned minGpuClockMHz,
                                          unsigned maxGpuClockMHz) {
    const nvmlReturn_t result = reading(__func__, device, &(unsigned){0}, 0);
    append("nvml.log", result ? "refused " : "lock ", minGpuClockMHz);
    if (!result)
        append("card-is-locked", "", maxGpuClockMHz);
    return result;
}

nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t device) {
    const nvmlReturn_t result = reading(__func__, device, &(unsigned){0}, 0);
    append("nvml.log", result ? "refused" : "reset", 0);
    if (!result)
        remove("card-is-locked");
    return result;
}
