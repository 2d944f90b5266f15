#include "harness/clocks/lock.h"

#include "harness/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *record_folder(void) {
    const char *chosen = getenv("CASEBOOK_LOCK_DIR");
    return chosen ? chosen : "/run/lock";
}

static path record_of(const nvml *library) {
    return path_of("%s/casebook-%s.lock", record_folder(), slug_of(library->bus_id).text);
}

// A reboot ends every lock. A fake's records are marked, so that they never cause a real reset.
static path era_of(bool is_fake) {
    char *boot = NULL;
    failure ignored;
    const path era = path_of(
        "%s-%s", is_fake ? "fake" : "real",
        read_text("/proc/sys/kernel/random/boot_id", &boot, &ignored) ? trim(boot) : "unknown");
    free(boot);
    return era;
}

static bool explain(nvmlReturn_t error, const char *doing, failure *why) {
    if (error == NV_ERROR_NO_PERMISSION)
        return fail(why, EXIT_NOTHING_RAN,
                    "no permission to %s the clock: it takes root (in a container, CAP_SYS_ADMIN "
                    "too); use sudo, or have an "
                    "administrator run `nvidia-smi -lgc MHZ` and give --expect-clock MHZ",
                    doing);
    if (error == NV_ERROR_NOT_SUPPORTED)
        return fail(why, EXIT_NOTHING_RAN,
                    "this card or driver cannot %s its clock; run without --lock-clocks", doing);
    return fail(why, EXIT_NOTHING_RAN,
                "cannot %s the clock (NVML error %u); check the card with nvidia-smi", doing,
                (unsigned)error);
}

static bool already_locked(const path *record, failure *why) {
    return fail(why, EXIT_NOTHING_RAN,
                "%s records a lock on this card; wait for that run, or if it was killed, run "
                "`casebook unlock`",
                record->text);
}

bool check_lockable(const nvml *library, failure *why) {
    unsigned mode = 0;
    unsigned pending = 0;
    const path record = record_of(library);
    if (!library->is_open)
        return fail(why, EXIT_NOTHING_RAN, "cannot lock the clock: %s; run without --lock-clocks",
                    library->absence);
    if (NVML(library, nvmlDeviceGetMigMode, library->card, &mode, &pending) == NV_SUCCESS &&
        mode == NV_DEVICE_MIG_ENABLE)
        return fail(
            why, EXIT_NOTHING_RAN,
            "under MIG a lock would bind the other instances too; run without --lock-clocks");
    return !exists(record.text) || already_locked(&record, why);
}

bool supported_clock(const nvml *library, double most_mhz, unsigned *mhz, failure *why) {
    unsigned clocks[1024];
    unsigned count = COUNT_OF(clocks);
    unsigned memory_mhz = 0;
    nvmlReturn_t error =
        NVML(library, nvmlDeviceGetSupportedMemoryClocks, library->card, &count, clocks);
    for (unsigned i = 0; error == NV_SUCCESS && i < count; i++)
        memory_mhz = greater(memory_mhz, clocks[i]);
    count = COUNT_OF(clocks);
    if (error == NV_SUCCESS)
        error = NVML(library, nvmlDeviceGetSupportedGraphicsClocks, library->card, memory_mhz,
                     &count, clocks);
    if (error != NV_SUCCESS || count == 0)
        return explain(error == NV_SUCCESS ? NV_ERROR_NOT_SUPPORTED : error, "list or lock", why);
    *mhz = clocks[0];
    for (unsigned i = 0; i < count; i++)
        *mhz = lesser(*mhz, clocks[i]);
    for (unsigned i = 0; i < count; i++)
        if (clocks[i] <= most_mhz)
            *mhz = greater(*mhz, clocks[i]);
    return true;
}

static void forget(clock_lock *held) {
    unlink(held->record.text);
    close(held->file);
    held->library = NULL;
}

