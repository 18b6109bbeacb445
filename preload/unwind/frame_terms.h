/* The numbers and expressions in unwind data. aarch64 only. Safe in signal handlers. */
#ifndef PRELOAD_UNWIND_FRAME_TERMS_H
#define PRELOAD_UNWIND_FRAME_TERMS_H

#include <stdbool.h>
#include <stdint.h>

enum frame_base {
    FRAME_UNKNOWN,
    FRAME_ZERO,
    FRAME_CFA,
    /* Plus a register's number. */
    FRAME_REGISTER,
};

/* base + offset, which wraps round. */
struct frame_term {
    unsigned base;
    uint64_t offset;
};

/* Past its end it gives zeros, and has failed. */
struct frame_reader {
    const uint8_t *next;
    const uint8_t *end;
    bool has_failed;
};

static inline bool frame_reader_has_more(const struct frame_reader *reader)
{
    return !reader->has_failed && reader->next < reader->end;
}

uint64_t frame_read_fixed(struct frame_reader *reader, unsigned bytes);
uint64_t frame_read_unsigned(struct frame_reader *reader);
/* In two's complement. */
uint64_t frame_read_signed(struct frame_reader *reader);
/* Skips that many bytes, and gives a reader of them. */
struct frame_reader frame_read_block(struct frame_reader *reader, uint64_t bytes);
/* A length and an expression, whose stack begins with the CFA. */
struct frame_term frame_read_expression(struct frame_reader *reader);

struct frame_term frame_term_of_register(uint64_t number, uint64_t offset);

#endif
