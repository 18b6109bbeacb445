#include "tools/profile/schema.h"

#include "tools/profile/profile.h"

#define MEMBER(owner, member, type_)                                                               \
    .name = #member, .type = FIELD_##type_, .offset = offsetof(struct owner, member)
#define REFERENCE(owner, member, list)                                                             \
    MEMBER(owner, member, REFERENCE), .list_offset = offsetof(struct process, list)
#define ITEMS(member, item)                                                                        \
    MEMBER(process, member, LIST), .item_fields = item##_fields,                                   \
                                   .item_bytes = sizeof(struct profile_##item)

static const struct field event_fields[] = {
    {MEMBER(profile_event, name, TEXT), .required = true},
    {MEMBER(profile_event, source, TEXT)},
    {MEMBER(profile_event, role, TEXT)},
    {MEMBER(profile_event, group, NUMBER)},
    {MEMBER(profile_event, is_whole, FLAG)},
    {MEMBER(profile_event, coverage, REAL)},
    {MEMBER(profile_event, fraction, REAL)},
    {MEMBER(profile_event, scope, TEXT)},
    {MEMBER(profile_event, total, NUMBER)},
    {MEMBER(profile_event, is_in_parent, FLAG)},
    {0},
};

const struct field metric_fields[] = {
    {MEMBER(profile_metric, name, TEXT), .required = true},
    {MEMBER(profile_metric, formula, TEXT)},
    {MEMBER(profile_metric, unit, TEXT)},
    {MEMBER(profile_metric, parent, TEXT)},
    {MEMBER(profile_metric, shown, FLAG)},
    {0},
};

static const struct field track_fields[] = {
    {MEMBER(profile_track, scope, TEXT), .required = true},
    {MEMBER(profile_track, event, TEXT), .required = true},
    {MEMBER(profile_track, unit, TEXT)},
    {0},
};

static const struct field point_fields[] = {
    {REFERENCE(profile_point, track, tracks), .required = true},
    {MEMBER(profile_point, time_ns, NUMBER)},
    {MEMBER(profile_point, interval_ns, NUMBER)},
    {MEMBER(profile_point, counted, FLAG)},
    {MEMBER(profile_point, value, REAL)},
    {MEMBER(profile_point, coverage, REAL)},
    {0},
};

static const struct field gpu_fields[] = {
    {MEMBER(profile_gpu, name, TEXT)},
    {MEMBER(profile_gpu, uuid, TEXT)},
    {MEMBER(profile_gpu, bus_id, TEXT)},
    {MEMBER(profile_gpu, compute_major, NUMBER)},
    {MEMBER(profile_gpu, compute_minor, NUMBER)},
    {MEMBER(profile_gpu, multiprocessors, NUMBER)},
    {MEMBER(profile_gpu, sm_threads, NUMBER)},
    {MEMBER(profile_gpu, sm_blocks, NUMBER)},
    {MEMBER(profile_gpu, sm_registers, NUMBER)},
    {MEMBER(profile_gpu, sm_shared_bytes, NUMBER)},
    {MEMBER(profile_gpu, clock_khz, NUMBER)},
    {MEMBER(profile_gpu, memory_clock_khz, NUMBER)},
    {MEMBER(profile_gpu, memory_bus_bits, NUMBER)},
    {MEMBER(profile_gpu, floats_per_double, NUMBER)},
    {MEMBER(profile_gpu, span_ns, NUMBER)},
    {MEMBER(profile_gpu, busy_ns, NUMBER)},
    {MEMBER(profile_gpu, kernel_busy_ns, NUMBER)},
    {MEMBER(profile_gpu, compute_busy_ns, NUMBER)},
    {MEMBER(profile_gpu, startup_ns, NUMBER)},
    {0},
};

static const struct field note_fields[] = {
    {MEMBER(profile_note, text, TEXT), .required = true},
    {0},
};

const struct field thread_fields[] = {
    {MEMBER(profile_thread, tid, NUMBER)},
    {MEMBER(profile_thread, name, TEXT)},
    {MEMBER(profile_thread, threads, NUMBER)},
    {MEMBER(profile_thread, is_main, FLAG)},
    {MEMBER(profile_thread, has_blocking, FLAG)},
    {MEMBER(profile_thread, wall_ns, NUMBER)},
    {MEMBER(profile_thread, cpu_ns, NUMBER)},
    {MEMBER(profile_thread, system_ns, NUMBER)},
    {MEMBER(profile_thread, runnable_ns, NUMBER)},
    {MEMBER(profile_thread, events, EVENTS), .required = true},
    {0},
};

static const struct field source_fields[] = {
    {MEMBER(profile_source, file, TEXT), .required = true},
    {MEMBER(profile_source, path, TEXT)},
    {MEMBER(profile_source, bytes, NUMBER), .required = true},
    {MEMBER(profile_source, crc32, NUMBER), .required = true},
    {MEMBER(profile_source, is_newer, FLAG)},
    {0},
};

static const struct field frame_fields[] = {
    {MEMBER(profile_frame, function, TEXT), .required = true},
    {MEMBER(profile_frame, file, TEXT)},
    {MEMBER(profile_frame, line, NUMBER)},
    {MEMBER(profile_frame, function_line, NUMBER)},
    {MEMBER(profile_frame, module, TEXT)},
    {MEMBER(profile_frame, offset, NUMBER)},
    {MEMBER(profile_frame, inlined, FLAG)},
    {MEMBER(profile_frame, owner, TEXT)},
    {MEMBER(profile_frame, outlined, FLAG)},
    {MEMBER(profile_frame, unnamed, FLAG)},
    {MEMBER(profile_frame, unbounded, FLAG)},
    {0},
};

static const struct field path_fields[] = {
    {REFERENCE(profile_path, parent, paths)},
    {REFERENCE(profile_path, frame, frames), .required = true},
    {0},
};

static const struct field call_fields[] = {
    {REFERENCE(profile_call, path, paths), .required = true},
    {REFERENCE(profile_call, thread, threads)},
    {REFERENCE(profile_call, region, calls)},
    {MEMBER(profile_call, kind, TEXT), .required = true},
    {MEMBER(profile_call, api, TEXT), .required = true},
    {MEMBER(profile_call, role, TEXT)},
    {MEMBER(profile_call, direction, TEXT)},
    {MEMBER(profile_call, via, TEXT)},
    {MEMBER(profile_call, kernel, TEXT)},
    {MEMBER(profile_call, calls, NUMBER), .required = true},
    {MEMBER(profile_call, errors, NUMBER)},
    {MEMBER(profile_call, unfinished, NUMBER)},
    {MEMBER(profile_call, bytes, NUMBER)},
    {MEMBER(profile_call, h2d_bytes, NUMBER)},
    {MEMBER(profile_call, d2h_bytes, NUMBER)},
    {MEMBER(profile_call, total_ns, NUMBER)},
    {MEMBER(profile_call, nested_ns, NUMBER)},
    {MEMBER(profile_call, startup_ns, NUMBER)},
    {MEMBER(profile_call, queue_wait_ns, NUMBER)},
    {MEMBER(profile_call, calls_in_capture, NUMBER)},
    {MEMBER(profile_call, min_ns, NUMBER)},
    {MEMBER(profile_call, max_ns, NUMBER)},
    {MEMBER(profile_call, sum_squared_ns, REAL)},
    {MEMBER(profile_call, events, EVENTS), .required = true},
    {0},
};

static const struct field function_fields[] = {
    {REFERENCE(profile_function, frame, frames), .required = true},
    {MEMBER(profile_function, calls, NUMBER), .required = true},
    {MEMBER(profile_function, self_ns, NUMBER)},
    {MEMBER(profile_function, total_ns, NUMBER)},
    {MEMBER(profile_function, events, EVENTS), .required = true},
    {0},
};

static const struct field sample_fields[] = {
    {REFERENCE(profile_sample, path, paths), .required = true},
    {REFERENCE(profile_sample, thread, threads)},
    {MEMBER(profile_sample, samples, NUMBER), .required = true},
    {MEMBER(profile_sample, cpu_ns, NUMBER), .required = true},
    {MEMBER(profile_sample, system_ns, NUMBER)},
    {MEMBER(profile_sample, library, TEXT)},
    {MEMBER(profile_sample, callee, TEXT)},
    {MEMBER(profile_sample, events, EVENTS), .required = true},
    {0},
};

static const struct field blocking_fields[] = {
    {REFERENCE(profile_blocking, path, paths), .required = true},
    {REFERENCE(profile_blocking, thread, threads)},
    {MEMBER(profile_blocking, api, TEXT), .required = true},
    {MEMBER(profile_blocking, is_on_file, FLAG)},
    {MEMBER(profile_blocking, library, TEXT)},
    {MEMBER(profile_blocking, callee, TEXT)},
    {MEMBER(profile_blocking, count, NUMBER), .required = true},
    {MEMBER(profile_blocking, ns, NUMBER), .required = true},
    {0},
};

static const struct field loop_fields[] = {
    {REFERENCE(profile_loop, path, paths), .required = true},
    {MEMBER(profile_loop, compiler, TEXT)},
    {MEMBER(profile_loop, cpu_ns, NUMBER), .required = true},
    {MEMBER(profile_loop, busiest_thread_ns, NUMBER), .required = true},
    {MEMBER(profile_loop, cpu_vector_bits, NUMBER)},
    {MEMBER(profile_loop, compiled_vector_bits, NUMBER), .required = true},
    {MEMBER(profile_loop, float_bytes, NUMBER), .required = true},
    {MEMBER(profile_loop, iterations, NUMBER)},
    {MEMBER(profile_loop, instructions, NUMBER), .required = true},
    {MEMBER(profile_loop, scalar_instructions, NUMBER), .required = true},
    {MEMBER(profile_loop, vector_instructions, NUMBER), .required = true},
    {MEMBER(profile_loop, fused_instructions, NUMBER), .required = true},
    {MEMBER(profile_loop, divisions, NUMBER), .required = true},
    {MEMBER(profile_loop, cold_instructions, NUMBER), .required = true},
    {MEMBER(profile_loop, errno_calls, NUMBER), .required = true},
    {MEMBER(profile_loop, calls, NUMBER), .required = true},
    {MEMBER(profile_loop, branches, NUMBER), .required = true},
    {MEMBER(profile_loop, reductions, NUMBER), .required = true},
    {MEMBER(profile_loop, streams, NUMBER), .required = true},
    {MEMBER(profile_loop, stored_streams, NUMBER), .required = true},
    {MEMBER(profile_loop, stream_bytes, NUMBER), .required = true},
    {MEMBER(profile_loop, sparse_streams, NUMBER), .required = true},
    {MEMBER(profile_loop, scattered_accesses, NUMBER), .required = true},
    {MEMBER(profile_loop, has_recurrence, FLAG)},
    {MEMBER(profile_loop, is_counted, FLAG)},
    {MEMBER(profile_loop, is_unoptimised, FLAG)},
    {MEMBER(profile_loop, has_serial_instructions, FLAG)},
    {MEMBER(profile_loop, has_vector_version, FLAG)},
    {0},
};

static const struct field gpu_work_fields[] = {
    {REFERENCE(profile_gpu_work, call, calls)},
    {REFERENCE(profile_gpu_work, captured_by, calls)},
    {MEMBER(profile_gpu_work, kind, TEXT), .required = true},
    {MEMBER(profile_gpu_work, kernel, TEXT)},
    {MEMBER(profile_gpu_work, direction, TEXT)},
    {MEMBER(profile_gpu_work, count, NUMBER)},
    {MEMBER(profile_gpu_work, untimed, NUMBER), .required = true},
    {MEMBER(profile_gpu_work, bytes, NUMBER)},
    {MEMBER(profile_gpu_work, gpu_ns, NUMBER)},
    {MEMBER(profile_gpu_work, device, NUMBER)},
    {MEMBER(profile_gpu_work, source_device, NUMBER)},
    {MEMBER(profile_gpu_work, destination_device, NUMBER)},
    {MEMBER(profile_gpu_work, pageable, FLAG)},
    {MEMBER(profile_gpu_work, min_bytes, NUMBER)},
    {MEMBER(profile_gpu_work, max_bytes, NUMBER)},
    {MEMBER(profile_gpu_work, registers, NUMBER)},
    {MEMBER(profile_gpu_work, busy_ns, NUMBER)},
    {MEMBER(profile_gpu_work, last_end_ns, NUMBER)},
    {MEMBER(profile_gpu_work, first_start_ns, NUMBER)},
    {MEMBER(profile_gpu_work, first_ns, NUMBER)},
    {MEMBER(profile_gpu_work, first_blocks, NUMBER)},
    {MEMBER(profile_gpu_work, first_block_threads, NUMBER)},
    {0},
};

static const struct field gpu_idle_fields[] = {
    {MEMBER(profile_gpu_idle, device, NUMBER), .required = true},
    {REFERENCE(profile_gpu_idle, call, calls)},
    {REFERENCE(profile_gpu_idle, sample, samples)},
    {REFERENCE(profile_gpu_idle, blocking, blocking)},
    {MEMBER(profile_gpu_idle, before_call, FLAG)},
    {REFERENCE(profile_gpu_idle, wait, calls)},
    {MEMBER(profile_gpu_idle, ns, NUMBER), .required = true},
    {0},
};

static const struct field kernel_shape_fields[] = {
    {REFERENCE(profile_kernel_shape, work, gpu_work), .required = true},
    {MEMBER(profile_kernel_shape, block_threads, NUMBER)},
    {MEMBER(profile_kernel_shape, shared_bytes, NUMBER)},
    {MEMBER(profile_kernel_shape, blocks, NUMBER)},
    {MEMBER(profile_kernel_shape, count, NUMBER), .required = true},
    {MEMBER(profile_kernel_shape, gpu_ns, NUMBER)},
    {0},
};

static const struct field allocation_fields[] = {
    {REFERENCE(profile_allocation, path, paths), .required = true},
    {REFERENCE(profile_allocation, call, calls)},
    {MEMBER(profile_allocation, variable, TEXT)},
    {MEMBER(profile_allocation, kind, TEXT), .required = true},
    {MEMBER(profile_allocation, count, NUMBER), .required = true},
    {MEMBER(profile_allocation, bytes, NUMBER)},
    {MEMBER(profile_allocation, peak_bytes, NUMBER)},
    {MEMBER(profile_allocation, live_count, NUMBER), .required = true},
    {MEMBER(profile_allocation, live_bytes, NUMBER)},
    {MEMBER(profile_allocation, freed_count, NUMBER), .required = true},
    {MEMBER(profile_allocation, min_free_ns, NUMBER)},
    {0},
};

static const struct field lifetime_fields[] = {
    {REFERENCE(profile_lifetime, allocation, allocations), .required = true},
    {MEMBER(profile_lifetime, address, NUMBER), .required = true},
    {MEMBER(profile_lifetime, bytes, NUMBER)},
    {MEMBER(profile_lifetime, start_ns, NUMBER), .required = true},
    {MEMBER(profile_lifetime, end_ns, NUMBER)},
    {0},
};

static const struct field paging_fields[] = {
    {REFERENCE(profile_paging, allocation, allocations)},
    {REFERENCE(profile_paging, path, paths)},
    {MEMBER(profile_paging, event, TEXT), .required = true},
    {MEMBER(profile_paging, cause, TEXT)},
    {MEMBER(profile_paging, speculative, FLAG)},
    {MEMBER(profile_paging, repeats, NUMBER)},
    {MEMBER(profile_paging, device, NUMBER)},
    {MEMBER(profile_paging, count, NUMBER), .required = true},
    {MEMBER(profile_paging, untimed, NUMBER), .required = true},
    {MEMBER(profile_paging, value, NUMBER)},
    {MEMBER(profile_paging, min_value, NUMBER)},
    {MEMBER(profile_paging, max_value, NUMBER)},
    {MEMBER(profile_paging, ns, NUMBER), .required = true},
    {MEMBER(profile_paging, elapsed_ns, NUMBER)},
    {0},
};

static const struct field paging_share_fields[] = {
    {REFERENCE(profile_paging_share, paging, paging), .required = true},
    {REFERENCE(profile_paging_share, allocation, allocations), .required = true},
    {MEMBER(profile_paging_share, bytes, NUMBER), .required = true},
    {0},
};

static const struct field kernel_paging_fields[] = {
    {REFERENCE(profile_kernel_paging, paging, paging), .required = true},
    {REFERENCE(profile_kernel_paging, work, gpu_work), .required = true},
    {MEMBER(profile_kernel_paging, first, FLAG)},
    {MEMBER(profile_kernel_paging, count, NUMBER), .required = true},
    {MEMBER(profile_kernel_paging, value, NUMBER)},
    {MEMBER(profile_kernel_paging, ns, NUMBER), .required = true},
    {0},
};

static const struct field gpu_metric_fields[] = {
    {MEMBER(profile_gpu_metric, set, NUMBER), .required = true},
    {MEMBER(profile_gpu_metric, name, TEXT), .required = true},
    {MEMBER(profile_gpu_metric, formula, TEXT)},
    {MEMBER(profile_gpu_metric, unit, TEXT)},
    {MEMBER(profile_gpu_metric, is_total, FLAG)},
    {MEMBER(profile_gpu_metric, is_approximate, FLAG)},
    {0},
};

static const struct field gpu_measurement_fields[] = {
    {MEMBER(profile_gpu_measurement, set, NUMBER), .required = true},
    {REFERENCE(profile_gpu_measurement, call, calls)},
    {MEMBER(profile_gpu_measurement, kernel, TEXT)},
    {MEMBER(profile_gpu_measurement, launches, NUMBER), .required = true},
    {0},
};

static const struct field gpu_input_fields[] = {
    {REFERENCE(profile_gpu_input, measurement, gpu_measurements), .required = true},
    {MEMBER(profile_gpu_input, name, TEXT), .required = true},
    {MEMBER(profile_gpu_input, sum, REAL)},
    {MEMBER(profile_gpu_input, weight, REAL)},
    {0},
};

static const struct field trace_key_fields[] = {
    {MEMBER(profile_trace_key, key, NUMBER), .required = true},
    {REFERENCE(profile_trace_key, call, calls)},
    {REFERENCE(profile_trace_key, work, gpu_work)},
    {REFERENCE(profile_trace_key, paging, paging)},
    {0},
};

static const struct field mapping_fields[] = {
    {MEMBER(profile_mapping, name, TEXT)},
    {REFERENCE(profile_mapping, path, paths)},
    {REFERENCE(profile_mapping, end_path, paths)},
    {MEMBER(profile_mapping, host, NUMBER)},
    {MEMBER(profile_mapping, device, NUMBER)},
    {MEMBER(profile_mapping, gpu, NUMBER)},
    {MEMBER(profile_mapping, bytes, NUMBER), .required = true},
    {MEMBER(profile_mapping, start_ns, NUMBER), .required = true},
    {MEMBER(profile_mapping, end_ns, NUMBER)},
    {MEMBER(profile_mapping, h2d_bytes, NUMBER)},
    {MEMBER(profile_mapping, d2h_bytes, NUMBER)},
    {MEMBER(profile_mapping, on_stack, FLAG)},
    {MEMBER(profile_mapping, modelled, FLAG)},
    {MEMBER(profile_mapping, is_pointer, FLAG)},
    {MEMBER(profile_mapping, in_open_construct, FLAG)},
    {0},
};

static const struct field mapping_sum_fields[] = {
    {MEMBER(profile_mapping_sum, name, TEXT)},
    {REFERENCE(profile_mapping_sum, path, paths)},
    {REFERENCE(profile_mapping_sum, end_path, paths)},
    {MEMBER(profile_mapping_sum, host, NUMBER)},
    {MEMBER(profile_mapping_sum, gpu, NUMBER)},
    {MEMBER(profile_mapping_sum, count, NUMBER), .required = true},
    {MEMBER(profile_mapping_sum, bytes, NUMBER)},
    {MEMBER(profile_mapping_sum, max_bytes, NUMBER), .required = true},
    {MEMBER(profile_mapping_sum, left_bytes, NUMBER)},
    {MEMBER(profile_mapping_sum, h2d_bytes, NUMBER)},
    {MEMBER(profile_mapping_sum, d2h_bytes, NUMBER)},
    {0},
};

static const struct field overlap_fields[] = {
    {REFERENCE(profile_overlap, path, paths)},
    {MEMBER(profile_overlap, host, NUMBER)},
    {MEMBER(profile_overlap, bytes, NUMBER), .required = true},
    {MEMBER(profile_overlap, older_name, TEXT)},
    {REFERENCE(profile_overlap, older_path, paths)},
    {MEMBER(profile_overlap, older_host, NUMBER)},
    {MEMBER(profile_overlap, older_bytes, NUMBER), .required = true},
    {MEMBER(profile_overlap, fatal, FLAG)},
    {0},
};

const struct field process_fields[] = {
    {MEMBER(process, program, TEXT), .required = true},
    {MEMBER(process, command, TEXT)},
    {MEMBER(process, host, TEXT)},
    {MEMBER(process, imported_from, TEXT)},
    {MEMBER(process, cpu, TEXT)},
    {MEMBER(process, pid, NUMBER)},
    {MEMBER(process, rank, NUMBER)},
    {MEMBER(process, start_unix_ns, NUMBER)},
    {MEMBER(process, wall_ns, NUMBER)},
    {MEMBER(process, cpu_ns, NUMBER)},
    {MEMBER(process, peak_threads, NUMBER)},
    {MEMBER(process, peak_resident_bytes, NUMBER)},
    {MEMBER(process, faulted_bytes, NUMBER)},
    {MEMBER(process, finished, FLAG)},
    {MEMBER(process, exit, NUMBER)},
    {MEMBER(process, signal, NUMBER)},
    {MEMBER(process, sample_hz, NUMBER)},
    {MEMBER(process, has_whole_stacks, FLAG)},
    {MEMBER(process, passes, NUMBER)},
    {MEMBER(process, gpu_tracing, TEXT), .required = true},
    {MEMBER(process, paging_seen, FLAG)},
    {MEMBER(process, has_unseen_gpu_work, FLAG)},
    {MEMBER(process, captured, FLAG)},
    {MEMBER(process, capture_resumed, FLAG)},
    {MEMBER(process, peak_gpu_bytes, NUMBER)},
    {MEMBER(process, mapping_basis, TEXT)},
    {MEMBER(process, mappings_made, NUMBER)},
    {MEMBER(process, mappings_ended, NUMBER)},
    {MEMBER(process, peak_mappings, NUMBER)},
    {MEMBER(process, peak_mapped_bytes, NUMBER)},
    {MEMBER(process, times_are_lines, FLAG)},
    {MEMBER(process, trace, TEXT)},
    {MEMBER(process, trace_ns_per_tick, REAL)},
    {ITEMS(events, event)},
    {ITEMS(metrics, metric)},
    {ITEMS(tracks, track)},
    {ITEMS(points, point)},
    {ITEMS(gpus, gpu)},
    {ITEMS(notes, note)},
    {ITEMS(threads, thread)},
    {ITEMS(sources, source)},
    {ITEMS(frames, frame)},
    {ITEMS(paths, path)},
    {ITEMS(calls, call)},
    {ITEMS(functions, function)},
    {ITEMS(samples, sample)},
    {ITEMS(blocking, blocking)},
    {ITEMS(loops, loop)},
    {ITEMS(gpu_work, gpu_work)},
    {ITEMS(kernel_shapes, kernel_shape)},
    {ITEMS(gpu_idle, gpu_idle)},
    {ITEMS(allocations, allocation)},
    {ITEMS(lifetimes, lifetime)},
    {ITEMS(mappings, mapping)},
    {ITEMS(mapping_sums, mapping_sum)},
    {ITEMS(overlaps, overlap)},
    {ITEMS(paging, paging)},
    {ITEMS(paging_shares, paging_share)},
    {ITEMS(kernel_paging, kernel_paging)},
    {ITEMS(gpu_metrics, gpu_metric)},
    {ITEMS(gpu_measurements, gpu_measurement)},
    {ITEMS(gpu_inputs, gpu_input)},
    {ITEMS(trace_keys, trace_key)},
    {0},
};

void schema_set_missing(const struct field *fields, void *item)
{
    for (const struct field *field = fields; field->type != FIELD_END; field++) {
        if (field->type == FIELD_NUMBER || field->type == FIELD_REFERENCE) {
            *(int64_t *)((char *)item + field->offset) = MISSING;
        }
    }
}
