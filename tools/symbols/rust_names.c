#include "tools/symbols/rust_names.h"

#include "tools/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* "h" and 16 hexadecimal digits. */
    LEGACY_HASH_BYTES = 17,
    /* References to earlier parts can make a short symbol stand for a huge name. */
    MAX_PARTS = 2000,
};

struct demangler {
    /* What references count from. */
    const char *start;
    const char *next;
    /* While above 0, what is read is left out of the name. */
    int quiet;
    int parts;
    bool has_failed;
    LIST(char) name;
};

struct word {
    const char *start;
    size_t length;
};

static void put_word(struct demangler *reader, struct word word)
{
    for (size_t i = 0; i < word.length && reader->quiet == 0; i++) {
        *LIST_PUSH(reader->name) = word.start[i];
    }
}

static void put(struct demangler *reader, const char *text)
{
    put_word(reader, (struct word){text, strlen(text)});
}

static char take(struct demangler *reader)
{
    reader->has_failed |= *reader->next == '\0';
    return (char)(reader->has_failed ? '\0' : *reader->next++);
}

static bool skip(struct demangler *reader, char expected)
{
    return *reader->next == expected && take(reader);
}

/* A length, then that many characters. The newer scheme may have an underscore between them. */
static struct word read_word(struct demangler *reader, bool may_have_separator)
{
    char *end = NULL;

    if (skip(reader, '0')) {
        return (struct word){"", 0};
    }
    size_t length = isdigit((unsigned char)*reader->next) ? strtoul(reader->next, &end, 10) : 0;
    if (may_have_separator && end && *end == '_') {
        end++;
    }
    if (!end || strnlen(end, length) < length) {
        reader->has_failed = true;
        return (struct word){"", 0};
    }
    reader->next = end + length;
    return (struct word){end, length};
}

/* "$LT$" is "<", and "$u20$" a space. Returns the escape's length. */
static size_t put_escape(struct demangler *reader, const char *text, size_t available)
{
    static const char *const escapes[][2] = {{"$LT$", "<"}, {"$GT$", ">"}, {"$LP$", "("},
                                             {"$RP$", ")"}, {"$RF$", "&"}, {"$BP$", "*"},
                                             {"$SP$", "@"}, {"$C$", ","},  {"..", "::"}};

    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (text_starts_with(text, escapes[i][0])) {
            put(reader, escapes[i][1]);
            return strlen(escapes[i][0]);
        }
    }
    bool is_code = available >= strlen("$u20$") && text_starts_with(text, "$u") && text[4] == '$';
    char character = (char)(is_code ? strtol(text + 2, NULL, 16) : text[0]);
    put_word(reader, (struct word){&character, 1});
    return is_code ? strlen("$u20$") : 1;
}

/* It passes for C++, but ends in a hash. */
static bool read_legacy(struct demangler *reader)
{
    while (!reader->has_failed) {
        struct word word = read_word(reader, false);
        if (skip(reader, 'E')) {
            return word.length == LEGACY_HASH_BYTES && word.start[0] == 'h' &&
                   strspn(word.start + 1, "0123456789abcdef") == LEGACY_HASH_BYTES - 1;
        }
        put(reader, reader->name.count > 0 ? "::" : "");
        for (size_t i = text_starts_with(word.start, "_$"); i < word.length;) {
            i += put_escape(reader, word.start + i, word.length - i);
        }
    }
    return false;
}

/* In base 62, and one more than it reads, since "_" alone is 0. */
static size_t read_number(struct demangler *reader)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    size_t number = 0;

    if (skip(reader, '_')) {
        return 0;
    }
    while (!reader->has_failed && !skip(reader, '_')) {
        const char *digit = strchr(digits, take(reader));
        reader->has_failed |= !digit;
        number = number * strlen(digits) + (digit ? (size_t)(digit - digits) : 0);
    }
    return number + 1;
}

static size_t read_number_after(struct demangler *reader, char tag)
{
    return skip(reader, tag) ? read_number(reader) + 1 : 0;
}

static struct word read_identifier(struct demangler *reader)
{
    skip(reader, 'u');
    return read_word(reader, true);
}

typedef void read_function(struct demangler *reader);

static void read_type(struct demangler *reader);

static void read_quietly(struct demangler *reader, read_function *read)
{
    reader->quiet++;
    read(reader);
    reader->quiet--;
}

static void follow_reference(struct demangler *reader, read_function *read)
{
    size_t here = (size_t)(reader->next - reader->start);
    size_t target = read_number(reader);
    const char *rest = reader->next;

    reader->has_failed |= target >= here || ++reader->parts > MAX_PARTS;
    if (!reader->has_failed && reader->quiet == 0) {
        reader->next = reader->start + target;
        read(reader);
        reader->next = rest;
    }
}

