#include "tools/import/cray/message.h"

#include "tools/profile/profile.h"

#define NO_BREAK_SPACE "\xc2\xa0"

static enum cray_kind if_whole(bool is_whole, enum cray_kind kind)
{
    return is_whole ? kind : CRAY_DAMAGED;
}

/* "... from FILE:LINE" */
static bool parse_site(struct slice scan, struct cray_message *message)
{
    if (!scan_text(&scan, " from ") && !scan_past(&scan, " from ")) {
        return false;
    }
    const char *colon = memrchr(scan.start, ':', slice_length(scan));
    if (!colon) {
        return false;
    }
    message->file = (struct slice){scan.start, colon};
    scan.start = colon + 1;
    /* A file's name with the tag in it is two lines that ran into each other. */
    struct slice file = message->file;
    bool is_spliced = memchr(file.start, ':', slice_length(file)) && scan_past(&file, "ACC:");
    return !is_spliced && scan_number(&scan, &message->line) && scan_is_done(&scan);
}

static bool parse_totals(struct slice *scan, struct cray_message *message)
{
    return scan_text(scan, " (to acc ") && scan_number(scan, &message->moved[CRAY_TO_DEVICE]) &&
           scan_text(scan, " bytes, to host ") &&
           scan_number(scan, &message->moved[CRAY_TO_HOST]) && scan_text(scan, " bytes)");
}

static enum cray_kind parse_transfer(struct slice scan, struct cray_message *message)
{
    if (!scan_number(&scan, &message->number)) {
        return CRAY_OTHER;
    }
    return if_whole(scan_text(&scan, " items") && parse_totals(&scan, message) &&
                        parse_site(scan, message),
                    CRAY_TRANSFER);
}

static enum cray_kind parse_transfer_start(struct slice scan, struct cray_message *message)
{
    return if_whole(scan_number(&scan, &message->number) && scan_text(&scan, " items") &&
                        parse_site(scan, message),
                    CRAY_TRANSFER_START);
}

static enum cray_kind parse_kernel(struct slice scan, struct cray_message *message)
{
    const char *blank = memchr(scan.start, ' ', slice_length(scan));

    message->name = (struct slice){scan.start, blank};
    return if_whole(blank && parse_site((struct slice){blank, scan.end}, message), CRAY_KERNEL);
}

/* "NAME' (B bytes)". The name may hold anything. */
static bool parse_variable(struct slice scan, struct cray_message *message)
{
    const char *quote = memrchr(scan.start, '\'', slice_length(scan));

    message->name = (struct slice){scan.start, quote};
    scan.start = quote;
    return quote && scan_text(&scan, "' (") && scan_number(&scan, &message->bytes) &&
           scan_text(&scan, " bytes)") && scan_is_done(&scan);
}

static enum cray_kind parse_add(struct slice scan, struct cray_message *message)
{
    int64_t host_end = 0;
    bool is_whole = scan_number(&scan, &message->number) && scan_text(&scan, ": host ") &&
                    scan_address(&scan, &message->host) && scan_text(&scan, " to ") &&
                    scan_address(&scan, &host_end) && scan_text(&scan, ", acc ") &&
                    scan_address(&scan, &message->device) && scan_is_done(&scan) &&
                    host_end >= message->host;

    message->bytes = is_whole ? host_end - message->host : 0;
    return if_whole(is_whole, CRAY_ADD);
}

static enum cray_kind parse_found(struct slice scan, struct cray_message *message)
{
    bool is_found = scan_address(&scan, &message->host) && scan_text(&scan, " to ") &&
                    scan_address(&scan, &message->host) &&
                    scan_text(&scan, " found in present table index ") &&
                    scan_number(&scan, &message->number) && !scan_is_done(&scan);

    return is_found ? CRAY_FOUND : CRAY_OTHER;
}

static enum cray_kind parse_remove(struct slice scan, struct cray_message *message)
{
    return if_whole(scan_address(&scan, &message->device) &&
                        scan_text(&scan, " from present table index ") &&
                        scan_number(&scan, &message->number) && scan_is_done(&scan),
                    CRAY_REMOVE);
}

