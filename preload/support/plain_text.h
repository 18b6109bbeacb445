/* Keeps names from steering a terminal. Safe in signal handlers. */
#ifndef PRELOAD_SUPPORT_PLAIN_TEXT_H
#define PRELOAD_SUPPORT_PLAIN_TEXT_H

#include <stddef.h>

/* The length of the UTF-8 character that begins here, and its code; 0 if it is malformed. */
size_t plain_text_character(const char *text, unsigned *code);
/*
 * Puts one question mark for each malformed byte, control character, line separator and change of
 * writing direction, but for the ASCII characters in `kept`.
 */
void plain_text_clean(char *text, const char *kept);

#endif
