/* Arm's MPS2 board with a Cortex-M4, as QEMU emulates it, without a C library. By semihosting, its
 * sensors are the host's file samples.f32 of little-endian floats, and its console is the host's. */
#include "board.h"

enum { OPEN = 0x01, WRITE_TEXT = 0x04, READ = 0x06, EXIT = 0x18 };
enum { EXITED_WELL = 0x20026, EXITED_BADLY = 0x20023 };

extern char stack_top[];
int main(void);

static uintptr_t samples;

static uintptr_t ask_host(uintptr_t operation, uintptr_t argument) {
  register uintptr_t result __asm__("r0") = operation;
  register uintptr_t given __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(given) : "memory");
  return result;
}

int board_read(float *sample, size_t channels) {
  const uintptr_t request[] = {samples, (uintptr_t)sample, channels * sizeof *sample};
  return ask_host(READ, (uintptr_t)request) == 0;
}

void board_print(const char *text) { ask_host(WRITE_TEXT, (uintptr_t)text); }

void board_print_number(uint32_t number) {
  char digits[11], *first = digits + sizeof digits;
  *--first = 0;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  board_print(first);
}

/* A compiler may call it for any loop that fills memory. */
void *memset(void *to, int value, size_t size) {
  while (size > 0) ((volatile char *)to)[--size] = (char)value;
  return to;
}

static void fault(void) { ask_host(EXIT, EXITED_BADLY); }

/* QEMU has loaded the data and cleared the rest. A real board's startup code does that. */
void reset(void) {
  static const char name[] = "samples.f32";
  const uintptr_t request[] = {(uintptr_t)name, 1 /* As "rb". */, sizeof name - 1};
  *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20; /* Turns the FPU on. */
  __asm__ volatile("dsb\n isb");
  samples = ask_host(OPEN, (uintptr_t)request);
  if (samples == (uintptr_t)-1) board_print("cannot open samples.f32\n");
  ask_host(EXIT, samples != (uintptr_t)-1 && main() == 0 ? EXITED_WELL : EXITED_BADLY);
}

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