static enum cray_kind parse_copy(struct slice scan, struct cray_message *message)
{
    bool has_addresses = false;

    if (scan_text(&scan, "host to acc (host ")) {
        message->direction = CRAY_TO_DEVICE;
        has_addresses = scan_address(&scan, &message->host) && scan_text(&scan, " to acc ") &&
                        scan_address(&scan, &message->device);
    } else if (scan_text(&scan, "acc to host (acc ")) {
        message->direction = CRAY_TO_HOST;
        has_addresses = scan_address(&scan, &message->device) && scan_text(&scan, " to host ") &&
                        scan_address(&scan, &message->host);
    }
    return if_whole(has_addresses && scan_text(&scan, ") size = ") &&
                        scan_number(&scan, &message->bytes) && scan_is_done(&scan),
                    CRAY_COPY);
}

/* "allocate, copy to acc 'x' (8 bytes)" */
static enum cray_kind parse_actions(struct slice scan, struct cray_message *message)
{
    const char *quote = memchr(scan.start, '\'', slice_length(scan));

    if (!quote || !parse_variable((struct slice){quote + 1, scan.end}, message)) {
        return CRAY_OTHER;
    }
    message->allocates = false;
    message->frees = false;
    message->copies[CRAY_TO_DEVICE] = false;
    message->copies[CRAY_TO_HOST] = false;
    for (scan.end = quote; !scan_is_done(&scan);) {
        scan_blanks(&scan);
        message->allocates |= scan_text(&scan, "allocate");
        message->frees |= scan_text(&scan, "free");
        message->copies[CRAY_TO_DEVICE] |= scan_text(&scan, "copy to acc");
        message->copies[CRAY_TO_HOST] |= scan_text(&scan, "copy to host");
        while (!scan_is_done(&scan) && *scan.start++ != ',') {
        }
    }
    return CRAY_ACTIONS;
}

static enum cray_kind parse_error(struct slice scan, struct cray_message *message)
{
    message->name = scan;
    if (!scan_past(&scan, "CRAY_ACC_ERROR")) {
        return CRAY_OTHER;
    }
    message->name.start = scan.start - strlen("CRAY_ACC_ERROR");
    if (!scan_past(&scan, "overlaps present region") || !scan_past(&scan, " index ") ||
        !scan_number(&scan, &message->number) || scan_is_done(&scan)) {
        message->number = MISSING;
    }
    return CRAY_ERROR;
}

/* The steps of one item of a transfer, at level 3. */
static enum cray_kind parse_step(struct slice scan, struct cray_message *message)
{
    if (scan_text(&scan, "add to present table index ")) {
        return parse_add(scan, message);
    }
    if (scan_text(&scan, "remove acc ")) {
        return parse_remove(scan, message);
    }
    if (scan_text(&scan, "host region ")) {
        return parse_found(scan, message);
    }
    if (scan_text(&scan, "internal copy ") || scan_text(&scan, "interal copy ")) {
        return parse_copy(scan, message);
    }
    if (scan_text(&scan, "new allocated ptr (")) {
        return if_whole(scan_address(&scan, &message->device) && scan_text(&scan, ")"),
                        CRAY_ALLOCATED);
    }
    message->name = scan;
    return scan_text(&scan, "find_in_present_table failed") ? CRAY_NOT_PRESENT : CRAY_OTHER;
}

static enum cray_kind parse_heading(struct slice scan, struct cray_message *message)
{
    if (scan_text(&scan, "Simple transfer of '")) {
        return if_whole(parse_variable(scan, message), CRAY_VARIABLE);
    }
    if (scan_text(&scan, "Start transfer ")) {
        return parse_transfer_start(scan, message);
    }
    if (scan_text(&scan, "End transfer")) {
        return if_whole(parse_totals(&scan, message), CRAY_TRANSFER_END);
    }
    if (scan_text(&scan, "Transfer ")) {
        return parse_transfer(scan, message);
    }
    if (scan_text(&scan, "Start kernel ") || scan_text(&scan, "Execute kernel ")) {
        return parse_kernel(scan, message);
    }
    if (scan_text(&scan, "Start wait") || scan_text(&scan, "Wait")) {
        return parse_site(scan, message) ? CRAY_WAIT : CRAY_OTHER;
    }
    if (scan_text(&scan, "Get Device ")) {
        return if_whole(scan_number(&scan, &message->number), CRAY_DEVICE);
    }
    bool starts_run = scan_text(&scan, "Initialize CUDA") || scan_text(&scan, "Initialize HIP") ||
                      (scan_text(&scan, "Version ") && scan_past(&scan, " initialized"));
    return starts_run ? CRAY_RUN_START : CRAY_OTHER;
}

