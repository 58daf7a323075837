#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

/* Waits for the next value of each sensor. Returns 0 if there are no more. */
int board_read(float *sample, size_t channels);

void board_print(const char *text);
void board_print_number(uint32_t number);

#endif
