/* NVTX's ranges, as regions. Each module that uses NVTX asks us to fill in its function table. */
#include "preload/output/reporter.h"
#include "preload/recorder/regions.h"
#include "preload/runtimes/nvtx/payloads.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"
#include "preload/support/libc.h"

#define CALLER __builtin_return_address(0)
#define COUNT(array) ((unsigned)(sizeof(array) / sizeof((array)[0])))

static uint64_t token_of(const void *domain)
{
    return domain ? (uintptr_t)domain : REGION_TOKEN_NVTX;
}

static int push(const void *domain, struct nvtx_message message, const void *caller)
{
    struct thread_state *thread = session_thread();
    char buffer[NVTX_NAME_BYTES];

    if (thread) {
        region_begin(thread, nvtx_name_of(message, buffer), token_of(domain), caller);
    }
    return RANGE_DEPTH_UNTRACKED;
}

static uint64_t start(struct nvtx_message message, const void *caller)
{
    struct thread_state *thread = session_thread();
    uint64_t token = thread ? region_unique_token(thread) : 0;
    char buffer[NVTX_NAME_BYTES];

    if (thread) {
        region_begin(thread, nvtx_name_of(message, buffer), token, caller);
    }
    return token;
}

static void end_region(uint64_t token)
{
    struct thread_state *thread = session_thread();

    if (thread) {
        region_end(thread, token);
    }
}

static struct nvtx_message narrow(const char *text)
{
    return (struct nvtx_message){.type = RANGE_MESSAGE_NARROW, .text = text};
}

static struct nvtx_message wide(const wchar_t *text)
{
    return (struct nvtx_message){.type = RANGE_MESSAGE_WIDE, .text = text};
}

static struct nvtx_message message_of(const void *domain, const struct range_attributes *attributes)
{
    struct nvtx_message message = narrow(NULL);

    if (attributes && attributes->message_type != 0) {
        message.type = attributes->message_type;
        message.text = attributes->message;
    }
    if (attributes && attributes->payload_type == RANGE_HAS_PAYLOADS &&
        attributes->payload_count > 0) {
        return nvtx_payloads_message(domain, attributes->payloads,
                                     (size_t)attributes->payload_count, message);
    }
    return message;
}

static int push_narrow(const char *text)
{
    return push(NULL, narrow(text), CALLER);
}

static int push_wide(const wchar_t *text)
{
    return push(NULL, wide(text), CALLER);
}

static int push_described(const struct range_attributes *attributes)
{
    return push(NULL, message_of(NULL, attributes), CALLER);
}

static int push_in_domain(const void *domain, const struct range_attributes *attributes)
{
    return push(domain, message_of(domain, attributes), CALLER);
}

static int pop_in_domain(const void *domain)
{
    end_region(token_of(domain));
    return RANGE_DEPTH_UNTRACKED;
}

static int pop(void)
{
    return pop_in_domain(NULL);
}

static uint64_t start_narrow(const char *text)
{
    return start(narrow(text), CALLER);
}

static uint64_t start_wide(const wchar_t *text)
{
    return start(wide(text), CALLER);
}

static uint64_t start_described(const struct range_attributes *attributes)
{
    return start(message_of(NULL, attributes), CALLER);
}

static uint64_t start_in_domain(const void *domain, const struct range_attributes *attributes)
{
    return start(message_of(domain, attributes), CALLER);
}

static void end(uint64_t token)
{
    if (region_token_is_unique(token)) {
        end_region(token);
    }
}

static void end_in_domain(const void *domain, uint64_t token)
{
    (void)domain;
    end(token);
}

static int push_payloads(const void *domain, const struct payload *payloads, size_t count)
{
    return push(domain, nvtx_payloads_message(domain, payloads, count, narrow(NULL)), CALLER);
}

static uint64_t start_payloads(const void *domain, const struct payload *payloads, size_t count)
{
    return start(nvtx_payloads_message(domain, payloads, count, narrow(NULL)), CALLER);
}

static const void *create_narrow_domain(const char *text)
{
    return nvtx_name_handle(narrow(text));
}

static const void *create_wide_domain(const wchar_t *text)
{
    return nvtx_name_handle(wide(text));
}