/* Only integers, booleans and characters, which is all that stable Rust allows. */
static void read_constant(struct demangler *reader)
{
    char type = take(reader);

    if (type == 'B') {
        follow_reference(reader, read_constant);
    } else if (type == 'p') {
        put(reader, "_");
    } else {
        put(reader, skip(reader, 'n') ? "-0x" : "0x");
        struct word digits = {reader->next, strspn(reader->next, "0123456789abcdef")};
        put_word(reader, digits);
        reader->next += digits.length;
        reader->has_failed |= !skip(reader, '_');
    }
}

static void read_list(struct demangler *reader, const char *opening, const char *closing)
{
    put(reader, opening);
    for (bool is_first = true; !reader->has_failed && !skip(reader, 'E'); is_first = false) {
        put(reader, is_first ? "" : ", ");
        if (read_number_after(reader, 'L')) {
            put(reader, "'_");
        } else {
            (skip(reader, 'K') ? read_constant : read_type)(reader);
        }
    }
    put(reader, closing);
}

static void read_nested_path(struct demangler *reader)
{
    char kind = take(reader);

    read_type(reader);
    size_t number = read_number_after(reader, 's');
    struct word word = read_identifier(reader);
    if (isupper((unsigned char)kind)) {
        char label[sizeof "::{closure#18446744073709551615}"];
        snprintf(label, sizeof label, "::{%s#%zu}", kind == 'C' ? "closure" : "shim", number);
        put(reader, label);
    } else if (word.length > 0) {
        put(reader, "::");
        put_word(reader, word);
    }
}

/* M is a type's own method, X its implementation of a trait's, and Y the trait's default. */
static void read_implementation(struct demangler *reader, char tag)
{
    if (tag != 'Y') {
        read_number_after(reader, 's');
        read_quietly(reader, read_type);
    }
    put(reader, tag == 'M' ? "" : "<");
    read_type(reader);
    if (tag != 'M') {
        put(reader, " as ");
        read_type(reader);
        put(reader, ">");
    }
}

static void read_function_type(struct demangler *reader)
{
    read_number_after(reader, 'G');
    skip(reader, 'U');
    if (skip(reader, 'K') && !skip(reader, 'C')) {
        read_identifier(reader);
    }
    read_list(reader, "fn(", ") -> ");
    read_type(reader);
}

static void read_trait_object(struct demangler *reader)
{
    read_number_after(reader, 'G');
    for (bool is_first = true; !reader->has_failed && !skip(reader, 'E'); is_first = false) {
        put(reader, is_first ? "dyn " : " + ");
        read_type(reader);
        while (skip(reader, 'p')) {
            read_identifier(reader);
            read_quietly(reader, read_type);
        }
    }
    read_number_after(reader, 'L');
}

/* Paths and types begin with different letters, so one function reads both. */
static void read_type(struct demangler *reader)
{
    static const char *const basic[] = {"i8",   "bool",  "char",  "f64", "str", "f32", "?",
                                        "u8",   "isize", "usize", "?",   "i32", "u32", "i128",
                                        "u128", "_",     "?",     "?",   "i16", "u16", "()",
                                        "...",  "?",     "i64",   "u64", "!"};

    reader->has_failed |= ++reader->parts > MAX_PARTS;
    char tag = take(reader);
    switch (tag) {
    case 'C':
        read_number_after(reader, 's');
        put_word(reader, read_identifier(reader));
        break;
    case 'N':
        read_nested_path(reader);
        break;
    case 'M':
    case 'X':
    case 'Y':
        read_implementation(reader, tag);
        break;
    case 'I':
        read_type(reader);
        read_list(reader, "<", ">");
        break;
    case 'B':
        follow_reference(reader, read_type);
        break;
    case 'A':
    case 'S':
        put(reader, "[");
        read_type(reader);
        if (tag == 'A') {
            put(reader, "; ");
            read_constant(reader);
        }
        put(reader, "]");
        break;
    case 'T':
        read_list(reader, "(", ")");
        break;
    case 'R':
    case 'Q':
    case 'P':
    case 'O':
        read_number_after(reader, 'L');
        put(reader, tag == 'R' ? "&" : tag == 'Q' ? "&mut " : tag == 'P' ? "*const " : "*mut ");
        read_type(reader);
        break;
    case 'F':
        read_function_type(reader);
        break;
    case 'D':
        read_trait_object(reader);
        break;
    default:
        reader->has_failed |= tag < 'a' || tag > 'z';
        put(reader, reader->has_failed ? "" : basic[tag - 'a']);
    }
}

const char *rust_name(struct pool *pool, const char *symbol)
{
    struct demangler reader = {0};
    bool is_rust = false;

    if (text_starts_with(symbol, "_ZN")) {
        reader.next = symbol + strlen("_ZN");
        is_rust = read_legacy(&reader);
    } else if (text_starts_with(symbol, "_R") && isupper((unsigned char)symbol[2])) {
        reader.next = reader.start = symbol + strlen("_R");
        read_type(&reader);
        is_rust = !reader.has_failed;
    }
    const char *name = is_rust && reader.name.count > 0
                           ? pool_format(pool, "%.*s", (int)reader.name.count, reader.name.items)
                           : NULL;
    free(reader.name.items);
    return name;
}
