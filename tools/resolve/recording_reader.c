#include "tools/resolve/recording_reader.h"

#include "tools/support/text.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 8,
    /* No clock is slower than 1 MHz. */
    MAX_NS_PER_TICK = 1000,
    /* Stands in `types` for a record that has its place but is not written, or withdrawn. */
    PENDING = 0xff,
};

struct checker {
    const struct recording *recording;
    /* By ref / ALIGNMENT: the types of the records seen so far. */
    uint8_t *types;
    size_t position;
    bool refers_to_pending;
};

bool recording_is_one(struct file_content content)
{
    return content.length >= RECORDING_MAGIC_BYTES &&
           memcmp(content.bytes, RECORDING_MAGIC, RECORDING_MAGIC_BYTES) == 0;
}

const void *recording_record(const struct recording *recording, record_ref ref)
{
    return (const char *)recording->header + ref;
}

static bool refers_to(struct checker *checker, record_ref ref, enum record_type type)
{
    if (ref == 0 || ref % ALIGNMENT != 0 || ref >= checker->position) {
        return false;
    }
    checker->refers_to_pending |= checker->types[ref / ALIGNMENT] == PENDING;
    return checker->types[ref / ALIGNMENT] == type;
}

static bool may_refer_to(struct checker *checker, record_ref ref, enum record_type type)
{
    return ref == 0 || refers_to(checker, ref, type);
}

static size_t least_bytes(uint32_t type, size_t event_bytes)
{
    switch (type) {
    case RECORD_TEXT:
        return sizeof(struct record_text) + 1;
    case RECORD_EVENT:
        return sizeof(struct record_event);
    case RECORD_PROCESS_EVENT:
        return sizeof(struct record_process_event);
    case RECORD_MODULE:
        return offsetof(struct record_module, file_bytes);
    case RECORD_MODULE_PIECE:
        return sizeof(struct record_module_piece);
    case RECORD_FRAME:
        return sizeof(struct record_frame);
    case RECORD_CALL:
        return sizeof(struct record_call) + event_bytes;
    case RECORD_SAMPLE:
        return sizeof(struct record_sample) + event_bytes;
    case RECORD_THREAD:
        return sizeof(struct record_thread) + event_bytes;
    case RECORD_BLOCKING:
        return sizeof(struct record_blocking);
    case RECORD_USAGE:
        return sizeof(struct record_usage);
    case RECORD_INTERVAL:
        return sizeof(struct record_interval) + event_bytes;
    case RECORD_GPU_WORK:
        return offsetof(struct record_gpu_work, source_device);
    case RECORD_ALLOCATION:
        return sizeof(struct record_allocation);
    case RECORD_LIFETIME:
        return sizeof(struct record_lifetime);
    case RECORD_PAGING:
        return offsetof(struct record_paging, elapsed_ns);
    case RECORD_PAGING_SHARE:
        return sizeof(struct record_paging_share);
    case RECORD_GPU_IDENTITY:
        return sizeof(struct record_gpu_identity);
    case RECORD_GPU_PROPERTIES:
        return sizeof(struct record_gpu_properties);
    case RECORD_KERNEL_SHAPE:
        return sizeof(struct record_kernel_shape);
    case RECORD_GPU_TIMES:
        return offsetof(struct record_gpu_times, times.compute_busy_ns);
    case RECORD_GPU_IDLE:
        return sizeof(struct record_gpu_idle);
    case RECORD_GPU_LOSSES:
        return sizeof(struct record_gpu_losses);
    case RECORD_CALL_PARTS:
        return sizeof(struct record_call_parts);
    case RECORD_KERNEL_PAGING:
        return sizeof(struct record_kernel_paging);
    case RECORD_GPU_METRIC_SET:
        return sizeof(struct record_gpu_metric_set);
    case RECORD_GPU_METRIC:
        return sizeof(struct record_gpu_metric);
    case RECORD_GPU_MEASUREMENT:
        return sizeof(struct record_gpu_measurement);
    case RECORD_PRESENT_TABLE:
        return sizeof(struct record_present_table);
    case RECORD_DIRECTIVE:
        return sizeof(struct record_directive);
    case RECORD_VARIABLE:
        return sizeof(struct record_variable);
    case RECORD_MAPPING:
        return sizeof(struct record_mapping);
    case RECORD_MAPPING_SUM:
        return sizeof(struct record_mapping_sum);
    case RECORD_OVERLAP:
        return sizeof(struct record_overlap);
    default:
        return sizeof(struct record_head);
    }
}

