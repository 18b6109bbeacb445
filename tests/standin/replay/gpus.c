#include "play.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct gpu_attribute gpu_attributes[GPU_ATTRIBUTE_COUNT] = {
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 1, "computeMajor"},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 1, "computeMinor"},
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1, "smCount"},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 32, "maxWarpsPerSm"},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 1, "maxBlocksPerSm"},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 1, "maxRegistersPerSm"},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 1, "maxShmemPerSm"},
};

/* Takes nvidia-smi's form too, which has a prefix. */
static bool parse_uuid(const char *text, CUuuid *uuid)
{
    text += strncmp(text, "GPU-", strlen("GPU-")) == 0 ? strlen("GPU-") : 0;
    for (size_t i = 0; i < sizeof uuid->bytes; i++, text += 2) {
        text += *text == '-';
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1])) {
            return false;
        }
        uuid->bytes[i] = (char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return true;
}

static void describe(const struct real_gpu *gpu)
{
    char name[256];
    CUuuid uuid;
    bool has_uuid = gpu->uuid != NULL && parse_uuid(gpu->uuid, &uuid);
    snprintf(name, sizeof name, "stand-in replay of %s",
             gpu->name == NULL ? "an unnamed GPU" : gpu->name);
    standin_describe_device(gpu->number, name, gpu->bus_id, has_uuid ? &uuid : NULL);
    for (size_t i = 0; i < GPU_ATTRIBUTE_COUNT; i++) {
        standin_set_attribute(gpu_attributes[i].attribute, gpu->attributes[i]);
    }
}

void play_set_up_gpus(const struct real_process *process)
{
    char list[2 * MAX_DEVICES + 1] = "";
    char count[8];
    for (int ordinal = 0; ordinal < process->gpu_count; ordinal++) {
        describe(&process->gpus[ordinal]);
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%d", ordinal == 0 ? "" : ",",
                 process->gpus[ordinal].number);
    }
    snprintf(count, sizeof count, "%d", MAX_DEVICES);
    setenv("STANDIN_DEVICES", count, true);
    setenv("CUDA_VISIBLE_DEVICES", list, true);
}
