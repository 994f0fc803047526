#include "world.h"

void world_start(World *world, int64_t now, int64_t nodes) {
    *world = (World){.started_at = now, .now = now, .nodes = nodes, .news = json_array()};
    workloads_start(world);
    fleet_start(world);
}

void world_advance(World *world, int64_t now) {
    world->now = now;
    fleet_advance(world);
    workloads_advance(world);
}

void world_free(World *world) {
    FOR_EACH (SimMachine *, machine, world->machines) {
        json_decref((*machine)->node);
        free(*machine);
    }
    FOR_EACH (SimPod *, pod, world->pods)
        free(*pod);
    json_decref(world->news);
    arena_free(&world->arena);
}

void world_publish(World *world, json_t *object) {
    json_array_append_new(world->news, json_pack("[ob]", object, false));
}

void world_withdraw(World *world, json_t *object) {
    json_array_append_new(world->news, json_pack("[ob]", object, true));
}

int64_t world_scale(const World *world, int64_t count) {
    return (count * world->nodes + USUAL_NODES - 1) / USUAL_NODES;
}

/* POSIX fixes this generator's sequence. */
int64_t world_roll(int64_t sides) {
    static unsigned short state[3] = {1, 8, 76};
    return (int64_t)(erand48(state) * (double)sides);
}
