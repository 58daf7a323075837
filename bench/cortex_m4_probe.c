/* In place of the main.c of examples/firmware, for cortex_m4.py. It prints each event, and then the
 * bytes of the state and the stack, and the thousands of instructions in model_push. */
#include "board.h"
#include "model.h"

#define PAINTED 4096
#define PAINT 0xdeadbeefu

/* The board's first timer: control, value and reload. It counts down at 25 MHz. */
static volatile uint32_t *const timer = (volatile uint32_t *)0x40000000;
static model_state state;

static void print_three(uint32_t first, uint32_t second, uint32_t third) {
  board_print_number(first);
  board_print(" ");
  board_print_number(second);
  board_print(" ");
  board_print_number(third);
}

static void report(const model_event *event) {
  if (event == NULL) return;
  print_three(event->first_row, event->last_row, (uint32_t)event->class_index);
  board_print(" ");
  board_print_number((uint32_t)(event->confidence * 1e6f));
  board_print("\n");
}

int main(void) {
  float sample[MODEL_CHANNELS];
  volatile uint32_t *top;
  uint32_t ticks = 0, words;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (words = 1; words <= PAINTED; ++words) *(top - words) = PAINT;
  timer[2] = timer[1] = UINT32_MAX;
  timer[0] = 1;
  while (board_read(sample, MODEL_CHANNELS)) {
    const model_event *event;
    uint32_t before;
    /* A row that begins with minus infinity stands for a gap. */
    if (sample[0] < -3.4e38f) {
      report(model_finish(&state));
      continue;
    }
    before = timer[1];
    event = model_push(&state, sample);
    ticks += before - timer[1];
    report(event);
  }
  report(model_finish(&state));
  for (words = PAINTED; *(top - words) == PAINT;) --words;
  print_three(sizeof state, 4 * words, ticks / 25);
  return 0;
}
