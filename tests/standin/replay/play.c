/* Makes a process's calls on threads like its own, and stages its records. */
#include "play.h"

#include "../common/require.h"
#include "pace.h"
#include "parameters.h"
#include "rows.h"

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* How often the records that belong to no call are collected, as by CUPTI's own thread. */
#define COLLECTION_PERIOD_US 10000

struct player {
    const struct real_process *process;
    size_t index;
    uint32_t thread;
    pthread_t handle;
    /* Of the process's calls, the first that this thread has not passed. */
    size_t position;
    int device;
    CUcontext context;
};

static _Atomic CUcontext contexts[MAX_DEVICES];
/* The call that is to make the process's first context, until it has. */
static const struct real_call *_Atomic maker_of_context;

static void stage(const struct real_record *real)
{
    union record record = real->record;
    uint64_t start_ns = pace_clock_ns(real->start_ns);
    uint64_t end_ns = pace_clock_ns(real->end_ns);
    void *details = NULL;
    switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        if (record.overhead.overheadKind == CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL) {
            details =
                require_memory(calloc(1, sizeof(CUpti_ActivityOverheadCommandBufferFullData)));
        }
        record.overhead.overheadData = details;
        record.overhead.objectId.pt.processId = getpid();
        record.overhead.objectId.pt.threadId = gettid();
        record.overhead.start = start_ns;
        record.overhead.end = end_ns;
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        record.counter.processId = getpid();
        record.counter.start = start_ns;
        record.counter.end = record.counter.counterKind ==
                                     CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT
                                 ? 0
                                 : end_ns;
        break;
    default:
        /* Kernels, copies and sets have their times in the same place. */
        record.kernel.start = start_ns;
        record.kernel.end = end_ns;
    }
    if (!standin_stage_record(&record, real->bytes, end_ns)) {
        free(details);
    }
}

static void *collect_uncalled(void *process_pointer)
{
    const struct real_process *process = process_pointer;
    for (size_t i = 0; i < process->uncalled_count; i++) {
        while (pace_clock_ns(process->records[i].start_ns) > standin_now_ns()) {
            usleep(COLLECTION_PERIOD_US);
        }
        stage(&process->records[i]);
    }
    return NULL;
}

static void use_existing_context(struct player *player)
{
    CUcontext context = contexts[player->device];
    if (context != NULL && context != player->context) {
        player->context = context;
        cuCtxSetCurrent(context);
    }
}

static void make_context(struct player *player)
{
    CUcontext context = NULL;
    if (cuDevicePrimaryCtxRetain(&context, player->device) != CUDA_SUCCESS) {
        errx(EXIT_FAILURE, "cannot make a context on GPU %d", player->device);
    }
    contexts[player->device] = context;
    maker_of_context = NULL;
    use_existing_context(player);
}

/* Null once the thread has made all its calls. */
static const struct real_call *next_call(struct player *player)
{
    const struct real_process *process = player->process;
    while (player->position < process->call_count &&
           process->calls[player->position].thread != player->thread) {
        player->position++;
    }
    return player->position < process->call_count ? &process->calls[player->position] : NULL;
}

static void play_calls_before(struct player *player, int64_t end_ns);

static void play_call(struct player *player, const struct real_call *call)
{
    struct parameters parameters;
    struct api_call played = {
        .domain = call->domain,
        .id = call->id,
        .name = call->name,
        .params = parameters_of(call, &parameters),
        .kernel_name = kernel_of(call) == NULL ? NULL : kernel_of(call)->name,
        .correlation_id = call->correlation_id,
    };
    size_t staged = 0;
    for (;
         staged < call->record_count && call->records[staged].correlation_id < call->correlation_id;
         staged++) {
        stage(&call->records[staged]);
    }
    /* On a busy machine, another thread could otherwise overtake that call. */
    for (const struct real_call *maker;
         needs_context(call) && (maker = maker_of_context) && maker != call;) {
        sched_yield();
    }
    player->device = call->work == NULL ? player->device : call->work->device;
    use_existing_context(player);

    pace_wait_until(player->index, call->start_ns);
    pace_note_lateness(call->start_ns);
    standin_enter(&played);
    if (contexts[player->device] == NULL && needs_context(call)) {
        make_context(player);
    }
    for (; staged < call->record_count; staged++) {
        stage(&call->records[staged]);
    }
    play_calls_before(player, call->end_ns);
    pace_wait_until(player->index, call->end_ns);
    standin_leave(&played, call->result);
}

