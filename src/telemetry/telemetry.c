#include "telemetry/telemetry.h"

void telemetry_publish(const TelemetryOptions *options, PassEnd end) {
}

bool metrics_write(Db *db, const char *db_path, const TelemetryOptions *options, Buffer *out,
                   Error *error) {
    return db_check(db, error);
}
