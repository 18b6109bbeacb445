/* Tells the rows of a file whose head was cut off. */
#include "tools/import/nvprof/table.h"

#include <fnmatch.h>
#include <string.h>

#define SHAPE "Start  Duration  Grid Size  Block Size  Regs*  SSMem*  DSMem*  "
#define PLACE "Device  Context  Stream  "
#define COPY "Size  Throughput  SrcMemType  DstMemType  "
#define PAGES "Unified Memory  Virtual Address  "
#define TIME "*[0-9]*s  "

const char *nvprof_lost_header(const char *line)
{
    static const struct {
        /* For fnmatch. The first that fits, with that many cells, decides. */
        const char *pattern;
        char separator;
        size_t count;
        const char *header;
    } shapes[] = {
        {"*[0-9]%  " TIME "*s  *s  *s  *", ' ', 7,
         "Type  Time(%)  Time  Calls  Avg  Min  Max  Name"},
        {"*:  *[0-9]%  " TIME "*", ' ', 8, "Type  Time(%)  Time  Calls  Avg  Min  Max  Name"},
        {"*[0-9]  *[B-]  *[B-]  *[B-]  *[B-]  *[s-]  [DGHMPR]*", ' ', 7,
         "Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name"},
        {TIME "*[s-]  *  *[[]Unified Memory *", ' ', 13, SHAPE PLACE PAGES "Name"},
        {TIME "*s  *(*)  *(*)  *  -  *  -  *[^ -]*  *[0-9]  *[0-9]  *", ' ', 13,
         SHAPE "Size  Throughput  " PLACE "Name"},
        {TIME "*s  *(*)  *(*)  *", ' ', 13, SHAPE PLACE PAGES "Name"},
        {TIME "*B/s  *[[]CUDA *", ' ', 13, SHAPE "Size  Throughput  " PLACE "Name"},
        {TIME "*s  *(*)  *(*)  *", ' ', 11, SHAPE PLACE "Name"},
        {TIME "*[s-]  *]", ' ', 15, SHAPE COPY PLACE "Name"},
        {TIME "*[s-]  *]", ' ', 17, SHAPE COPY PLACE PAGES "Name"},
        {"\"* ([0-9]*)\",\"*\",[0-9]*,\"*\",\"[A-Z]*\",*", ',', 8,
         "Device,Kernel,Invocations,Metric Name,Metric Description,Min,Max,Avg"},
        {"\"* ([0-9]*)\",\"*\",[0-9]*,\"*\",[0-9]*", ',', 8,
         "Device,Kernel,Invocations,Event Name,Min,Max,Avg,Total"},
        {"\"* ([0-9]*)\",*B,*,\"[DGHMPR]*\"", ',', 8,
         "Device,Count,Avg Size,Min Size,Max Size,Total Size,Total Time,Name"},
    };
    bool may_be_row = strstr(line, "s  ") || strstr(line, "B  ") || strstr(line, ")\",");

    for (size_t i = 0; may_be_row && i < COUNT_OF(shapes); i++) {
        if (nvprof_count_cells(line, shapes[i].separator) == shapes[i].count &&
            fnmatch(shapes[i].pattern, line, 0) == 0) {
            return shapes[i].header;
        }
    }
    return NULL;
}
