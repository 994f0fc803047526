/* Where a cluster is, and how to prove who we are. NULL means unset. */
#pragma once

#include "http/http.h"

typedef struct {
    const char *command;
    Texts arguments;
    Texts environment; /* NAME=value, added to our own */
    const char *api_version;
    const char *request; /* the ExecCredential that the plugin is handed, as JSON */
    const char *install_hint;
} ExecPlugin;

typedef struct {
    const char *token;
    const char *certificate_pem, *key_pem;
    int64_t expires_at; /* 0 for never */
} Credential;

typedef struct {
    const char *origin; /* for messages, such as "kubeconfig ~/.kube/config" */
    HttpServer server;
    Credential credential;
    const char *token_file; /* read again before each call, since the token rotates */
    ExecPlugin plugin;      /* used if it has a command */
    Texts impersonation_headers;
} ClusterAccess;

/* Runs the plugin, and returns in `arena` what it printed. */
bool exec_plugin_run(const ExecPlugin *plugin, Arena *arena, Credential *credential, Error *error);
