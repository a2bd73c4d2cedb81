/* timeline.c - take checkpoints as the run goes, and thin them out to keep memory bounded.
 *
 * They stay dense near the present and grow sparse with distance. A replay takes them too, so after a long
 * way back the next short step is quick again. */
#include "cli/debug/timeline.h"

enum { SLICE = 1 << 18, LEAST_INTERVAL = 1 << 20, BYTES_PER_INSTRUCTION = 2, FINE_STRIDE = 1 << 12 };
enum { NEAR_INTERVALS = 4 };
enum { MOST_CHECKPOINTS = 128, FEWEST_CHECKPOINTS = 3, HELD_BYTES = 256 << 20, LOGGED_BYTES = 128 << 20 };

/* Checkpoints */

/* Long enough that copying the machine takes a small part of the time. */
static uint64_t interval(const Timeline *timeline)
{
    return LEAST_INTERVAL + timeline->store.live_bytes / BYTES_PER_INSTRUCTION;
}

/* The index of the last checkpoint at or before a time in the history. */
static size_t checkpoint_by(const Timeline *timeline, uint64_t time)
{
    size_t index = timeline->checkpoints.count - 1;
    while (timeline->checkpoints.items[index].time > time)
        index--;
    return index;
}

static void drop_checkpoint(Timeline *timeline, size_t index)
{
    image_free(&timeline->store, timeline->checkpoints.items[index].image);
    LIST_REMOVE(timeline->checkpoints, index);
}

/* The one whose loss leaves the shortest gap for its distance. It is neither the first nor the last. */
static size_t least_missed(const Timeline *timeline)
{
    const Checkpoint *all = timeline->checkpoints.items;
    uint64_t now = timeline->now->time;
    size_t best = 0;
    double least = 0;
    for (size_t i = 1; i + 1 < timeline->checkpoints.count; i++) {
        uint64_t distance = all[i].time > now ? all[i].time - now : now - all[i].time;
        double loss = (double)(all[i + 1].time - all[i - 1].time) / (double)(distance + 1);
        if (best == 0 || loss < least) {
            best = i;
            least = loss;
        }
    }
    return best;
}

static bool is_over_budget(const Timeline *timeline)
{
    size_t count = timeline->checkpoints.count;
    return count > MOST_CHECKPOINTS ||
           (count > FEWEST_CHECKPOINTS &&
            timeline->store.held_bytes > HELD_BYTES + 2 * timeline->store.live_bytes);
}

/* Input cannot be thinned, so when there is too much the history starts later. */
static void trim_log(Timeline *timeline)
{
    Recorder *recorder = &timeline->recorder;
    if (recorder->log.count <= LOGGED_BYTES || timeline->now->time < recorder->horizon)
        return;
    while (timeline->checkpoints.count > 1 &&
           recorder->cursor - timeline->checkpoints.items[0].cursor > LOGGED_BYTES / 2)
        drop_checkpoint(timeline, 0);
    recorder_forget_before(recorder, timeline->checkpoints.items[0].cursor);
}

static void take_checkpoint(Timeline *timeline)
{
    Checkpoint taken = {image_take(&timeline->store), timeline->now->time, timeline->recorder.cursor};
    LIST_ADD(timeline->checkpoints, taken);
    Checkpoint *all = timeline->checkpoints.items;
    for (size_t i = timeline->checkpoints.count - 1; i > 0 && all[i - 1].time > taken.time; i--) {
        all[i] = all[i - 1];
        all[i - 1] = taken;
    }
    timeline->last_checkpoint = taken.time;
    timeline->other_work = 0;
    trim_log(timeline);
    while (is_over_budget(timeline))
        drop_checkpoint(timeline, least_missed(timeline));
}

static void take_checkpoint_if_due(Timeline *timeline)
{
    uint64_t now = timeline->now->time;
    if (now - timeline->last_checkpoint + timeline->other_work < interval(timeline))
        return;
    uint64_t passed = timeline->checkpoints.items[checkpoint_by(timeline, now)].time;
    if (passed > timeline->last_checkpoint || passed == now) {
        timeline->last_checkpoint = passed;
        timeline->other_work = 0;
    } else {
        take_checkpoint(timeline);
    }
    if (now == timeline->recorder.horizon)
        recorder_show(&timeline->recorder, false);
}

static void restore(Timeline *timeline, size_t index)
{
    const Checkpoint *checkpoint = &timeline->checkpoints.items[index];
    image_restore(&timeline->store, checkpoint->image);
    timeline->recorder.cursor = checkpoint->cursor;
    timeline->recorder.has_given_up = false;
    timeline->last_checkpoint = checkpoint->time;
    timeline->other_work = 0;
}

/* Running */

static bool has_arrived(const Timeline *timeline, const OseGoal *goal)
{
    return timeline->now->has_ended || timeline->now->time >= goal->time ||
           timeline->now->depth < goal->depth;
}

/* Returns whether a mark has stopped it. */
static bool run_slice(Timeline *timeline, const OseGoal *goal)
{
    Recorder *recorder = &timeline->recorder;
    OseGoal slice = *goal;
    if (slice.time - timeline->now->time > SLICE)
        slice.time = timeline->now->time + SLICE;
    bool is_marked = ose_stepper_run(timeline->stepper, &slice);
    if (recorder->has_given_up)
        return false;
    if (timeline->now->time > recorder->horizon)
        recorder->horizon = timeline->now->time;
    if (!is_marked && !has_arrived(timeline, &slice))
        timeline->other_work += slice.time - timeline->now->time;
    take_checkpoint_if_due(timeline);
    return is_marked;
}

