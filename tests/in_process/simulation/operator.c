#include "operator.h"

#include "pause/pauses.h"
#include "program.h"

void operator_pause(const SimGroup *group, bool is_for_good) {
    const int64_t seconds = is_for_good ? -1 : roll_between(60, 900);
    SimPause pause = {arena_format(&world.arena, "%s.", world_new_name("incident")), group, program,
                      .is_for_scale_down_only = one_in(3)};
    const PauseOptions options = {
        &SIM_PLATFORM,
        .node_group = group ? arena_format(&world.arena, "%s/fleet/%s",
                                           group->object->collection->kind, group->name)
                            : NULL,
        .reason = pause.reason,
        .is_for_scale_down_only = pause.is_for_scale_down_only,
        .seconds = seconds,
        .kubeconfig = world.lacks_kubeconfig ? "/nonexistent" : NULL};
    trace("PAUSE of %s%s on %s, for " NUMBER " s", text_or(options.node_group, "all"),
          pause.is_for_scale_down_only ? ", of scale-down only," : "", program->name, seconds);
    tally("Operator", program->is_in_pass ? "pause in mid-pass" : "pause", 1);
    Store store = program_store(program);
    Error error;
    PauseResult result;
    /* It fails if it may have reached no pass, but stays in the file. */
    const bool ok = pauses_add(&store, &options, &result, &error);
    platform_trace_warnings();
    if (!ok)
        trace("    failed: %s", error.message);
    pause.until = is_for_good ? NEVER : result.time + seconds;
    LIST_PUSH(&world.arena, world.pauses, pause);
}

void operator_resume(void) {
    if (!world.pauses.count)
        return;
    trace("RESUME");
    tally("Operator", "resume", 1);
    FOR_EACH_PROGRAM (each) {
        Store store = program_store(each);
        Error error;
        REQUIRE_OK("pause",
                   pauses_end(&store, &(PauseOptions){&SIM_PLATFORM}, &(PauseResult){0}, &error),
                   error);
        platform_trace_warnings();
    }
    FOR_EACH (SimPause, pause, world.pauses)
        pause->is_ended = true;
}

static void pause_something(void) {
    operator_pause(one_in(2) ? fleet_any_group() : NULL, one_in(2));
}

void operator_may_act(void) {
    if (!feature_is_on(FEATURE_PAUSES))
        return;
    if (one_in(10))
        pause_something();
    else if (one_in(4))
        operator_resume();
}

/* The command cannot reach the cluster meanwhile, since the two would share one thread's transfers.
 */
void operator_may_interrupt(void) {
    if (!feature_is_on(FEATURE_PAUSES) || !world.injects_faults || !one_in(40))
        return;
    world.lacks_kubeconfig = true;
    const int64_t steps_to_crash = program->steps_to_crash;
    program->steps_to_crash = 0;
    pause_something();
    program->steps_to_crash = steps_to_crash;
    world.lacks_kubeconfig = false;
}
