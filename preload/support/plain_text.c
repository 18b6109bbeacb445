#include "preload/support/plain_text.h"

#include <stdbool.h>
#include <string.h>

size_t plain_text_character(const char *text, unsigned *code)
{
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = 0;

    while (length < 5 && (bytes[0] << length & 0x80)) {
        length++;
    }
    *code = bytes[0] & (0x7fU >> length);
    if (length == 0) {
        return 1;
    }
    if (length == 1 || length > 4) {
        return 0;
    }
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= least[length] && *code <= 0x10ffff && !is_surrogate ? length : 0;
}

static bool is_control(unsigned code)
{
    static const unsigned ranges[][2] = {
        {0x00, 0x1f},     /* C0 */
        {0x7f, 0x9f},     /* delete and C1 */
        {0x061c, 0x061c}, /* the Arabic letter mark */
        {0x200e, 0x200f}, /* direction marks */
        {0x2028, 0x202e}, /* separators, embeddings and overrides */
        {0x2066, 0x2069}, /* isolates */
    };

    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0] && code >= ranges[i][0]; i++) {
        if (code <= ranges[i][1]) {
            return true;
        }
    }
    return false;
}

void plain_text_clean(char *text, const char *kept)
{
    char *end = text;

    while (*text) {
        unsigned code = 0;
        size_t length = plain_text_character(text, &code);
        if (length == 0 || (is_control(code) && !strchr(kept, *text))) {
            *end++ = '?';
        } else {
            memmove(end, text, length);
            end += length;
        }
        text += length > 0 ? length : 1;
    }
    *end = '\0';
}