bool recording_read_tail(const struct recording *recording, const struct record_head *head,
                         const uint64_t *events, void *tail, size_t tail_bytes)
{
    const uint64_t *start = events + recording->header->event_slots;
    size_t bytes = head->bytes - (size_t)((const char *)start - (const char *)head);

    memset(tail, 0, tail_bytes);
    memcpy(tail, start, bytes < tail_bytes ? bytes : tail_bytes);
    return bytes >= tail_bytes;
}

struct record_call_tail recording_call_tail(const struct recording *recording,
                                            const struct record_call *call)
{
    struct record_call_tail tail;

    recording_read_tail(recording, &call->head, call->events, &tail, sizeof tail);
    return tail;
}

const struct record_symbolic_frame *recording_symbolic_frame(const struct record_frame *frame)
{
    return frame->head.bytes >= sizeof(struct record_symbolic_frame) ? (const void *)frame : NULL;
}

static bool is_sound_frame(struct checker *checker, const struct record_frame *frame)
{
    const struct record_symbolic_frame *symbolic = recording_symbolic_frame(frame);

    return may_refer_to(checker, frame->parent, RECORD_FRAME) &&
           may_refer_to(checker, frame->module, RECORD_MODULE) &&
           (!symbolic || (refers_to(checker, symbolic->source, RECORD_TEXT) &&
                          refers_to(checker, symbolic->function, RECORD_TEXT) &&
                          may_refer_to(checker, symbolic->file, RECORD_TEXT)));
}

static bool is_sound_call(struct checker *checker, const struct record_call *call)
{
    struct record_call_tail tail = recording_call_tail(checker->recording, call);

    return may_refer_to(checker, tail.thread, RECORD_THREAD) &&
           may_refer_to(checker, tail.runtime, RECORD_TEXT) &&
           may_refer_to(checker, call->frame, RECORD_FRAME) &&
           may_refer_to(checker, call->region, RECORD_CALL) &&
           refers_to(checker, call->name, RECORD_TEXT) &&
           may_refer_to(checker, call->source_file, RECORD_TEXT);
}

static bool is_sound_metric_set(struct checker *checker, const struct record_gpu_metric_set *set)
{
    bool sound = may_refer_to(checker, set->chip, RECORD_TEXT) &&
                 set->input_count <= (set->head.bytes - sizeof *set) / sizeof set->inputs[0];

    for (uint32_t i = 0; sound && i < set->input_count; i++) {
        sound = refers_to(checker, set->inputs[i], RECORD_TEXT);
    }
    return sound;
}

static bool is_sound_metric(struct checker *checker, const struct record_gpu_metric *metric)
{
    return refers_to(checker, metric->set, RECORD_GPU_METRIC_SET) &&
           refers_to(checker, metric->name, RECORD_TEXT) &&
           may_refer_to(checker, metric->formula, RECORD_TEXT) &&
           may_refer_to(checker, metric->unit, RECORD_TEXT);
}

static bool is_sound_measurement(struct checker *checker,
                                 const struct record_gpu_measurement *measurement)
{
    size_t room = (measurement->head.bytes - sizeof *measurement) / sizeof measurement->inputs[0];

    if (!refers_to(checker, measurement->set, RECORD_GPU_METRIC_SET)) {
        return false;
    }
    const struct record_gpu_metric_set *set =
        recording_record(checker->recording, measurement->set);
    return set->input_count <= room && may_refer_to(checker, measurement->call, RECORD_CALL) &&
           may_refer_to(checker, measurement->kernel, RECORD_TEXT);
}

