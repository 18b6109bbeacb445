#include "tools/render/html/html_page.h"

#include "tools/catalog/embedded_files.h"
#include "tools/support/text.h"

#include <string.h>

#define FOLDER "tools/html/"
#define SIGNATURE "<meta name=\"generator\" content=\"profshim\">"

enum {
    SIGNATURE_WITHIN_BYTES = 256
};

/* The modules become one, which needs no imports: a page has no files to import from. */
static void write_without_imports(const char *script, FILE *stream)
{
    for (const char *import; (import = strstr(script, "\nimport ")) != NULL;) {
        fwrite(script, 1, (size_t)(import - script), stream);
        script = strchr(import, ';') + 1;
    }
    fputs(script, stream);
}

static void write_files(const char *extension, FILE *stream)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (text_starts_with(file->path, FOLDER) && text_ends_with(file->path, extension)) {
            write_without_imports(file->text, stream);
        }
    }
}

static const char *template_text(void)
{
    const struct embedded_file *file = embedded_files;

    while (!text_equals(file->path, FOLDER "page.html")) {
        file++;
    }
    return file->text;
}

static void fill_slot(const char *slot, struct html_content content, FILE *stream)
{
    if (text_starts_with(slot, "{{styles}}")) {
        write_files(".css", stream);
    } else if (text_starts_with(slot, "{{scripts}}")) {
        write_files(".js", stream);
    } else if (text_starts_with(slot, "{{data}}")) {
        content.write_data(content.subject, stream);
    } else if (text_starts_with(slot, "{{picture}}") && content.write_picture) {
        content.write_picture(content.subject, stream);
    }
}

void html_page_write(struct html_content content, FILE *stream)
{
    const char *rest = template_text();

    for (const char *slot; (slot = strstr(rest, "{{")) != NULL;) {
        fwrite(rest, 1, (size_t)(slot - rest), stream);
        fill_slot(slot, content, stream);
        rest = strstr(slot, "}}") + strlen("}}");
    }
    fputs(rest, stream);
}

bool html_page_is_ours(const char *path)
{
    char start[SIGNATURE_WITHIN_BYTES];
    FILE *file = fopen(path, "re");

    if (!file) {
        return false;
    }
    size_t length = fread(start, 1, sizeof start, file);
    fclose(file);
    return memmem(start, length, SIGNATURE, strlen(SIGNATURE)) != NULL;
}
