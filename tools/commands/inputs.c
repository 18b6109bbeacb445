#include "tools/commands/inputs.h"

#include "tools/commands/commands.h"
#include "tools/import/foreign.h"
#include "tools/import/formats.h"
#include "tools/launch/strays.h"
#include "tools/profile/json_reader.h"
#include "tools/profile/spill.h"
#include "tools/profile/trace_reader.h"
#include "tools/resolve/resolve.h"
#include "tools/support/files.h"
#include "tools/support/plain_file.h"
#include "tools/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    START_BYTES = 4096,
    /* Inputs of no more than this together are not worth a temporary file. */
    SPILL_THRESHOLD_BYTES = 2 << 20,
};

struct loader {
    struct profile *profile;
    struct input_options options;
    off_t loaded_bytes;
};

/* Also true of one that is damaged, so that its own reader says how. */
static bool is_ours(int descriptor)
{
    char start[START_BYTES + 1] = "";
    ssize_t length = pread(descriptor, start, START_BYTES, 0);
    const char *first = start + strspn(start, BYTE_ORDER_MARK " \t\r\n");
    bool is_perfs_json = text_contains(start, "\"counter-value\"");

    return length <= 0 || recording_is_one((struct file_content){start, (size_t)length}) ||
           (*first == '{' && !is_perfs_json &&
            (text_contains(start, "\"format\"") || !strchr(first, '\n')) &&
            !foreign_format_of_start(descriptor));
}

/* A process that is killed just after saving its profile leaves the recording as well. */
static bool has_profile_of(const struct profile *profile, const struct recording *recording)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->pid == recording->header->pid &&
            (uint64_t)process->start_unix_ns == recording->header->start_unix_ns &&
            text_ends_with(process->input, ".json") &&
            text_equals(process->host, recording_property(recording, TEXT_HOST))) {
            return true;
        }
    }
    return false;
}

static bool load_recording(struct profile *profile, const char *path, int descriptor)
{
    struct file_content content;
    struct recording recording;
    bool loaded = file_read_descriptor(descriptor, path, &content) &&
                  recording_open(&recording, content, path);

    if (loaded && !has_profile_of(profile, &recording)) {
        resolve_stored_recording(profile, &recording);
    }
    free(content.bytes);
    return loaded;
}

static bool load_ours(struct profile *profile, const char *path, int descriptor)
{
    char start[RECORDING_MAGIC_BYTES];

    if (pread(descriptor, start, sizeof start, 0) == sizeof start &&
        recording_is_one((struct file_content){start, sizeof start})) {
        return load_recording(profile, path, descriptor);
    }
    lseek(descriptor, 0, SEEK_SET);
    FILE *stream = fdopen(dup(descriptor), "rb");
    if (!stream) {
        return complain("cannot read %s: %s", path, strerror(errno));
    }
    bool loaded = profile_read_json(profile, stream, path);
    fclose(stream);
    return loaded;
}

/* Returns false, for the caller to pass on. */
static bool leave_out(struct profile *profile, const char *path)
{
    *LIST_PUSH(profile->unread_inputs) = path;
    return false;
}

static bool load_file(struct loader *loader, const char *path)
{
    struct profile *profile = loader->profile;
    size_t first_new = profile->processes.count;
    size_t pool_blocks = profile->pool.blocks.count;
    int descriptor = plain_file_open(path);

    if (descriptor < 0) {
        return leave_out(profile, path);
    }
    bool loaded = is_ours(descriptor)
                      ? load_ours(profile, path, descriptor)
                      : import_file(profile, path, descriptor, loader->options.import);
    for (size_t i = first_new; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        process->input = path;
        /* Other tools and older versions kept secrets, and perf's only name is the command. */
        process->command = text_without_secrets(&profile->pool, process->command);
        process->program = text_without_secrets(&profile->pool, process->program);
        if (!loader->options.keeps_whole_stacks) {
            own_code_reduce(loader->options.own, process, &profile->pool);
        }
    }
    if (loader->options.may_spill && loader->loaded_bytes > SPILL_THRESHOLD_BYTES &&
        !import_may_combine(profile, first_new)) {
        for (size_t i = first_new; loader->options.filter && i < profile->processes.count; i++) {
            profile_filter_apply(loader->options.filter, &profile->processes.items[i],
                                 &profile->pool);
        }
        spill_put(profile, first_new, pool_blocks);
    }
    loader->loaded_bytes += lseek(descriptor, 0, SEEK_END);
    close(descriptor);
    return loaded || leave_out(profile, path);
}