static void replay_to(Timeline *timeline, uint64_t time)
{
    OseGoal goal = {time, .marks = timeline->no_marks};
    while (!has_arrived(timeline, &goal))
        run_slice(timeline, &goal);
}

void timeline_seek(Timeline *timeline, uint64_t time)
{
    size_t index = checkpoint_by(timeline, time);
    if (timeline->now->time > time || timeline->now->time < timeline->checkpoints.items[index].time)
        restore(timeline, index);
    /* With much memory checkpoints are far apart, but the next command is likely to want a time near this. */
    if (time - timeline->now->time > NEAR_INTERVALS * LEAST_INTERVAL) {
        replay_to(timeline, time - LEAST_INTERVAL);
        if (timeline->now->time - timeline->last_checkpoint > NEAR_INTERVALS * LEAST_INTERVAL / 2)
            take_checkpoint(timeline);
    }
    replay_to(timeline, time);
}

RunEnd timeline_run(Timeline *timeline, OseGoal goal)
{
    while (!has_arrived(timeline, &goal)) {
        if (timeline->recorder.host.gives_up)
            return RUN_INTERRUPTED;
        if (run_slice(timeline, &goal))
            return RUN_MARKED;
        if (timeline->recorder.has_given_up) {
            timeline_seek(timeline, timeline->recorder.horizon);
            return RUN_INTERRUPTED;
        }
    }
    return RUN_ARRIVED;
}

RunEnd timeline_step(Timeline *timeline)
{
    return timeline_run(timeline, (OseGoal){timeline->now->time + 1, .marks = timeline->no_marks});
}

static bool is_freed(const Timeline *timeline, OsePointer pointer)
{
    return ose_stepper_target(timeline->stepper, pointer).kind == OSE_TARGET_FREED;
}

/* Goes on by strides, and then back to where the one that freed the array began. */
static void stride_to_free(Timeline *timeline, OsePointer pointer, uint64_t stride, uint64_t latest)
{
    uint64_t before;
    do {
        before = timeline->now->time;
        replay_to(timeline, latest - before > stride ? before + stride : latest);
    } while (!is_freed(timeline, pointer));
    timeline_seek(timeline, before);
}

/* What is freed stays so, which allows a binary search of the checkpoints. */
bool timeline_seek_free(Timeline *timeline, OsePointer pointer)
{
    uint64_t latest = timeline->now->time;
    size_t alive = 0, freed = checkpoint_by(timeline, latest) + 1;
    while (freed - alive > 1) {
        size_t middle = alive + (freed - alive) / 2;
        restore(timeline, middle);
        *(is_freed(timeline, pointer) ? &freed : &alive) = middle;
    }
    restore(timeline, alive);
    if (is_freed(timeline, pointer))
        return false;
    stride_to_free(timeline, pointer, FINE_STRIDE, latest);
    stride_to_free(timeline, pointer, 1, latest);
    return true;
}

/* The whole */

static void run_to_first_line(Timeline *timeline)
{
    const OseMap *map = timeline->map;
    uint8_t *marks = resized(NULL, map->instruction_count, 1);
    for (uint32_t address = 0; address < map->instruction_count; address++)
        marks[address] = map->instructions[address].starts_line;
    ose_stepper_run(timeline->stepper, &(OseGoal){SLICE, .marks = marks, .mask = 1});
    free(marks);
}

int timeline_open(Timeline *timeline, const Options *options, const OseProgram *program,
                  void (*on_window_closed)(void))
{
    OseInstanceOptions setup = {.host = recorder_start(&timeline->recorder, options, on_window_closed),
                                .seed = options->seed,
                                .max_memory = options->max_memory};
    OseAllocator allocator = store_allocator(&timeline->store);
    OseError error;
    if (ose_stepper_new(program, &setup, &allocator, &timeline->stepper, &error) != OSE_OK)
        return report_library_error(&error);
    timeline->recorder.stepper = timeline->stepper;
    timeline->map = ose_stepper_map(timeline->stepper);
    timeline->now = ose_stepper_progress(timeline->stepper);

    size_t count = timeline->map->instruction_count;
    timeline->no_marks = memset(resized(NULL, count, 1), 0, count);
    run_to_first_line(timeline);
    timeline->origin = image_take(&timeline->store);
    return 0;
}

static void drop_checkpoints(Timeline *timeline)
{
    while (timeline->checkpoints.count > 0)
        drop_checkpoint(timeline, timeline->checkpoints.count - 1);
}

void timeline_restart(Timeline *timeline, const Options *options, int input)
{
    drop_checkpoints(timeline);
    image_restore(&timeline->store, timeline->origin);
    recorder_reset(&timeline->recorder, options, input);
    take_checkpoint(timeline);
}

void timeline_close(Timeline *timeline)
{
    drop_checkpoints(timeline);
    image_free(&timeline->store, timeline->origin);
    ose_stepper_free(timeline->stepper);
    recorder_free(&timeline->recorder);
    free(timeline->checkpoints.items);
    free(timeline->no_marks);
}
