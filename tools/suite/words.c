#include "tools/suite/words.h"

#include "preload/support/secrets.h"
#include "tools/support/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"

void words_add(struct pool *pool, struct words *words, const char *word)
{
    if (words->count + 1 >= words->capacity) {
        words->capacity = 2 * words->capacity + 4;
        char **items = pool_allocate(pool, words->capacity, sizeof *items);
        for (size_t i = 0; i < words->count; i++) {
            items[i] = words->items[i];
        }
        words->items = items;
    }
    words->items[words->count++] = pool_copy(pool, word);
}

void words_add_all(struct pool *pool, struct words *words, struct words more)
{
    for (size_t i = 0; i < more.count; i++) {
        words_add(pool, words, more.items[i]);
    }
}

void words_add_comma_list(struct pool *pool, struct words *words, const char *list)
{
    for (char *rest = pool_copy(pool, list); rest;) {
        words_add(pool, words, strsep(&rest, ","));
    }
}

static bool is_escape(const char *text, char quote)
{
    if (text[0] != '\\' || text[1] == '\0' || quote == '\'') {
        return false;
    }
    return quote == '\0' || strchr("\"\\$`", text[1]);
}

/* Returns what follows the word, or NULL if it ends inside quotes. */
static const char *read_word(const char *text, char *word)
{
    char quote = '\0';

    for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
        if (is_escape(text, quote)) {
            *word++ = *++text;
        } else if (*text == quote) {
            quote = '\0';
        } else if (!quote && strchr("'\"", *text)) {
            quote = *text;
        } else {
            *word++ = *text;
        }
    }
    *word = '\0';
    return quote ? NULL : text;
}

bool words_split(struct pool *pool, struct words *words, const char *line)
{
    char *word = pool_copy(pool, line);

    for (line += strspn(line, BLANKS); *line; line += strspn(line, BLANKS)) {
        line = read_word(line, word);
        if (!line) {
            return false;
        }
        words_add(pool, words, word);
    }
    return true;
}

static void print_quoted(const char *word, FILE *stream)
{
    if (word[0] && word[strspn(word, PLAIN_CHARACTERS)] == '\0') {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'') {
            fputs("'\\''", stream);
        } else {
            fputc(*word, stream);
        }
    }
    fputc('\'', stream);
}

const char *words_quoted(struct pool *pool, struct words words)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&text, &length));

    for (size_t i = 0; i < words.count; i++) {
        fputs(i > 0 ? " " : "", stream);
        print_quoted(words.items[i], stream);
    }
    fclose(stream);
    return pool_adopt(pool, text);
}

const char *words_without_secrets(struct pool *pool, struct words words)
{
    char *joined = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&joined, &length));
    struct words hidden = {0};

    for (size_t i = 0; i < words.count; i++) {
        fwrite(words.items[i], 1, strlen(words.items[i]) + 1, stream);
    }
    fclose(stream);
    size_t capacity = secrets_capacity_for(length);
    char *copy = pool_allocate(pool, capacity, 1);
    const char *end = copy + secrets_hide_in_arguments(joined, length, copy, capacity);
    for (const char *word = copy; word < end; word += strlen(word) + 1) {
        words_add(pool, &hidden, word);
    }
    free(joined);
    return words_quoted(pool, hidden);
}

bool words_match(struct words patterns, const char *text)
{
    for (size_t i = 0; i < patterns.count; i++) {
        if (text_equals(patterns.items[i], text) || fnmatch(patterns.items[i], text, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool word_is_printable(const char *word)
{
    struct pool pool = {0};
    bool is_utf8 = text_equals(word, text_as_utf8(&pool, word));

    pool_free(&pool);
    return is_utf8 && !text_has_control_characters(word);
}
