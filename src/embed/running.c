/* running.c - running the main program and calling exports, from the start or from a stop. */
#include "embed/instance.h"
#include "runtime/api.h"
#include "runtime/heavy.h"
#include "runtime/report.h"
#include "runtime/values.h"

bool instance_capture(OseInstance *instance)
{
    if (instance->state == INSTANCE_PAUSED)
        instance->state = instance->engine->capture(&instance->machine) ? INSTANCE_CAPTURED : INSTANCE_BROKEN;
    return instance->state != INSTANCE_BROKEN;
}

/* As machine_drive, and delivers interrupts. */
static NOINLINE RunResult drive(OseInstance *instance, const Activation *outermost, RunResult result)
{
    Machine *machine = &instance->machine;
    const Engine *engine = instance->engine;
    for (;;) {
        const Activation *handler = machine->interrupts.running;
        bool is_handling = handler != NULL && handler->depth > outermost->depth;
        result = machine_drive(machine, engine, is_handling ? handler : outermost, result);
        if (result == RUN_PAUSED && machine->limits.reason == OSE_STOP_NONE)
            result = engine->capture(machine) ? interrupt_enter(machine, engine) : RUN_NO_MEMORY;
        else if (is_handling && (result == RUN_RETURNED || result == RUN_STOPPED))
            result = interrupt_leave(machine, result == RUN_RETURNED);
        else
            return result;
    }
}

static RunResult go_on(OseInstance *instance, const Activation *outermost)
{
    Machine *machine = &instance->machine;
    InstanceState state = instance->state;
    instance->state = INSTANCE_RUNNING;
    limits_start(machine);
    return drive(instance, outermost,
                 state == INSTANCE_NEW      ? instance->engine->enter(machine, 0)
                 : state == INSTANCE_PAUSED ? instance->engine->go_on(machine)
                                            : RUN_RETURNED);
}

static void flush_output(Machine *machine)
{
    if (machine->devices.console.output_size > 0)
        console_flush(&machine->devices.console, &machine->devices.host);
}

/* For a result other than RUN_RETURNED and RUN_STOPPED. */
static OseStatus report_unfinished(OseInstance *instance, RunResult result, OseError *error)
{
    Machine *machine = &instance->machine;
    flush_output(machine);
    instance->state = result == RUN_PAUSED ? INSTANCE_PAUSED : INSTANCE_BROKEN;
    if (result == RUN_NO_MEMORY)
        return error_out_of_memory(error);
    if (result == RUN_HALTED)
        stop_report(machine, machine->limits.halted, machine->trap.line, error);
    else
        stop_report(machine, machine->limits.reason, instance->engine->paused_at(machine)->steps->line,
                    error);
    return OSE_STOPPED;
}

static OseStatus check_usable(const OseInstance *instance, OseError *error)
{
    if (instance->state == INSTANCE_RUNNING)
        return program_refuse(instance->program, error, "a callback cannot run the instance that called it");
    return instance->state == INSTANCE_BROKEN ? error_out_of_memory(error) : OSE_OK;
}

static void end_call(OseInstance *instance)
{
    instance->machine.host_call = NULL;
    instance->state = instance->main_state;
}

/* Drops the host's call and all that it has called. The engine holds none of it. */
static void drop_call(OseInstance *instance)
{
    Machine *machine = &instance->machine;
    machine->trap = (Trap){0};
    while (machine->activation != machine->host_call->caller) {
        if (machine->activation == machine->interrupts.running)
            machine->interrupts.running = NULL;
        continuations_free(machine, machine->activation);
        heavy_leave(machine, false);
    }
    end_call(instance);
}

/* Leaves only the main program, with no engine holding it. */
static NOINLINE OseStatus set_aside(OseInstance *instance, OseError *error)
{
    instance_capture(instance);
    OseStatus status = check_usable(instance, error);
    if (status == OSE_OK && instance->machine.host_call != NULL)
        drop_call(instance);
    return status;
}

