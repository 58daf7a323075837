/* Firmware that names what its sensors show. Copy it, and give it your board's functions. */
#include "board.h"
#include "model.h"

static model_state state;

static void report(const model_event *event) {
  if (event == NULL) return;
  board_print_number(event->first_row);
  board_print(",");
  board_print_number(event->last_row);
  board_print(",");
  board_print(model_label(event->class_index));
  board_print("\n");
}

int main(void) {
  float sample[MODEL_CHANNELS]; /* In the order of MODEL_CHANNEL_NAMES, at MODEL_RATE_HZ. */
  model_start(&state);
  while (board_read(sample, MODEL_CHANNELS)) report(model_push(&state, sample));
  report(model_finish(&state));
  return 0;
}
