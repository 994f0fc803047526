/* A pod needs the most that it uses at any one time, plus its overhead. Init containers run one
 * by one, each beside the sidecars that started before it. Then the sidecars run beside the
 * containers. With a sidecar of 1, then an init container of 3, and a container of 2:
 * max(1 + 3, 1 + 2) = 4.
 *
 * The API server keeps a request to a thousandth, and the scheduler rounds only the total, so
 * sums here are in thousandths too. */
#include "observe/requests.h"

#include "base/quantity.h"
#include "base/text.h"

static int64_t thousandths(const json_t *text) {
    int64_t amount = 0;
    quantity_parse(json_string_value(text), QUANTITY_THOUSANDTHS, &amount);
    return amount;
}

static void add(json_t *sums, const char *resource, const json_t *text) {
    json_put_integer(sums, resource,
                     quantity_add(json_integer_at(sums, resource), thousandths(text)));
}

/* The API server copies a lone limit to the request in a pod, but not in a pod template. */
static void add_container(json_t *sums, const json_t *container) {
    json_t *requests = json_at(container, "resources", "requests"), *text;
    const char *resource;
    json_object_foreach (requests, resource, text)
        add(sums, resource, text);
    json_object_foreach (json_at(container, "resources", "limits"), resource, text)
        if (!json_at(requests, resource))
            add(sums, resource, text);
}

static void raise_to(json_t *peaks, json_t *amounts) {
    const char *resource;
    json_t *amount;
    json_object_foreach (amounts, resource, amount)
        if (json_integer_value(amount) > json_integer_at(peaks, resource))
            json_put(peaks, resource, amount);
}

/* Of other resources it needs what the sidecars do, which is never more than the pod will. */
static void add_init_container(json_t *peaks, const json_t *sidecars, const json_t *container) {
    json_t *needs = json_object(), *amount;
    const char *resource;
    add_container(needs, container);
    json_object_foreach (needs, resource, amount)
        json_integer_set(
            amount, quantity_add(json_integer_value(amount), json_integer_at(sidecars, resource)));
    raise_to(peaks, needs);
    json_decref(needs);
}

static json_t *peak_of_containers(const json_t *spec) {
    json_t *peaks = json_object(), *running = json_object(), *container;
    size_t i;
    json_array_foreach (json_at(spec, "initContainers"), i, container) {
        if (text_equal(json_text_at(container, "restartPolicy"), "Always"))
            add_container(running, container);
        else
            add_init_container(peaks, running, container);
    }
    json_array_foreach (json_at(spec, "containers"), i, container)
        add_container(running, container);
    raise_to(peaks, running);
    json_decref(running);
    return peaks;
}

json_t *requests_of_pod(const json_t *spec) {
    json_t *sums = peak_of_containers(spec), *requests = json_object(), *value;
    const char *resource;
    /* Requests of the pod as a whole replace those of its containers. */
    json_object_foreach (json_at(spec, "resources", "requests"), resource, value)
        json_put_integer(sums, resource, thousandths(value));
    json_object_foreach (json_at(spec, "overhead"), resource, value)
        add(sums, resource, value);

    json_object_foreach (sums, resource, value) {
        int64_t amount = json_integer_value(value);
        if (quantity_scale_of(resource) == QUANTITY_UNITS && amount < INT64_MAX)
            amount = amount / 1000 + (amount % 1000 != 0);
        if (amount)
            json_put_integer(requests, resource, amount);
    }
    json_decref(sums);
    return requests;
}
