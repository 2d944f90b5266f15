#include "tests/specimens.h"

#include <string.h>

float *queue_specimen(cb_context *context, specimen *run) {
    static uint16_t matrix[SPECIMEN_ROWS][SPECIMEN_COLUMNS];
    static float zeros[SPECIMEN_OUTPUTS];
    for (int row = 0; row < SPECIMEN_ROWS; row++) {
        for (int column = 0; column < SPECIMEN_COLUMNS; column++) {
            const float value = (float)specimen_value(row, column);
            uint32_t bits = 0;
            memcpy(&bits, &value, sizeof bits);
            matrix[row][column] = bits >> 16;
        }
    }
    float *out = device_copy_of(context, zeros, sizeof zeros);
    assert_success(run(context, device_copy_of(context, matrix, sizeof matrix), out));
    return out;
}

float *output_of(cb_context *context, specimen *run) {
    return host_copy_of(context, queue_specimen(context, run), SPECIMEN_OUTPUTS * sizeof(float));
}

int specimen_dot(int row, int other_row, int columns) {
    int sum = 0;
    for (int column = 0; column < columns; column++)
        sum += specimen_value(row, column) * specimen_value(other_row, column);
    return sum;
}
