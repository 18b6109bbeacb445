#include "neighbours.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_SETTING "STANDIN_SHARED_FOLDER"

void neighbours_tell(int device, size_t allocated_bytes)
{
    const char *folder = getenv(FOLDER_SETTING);
    if (folder == NULL) {
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d.%d", folder, getpid(), device);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || ftruncate(file, (off_t)allocated_bytes) != 0) {
        perror(path);
        abort();
    }
    close(file);
}

size_t neighbours_bytes(int device)
{
    const char *path = getenv(FOLDER_SETTING);
    DIR *folder = path == NULL ? NULL : opendir(path);
    if (folder == NULL) {
        return 0;
    }
    size_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        char *rest = NULL;
        pid_t owner = (pid_t)strtol(entry->d_name, &rest, 10);
        struct stat file;
        if (owner > 0 && owner != getpid() && rest[0] == '.' && rest[1] == '0' + device &&
            kill(owner, 0) == 0 && fstatat(dirfd(folder), entry->d_name, &file, 0) == 0) {
            bytes += (size_t)file.st_size;
        }
    }
    closedir(folder);
    return bytes;
}