static void play_calls_before(struct player *player, int64_t end_ns)
{
    for (const struct real_call *call; (call = next_call(player)) && call->start_ns < end_ns;) {
        player->position++;
        play_call(player, call);
    }
}

static void *play_thread(void *player_pointer)
{
    struct player *player = player_pointer;
    play_calls_before(player, INT64_MAX);
    pace_end_thread(player->index);
    return NULL;
}

/* Until a thread has given a GPU work, it is taken to use the first that its process gave any. */
static int first_device(const struct real_process *process)
{
    for (size_t i = 0; i < process->call_count; i++) {
        if (process->calls[i].work != NULL) {
            return process->calls[i].work->device;
        }
    }
    return 0;
}

/* The first is the main thread, whether or not that made calls. */
static struct player *find_players(const struct real_process *process, size_t *count)
{
    struct player model = {
        .process = process, .thread = process->pid, .device = first_device(process)};
    struct player *players = grow(NULL, 0, sizeof model);
    players[0] = model;
    *count = 1;
    for (size_t i = 0; i < process->call_count; i++) {
        size_t known = 0;
        while (known < *count && players[known].thread != process->calls[i].thread) {
            known++;
        }
        if (known == *count) {
            model.index = known;
            model.thread = process->calls[i].thread;
            players = grow(players, *count, sizeof model);
            players[(*count)++] = model;
        }
    }
    return players;
}

/* Nearly all of the first call that needs a context goes into making it. */
static void prepare_context(const struct real_process *process)
{
    const struct real_call *first = process->calls;
    const struct real_call *end = first + process->call_count;
    while (first < end && !needs_context(first)) {
        first++;
    }
    maker_of_context = first < end ? first : NULL;
    char milliseconds[24];
    int64_t duration_ns =
        first < end && first->end_ns > first->start_ns ? first->end_ns - first->start_ns : 0;
    snprintf(milliseconds, sizeof milliseconds, "%lld", (long long)(duration_ns / 1000000));
    setenv("STANDIN_CONTEXT_MS", milliseconds, true);
}

static int64_t last_record_end_ns(const struct real_process *process)
{
    int64_t end_ns = INT64_MIN;
    for (size_t i = 0; i < process->record_count; i++) {
        const struct real_record *record = &process->records[i];
        end_ns = record->end_ns > end_ns ? record->end_ns : end_ns;
    }
    return end_ns;
}

static void start_thread(pthread_t *handle, void *(*run)(void *), const void *argument)
{
    if (pthread_create(handle, NULL, run, (void *)argument) != 0) {
        errx(EXIT_FAILURE, "cannot start a thread");
    }
}

void play_process(const struct real_process *process)
{
    size_t count = 0;
    struct player *players = find_players(process, &count);
    pthread_t collector;

    play_set_up_gpus(process);
    prepare_context(process);
    if (cuInit(0) != CUDA_SUCCESS) {
        errx(EXIT_FAILURE, "cannot start the stand-in driver");
    }
    pace_start(count);
    start_thread(&collector, collect_uncalled, process);
    for (size_t i = 1; i < count; i++) {
        start_thread(&players[i].handle, play_thread, &players[i]);
    }
    play_thread(&players[0]);
    for (size_t i = 1; i < count; i++) {
        pthread_join(players[i].handle, NULL);
    }
    if (process->record_count > 0) {
        pace_wait_until(0, last_record_end_ns(process));
    }
    pthread_join(collector, NULL);
    printf("process %u: threads %zu, calls %zu, records %zu; at most %.3f ms late\n", process->pid,
           count, process->call_count, process->record_count,
           (double)pace_worst_lateness_ns() / 1e6);
    free(players);
}