static enum cray_kind parse_keyword(struct slice scan, struct cray_message *message)
{
    if (scan_is_done(&scan)) {
        return CRAY_OTHER;
    }
    return *scan.start >= 'a' ? parse_step(scan, message) : parse_heading(scan, message);
}

/* Moves behind "PE 3:". It is free text, so only its colon and a blank mark it. */
static bool take_prefix(struct slice *scan, struct slice *prefix)
{
    for (const char *next = scan->start; next + 1 < scan->end && *next != '\''; next++) {
        if (next[0] == ':' && (next[1] == ' ' || next[1] == '\t')) {
            struct slice found = {scan->start, next};
            if (slice_length(found) > strlen("CRAY_ACC_ERROR") &&
                scan_past(&found, "CRAY_ACC_ERROR")) {
                return false;
            }
            *prefix = found;
            scan->start = next + 2;
            return true;
        }
    }
    return false;
}

static bool is_at_decoration(struct slice scan)
{
    return scan_text(&scan, "\033[") || scan_text(&scan, NO_BREAK_SPACE);
}

static bool has_decoration(struct slice scan)
{
    while (!scan_is_done(&scan) && !is_at_decoration(scan)) {
        scan.start++;
    }
    return !scan_is_done(&scan);
}

size_t cray_message_undecorate(char *text, size_t length)
{
    struct slice scan = {text, text + length};
    size_t kept = 0;

    while (!scan_is_done(&scan)) {
        if (scan_text(&scan, "\033[")) {
            while (!scan_is_done(&scan) && *scan.start++ < '@') {
            }
        } else if (scan_text(&scan, NO_BREAK_SPACE)) {
            text[kept++] = ' ';
        } else {
            text[kept] = *scan.start++;
            kept += text[kept] != '\0';
        }
    }
    return kept;
}

static const char *find_tag(struct slice line)
{
    for (const char *found; (found = memchr(line.start, 'A', slice_length(line)));) {
        line.start = found;
        if (scan_text(&line, "ACC:")) {
            return found;
        }
        line.start++;
    }
    return NULL;
}

enum cray_kind cray_message_parse(const char *text, size_t length, struct cray_message *message)
{
    struct slice scan = {text, text + length};
    const char *tag = find_tag(scan);
    enum cray_kind kind = CRAY_OTHER;

    if (!tag) {
        return CRAY_FOREIGN;
    }
    message->margin = (struct slice){text, tag};
    message->prefix = (struct slice){tag, tag};
    scan.start = tag + strlen("ACC:");
    while (scan.end[-1] == ' ' || scan.end[-1] == '\t') {
        scan.end--;
    }
    scan_text(&scan, " ");
    if (is_at_decoration(scan)) {
        return CRAY_DAMAGED;
    }
    if (!scan_is_done(&scan) && *scan.start != ' ') {
        kind = parse_keyword(scan, message);
        if (kind != CRAY_OTHER) {
            return kind;
        }
        take_prefix(&scan, &message->prefix);
    }
    bool is_indented = scan_text(&scan, " ");
    scan_blanks(&scan);
    kind = is_at_decoration(scan) ? CRAY_DAMAGED : parse_keyword(scan, message);
    if (kind == CRAY_OTHER && !is_indented) {
        kind = parse_error(scan, message);
    }
    if (kind == CRAY_OTHER && slice_length(scan) > 2 && scan.end[-1] == ')' &&
        scan.end[-2] == 's') {
        kind = parse_actions(scan, message);
    }
    /* Searching all of level 3's indented chatter would take too long. */
    return kind == CRAY_OTHER && !is_indented && has_decoration(scan) ? CRAY_DAMAGED : kind;
}
