/* Dynamic Resource Allocation. Only enough is read to tell which pods use it. */
#include "model/roles.h"
#include "observe/workload.h"

static const Field DEVICE_CLASS_FIELDS[] = {
    OBJECT_FIELDS({0}),
    {"spec", FIELD_OBJECT, MEMBERS({"extendedResourceName", FIELD_TEXT})},
    {0},
};

static void read_device_class(const Reading *reading) {
    json_t *resource = json_at(reading->object, "spec", "extendedResourceName");
    if (resource)
        reading->out->role = ROLE_DEVICE_CLASS;
    json_put(reading->out->spec, "resource", resource);
}

const Kind KIND_DEVICE_CLASS = {"resource.k8s.io", "DeviceClass", false, DEVICE_CLASS_FIELDS,
                                read_device_class};
