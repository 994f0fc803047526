/* The input is tried as a kubeconfig, a price file, a catalogue, a workload, a cloud config and a
 * priority map. Each is refused as bad input, or read the same with CRLF and a byte-order mark. */
#include <string.h>

#include "fuzz.h"
#include "kube/kubeconfig.h"
#include "observe/prices.h"
#include "observe/workload.h"
#include "provider/catalogue.h"
#include "provider/gce/config.h"
#include "provider/provider.h"
#include "simulate/workload_file.h"

#define PATH "/the input"

static Bytes content;

/* The linker puts this in the place of buffer_read_file. */
bool read_pretended_file(Buffer *buffer, const char *path,
                         Error *error) __asm__("__wrap_buffer_read_file");

bool read_pretended_file(Buffer *buffer, const char *path, Error *error) {
    if (text_equal(path, PATH))
        buffer_append(buffer, content.start, content.length);
    else if (text_ends_with(path, ".pem"))
        buffer_format(buffer, "-----BEGIN CERTIFICATE-----\n");
    else
        return error_input(error, "could not open %s", path);
    return true;
}

/* Each of these puts what it has read into `out`. */

static bool read_kubeconfig(Arena *arena, json_t *out, Error *error) {
    ClusterAccess access;
    if (!kubeconfig_load(PATH, NULL, arena, &access, error))
        return false;
    assert(*access.server.base_url);
    assert(!access.server.authority_pem || !access.server.skip_tls_verification);
    assert(!access.credential.certificate_pem == !access.credential.key_pem);
    FOR_EACH (const char *, header, access.impersonation_headers)
        assert(!strpbrk(*header, "\r\n"));
    json_put_text(out, "server", access.server.base_url);
    json_put_text(out, "authority", access.server.authority_pem);
    json_put_text(out, "token", access.credential.token);
    json_put_text(out, "plugin", access.plugin.request);
    return true;
}

static bool read_prices(Arena *arena, json_t *out, Error *error) {
    json_t *prices = prices_load(PATH, error);
    assert(!prices || json_object_size(prices));
    json_put_new(out, "prices", prices);
    return prices != NULL;
}

static bool read_catalogue(Arena *arena, json_t *out, Error *error) {
    Catalogue catalogue = {0};
    const char *provider = memmem(content.start, content.length, "zone", 4) ? "gce" : "clusterapi";
    if (!catalogue_read(PATH, provider_find(provider)->check_offer, arena, &catalogue, error))
        return false;
    FOR_EACH (const Offer, offer, catalogue) {
        assert(offer->max_size > 0 && !json_at(out, offer->group_name));
        json_put_integer(out, offer->group_name, offer->max_size);
    }
    return true;
}

static bool read_workload(Arena *arena, json_t *out, Error *error) {
    WorkloadRows rows = {0};
    if (!workload_file_read(PATH, 1700000000, arena, &rows, error))
        return false;
    FOR_EACH (const WorkloadRow, row, rows) {
        assert(row->count >= 0 && row->millicores >= 0 && row->bytes >= 0);
        assert(row->run_seconds >= 0 ? !row->end : row->end >= row->start);
        json_put_integer(out, arena_format(arena, "%zu", json_object_size(out)), row->start);
    }
    return true;
}

static bool read_cloud_config(Arena *arena, json_t *out, Error *error) {
    CloudConfig config = {0};
    bool ok = cloud_config_load(PATH, arena, &config, error);
    json_put_text(out, "project", config.project);
    json_put_text(out, "zone", config.zone);
    return ok;
}

/* A faulty map is stored as its problem. */
static bool read_priorities(Arena *arena, json_t *out, Error *error) {
    json_t *map = json_pack("{s{ss} s{ss%}}", "metadata", "name", PRIORITY_MAP_NAME, "data",
                            "priorities", content.start, content.length);
    const char *observed = map ? observe(arena, &KIND_CONFIG_MAP, map) : "";
    assert(observed);
    json_put_text(out, "rules", strstr(observed, "\"rules\":") ? observed : NULL);
    json_decref(map);
    return true;
}

typedef bool ReadSettings(Arena *arena, json_t *out, Error *error);

static const char *outcome(Arena *arena, ReadSettings *read, Bytes bytes) {
    content = bytes;
    json_t *out = json_object();
    Error error;
    bool ok = read(arena, out, &error);
    assert(ok || error.kind == ERROR_INPUT);
    assert_storable(arena, out);
    const char *text = ok && json_object_size(out) ? json_canonical(arena, out) : NULL;
    json_decref(out);
    return text;
}

void fuzz_settings(Sample sample) {
    static ReadSettings *const READERS[] = {read_kubeconfig, read_prices,       read_catalogue,
                                            read_workload,   read_cloud_config, read_priorities};
    bool is_plain = strlen(sample.text) == sample.bytes.length && !strchr(sample.text, '\r') &&
                    (unsigned char)*sample.text < 0x80;
    const char *saved =
        arena_format(sample.arena, "\ufeff%s", with_crlf(sample.arena, sample.text));
    for (size_t i = 0; i < COUNT_OF(READERS); i++) {
        const char *read = outcome(sample.arena, READERS[i], sample.bytes);
        if (read && is_plain)
            assert(
                text_equal(read, outcome(sample.arena, READERS[i], (Bytes){saved, strlen(saved)})));
    }
}