static const void *register_narrow(const void *domain, const char *text)
{
    (void)domain;
    return nvtx_name_handle(narrow(text));
}

static const void *register_wide(const void *domain, const wchar_t *text)
{
    (void)domain;
    return nvtx_name_handle(wide(text));
}

static const range_function core_functions[] = {
    [RANGE_START_EX] = (range_function)start_described,
    [RANGE_START_A] = (range_function)start_narrow,
    [RANGE_START_W] = (range_function)start_wide,
    [RANGE_END] = (range_function)end,
    [RANGE_PUSH_EX] = (range_function)push_described,
    [RANGE_PUSH_A] = (range_function)push_narrow,
    [RANGE_PUSH_W] = (range_function)push_wide,
    [RANGE_POP] = (range_function)pop,
};

static const range_function domain_functions[] = {
    [RANGE_DOMAIN_START] = (range_function)start_in_domain,
    [RANGE_DOMAIN_END] = (range_function)end_in_domain,
    [RANGE_DOMAIN_PUSH] = (range_function)push_in_domain,
    [RANGE_DOMAIN_POP] = (range_function)pop_in_domain,
    [RANGE_REGISTER_STRING_A] = (range_function)register_narrow,
    [RANGE_REGISTER_STRING_W] = (range_function)register_wide,
    [RANGE_DOMAIN_CREATE_A] = (range_function)create_narrow_domain,
    [RANGE_DOMAIN_CREATE_W] = (range_function)create_wide_domain,
};

/* A range keeps the name that it began with, so the payloads at its end are not read. */
static const range_function payload_functions[] = {
    [PAYLOAD_REGISTER_SCHEMA] = (range_function)nvtx_payloads_register,
    [PAYLOAD_PUSH] = (range_function)push_payloads,
    [PAYLOAD_POP] = (range_function)pop_in_domain,
    [PAYLOAD_START] = (range_function)start_payloads,
    [PAYLOAD_END] = (range_function)end_in_domain,
};

static void fill(const struct range_callbacks *callbacks, int module, const range_function *ours,
                 unsigned our_count)
{
    range_function **table = NULL;
    unsigned count = 0;

    if (!callbacks->get_functions(module, &table, &count)) {
        return;
    }
    for (unsigned i = 0; i < count && i < our_count; i++) {
        if (ours[i] && table[i]) {
            *table[i] = ours[i];
        }
    }
}

static void offer(void)
{
    libc()->setenv("NVTX_INJECTION64_PATH", reporter_library_path(), false);
}

static DEFINE_RUNTIME(nvtx_runtime, .name = "nvtx", .variable = "NVTX_INJECTION64_PATH",
                      .start = offer);

EXPORTED int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id));

int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id))
{
    const struct range_callbacks *callbacks = get_table(RANGE_CALLBACKS_TABLE);

    if (!callbacks || !session_start_runtime(&nvtx_runtime)) {
        return 0;
    }
    fill(callbacks, RANGE_MODULE_CORE, core_functions, COUNT(core_functions));
    fill(callbacks, RANGE_MODULE_DOMAINS, domain_functions, COUNT(domain_functions));
    return 1;
}

EXPORTED int InitializeInjectionNvtxExtension(const struct extension *extension);

/* NVTX turns the functions that we leave unset, and so all other extensions, into no-ops. */
int InitializeInjectionNvtxExtension(const struct extension *extension)
{
    if (!session_start_runtime(&nvtx_runtime)) {
        return 0;
    }
    if (extension->id != PAYLOAD_EXTENSION || extension->table_count == 0) {
        return 1;
    }
    if (extension->version < PAYLOAD_OLDEST_VERSION ||
        extension->version > PAYLOAD_NEWEST_VERSION) {
        NOTE_ONCE("NVTX's payload functions have the unknown version %#x and are ignored, so a "
                  "range that ends with one stays open; NVTX_INJECTION64_PATH=none drops NVTX",
                  extension->version);
        return 1;
    }
    for (unsigned i = 0; i < extension->tables->count && i < COUNT(payload_functions); i++) {
        if (payload_functions[i]) {
            extension->tables->functions[i] = payload_functions[i];
        }
    }
    return 1;
}