static bool is_sound_idle_time(struct checker *checker, const struct record_gpu_idle *idle)
{
    return idle->place <= IDLE_SAMPLED && may_refer_to(checker, idle->call, RECORD_CALL) &&
           may_refer_to(checker, idle->wait, RECORD_CALL) &&
           (idle->place < IDLE_BLOCKED || refers_to(checker, idle->subject, RECORD_BLOCKING) ||
            refers_to(checker, idle->subject, RECORD_SAMPLE));
}

static bool is_sound_range(struct checker *checker, const struct mapped_range *range)
{
    return may_refer_to(checker, range->call, RECORD_CALL) &&
           may_refer_to(checker, range->variable, RECORD_VARIABLE);
}

/* A type that is not known is sound. */
static bool is_sound_openacc_record(struct checker *checker, const struct record_head *head)
{
    const struct record_directive *directive = (const void *)head;
    const struct record_variable *variable = (const void *)head;
    const struct record_mapping *mapping = (const void *)head;
    const struct record_mapping_sum *sum = (const void *)head;
    const struct record_overlap *overlap = (const void *)head;

    switch (head->type) {
    case RECORD_DIRECTIVE:
        return refers_to(checker, directive->call, RECORD_CALL);
    case RECORD_VARIABLE:
        return refers_to(checker, variable->source,
                         variable->place == VARIABLE_NAMED ? RECORD_TEXT : RECORD_FRAME);
    case RECORD_MAPPING:
        return is_sound_range(checker, &mapping->range);
    case RECORD_MAPPING_SUM:
        return is_sound_range(checker, &sum->range);
    case RECORD_OVERLAP:
        return is_sound_range(checker, &overlap->wanted) &&
               is_sound_range(checker, &overlap->older);
    default:
        return true;
    }
}

static bool is_sound_gpu_record(struct checker *checker, const struct record_head *head)
{
    const struct record_gpu_work *work = (const void *)head;
    const struct record_kernel_shape *shape = (const void *)head;
    const struct record_allocation *allocation = (const void *)head;
    const struct record_lifetime *lifetime = (const void *)head;
    const struct record_paging *paging = (const void *)head;
    const struct record_kernel_paging *kernel_paging = (const void *)head;
    const struct record_paging_share *share = (const void *)head;
    const struct record_gpu_identity *identity = (const void *)head;
    const struct record_call_parts *parts = (const void *)head;

    switch (head->type) {
    case RECORD_GPU_WORK:
        return may_refer_to(checker, work->call, RECORD_CALL) &&
               may_refer_to(checker, work->name, RECORD_TEXT) &&
               (head->bytes < sizeof *work ||
                may_refer_to(checker, work->captured_by, RECORD_CALL));
    case RECORD_KERNEL_SHAPE:
        return refers_to(checker, shape->work, RECORD_GPU_WORK);
    case RECORD_ALLOCATION:
        return may_refer_to(checker, allocation->call, RECORD_CALL) &&
               may_refer_to(checker, allocation->name, RECORD_TEXT);
    case RECORD_LIFETIME:
        return refers_to(checker, lifetime->allocation, RECORD_ALLOCATION);
    case RECORD_PAGING:
        return may_refer_to(checker, paging->allocation, RECORD_ALLOCATION) &&
               may_refer_to(checker, paging->frame, RECORD_FRAME);
    case RECORD_KERNEL_PAGING:
        return refers_to(checker, kernel_paging->paging, RECORD_PAGING) &&
               refers_to(checker, kernel_paging->work, RECORD_GPU_WORK);
    case RECORD_PAGING_SHARE:
        return refers_to(checker, share->paging, RECORD_PAGING) &&
               refers_to(checker, share->allocation, RECORD_ALLOCATION);
    case RECORD_GPU_IDENTITY:
        return may_refer_to(checker, identity->uuid, RECORD_TEXT) &&
               may_refer_to(checker, identity->bus_id, RECORD_TEXT);
    case RECORD_CALL_PARTS:
        return refers_to(checker, parts->call, RECORD_CALL);
    case RECORD_GPU_IDLE:
        return is_sound_idle_time(checker, (const void *)head);
    case RECORD_GPU_METRIC_SET:
        return is_sound_metric_set(checker, (const void *)head);
    case RECORD_GPU_METRIC:
        return is_sound_metric(checker, (const void *)head);
    case RECORD_GPU_MEASUREMENT:
        return is_sound_measurement(checker, (const void *)head);
    default:
        return is_sound_openacc_record(checker, head);
    }
}