bool lock_clock(const nvml *library, unsigned mhz, clock_lock *held, failure *why) {
    *held = (clock_lock){.record = record_of(library)};
    held->file = open(held->record.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (held->file < 0 && errno == EEXIST)
        return already_locked(&held->record, why);
    if (held->file < 0 || flock(held->file, LOCK_EX) != 0 ||
        dprintf(held->file, "%s %s %u\n", era_of(library->is_fake).text, library->bus_id, mhz) <
            0) {
        record_failure(
            why, EXIT_NOTHING_RAN,
            "cannot record the lock in %s: %s; set CASEBOOK_LOCK_DIR to a writable folder",
            held->record.text, strerror(errno));
        if (held->file >= 0)
            forget(held);
        return false;
    }
    const nvmlReturn_t error = NVML(library, nvmlDeviceSetGpuLockedClocks, library->card, mhz, mhz);
    held->library = library;
    if (error != NV_SUCCESS)
        forget(held);
    return error == NV_SUCCESS || explain(error, "lock", why);
}

bool release_clock(clock_lock *held, failure *why) {
    if (!held->library)
        return true;
    const nvmlReturn_t error =
        NVML(held->library, nvmlDeviceResetGpuLockedClocks, held->library->card);
    if (error == NV_SUCCESS) {
        printf("Released the clock of %s.\n", held->library->bus_id);
        forget(held);
        return true;
    }
    close(held->file); // the record stays, for the next try
    return fail(why, EXIT_NOTHING_RAN,
                "the clock of %s is STILL LOCKED (NVML error %u); run `casebook unlock` as root",
                held->library->bus_id, (unsigned)error);
}

static bool release_abandoned(const path *record, failure *why) {
    clock_lock held = {.record = *record,
                       .file = open(record->text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
    struct stat status;
    char text[256] = "";
    char era[128];
    char bus_id[32];
    // Anyone can write to /run/lock, and must not be able to have root reset a card that way.
    const bool trusted = held.file >= 0 && fstat(held.file, &status) == 0 &&
                         (status.st_uid == 0 || status.st_uid == geteuid());
    const bool in_use = trusted && flock(held.file, LOCK_EX | LOCK_NB) != 0;
    const bool complete = trusted && read(held.file, text, sizeof text - 1) > 0 &&
                          sscanf(text, "%127s %31s", era, bus_id) == 2;
    nvml library;
    if (!trusted || in_use || (complete && !open_nvml(bus_id, &library, why))) {
        if (held.file >= 0)
            close(held.file);
        if (!trusted)
            return fail(why, EXIT_BAD_INPUT,
                        "%s is not a record of ours; its owner must run `casebook unlock`",
                        record->text);
        return in_use &&
               fail(why, EXIT_BAD_INPUT,
                    "a running casebook holds %s; stop that run, and it releases the clock itself",
                    record->text);
    }
    if (!complete || (!same_text(era, era_of(true).text) && !same_text(era, era_of(false).text))) {
        printf("Removed %s: its lock was never set, or ended with a reboot.\n", record->text);
        forget(&held);
        return true;
    }
    if (!library.is_open || !same_text(era, era_of(library.is_fake).text)) {
        close(held.file);
        return fail(why, EXIT_NOTHING_RAN, "cannot release %s: %s; run this where the lock was set",
                    record->text,
                    library.is_open ? "it was set through another NVML" : library.absence);
    }
    held.library = &library;
    return release_clock(&held, why);
}

bool release_abandoned_locks(failure *why) {
    path *records = NULL;
    const size_t count = list_folder(record_folder(), ".lock", &records);
    size_t ours = 0;
    bool released = true;
    for (size_t i = 0; i < count; i++) {
        if (!starts_with(strrchr(records[i].text, '/'), "/casebook-"))
            continue;
        released = release_abandoned(&records[i], why) && released;
        ours++;
    }
    free(records);
    if (ours == 0)
        puts("No lock is recorded as ours, so nothing was reset.");
    return released;
}
