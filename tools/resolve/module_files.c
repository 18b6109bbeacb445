#include "tools/resolve/module_files.h"

#include "tools/support/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NS_PER_S = 1000 * 1000 * 1000
};

/* Without a build id, the file's size and time tell one build from another. */
static bool is_known_by_time(const struct record_module *module)
{
    return module->build_id_bytes == 0 && module->head.bytes >= sizeof *module;
}

bool modules_are_one_build(const struct recording *recording, const struct record_module *one,
                           const struct record_module *other)
{
    if (one != other && is_known_by_time(one) && is_known_by_time(other) &&
        (one->file_bytes == 0 || one->file_bytes != other->file_bytes ||
         one->file_changed_ns != other->file_changed_ns)) {
        return false;
    }
    return memcmp(one->build_id, other->build_id, sizeof one->build_id) == 0 &&
           text_equals(recording_text(recording, one->path),
                       recording_text(recording, other->path));
}

static int open_in_place(const struct record_module *module, const char *path)
{
    struct stat file;

    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return -1;
    }
    uint64_t modified_ns =
        (uint64_t)file.st_mtim.tv_sec * NS_PER_S + (uint64_t)file.st_mtim.tv_nsec;
    if (is_known_by_time(module) &&
        ((uint64_t)file.st_size != module->file_bytes || modified_ns != module->file_modified_ns)) {
        return -1;
    }
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* libdw reads only files. Returns -1 if the recording has no piece of the module. */
static int assemble_copy(const struct recording *recording, const struct record_module *module,
                         bool *is_partial)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    uint64_t end = 0;
    uint64_t whole_end = 0;
    int file = -1;

    /* Writing past it would be fatal, even to a file in memory. */
    getrlimit(RLIMIT_FSIZE, &limit);
    FOR_EACH_RECORD (ref, recording, RECORD_MODULE_PIECE) {
        const struct record_module_piece *piece = recording_record(recording, ref);
        if (!modules_are_one_build(recording, module, recording_record(recording, piece->module)) ||
            piece->offset + piece->bytes > limit.rlim_cur) {
            continue;
        }
        file = file < 0 ? memfd_create("module", MFD_CLOEXEC) : file;
        if (pwrite(file, piece->data, piece->bytes, (off_t)piece->offset) != piece->bytes) {
            close(file);
            return -1;
        }
        end = piece->offset + piece->bytes > end ? piece->offset + piece->bytes : end;
        whole_end = piece->offset == 0 && piece->bytes > whole_end ? piece->bytes : whole_end;
    }
    *is_partial = whole_end < end;
    return file;
}

struct binary *module_open(const struct recording *recording, const struct record_module *module,
                           const char *path, bool wants_debug_info, bool *is_partial)
{
    int copy = assemble_copy(recording, module, is_partial);
    /* Without a build id, a whole copy is surer than a file of the same size and time. */
    bool is_settled = copy >= 0 && !*is_partial && is_known_by_time(module);
    struct binary *binary = binary_open(is_settled ? -1 : open_in_place(module, path), path,
                                        module->build_id, module->build_id_bytes, wants_debug_info);

    if (!binary) {
        return binary_open(copy, path, module->build_id, module->build_id_bytes, wants_debug_info);
    }
    if (copy >= 0) {
        close(copy);
    }
    *is_partial = false;
    return binary;
}
