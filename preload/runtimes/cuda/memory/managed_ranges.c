/*
 * Ranges are grouped in levels by size. Each level cuts the address space into buckets no smaller
 * than its ranges, so a range is in one or two buckets and a bucket has few live ones. A search
 * thus costs the same however many there are.
 */
#include "preload/runtimes/cuda/memory/managed_ranges.h"

#include "preload/runtimes/cuda/memory/slots.h"
#include "preload/support/index.h"

#include <stdlib.h>

enum {
    PAGE_SHIFT = 12,
    MAX_SHIFT = 62,
    SHIFTS_PER_LEVEL = 2,
    /* The driver stamps records by another clock, which CUPTI converts. */
    CLOCK_SLACK_NS = 1000 * 1000,
    /* A loop that allocates and frees leaves a long chain of ended ranges in one bucket. */
    MAX_VISITED_LINKS = 4096,
    WORD_BITS = 64,
    /* A page has one bit for each mark. */
    PAGES_PER_WORD = WORD_BITS / PAGE_MARK_COUNT,
};

#define STILL_LIVE UINT64_MAX

/* A range's place in one of its buckets: twice its number, plus 1 for the second bucket. */
typedef uint32_t bucket_link;

struct range {
    uint64_t start;
    uint64_t end;
    uint64_t start_ns;
    uint64_t end_ns;
    /* The pages' marks. Ranges of up to PAGES_PER_WORD need no more than the word. */
    union {
        uint64_t word;
        uint64_t *words;
    } marks;
    record_ref site;
    /* The next to have ended. */
    uint32_t next_ended;
    bucket_link older[2];
    bucket_link newer[2];
};

struct match {
    uint32_t range;
    /* Less is better; 0 is perfect. */
    uint64_t doubt;
};

static struct slots ranges;
static struct index newest_by_bucket;
/* A bit for each shift that has had a range. */
static uint64_t used_shifts;
static uint32_t first_ended;
static uint32_t last_ended;
static uint32_t ended_count;

static struct range *range_at(uint32_t number)
{
    return (struct range *)ranges.items + number;
}

static unsigned shift_of(const struct range *range)
{
    unsigned shift = PAGE_SHIFT;

    while (shift < MAX_SHIFT && (range->end - range->start - 1) >> shift != 0) {
        shift += SHIFTS_PER_LEVEL;
    }
    return shift;
}

static struct index_key bucket_key(uint64_t address, unsigned shift)
{
    return (struct index_key){address >> shift, shift};
}

/* Returns how many there are. */
static uint32_t buckets_of(const struct range *range, struct index_key keys[2])
{
    keys[0] = bucket_key(range->start, shift_of(range));
    keys[1] = bucket_key(range->end - 1, shift_of(range));
    return keys[0].high == keys[1].high ? 1 : 2;
}

static uint64_t page_count(const struct range *range)
{
    return ((range->end - 1) >> PAGE_SHIFT) - (range->start >> PAGE_SHIFT) + 1;
}

uint32_t managed_ranges_begin(record_ref site, uint64_t address, uint64_t bytes, uint64_t time_ns)
{
    uint32_t number = bytes > 0 ? slots_take(&ranges, sizeof(struct range)) : 0;
    struct index_key keys[2];

    if (number == 0) {
        return 0;
    }
    struct range *range = range_at(number);
    *range = (struct range){
        .start = address,
        .end = address + bytes,
        .start_ns = time_ns,
        .end_ns = STILL_LIVE,
        .site = site,
    };
    used_shifts |= (uint64_t)1 << shift_of(range);
    for (uint32_t side = buckets_of(range, keys); side-- > 0;) {
        bucket_link older = index_find(&newest_by_bucket, keys[side]);
        if (!index_insert(&newest_by_bucket, keys[side], 2 * number + side)) {
            return 0;
        }
        range->older[side] = older;
        if (older) {
            range_at(older / 2)->newer[older % 2] = 2 * number + side;
        }
    }
    return number;
}

static void discard(uint32_t number)
{
    struct range *range = range_at(number);
    struct index_key keys[2];

    for (uint32_t side = buckets_of(range, keys); side-- > 0;) {
        bucket_link older = range->older[side];
        bucket_link newer = range->newer[side];
        if (older) {
            range_at(older / 2)->newer[older % 2] = newer;
        }
        if (newer) {
            range_at(newer / 2)->older[newer % 2] = older;
        } else if (older) {
            index_probe(&newest_by_bucket, keys[side])->value = older;
        } else {
            index_remove(&newest_by_bucket, keys[side]);
        }
    }
    if (page_count(range) > PAGES_PER_WORD) {
        free(range->marks.words);
    }
    slots_give_back(&ranges, number);
}

void managed_ranges_end(uint32_t range, uint64_t time_ns)
{
    range_at(range)->end_ns = time_ns;
    if (ended_count++ == 0) {
        first_ended = range;
    } else {
        range_at(last_ended)->next_ended = range;
    }
    last_ended = range;
    if (ended_count > MANAGED_RANGES_KEPT_ENDED) {
        uint32_t oldest = first_ended;
        first_ended = range_at(oldest)->next_ended;
        ended_count--;
        discard(oldest);
    }
}

static uint64_t ns_outside(const struct range *range, uint64_t time_ns)
{
    if (time_ns < range->start_ns) {
        return range->start_ns - time_ns;
    }
    return time_ns > range->end_ns ? time_ns - range->end_ns : 0;
}

