/* The indexes that spare the planner a scan, against the scans themselves. */
#include <stdlib.h>

#include "fit/room_index.h"
#include "model/selector_index.h"
#include "support.h"

static unsigned seed = 1;

static size_t draw(size_t choices) {
    return (size_t)rand_r(&seed) % choices;
}

static const Symbol *draw_symbol(Symbols *symbols, const char *prefix) {
    return symbols_intern(symbols, arena_format(test_arena, "%s%zu", prefix, draw(4)));
}

static IndexedSelector draw_selector(Symbols *symbols) {
    const Symbol **namespaces = ARENA_ARRAY(test_arena, const Symbol *, 2);
    IndexedSelector drawn = {{.is_set = draw(10) > 0}, namespaces, draw(3)};
    for (size_t i = 0; i < drawn.namespace_count; i++)
        namespaces[i] = draw_symbol(symbols, "namespace");
    for (size_t left = draw(3); left; left--) {
        Requirement requirement = {draw_symbol(symbols, "key"), (Operator)draw(OPERATOR_GREATER)};
        for (size_t values = draw(3); values; values--)
            LIST_PUSH(test_arena, requirement.values, draw_symbol(symbols, "value"));
        LIST_PUSH(test_arena, drawn.selector.requirements, requirement);
    }
    return drawn;
}

static bool selects(const IndexedSelector *selector, const Shape *shape) {
    bool has_namespace = !selector->namespace_count;
    for (size_t i = 0; i < selector->namespace_count; i++)
        has_namespace |= selector->namespaces[i] == shape->namespace;
    return has_namespace && selector_selects(selector->selector, shape->labels);
}

static void every_selector_that_selects_a_pod_is_found_once(void **state) {
    (void)state;
    Symbols symbols = {test_arena};
    IndexedSelector selectors[200];
    for (size_t i = 0; i < COUNT_OF(selectors); i++)
        selectors[i] = draw_selector(&symbols);
    SelectorIndex *index = selector_index_build(test_arena, selectors, COUNT_OF(selectors));
    for (int pod = 0; pod < 200; pod++) {
        Shape shape = {.namespace = draw_symbol(&symbols, "namespace")};
        for (size_t left = draw(4); left; left--) {
            const Label label = {draw_symbol(&symbols, "key"), draw_symbol(&symbols, "value")};
            if (!labels_find(shape.labels, label.key))
                labels_add(test_arena, &shape.labels, label);
        }
        const Positions found = selector_index_find(index, &shape);
        size_t next = 0;
        for (size_t i = 0; i < COUNT_OF(selectors); i++) {
            const bool is_found = next < found.count && found.items[next] == i;
            assert_true(is_found || !selects(&selectors[i], &shape));
            next += is_found;
        }
        assert_int_equal(next, found.count);
        assert_true(found.count < COUNT_OF(selectors));
    }
    symbols_free(&symbols);
}

static void the_next_slot_with_room_is_the_one_that_a_scan_finds(void **state) {
    (void)state;
    const Node node = {.allocatable = (int64_t[]){8, 32, 4}};
    Slot slots[70] = {0};
    RoomIndex *index = room_index_create(test_arena);
    for (size_t count = 1; count <= COUNT_OF(slots); count++) {
        slots[count - 1] = (Slot){.node = &node, .used = ARENA_ARRAY(test_arena, uint64_t, 3)};
        room_index_add(index, &slots[count - 1]);
        for (int change = 0; change < 50; change++) {
            Slot *changed = &slots[draw(count)];
            for (size_t resource = 0; resource < 3; resource++)
                changed->used[resource] = draw((size_t)node.allocatable[resource] + 2);
            room_index_update(changed);
            const Needs needs = {.cpu_millicores = (int64_t)draw(9),
                                 .memory_bytes = (int64_t)draw(33)};
            const size_t from = draw(count + 1);
            size_t expected = from;
            while (expected < count &&
                   (slot_room(&slots[expected], RESOURCE_CPU) < needs.cpu_millicores ||
                    slot_room(&slots[expected], RESOURCE_MEMORY) < needs.memory_bytes ||
                    !slot_room(&slots[expected], RESOURCE_PODS)))
                expected++;
            assert_int_equal(room_index_next(index, from, &needs), expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_selector_that_selects_a_pod_is_found_once),
        cmocka_unit_test(the_next_slot_with_room_is_the_one_that_a_scan_finds),
    };
    return cmocka_run_group_tests_name("indexes", tests, NULL, support_release);
}
