#include "preload/unwind/module_file.h"

#include "preload/support/segments.h"
#include "preload/support/system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux 5.13 is the first to allow it for a file's pages. Older headers lack it. */
#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

static enum module_file_state state_of(const struct module *module, struct file_identity now)
{
    const struct file_identity *then = &module->identity;

    if (then->inode == 0 || now.inode != then->inode) {
        return FILE_GONE;
    }
    return now.bytes == then->bytes && now.modified_ns == then->modified_ns ? FILE_IN_PLACE
                                                                            : FILE_OVERWRITTEN;
}

enum module_file_state module_file_state(const struct module *module)
{
    struct stat status;

    return stat(module->path, &status) == 0 ? state_of(module, file_identity_of(&status))
                                            : FILE_GONE;
}

static bool open_file(const char *path, struct module_file *file, struct file_identity *identity)
{
    struct stat status = {0};

    /* The path may have become a FIFO's. */
    *file = (struct module_file){.descriptor = system_open(path, O_RDONLY | O_NONBLOCK)};
    bool is_open = fstat(file->descriptor, &status) == 0;
    *identity = file_identity_of(&status);
    file->bytes = identity->bytes;
    return is_open;
}

bool module_file_open_in_place(const struct module *module, struct module_file *file)
{
    struct file_identity identity;

    if (open_file(module->path, file, &identity) && state_of(module, identity) == FILE_IN_PLACE) {
        return true;
    }
    module_file_close(file);
    return false;
}

static bool open_program(const struct module *module, struct module_file *file)
{
    struct file_identity identity;

    /* It is the loader's file if that was run as a command. */
    if (open_file("/proc/self/exe", file, &identity) && identity.inode == module->inode) {
        return true;
    }
    module_file_close(file);
    return false;
}

/* A second mapping of the file's first page, or NULL. */
static char *map_first_page_again(const struct module *module, size_t page_bytes)
{
    char *original = (char *)module->start;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)module->start;
    const Elf64_Phdr *segment =
        segments_find((const Elf64_Phdr *)(module->start + header->e_phoff), header->e_phnum,
                      PT_LOAD, module->start - module->bias);

    if (!segment || (segment->p_flags & PF_W)) {
        return NULL;
    }
    /* The page moves, and the original is read from the file again when it is next touched. */
    char *second =
        mremap(original, page_bytes, page_bytes, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);
    if (second == MAP_FAILED) {
        return NULL;
    }
    /* So a page that has been patched in memory must go back. */
    if (memcmp(second, original, page_bytes) != 0) {
        mremap(second, page_bytes, page_bytes, MREMAP_MAYMOVE | MREMAP_DONTUNMAP | MREMAP_FIXED,
               original);
    }
    return second;
}

/*
 * Only root may open a deleted library through /proc. But a mapping of one page can be made to
 * grow over the whole file, and then its pages are readable up to the file's end.
 */
static bool open_view(const struct module *module, struct module_file *file)
{
    size_t page_bytes = (size_t)getpagesize();

    *file = (struct module_file){.descriptor = -1, .view_bytes = page_bytes};
    file->view = map_first_page_again(module, page_bytes);
    while (file->view &&
           system_is_readable((uintptr_t)file->view + file->view_bytes - page_bytes)) {
        char *longer = mremap(file->view, file->view_bytes, 2 * file->view_bytes, MREMAP_MAYMOVE);
        if (longer == MAP_FAILED) {
            module_file_close(file);
            return false;
        }
        file->view = longer;
        file->view_bytes *= 2;
    }
    for (size_t step = file->view_bytes / 2; file->view && step >= page_bytes; step /= 2) {
        if (system_is_readable((uintptr_t)file->view + file->bytes + step - page_bytes)) {
            file->bytes += step;
        }
    }
    return file->view != NULL;
}

bool module_file_open_gone(const struct module *module, struct module_file *file)
{
    return (module->is_program && open_program(module, file)) || open_view(module, file);
}

bool module_file_read(const struct module_file *file, uint64_t offset, void *buffer, size_t bytes)
{
    if (offset > file->bytes || bytes > file->bytes - offset) {
        return false;
    }
    if (file->view) {
        memcpy(buffer, file->view + offset, bytes);
        return true;
    }
    return system_read_at(file->descriptor, buffer, bytes, (off_t)offset) == (ssize_t)bytes;
}

void module_file_close(const struct module_file *file)
{
    system_free(file->view, file->view_bytes);
    if (file->descriptor >= 0) {
        system_close(file->descriptor);
    }
}