static bool is_sound(struct checker *checker, const struct record_head *head)
{
    const struct record_event *event = (const void *)head;
    const struct record_process_event *process_event = (const void *)head;
    const struct record_module *module = (const void *)head;
    const struct record_module_piece *piece = (const void *)head;
    const struct record_sample *sample = (const void *)head;
    const struct record_blocking *blocking = (const void *)head;

    switch (head->type) {
    case RECORD_TEXT:
        return ((const char *)head)[head->bytes - 1] == '\0';
    case RECORD_EVENT:
        return refers_to(checker, event->name, RECORD_TEXT) &&
               may_refer_to(checker, event->source, RECORD_TEXT) &&
               event->slot < (int32_t)checker->recording->header->event_slots;
    case RECORD_PROCESS_EVENT:
        return refers_to(checker, process_event->event, RECORD_EVENT);
    case RECORD_MODULE:
        return refers_to(checker, module->path, RECORD_TEXT) &&
               module->build_id_bytes <= sizeof module->build_id;
    case RECORD_MODULE_PIECE:
        return refers_to(checker, piece->module, RECORD_MODULE) &&
               piece->bytes <= head->bytes - sizeof *piece;
    case RECORD_FRAME:
        return is_sound_frame(checker, (const void *)head);
    case RECORD_CALL:
        return is_sound_call(checker, (const void *)head);
    case RECORD_SAMPLE:
        return may_refer_to(checker, sample->frame, RECORD_FRAME) &&
               may_refer_to(checker, sample->thread, RECORD_THREAD);
    case RECORD_BLOCKING:
        return refers_to(checker, blocking->frame, RECORD_FRAME) &&
               refers_to(checker, blocking->thread, RECORD_THREAD) &&
               refers_to(checker, blocking->name, RECORD_TEXT);
    default:
        return is_sound_gpu_record(checker, head);
    }
}

/* Sums over the part of the run before CUPTI went would pass for the whole. */
static bool is_withdrawn(const struct recording_header *header, const struct record_head *head)
{
    const struct record_call *call = (const void *)head;
    bool lost_cupti = header->flags & RECORDING_CUPTI_LOST;

    switch (head->type) {
    case RECORD_CALL:
        return lost_cupti && call->route != ROUTE_DIRECT;
    case RECORD_GPU_WORK:
    case RECORD_KERNEL_SHAPE:
    case RECORD_GPU_TIMES:
    case RECORD_GPU_IDLE:
    case RECORD_GPU_MEASUREMENT:
    case RECORD_PAGING:
        return lost_cupti;
    case RECORD_ALLOCATION:
        return header->flags & RECORDING_ALLOCATIONS_LOST;
    default:
        return false;
    }
}

