/* A source file's bytes as lines of plain text, counted as its compiler counts them. */
#ifndef TOOLS_SOURCE_SOURCE_TEXT_H
#define TOOLS_SOURCE_SOURCE_TEXT_H

#include "tools/support/files.h"
#include "tools/support/memory.h"

/* Zeroed is empty. */
struct source_text {
    struct file_content content;
    /* Where each line begins. */
    LIST(unsigned) starts;
};

/* Takes over the content. The file's name tells the language. */
struct source_text source_text_of(struct file_content content, const char *name);
/* From 0. */
const char *source_text_line(const struct source_text *text, size_t position, struct pool *pool);
void source_text_free(struct source_text *text);

#endif
