#include "tools/suite/suite.h"

#include "include/settings_table.h"
#include "tools/support/files.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 1 << 20,
    MAX_VARIANTS = 1000,
};

struct reading {
    struct suite *suite;
    struct pool *pool;
    const char *path;
    /* The lines that are still to come. */
    char *rest;
    /* inih cuts long lines and section names short, so values are taken from here. */
    char *line;
    int line_number;
    struct variant *variant;
    /* The first. */
    const char *problem;
};

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
    return text + strspn(text, " \t");
}

/* A "#" must be a word of its own, since an argument or a folder may well begin with one. */
static bool begins_comment(const char *mark)
{
    bool is_lone_hash = mark[0] == '#' && (mark[1] == '\0' || isspace((unsigned char)mark[1]));

    return isspace((unsigned char)mark[-1]) && (mark[0] == ';' || is_lone_hash);
}

/* Quotes and backslashes work as in the shell. */
static void cut_comment(char *text, bool honours_quotes)
{
    char quote = '\0';

    for (char *mark = text; *mark != '\0'; mark++) {
        if (mark > text && quote == '\0' && begins_comment(mark)) {
            *mark = '\0';
            return;
        }
        if (!honours_quotes) {
            continue;
        }
        if (*mark == '\\' && quote != '\'' && mark[1] != '\0') {
            mark++;
        } else if (*mark == quote) {
            quote = '\0';
        } else if (quote == '\0' && strchr("'\"", *mark)) {
            quote = *mark;
        }
    }
}

/* Here, because inih does not tell of a section without keys. */
static const char *begin_section(struct reading *reading)
{
    char *name = pool_copy(reading->pool, reading->line + 1);

    cut_comment(name, false);
    if (!text_ends_with(trim(name), "]")) {
        return "a section is [NAME], alone on its line";
    }
    *strrchr(name, ']') = '\0';
    name = trim(name);
    if (suite_name_problem(name)) {
        return pool_format(reading->pool, "a variant's name %s", suite_name_problem(name));
    }
    reading->variant = suite_variant(reading->suite, name);
    return reading->suite->variants.count > MAX_VARIANTS
               ? pool_format(reading->pool, "a suite may have %d variants", MAX_VARIANTS)
               : NULL;
}

static char *next_line(char *buffer, int capacity, void *context)
{
    struct reading *reading = context;

    if (!reading->rest || reading->problem) {
        return NULL;
    }
    /* To inih, an indented line would continue the value above it. */
    reading->line = trim(strsep(&reading->rest, "\n"));
    reading->line_number++;
    bool is_section = reading->line[0] == '[';
    if (is_section) {
        reading->problem = begin_section(reading);
    }
    snprintf(buffer, (size_t)capacity, "%.*s\n", capacity / 2, is_section ? "" : reading->line);
    return buffer;
}

static bool is_quoted(const char *value)
{
    char first = value[strspn(value, " \t")];

    return first == '"' || first == '\'';
}

static const char *without_quotes(struct pool *pool, const char *value)
{
    struct words words = {0};
    bool is_one_word = is_quoted(value) && words_split(pool, &words, value) && words.count == 1;

    return is_one_word ? words.items[0] : value;
}

static const char *set_folder(struct reading *reading, const char *value)
{
    int parent_length = value[0] == '/' ? 0 : (int)(basename(reading->path) - reading->path);
    const char *folder = pool_format(reading->pool, "%.*s%s", parent_length, reading->path, value);

    if (reading->variant->folder) {
        return "this variant has its folder already";
    }
    reading->variant->folder = folder;
    return file_is_folder(folder) ? NULL : pool_format(reading->pool, "%s is no folder", folder);
}

static const char *set_build(struct reading *reading, const char *value)
{
    if (reading->variant->build) {
        return "this variant has its build command already; join commands with &&";
    }
    reading->variant->build = value;
    return NULL;
}

static const char *add_variable(struct reading *reading, const char *entry)
{
    static const char *const reserved[] = {
        SETTING_PREFIX "OUTPUT=", SETTING_PREFIX "GPU_METRICS=", INTERNAL_PREFIX};
    size_t length = 0;

    while (isalnum((unsigned char)entry[length]) || entry[length] == '_') {
        length++;
    }
    if (length == 0 || entry[length] != '=') {
        return pool_format(reading->pool, "\"%s\" is not NAME=value; quote a value with spaces",
                           entry);
    }
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (text_starts_with(entry, reserved[i])) {
            return pool_format(reading->pool, "the suite sets %.*s itself", (int)length, entry);
        }
    }
    words_add(reading->pool, &reading->variant->environment, entry);
    return NULL;
}

static const char *add_words(struct reading *reading, const char *value, bool are_variables)
{
    struct words words = {0};
    const char *problem = NULL;

    if (!words_split(reading->pool, &words, value)) {
        return "a quote is not closed";
    }
    if (!are_variables) {
        words_add_all(reading->pool, &reading->variant->arguments, words);
    }
    for (size_t i = 0; are_variables && i < words.count && !problem; i++) {
        problem = add_variable(reading, words.items[i]);
    }
    return problem;
}

static const char *set_key(struct reading *reading, const char *key)
{
    char *value = pool_copy(reading->pool, reading->line + strcspn(reading->line, "=:") + 1);
    bool has_words = text_equals(key, "env") || text_equals(key, "args");

    if (!reading->variant) {
        return "this key belongs to no variant; put [NAME] above it";
    }
    if (!text_equals(key, "build")) {
        cut_comment(value, has_words || is_quoted(value));
    }
    value = trim(value);
    if (has_words) {
        return add_words(reading, value, text_equals(key, "env"));
    }
    if (!text_equals(key, "dir") && !text_equals(key, "build")) {
        return pool_format(reading->pool, "there is no key \"%s\"; use dir, build, env or args",
                           key);
    }
    if (value[0] == '\0') {
        return pool_format(reading->pool, "%s needs a value", key);
    }
    return text_equals(key, "dir") ? set_folder(reading, without_quotes(reading->pool, value))
                                   : set_build(reading, value);
}

static int take_key(void *context, const char *section, const char *key, const char *short_value)
{
    struct reading *reading = context;

    (void)section;
    (void)short_value;
    reading->problem = set_key(reading, key);
    return true;
}

bool suite_file_read(struct suite *suite, const char *path)
{
    struct reading reading = {.suite = suite, .pool = &suite->pool, .path = path};
    struct file_content content;

    if (!file_read_at_most(path, MAX_FILE_BYTES, "a suite file", &content)) {
        return false;
    }
    reading.rest = pool_format(reading.pool, "%.*s", (int)content.length, content.bytes);
    free(content.bytes);
    if (strlen(reading.rest) != content.length) {
        return complain("%s: not a text file in UTF-8", path);
    }
    if (text_starts_with(reading.rest, BYTE_ORDER_MARK)) {
        reading.rest += strlen(BYTE_ORDER_MARK);
    }
    int bad_line = ini_parse_stream(next_line, &reading, take_key, &reading);
    if (bad_line != 0) {
        return complain("%s:%d: neither [NAME] nor KEY = VALUE", path, bad_line);
    }
    return !reading.problem || complain("%s:%d: %s", path, reading.line_number, reading.problem);
}
