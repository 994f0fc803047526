/* Credential plugins: a program that prints an ExecCredential. It is run without a shell, and
 * what it prints on standard output is never shown. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "decode/decode.h"
#include "kube/access.h"

enum {
    TIMEOUT_SECONDS = 60,
    MAX_OUTPUT_BYTES = 1024 * 1024,
    MAX_RELAYED_BYTES = 16 * 1024
};

static const Field CREDENTIAL_FIELDS[] = {
    {"apiVersion", FIELD_TEXT},
    {"status", FIELD_OBJECT,
     MEMBERS({"token", FIELD_TEXT}, {"clientCertificateData", FIELD_TEXT},
             {"clientKeyData", FIELD_TEXT}, {"expirationTimestamp", FIELD_TIME})},
    {0},
};

static void add_unless_set(Arena *arena, Texts *environment, const char *variable) {
    size_t name_length = strcspn(variable, "=") + 1;
    FOR_EACH (const char *, other, *environment)
        if (strncmp(*other, variable, name_length) == 0)
            return;
    LIST_PUSH(arena, *environment, variable);
}

static int spawn(const ExecPlugin *plugin, int output, int stderr_file, pid_t *child) {
    Arena scratch = {0};
    Texts arguments = {0}, environment = {0};
    LIST_PUSH(&scratch, arguments, plugin->command);
    FOR_EACH (const char *, argument, plugin->arguments)
        LIST_PUSH(&scratch, arguments, *argument);
    LIST_PUSH(&scratch, arguments, NULL);

    add_unless_set(&scratch, &environment,
                   arena_format(&scratch, "KUBERNETES_EXEC_INFO=%s", plugin->request));
    FOR_EACH (const char *, variable, plugin->environment)
        add_unless_set(&scratch, &environment, *variable);
    for (char **variable = environ; *variable; variable++)
        add_unless_set(&scratch, &environment, *variable);
    LIST_PUSH(&scratch, environment, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (stderr_file >= 0)
        posix_spawn_file_actions_adddup2(&actions, stderr_file, STDERR_FILENO);
    int failure = posix_spawnp(child, plugin->command, &actions, NULL, (char **)arguments.items,
                               (char **)environment.items);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&scratch);
    return failure;
}

static bool time_out(Error *error) {
    return error_failed(error, "it did not finish in %d seconds", TIMEOUT_SECONDS);
}

static bool read_output(int input, int64_t deadline_ms, Buffer *output, Error *error) {
    while (output->length <= MAX_OUTPUT_BYTES) {
        int64_t left_ms = deadline_ms - clock_steady_ms(&SYSTEM_CLOCK);
        if (left_ms <= 0 || poll(&(struct pollfd){input, POLLIN, 0}, 1, (int)left_ms) == 0)
            return time_out(error);
        char chunk[4096];
        ssize_t got = read(input, chunk, sizeof chunk);
        if (got <= 0)
            return got == 0 || error_failed(error, "could not read from it: %s", strerror(errno));
        buffer_append(output, chunk, (size_t)got);
    }
    return error_failed(error, "it printed more than %d bytes", MAX_OUTPUT_BYTES);
}

static bool await_exit(pid_t child, int64_t deadline_ms, int *status, Error *error) {
    while (waitpid(child, status, WNOHANG) == 0) {
        if (clock_steady_ms(&SYSTEM_CLOCK) > deadline_ms)
            return time_out(error);
        clock_sleep_ms(&SYSTEM_CLOCK, 2);
    }
    return true;
}

/* Logs what the plugin wrote on standard error, which would otherwise break a log of JSON. */
static void relay_stderr(const ExecPlugin *plugin, int stderr_file) {
    Arena scratch = {0};
    char *text = arena_alloc(&scratch, MAX_RELAYED_BYTES + 1, 1);
    if (pread(stderr_file, text, MAX_RELAYED_BYTES, 0) > 0)
        log_warning("exec plugin %s: %s", plugin->command, text_trim(&scratch, text));
    arena_free(&scratch);
    close(stderr_file);
}

static bool capture(const ExecPlugin *plugin, Buffer *output, Error *error) {
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_failed(error, "could not make a pipe: %s", strerror(errno));
    pid_t child;
    int stderr_file = log_is_json() ? memfd_create("stderr_file", MFD_CLOEXEC) : -1;
    int failure = spawn(plugin, ends[1], stderr_file, &child);
    close(ends[1]);
    int64_t deadline_ms = clock_steady_ms(&SYSTEM_CLOCK) + INT64_C(1000) * TIMEOUT_SECONDS;
    bool finished = !failure && read_output(ends[0], deadline_ms, output, error) &&
                    await_exit(child, deadline_ms, &status, error);
    close(ends[0]);
    if (stderr_file >= 0)
        relay_stderr(plugin, stderr_file);

    if (failure)
        return error_input(error, "could not start it: %s%s%s", strerror(failure),
                           plugin->install_hint ? ". " : "", text_or(plugin->install_hint, ""));
    if (!finished) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        return false;
    }
    if (WIFSIGNALED(status))
        return error_failed(error, "it was ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           error_failed(error, "it exited with status %d", WEXITSTATUS(status));
}

static bool read_reply(const ExecPlugin *plugin, json_t *reply, Arena *arena,
                       Credential *credential, Error *error) {
    if (!reply || !fields_check(reply, CREDENTIAL_FIELDS, error))
        return error_failed(error, "it did not print an ExecCredential");
    if (!text_equal(json_text_at(reply, "apiVersion"), plugin->api_version))
        return error_failed(error, "it did not answer with apiVersion %s", plugin->api_version);
    json_t *status = json_at(reply, "status");
    *credential = (Credential){
        .token = arena_copy(arena, json_text_at(status, "token")),
        .certificate_pem = arena_copy(arena, json_text_at(status, "clientCertificateData")),
        .key_pem = arena_copy(arena, json_text_at(status, "clientKeyData")),
        .expires_at = json_integer_at(status, "expirationTimestamp"),
    };
    return credential->token || (credential->certificate_pem && credential->key_pem) ||
           error_failed(error, "it gave neither a token nor a certificate with its key");
}

bool exec_plugin_run(const ExecPlugin *plugin, Arena *arena, Credential *credential, Error *error) {
    Buffer output = {0};
    json_t *reply = NULL;
    bool ok = capture(plugin, &output, error);
    if (ok) {
        reply = decode_single(buffer_text(&output), output.length, error);
        ok = read_reply(plugin, reply, arena, credential, error);
    }
    json_decref(reply);
    buffer_free(&output);
    return ok || error_wrap(error, "exec plugin %s", plugin->command);
}