static OseStatus end_main(OseInstance *instance, int32_t *exit_status, OseError *error)
{
    Machine *machine = &instance->machine;
    OseStatus status = machine->trap.kind == OSE_TRAP_NONE ? OSE_OK : OSE_TRAPPED;
    api_finish(machine);
    if (status == OSE_OK) {
        history_report_leaks(machine);
        *exit_status = machine->exit_status;
    } else {
        trap_report(machine, error);
    }
    /* Its exports can still be called. */
    machine->trap = (Trap){0};
    machine->frames.size = 0;
    machine->frame_room = machine->max_frames;
    instance->state = INSTANCE_ENDED;
    return status;
}

OseStatus ose_instance_run(OseInstance *instance, int32_t *exit_status, OseError *error)
{
    Machine *machine = &instance->machine;
    OseStatus status =
        machine->host_call != NULL ? set_aside(instance, error) : check_usable(instance, error);
    if (status != OSE_OK)
        return status;
    if (instance->state == INSTANCE_ENDED)
        return program_refuse(instance->program, error, "this instance has already run");
    RunResult result = go_on(instance, &machine->main);
    return result == RUN_RETURNED || result == RUN_STOPPED ? end_main(instance, exit_status, error)
                                                           : report_unfinished(instance, result, error);
}

static NOINLINE OseStatus fail_call(OseInstance *instance, RunResult result, OseError *error)
{
    Machine *machine = &instance->machine;
    const Import *export = machine->host_call->import;
    if (result != RUN_RETURNED && result != RUN_STOPPED)
        return report_unfinished(instance, result, error);
    if (result == RUN_RETURNED || machine->trap.kind == OSE_TRAP_NONE)
        machine->trap.line = export->export_line;
    if (machine->trap.kind == OSE_TRAP_NONE)
        machine_trap(machine, OSE_TRAP_API_ERROR, "'%.100s' ends the program instead of returning",
                     export->name);
    flush_output(machine);
    trap_report(machine, error);
    drop_call(instance);
    return OSE_TRAPPED;
}

static ALWAYS_INLINE OseStatus finish_call(OseInstance *instance, const Activation *call, RunResult result,
                                           const OseLayout *layout, OseValue *results, OseError *error)
{
    Machine *machine = &instance->machine;
    if (UNLIKELY(result != RUN_RETURNED || !heavy_is_balanced(machine) ||
                 !values_take(machine, layout, results))) {
        instance->results = *layout;
        return fail_call(instance, result, error);
    }
    heavy_return(machine, call);
    flush_output(machine);
    end_call(instance);
    return OSE_OK;
}

OseStatus ose_instance_call(OseInstance *instance, const OseExport *function, const OseValue *arguments,
                            OseValue *results, OseError *error)
{
    Machine *machine = &instance->machine;
    const Import *export = function->entry;
    if (UNLIKELY(function->program != instance->program))
        return program_refuse(instance->program, error, "the export is another program's");
    if (UNLIKELY(instance->state != INSTANCE_NEW && instance->state != INSTANCE_ENDED)) {
        OseStatus status = set_aside(instance, error);
        if (status != OSE_OK)
            return status;
    }
    if (UNLIKELY(!heavy_begin(machine, export))) {
        machine->trap = (Trap){0};
        return error_out_of_memory(error);
    }
    Activation *call = machine->host_call = machine->activation;
    call->is_guarded = false;   /* whatever the main program was stopped in */
    machine->zero_fills = true; /* the host catches every trap */
    instance->main_state = instance->state;
    instance->state = INSTANCE_RUNNING;
    values_put(machine, &function->takes, arguments);
    limits_start(machine);
    RunResult result = instance->engine->call(machine, export);
    if (UNLIKELY(result != RUN_RETURNED))
        result = drive(instance, call, result);
    return finish_call(instance, call, result, &function->gives, results, error);
}

OseStatus ose_instance_continue_call(OseInstance *instance, OseValue *results, OseError *error)
{
    OseStatus status = check_usable(instance, error);
    if (status != OSE_OK)
        return status;
    const Activation *call = instance->machine.host_call;
    if (call == NULL)
        return program_refuse(instance->program, error, "no call has been stopped");
    return finish_call(instance, call, go_on(instance, call), &instance->results, results, error);
}
