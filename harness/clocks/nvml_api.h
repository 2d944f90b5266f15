// The part of NVML that we call. A toolkit may lack nvml.h, so it is restated here, and
// `make prototypes` compiles this file after the real one to prove that the two agree.
#pragma once

#ifndef NVML_API_VERSION
typedef struct nvmlDevice_st *nvmlDevice_t;
typedef struct nvmlProcessInfo_v2_st nvmlProcessInfo_t;
typedef unsigned nvmlReturn_t;
typedef unsigned nvmlTemperatureSensors_t;
typedef unsigned nvmlClockType_t;
#endif

#define NVML_CONSTANTS(X)                                                                          \
    X(SUCCESS, 0)                                                                                  \
    X(ERROR_INVALID_ARGUMENT, 2)                                                                   \
    X(ERROR_NOT_SUPPORTED, 3)                                                                      \
    X(ERROR_NO_PERMISSION, 4)                                                                      \
    X(ERROR_INSUFFICIENT_SIZE, 7)                                                                  \
    X(TEMPERATURE_GPU, 0)                                                                          \
    X(CLOCK_SM, 1)                                                                                 \
    X(DEVICE_MIG_ENABLE, 1)

// Why the clock is lower than it could be: the bit, its name in nvml.h, and ours.
#define NVML_THROTTLE_REASONS(X)                                                                   \
    X(0x04, nvmlClocksThrottleReasonSwPowerCap, "power-cap")                                       \
    X(0x08, nvmlClocksThrottleReasonHwSlowdown, "hw-slowdown")                                     \
    X(0x10, nvmlClocksThrottleReasonSyncBoost, "sync-boost")                                       \
    X(0x20, nvmlClocksThrottleReasonSwThermalSlowdown, "thermal")                                  \
    X(0x40, nvmlClocksThrottleReasonHwThermalSlowdown, "hw-thermal")                               \
    X(0x80, nvmlClocksThrottleReasonHwPowerBrakeSlowdown, "power-brake")

#define NVML_FUNCTIONS(X)                                                                          \
    X(nvmlInit_v2, void)                                                                           \
    X(nvmlSystemGetDriverVersion, char *version, unsigned length)                                  \
    X(nvmlDeviceGetHandleByPciBusId_v2, const char *pciBusId, nvmlDevice_t *device)                \
    X(nvmlDeviceGetEnforcedPowerLimit, nvmlDevice_t device, unsigned *limit)                       \
    X(nvmlDeviceGetPowerUsage, nvmlDevice_t device, unsigned *power)                               \
    X(nvmlDeviceGetClockInfo, nvmlDevice_t device, nvmlClockType_t type, unsigned *clock)          \
    X(nvmlDeviceGetTemperature, nvmlDevice_t device, nvmlTemperatureSensors_t sensorType,          \
      unsigned *temp)                                                                              \
    X(nvmlDeviceGetCurrentClocksThrottleReasons, nvmlDevice_t device,                              \
      unsigned long long *clocksThrottleReasons)                                                   \
    X(nvmlDeviceGetComputeRunningProcesses_v3, nvmlDevice_t device, unsigned *infoCount,           \
      nvmlProcessInfo_t *infos)                                                                    \
    X(nvmlDeviceGetMigMode, nvmlDevice_t device, unsigned *currentMode, unsigned *pendingMode)     \
    X(nvmlDeviceGetSupportedMemoryClocks, nvmlDevice_t device, unsigned *count,                    \
      unsigned *clocksMHz)                                                                         \
    X(nvmlDeviceGetSupportedGraphicsClocks, nvmlDevice_t device, unsigned memoryClockMHz,          \
      unsigned *count, unsigned *clocksMHz)                                                        \
    X(nvmlDeviceSetGpuLockedClocks, nvmlDevice_t device, unsigned minGpuClockMHz,                  \
      unsigned maxGpuClockMHz)                                                                     \
    X(nvmlDeviceResetGpuLockedClocks, nvmlDevice_t device)

#define NVML_PROTOTYPE(name, ...) nvmlReturn_t name(__VA_ARGS__);
NVML_FUNCTIONS(NVML_PROTOTYPE)

#define NVML_ENUMERATOR(name, value) NV_##name = (value),
enum { NVML_CONSTANTS(NVML_ENUMERATOR) };

#ifdef NVML_API_VERSION
#define NVML_SAME_CONSTANT(name, value) _Static_assert(NVML_##name == (value), #name);
#define NVML_SAME_BIT(bit, name, ours) _Static_assert((name) == (bit), ours);
NVML_CONSTANTS(NVML_SAME_CONSTANT)
NVML_THROTTLE_REASONS(NVML_SAME_BIT)
#endif