static int is_input(const struct dirent *entry)
{
    return text_ends_with(entry->d_name, ".json") ||
           text_ends_with(entry->d_name, RECORDING_SUFFIX);
}

static bool load_folder(struct loader *loader, const char *folder)
{
    struct pool *pool = &loader->profile->pool;
    struct dirent **entries = NULL;
    const char **strays = strays_fetch(pool, folder);
    int count = scandir(folder, &entries, is_input, versionsort);
    bool all_loaded = count > 0 || *strays;

    if (count < 0) {
        complain("cannot read %s: %s", folder, strerror(errno));
        return leave_out(loader->profile, folder);
    }
    if (!all_loaded) {
        complain("%s holds no profiles (*.json) or recordings (*.rec)", folder);
        leave_out(loader->profile, folder);
    }
    for (int i = 0; i < count; i++) {
        const char *separator = text_ends_with(folder, "/") ? "" : "/";
        const char *path = pool_format(pool, "%s%s%s", folder, separator, entries[i]->d_name);
        if (file_is_special(path)) {
            complain("%s is not a plain file", path);
            all_loaded = leave_out(loader->profile, path);
        } else {
            all_loaded &= load_file(loader, path);
        }
        free(entries[i]);
    }
    free(entries);
    for (; *strays; strays++) {
        complain("also reading %s", *strays);
        all_loaded &= load_file(loader, *strays);
    }
    return all_loaded;
}

static bool load(struct loader *loader, const char *path)
{
    return file_is_folder(path) ? load_folder(loader, path)
                                : load_file(loader, strays_find(&loader->profile->pool, path));
}

static bool is_same_file(const char *one_path, const char *other_path)
{
    struct stat one;
    struct stat other;

    return one_path && other_path && stat(one_path, &one) == 0 && stat(other_path, &other) == 0 &&
           S_ISREG(one.st_mode) && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Catches a folder's files and the traces, which the arguments do not name. */
static bool was_loaded(const char *path, struct profile *profile)
{
    bool found = false;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        found |= is_same_file(path, process->input) ||
                 is_same_file(path, trace_path(process, &profile->pool));
    }
    return found;
}

static int load_all(struct loader *loader, char **inputs, const char *command, const char *output)
{
    bool overwrites = false;
    bool all_loaded = true;

    if (!*inputs) {
        return usage_error(command, "name a profile, a recording or a folder");
    }
    for (char **input = inputs; *input; input++) {
        overwrites |= is_same_file(output, *input);
    }
    for (char **input = inputs; *input && !overwrites; input++) {
        all_loaded &= load(loader, *input);
    }
    if (overwrites || was_loaded(output, loader->profile)) {
        return usage_error(command, "-o would overwrite the input %s", output);
    }
    import_combine(loader->profile);
    if (loader->options.filter && !profile_filter_finish(loader->options.filter, loader->profile)) {
        profile_free(loader->profile);
        return EXIT_FAILURE;
    }
    return all_loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int inputs_load_as(struct profile *profile, char **inputs, const char *command, const char *output,
                   struct input_options options)
{
    struct own_code by_catalog = {0};

    options.own = options.own ? options.own : &by_catalog;
    int status =
        load_all(&(struct loader){.profile = profile, .options = options}, inputs, command, output);
    own_code_finish(&by_catalog);
    return status;
}

int inputs_load(struct profile *profile, char **inputs, const char *command, const char *output)
{
    return inputs_load_as(profile, inputs, command, output, (struct input_options){0});
}
