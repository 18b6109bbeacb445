/* tools/html/page.html, with its styles and scripts put in, and the caller's parts. */
#ifndef TOOLS_RENDER_HTML_HTML_PAGE_H
#define TOOLS_RENDER_HTML_HTML_PAGE_H

#include <stdbool.h>
#include <stdio.h>

struct html_content {
    /* Writes what html_data.h makes. */
    void (*write_data)(const void *subject, FILE *stream);
    /* Writes markup for the memory map, or nothing. It may be NULL. */
    void (*write_picture)(const void *subject, FILE *stream);
    const void *subject;
};

void html_page_write(struct html_content content, FILE *stream);
/* Whether the file begins as these pages do. */
bool html_page_is_ours(const char *path);

#endif