/* Returns where the sound records end. */
static size_t check_records(struct checker *checker, char *bytes)
{
    const struct recording_header *header = checker->recording->header;
    size_t length = checker->recording->length;

    for (checker->position = header->header_bytes; checker->position < length;) {
        struct record_head *head = (struct record_head *)(bytes + checker->position);
        if (head->bytes % ALIGNMENT != 0 || head->bytes > length - checker->position ||
            head->bytes < least_bytes(head->type, header->event_slots * sizeof(uint64_t))) {
            break;
        }
        checker->refers_to_pending = false;
        if (!is_sound(checker, head)) {
            if (!checker->refers_to_pending) {
                break;
            }
            /* The other is withdrawn, or the file was read between the writing of the two. */
            head->type = RECORD_UNUSED;
        } else if (is_withdrawn(header, head)) {
            head->type = RECORD_UNUSED;
        }
        bool is_known = head->type != RECORD_UNUSED && head->type < PENDING;
        checker->types[checker->position / ALIGNMENT] = is_known ? (uint8_t)head->type : PENDING;
        checker->position += head->bytes;
    }
    return checker->position;
}

static bool is_sound_header(const struct recording_header *header)
{
    return header->version > 0 && header->header_bytes >= sizeof *header &&
           header->header_bytes % ALIGNMENT == 0 && header->used_bytes % ALIGNMENT == 0 &&
           header->used_bytes >= header->header_bytes && header->used_bytes <= UINT32_MAX &&
           header->file_bytes % ALIGNMENT == 0 && header->event_slots <= RECORDING_MAX_EVENTS &&
           header->ns_per_tick >= 0 && header->ns_per_tick <= MAX_NS_PER_TICK;
}

bool recording_open(struct recording *recording, struct file_content content, const char *name)
{
    const struct recording_header *header = (const void *)content.bytes;

    if (!recording_is_one(content)) {
        return complain("%s: not a profshim recording", name);
    }
    if (content.length < sizeof *header) {
        return complain("%s: truncated recording: its header is cut off; copy it again", name);
    }
    if (header->version > RECORDING_VERSION) {
        return complain("%s: recording format %u is newer than this profshim, which reads up to "
                        "%d; upgrade profshim",
                        name, header->version, RECORDING_VERSION);
    }
    if (!is_sound_header(header)) {
        return complain("%s: damaged recording: its header makes no sense", name);
    }
    bool outgrew_disk = content.length < header->used_bytes &&
                        content.length >= header->file_bytes &&
                        header->file_bytes >= header->header_bytes;
    *recording = (struct recording){header, outgrew_disk ? header->file_bytes : header->used_bytes};
    if (content.length < recording->length) {
        return complain("%s: truncated recording: %zu of its %zu bytes are here; copy it again",
                        name, content.length, recording->length);
    }

    struct checker checker = {recording, memory_allocate(recording->length / ALIGNMENT, 1), 0,
                              false};
    size_t end = check_records(&checker, content.bytes);
    free(checker.types);
    if (end < recording->length && !outgrew_disk) {
        return complain("%s: damaged recording: the record at byte %zu makes no sense", name, end);
    }
    recording->length = end;
    return true;
}

record_ref recording_next(const struct recording *recording, enum record_type type,
                          record_ref previous)
{
    const struct record_head *head = recording_record(recording, previous);
    size_t position = previous ? previous + head->bytes : recording->header->header_bytes;

    for (; position < recording->length; position += head->bytes) {
        head = recording_record(recording, (record_ref)position);
        if (head->type == type) {
            return (record_ref)position;
        }
    }
    return 0;
}

const char *recording_text(const struct recording *recording, record_ref ref)
{
    return ref ? ((const struct record_text *)recording_record(recording, ref))->text : NULL;
}

const char *recording_property(const struct recording *recording, enum text_role role)
{
    const char *value = NULL;

    FOR_EACH_RECORD (ref, recording, RECORD_TEXT) {
        const struct record_text *record = recording_record(recording, ref);
        if (record->role == role) {
            value = record->text;
        }
    }
    return value && value[0] != '\0' ? value : NULL;
}
