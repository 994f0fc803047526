/* A pod needs the most that it uses at any one time, plus its overhead. Init containers run one
 * by one, each beside the sidecars that started before it. Then the sidecars run beside the
 * containers. With a sidecar of 1, then an init container of 3, and a container of 2:
 * max(1 + 3, 1 + 2) = 4.
 *
 * While a pod is resized in place, a container or sidecar needs the greatest of what its spec asks
 * for, what the kubelet has granted, and what it runs with.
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

static void add(json_t *sums, const char *resource, int64_t amount) {
    json_put_integer(sums, resource, quantity_add(json_integer_at(sums, resource), amount));
}

static void raise_to(json_t *peaks, json_t *amounts) {
    const char *resource;
    json_t *amount;
    json_object_foreach (amounts, resource, amount)
        if (json_integer_value(amount) > json_integer_at(peaks, resource))
            json_put(peaks, resource, amount);
}

static json_t *amounts_of(json_t *quantities) {
    json_t *amounts = json_object(), *text;
    const char *resource;
    json_object_foreach (quantities, resource, text)
        json_put_integer(amounts, resource, thousandths(text));
    return amounts;
}

/* The API server copies a lone limit to the request in a pod, but not in a pod template. */
static json_t *asked_by(const json_t *container) {
    json_t *asked = amounts_of(json_at(container, "resources", "requests"));
    json_object_update_missing_new(asked, amounts_of(json_at(container, "resources", "limits")));
    return asked;
}

static void raise_to_quantities(json_t *peaks, json_t *quantities) {
    json_t *amounts = amounts_of(quantities);
    raise_to(peaks, amounts);
    json_decref(amounts);
}

/* `status` is that of a container or of the whole pod, which spell these alike. */
static void count_status(json_t *needs, const json_t *status, SpecUse use) {
    if (!json_at(status, "resources"))
        return;
    if (use == SPEC_YIELDS_TO_STATUS)
        json_object_clear(needs);
    raise_to_quantities(needs, json_at(status, "resources", "requests"));
    raise_to_quantities(needs, json_at(status, "allocatedResources"));
}

static void add_running_container(json_t *sums, const json_t *container, const json_t *statuses,
                                  SpecUse use) {
    json_t *needs = asked_by(container), *amount;
    const char *resource, *name = json_text_at(container, "name");
    count_status(needs, name ? json_at(statuses, name) : NULL, use);
    json_object_foreach (needs, resource, amount)
        add(sums, resource, json_integer_value(amount));
    json_decref(needs);
}

/* Of other resources it needs what the sidecars do, which is never more than the pod will. */
static void add_init_container(json_t *peaks, const json_t *sidecars, const json_t *container) {
    json_t *needs = asked_by(container), *amount;
    const char *resource;
    json_object_foreach (needs, resource, amount)
        json_integer_set(
            amount, quantity_add(json_integer_value(amount), json_integer_at(sidecars, resource)));
    raise_to(peaks, needs);
    json_decref(needs);
}

static json_t *statuses_by_name(const json_t *status) {
    static const char *const LISTS[] = {"containerStatuses", "initContainerStatuses"};
    json_t *statuses = json_object(), *each;
    for (size_t list = 0, i; list < COUNT_OF(LISTS); list++)
        json_array_foreach (json_at(status, LISTS[list]), i, each)
            json_put(statuses, text_or(json_text_at(each, "name"), ""), each);
    return statuses;
}

static json_t *peak_of_containers(const json_t *spec, const json_t *status, SpecUse use) {
    json_t *peaks = json_object(), *running = json_object(), *statuses = statuses_by_name(status),
           *container;
    size_t i;
    json_array_foreach (json_at(spec, "initContainers"), i, container) {
        if (text_equal(json_text_at(container, "restartPolicy"), "Always"))
            add_running_container(running, container, statuses, use);
        else
            add_init_container(peaks, running, container);
    }
    json_array_foreach (json_at(spec, "containers"), i, container)
        add_running_container(running, container, statuses, use);
    raise_to(peaks, running);
    json_decref(running);
    json_decref(statuses);
    return peaks;
}

/* Requests of the pod as a whole replace those of its containers. */
static void apply_pod_requests(json_t *sums, json_t *quantities, const json_t *status,
                               SpecUse use) {
    if (!quantities)
        return;
    json_t *needs = amounts_of(quantities), *text;
    const char *resource;
    count_status(needs, status, use);
    json_object_foreach (quantities, resource, text)
        json_put_integer(sums, resource, json_integer_at(needs, resource));
    json_decref(needs);
}

json_t *requests_with_status(const json_t *spec, const json_t *status, SpecUse use) {
    json_t *sums = peak_of_containers(spec, status, use), *requests = json_object(), *value;
    const char *resource;
    apply_pod_requests(sums, json_at(spec, "resources", "requests"), status, use);
    json_object_foreach (json_at(spec, "overhead"), resource, value)
        add(sums, resource, thousandths(value));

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

json_t *requests_of_pod(const json_t *spec) {
    return requests_with_status(spec, NULL, SPEC_COUNTS);
}
