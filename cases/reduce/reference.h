// The reference: the mantissas of each exponent added as integers, and the total rounded bit by
// bit. It shares nothing with any attempt, and the tests hold it to MPFR.
#pragma once

#include "common/basics.h"

// After the finite exponents come counts of the values that need a rule of their own.
enum { FINITE_EXPONENTS = 255, PLUS_INFINITIES = 255, MINUS_INFINITIES, NOT_MINUS_ZEROS, TALLIES };

SHARED_FUNCTION void tally(long long tallies[TALLIES], uint32_t bits) {
    const uint32_t exponent = bits >> 23 & 0xff, fraction = bits & 0x7fffff;
    const bool negative = bits >> 31;
    tallies[NOT_MINUS_ZEROS] += bits != 0x80000000;
    if (exponent == FINITE_EXPONENTS) { // a NaN counts as both infinities
        tallies[PLUS_INFINITIES] += fraction || !negative;
        tallies[MINUS_INFINITIES] += fraction || negative;
    } else { // a subnormal has exponent 1's scale, without the leading bit
        const long long mantissa = exponent ? fraction | 0x800000 : fraction;
        tallies[exponent ? exponent : 1] += negative ? -mantissa : mantissa;
    }
}

enum { SUM_BITS = FINITE_EXPONENTS + 64 }; // bit 0 is worth 2^-149

// Writes out sign times the total in binary, and returns whether that is negative.
SHARED_FUNCTION bool spell_out(const long long tallies[TALLIES], int sign, bool digits[SUM_BITS]) {
    long long carry = 0;
    for (int bit = 0; bit < SUM_BITS; bit++) {
        carry += bit + 1 < FINITE_EXPONENTS ? sign * tallies[bit + 1] : 0;
        digits[bit] = carry & 1;
        carry >>= 1;
    }
    return carry < 0;
}

SHARED_FUNCTION uint32_t rounded_bits(const long long tallies[TALLIES], int64_t n) {
    const uint32_t SIGN = 0x80000000, INFINITE = 0x7f800000;
    if (tallies[PLUS_INFINITIES] || tallies[MINUS_INFINITIES])
        return !tallies[MINUS_INFINITIES]  ? INFINITE
               : !tallies[PLUS_INFINITIES] ? SIGN | INFINITE
                                           : ~SIGN;
    if (n > 0 && tallies[NOT_MINUS_ZEROS] == 0)
        return SIGN;
    bool digits[SUM_BITS] = {false};
    const bool negative = spell_out(tallies, 1, digits);
    if (negative)
        spell_out(tallies, -1, digits);

    int lowest = SUM_BITS - 24; // of the 24 bits that are kept
    while (lowest > 0 && !digits[lowest + 23])
        lowest--;
    int64_t mantissa = 0;
    bool beyond_half = false;
    for (int bit = 23; bit >= 0; bit--)
        mantissa = 2 * mantissa + digits[lowest + bit];
    for (int bit = 0; bit < lowest - 1; bit++)
        beyond_half |= digits[bit];
    mantissa += lowest > 0 && digits[lowest - 1] && (beyond_half || mantissa % 2);
    // The leading bit carries into the exponent, and so does a mantissa that has rounded up to
    // 2^24.
    return (uint32_t)lesser(((int64_t)lowest << 23) + mantissa, INFINITE) | (negative ? SIGN : 0);
}
