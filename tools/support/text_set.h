/* Keeps one copy of each distinct text. */
#ifndef TOOLS_SUPPORT_TEXT_SET_H
#define TOOLS_SUPPORT_TEXT_SET_H

/* Zeroed is empty. */
struct text_set {
    struct json_t *texts;
};

/* The copy lasts until the set is freed. NULL stays NULL. */
const char *text_set_keep(struct text_set *set, const char *text);
void text_set_free(struct text_set *set);

#endif