static void search_bucket(bucket_link link, uint64_t address, uint64_t time_ns, struct match *best)
{
    for (; link != 0; link = range_at(link / 2)->older[link % 2]) {
        const struct range *range = range_at(link / 2);
        if (address >= range->end || address >> PAGE_SHIFT < range->start >> PAGE_SHIFT) {
            continue;
        }
        bool only_shares_page = address < range->start;
        uint64_t ns = ns_outside(range, time_ns);
        if (ns <= CLOCK_SLACK_NS && 2 * ns + only_shares_page < best->doubt) {
            *best = (struct match){link / 2, 2 * ns + only_shares_page};
        }
        /* Older holders of the address had ended before this one began. */
        if (!only_shares_page && range->start_ns <= time_ns) {
            return;
        }
    }
}

void managed_ranges_prefetch(uint64_t address)
{
    for (uint64_t shifts = used_shifts; shifts != 0; shifts &= shifts - 1) {
        index_prefetch(&newest_by_bucket, bucket_key(address, (unsigned)__builtin_ctzll(shifts)));
    }
}

uint32_t managed_ranges_find(uint64_t address, uint64_t time_ns)
{
    struct match best = {0, UINT64_MAX};

    for (uint64_t shifts = used_shifts; shifts != 0 && best.doubt != 0; shifts &= shifts - 1) {
        struct index_key key = bucket_key(address, (unsigned)__builtin_ctzll(shifts));
        search_bucket(index_find(&newest_by_bucket, key), address, time_ns, &best);
    }
    return best.range;
}

struct visitor {
    uint64_t time_ns;
    void (*visit)(void *context, record_ref site, uint64_t bytes);
    void *context;
};

static uint64_t bytes_within(const struct range *range, uint64_t start, uint64_t end)
{
    start = range->start > start ? range->start : start;
    end = range->end < end ? range->end : end;
    return end > start ? end - start : 0;
}

static void visit_bucket(bucket_link link, uint64_t start, uint64_t end,
                         const struct visitor *visitor)
{
    for (unsigned visited = 0; link != 0 && visited < MAX_VISITED_LINKS; visited++) {
        const struct range *range = range_at(link / 2);
        uint64_t bytes = bytes_within(range, start, end);
        if (bytes > 0 && ns_outside(range, visitor->time_ns) == 0) {
            visitor->visit(visitor->context, range->site, bytes);
        }
        link = range->older[link % 2];
    }
}

static void visit_between(uint64_t start, uint64_t end, const struct visitor *visitor)
{
    for (uint64_t shifts = used_shifts; shifts != 0; shifts &= shifts - 1) {
        unsigned shift = (unsigned)__builtin_ctzll(shifts);
        for (uint64_t from = start; from < end;) {
            uint64_t last = from | (((uint64_t)1 << shift) - 1);
            uint64_t until = last < end ? last + 1 : end;
            visit_bucket(index_find(&newest_by_bucket, bucket_key(from, shift)), from, until,
                         visitor);
            from = until;
        }
    }
}

void managed_ranges_visit(uint32_t known, uint64_t address, uint64_t bytes, uint64_t time_ns,
                          void (*visit)(void *context, record_ref site, uint64_t bytes),
                          void *context)
{
    struct visitor visitor = {time_ns, visit, context};
    uint64_t end = address + bytes;

    if (known == 0) {
        visit_between(address, end, &visitor);
        return;
    }
    const struct range *range = range_at(known);
    visit(context, range->site, bytes_within(range, address, end));
    visit_between(address, range->start < end ? range->start : end, &visitor);
    visit_between(range->end, end, &visitor);
}

/* NULL when out of memory. */
static uint64_t *marks_of(struct range *range)
{
    if (page_count(range) <= PAGES_PER_WORD) {
        return &range->marks.word;
    }
    if (!range->marks.words) {
        range->marks.words = calloc(page_count(range) / PAGES_PER_WORD + 1, sizeof(uint64_t));
    }
    return range->marks.words;
}

static uint64_t page_of(const struct range *range, uint64_t address)
{
    return (address >> PAGE_SHIFT) - (range->start >> PAGE_SHIFT);
}

void managed_ranges_prefetch_marks(uint32_t range, uint64_t address)
{
    const uint64_t *words = range ? marks_of(range_at(range)) : NULL;

    if (words) {
        __builtin_prefetch(&words[page_of(range_at(range), address) / PAGES_PER_WORD]);
    }
}

bool managed_ranges_has_mark(uint32_t range, enum page_mark mark, uint64_t address)
{
    const uint64_t *words = marks_of(range_at(range));
    uint64_t page = page_of(range_at(range), address);
    uint64_t bit = (uint64_t)mark * PAGES_PER_WORD + page % PAGES_PER_WORD;

    return words && (words[page / PAGES_PER_WORD] >> bit & 1);
}

void managed_ranges_mark(uint32_t range, enum page_mark mark, uint64_t address, uint64_t bytes)
{
    struct range *marked = range_at(range);
    uint64_t *words = marks_of(marked);
    uint64_t first = page_of(marked, address);
    uint64_t end = first + (bytes >> PAGE_SHIFT) + (bytes < 1 << PAGE_SHIFT);
    unsigned mark_shift = mark * PAGES_PER_WORD;

    if (!words) {
        return;
    }
    end = end < page_count(marked) ? end : page_count(marked);
    for (uint64_t page = first; page < end;) {
        uint64_t room = PAGES_PER_WORD - page % PAGES_PER_WORD;
        uint64_t run = end - page < room ? end - page : room;
        uint64_t bits = ((uint64_t)1 << run) - 1;
        words[page / PAGES_PER_WORD] |= bits << (mark_shift + page % PAGES_PER_WORD);
        page += run;
    }
}
