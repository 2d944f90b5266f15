// Locking the SM clock, and making sure that it is released.
//
// A lock outlives its process and cannot be read back, and a reset would erase an administrator's
// lock too. So each lock of ours has a record, which is written first and removed last:
//
//     /run/lock/casebook-<bus id>.lock        (CASEBOOK_LOCK_DIR names another folder)
//
// Its holder keeps an flock() on it. A record with no flock was left by a run that was killed.
#pragma once

#include "harness/clocks/nvml.h"

typedef struct clock_lock {
    const nvml *library; // null unless the lock is held
    path record;
    int file;
} clock_lock;

// Refuses a card that cannot be locked, before any time is spent on it.
bool check_lockable(const nvml *library, failure *why);

// The highest clock that the card supports and that is at most `most_mhz`, or else its lowest.
bool supported_clock(const nvml *library, double most_mhz, unsigned *mhz, failure *why);

bool lock_clock(const nvml *library, unsigned mhz, clock_lock *held, failure *why);
bool release_clock(clock_lock *held, failure *why);

// Resets every lock that a killed run left, and no other.
bool release_abandoned_locks(failure *why);
