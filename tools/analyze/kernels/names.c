#include "tools/analyze/kernels/names.h"

#include "tools/analyze/kernels/subject.h"
#include "tools/support/interner.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define WORD_SEPARATORS " ,:<>()[]{}"

enum {
    /* A name up to this long keeps its template arguments. */
    MAX_BRIEF_NAME = 32,
    /* After this many words that tell kernels apart, a number does. */
    MAX_DETAILS = 4,
};

struct naming {
    struct kernel_name *name;
    struct kernel_subject subject;
    const char *brief;
    /* All that could tell it from another kernel, the most telling first. NULL ends them. */
    const char **words;
    /* Those that do: lambdas' numbers, and the others. */
    const char *numbers;
    const char *details;
};

static const char *with_few_arguments(struct pool *pool, const char *name, const char *arguments)
{
    bool fits = strlen(name) + strlen(arguments) <= MAX_BRIEF_NAME;

    return pool_format(pool, "%s%s", name, fits ? arguments : "");
}

const char *kernel_brief_name(struct pool *pool, const char *kernel)
{
    struct kernel_subject subject = kernel_subject_of(pool, kernel);

    return with_few_arguments(pool, subject.plain, subject.arguments);
}

/* A namespace is left out, since the name that follows it says more. */
static const char **words_of(struct pool *pool, const char *position, const char *kernel)
{
    char *text = pool_format(pool, "%s %s", position, kernel);
    LIST(const char *) words = {0};

    while (*(text += strspn(text, WORD_SEPARATORS)) != '\0') {
        char *end = text + strcspn(text, WORD_SEPARATORS);
        if (*end != ':') {
            *LIST_PUSH(words) = text;
        }
        text = end + (*end != '\0');
        *end = '\0';
    }
    *LIST_PUSH(words) = NULL;
    return pool_adopt(pool, words.items);
}

/* Functions of one name in different classes or namespaces are different groups. */
static void name_groups(struct pool *pool, struct naming *namings, size_t count)
{
    struct text_map owners = {0};

    for (size_t i = 0; i < count; i++) {
        const struct kernel_subject *subject = &namings[i].subject;
        union map_value *owner = text_map_put(&owners, subject->plain);
        bool is_only = !owner->text || text_equals(owner->text, subject->qualified);
        owner->text = is_only ? subject->qualified : "";
    }
    for (size_t i = 0; i < count; i++) {
        const struct kernel_subject *subject = &namings[i].subject;
        bool is_shared = text_map_find(&owners, subject->plain)->text[0] == '\0';
        namings[i].name->group = pool_copy(pool, is_shared ? subject->qualified : subject->plain);
    }
    text_map_free(&owners);
}

static int compare_namings(const void *one_item, const void *other_item)
{
    const struct naming *one = one_item;
    const struct naming *other = other_item;
    int order = strcmp(one->brief, other->brief);

    for (size_t i = 0; order == 0 && (one->words[i] || other->words[i]); i++) {
        order = strcmp(one->words[i] ? one->words[i] : "", other->words[i] ? other->words[i] : "");
    }
    return order != 0 ? order : strcmp(one->name->kernel, other->name->kernel);
}

static void add_detail(struct pool *pool, struct naming *naming, const char *word)
{
    if (word[0] == '#') {
        naming->numbers = pool_format(pool, "%s %s", naming->numbers, word);
    } else {
        naming->details = text_join(pool, naming->details, word);
    }
}

/* Given sorted kernels that agree before `word`, each gets the first word in which they differ. */
static void split(struct pool *pool, struct naming *namings, size_t count, size_t word, int depth)
{
    if (count < 2 || depth == MAX_DETAILS) {
        return;
    }
    while (namings[0].words[word] &&
           text_equals(namings[0].words[word], namings[count - 1].words[word])) {
        word++;
    }
    for (size_t start = 0, end = 0; start < count; start = end) {
        const char *detail = namings[start].words[word];
        for (; end < count && text_equals(namings[end].words[word], detail); end++) {
            if (detail) {
                add_detail(pool, &namings[end], detail);
            }
        }
        if (detail) {
            split(pool, &namings[start], end - start, word + 1, depth + 1);
        }
    }
}

static void name_kernels(struct pool *pool, const struct naming *namings, size_t count)
{
    struct text_map uses = {0};

    for (const struct naming *naming = namings; naming < namings + count; naming++) {
        const char *name = pool_format(pool, "%s%s", naming->brief, naming->numbers);
        name = naming->details ? pool_format(pool, "%s [%s]", name, naming->details) : name;
        for (size_t use; (use = ++text_map_put(&uses, name)->number) > 1;) {
            name = pool_format(pool, "%s (%zu)", name, use);
        }
        naming->name->short_name = name;
    }
    text_map_free(&uses);
}

void kernel_names_tell_apart(struct pool *pool, struct kernel_name *names, size_t count)
{
    struct pool scratch = {0};
    struct naming *namings = pool_allocate(&scratch, count + 1, sizeof *namings);

    for (size_t i = 0; i < count; i++) {
        struct kernel_subject subject = kernel_subject_of(&scratch, names[i].kernel);
        namings[i] = (struct naming){
            .name = &names[i],
            .subject = subject,
            .words = words_of(&scratch, subject.position, names[i].kernel),
            .numbers = "",
        };
    }
    name_groups(pool, namings, count);
    for (size_t i = 0; i < count; i++) {
        namings[i].brief =
            with_few_arguments(&scratch, names[i].group, namings[i].subject.arguments);
    }
    qsort(namings, count, sizeof *namings, compare_namings);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && text_equals(namings[end].brief, namings[start].brief)) {
            end++;
        }
        split(&scratch, &namings[start], end - start, 0, 0);
    }
    name_kernels(pool, namings, count);
    pool_free(&scratch);
}

struct kernel_name *kernel_names_of_rows(struct pool *pool, const struct table *table)
{
    size_t column = table_column(table, "kernel");
    struct kernel_name *of_rows = pool_allocate(pool, table->rows.count + 1, sizeof *of_rows);
    struct kernel_name *names = memory_allocate(table->rows.count, sizeof *names);
    struct interner kernels = {0};

    for (size_t i = 0; i < table->rows.count; i++) {
        const char *kernel = table->rows.items[i][column].text;
        if (table->rows.items[i][column].state == CELL_VALUE) {
            names[interner_number(&kernels, kernel)].kernel = of_rows[i].kernel = kernel;
        }
    }
    kernel_names_tell_apart(pool, names, kernels.keys.count);
    for (size_t i = 0; i < table->rows.count; i++) {
        if (of_rows[i].kernel) {
            of_rows[i] = names[interner_number(&kernels, of_rows[i].kernel)];
        }
    }
    interner_free(&kernels);
    free(names);
    return of_rows;
}
