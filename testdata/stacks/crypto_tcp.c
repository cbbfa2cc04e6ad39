// crypto_tcp.c: a "driver" built without frame pointers makes perf show a TCP function in its call path.
// The driver keeps a pointer to its request in the frame pointer register. The kernel takes the request for a frame
// record, and so takes the request's completion callback for a return address.
#include "../freestanding.h"

#define WITHOUT_FRAME_POINTER __attribute__((optimize("omit-frame-pointer")))

struct request {
  struct request* next;
  void (*on_done)(void);
  unsigned long state;
};

static volatile unsigned long sent;

KEEP static void tcp_send_ack(void) { ++sent; }

KEEP static unsigned long aes_round(unsigned long state) {
  for (int step = 0; step < 400; ++step) state = (state << 7 | state >> 57) * 0x9e3779b97f4a7c15UL;
  return state;
}

WITHOUT_FRAME_POINTER KEEP static void crypto_encrypt(struct request* given) {
  // Compilers pick this register by themselves; naming it makes the example repeatable.
  register struct request* request __asm__("rbp") = given;
  for (int round = 0; round < 14; ++round) {
    __asm__ volatile("" : "+r"(request));
    request->state = aes_round(request->state);
  }
}

KEEP static void tcp_send(void) {
  struct request request = {0, tcp_send_ack, sent};
  crypto_encrypt(&request);
  request.on_done();
  sent += request.state;
}

int main(void) {
  for (int packet = 0; packet < 50000; ++packet) tcp_send();
  return 0;
}
