#include "http/listener.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static bool take_port(Listener *listener, const struct addrinfo *place) {
    struct sockaddr_storage bound;
    socklen_t length = sizeof bound;
    int fd = listener->socket =
        socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
           getsockname(fd, (struct sockaddr *)&bound, &length) == 0 &&
           getnameinfo((struct sockaddr *)&bound, length, listener->address,
                       sizeof listener->address, listener->port, sizeof listener->port,
                       NI_NUMERICHOST | NI_NUMERICSERV) == 0;
}

bool listener_open(Listener *listener, const char *host, uint16_t port, Error *error) {
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_STREAM};
    struct addrinfo *place;
    listener->socket = -1;
    snprintf(listener->port, sizeof listener->port, "%u", port);
    if (getaddrinfo(text_equal(host, "localhost") ? "127.0.0.1" : host, listener->port, &hints,
                    &place) != 0)
        return error_input(error, "\"%.100s\" is not an IP address", host);
    bool ok =
        take_port(listener, place) ||
        error_failed(error, "could not listen on port %u of %s: %s", port, host, strerror(errno));
    freeaddrinfo(place);
    if (!ok)
        listener_close(listener);
    return ok;
}

void listener_close(Listener *listener) {
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
}

enum MHD_Result listener_respond(struct MHD_Connection *connection, unsigned status,
                                 const char *type, const char *body) {
    struct MHD_Response *response = memory_require(
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

enum MHD_Result listener_respond_line(struct MHD_Connection *connection, unsigned status,
                                      const char *line) {
    Arena scratch = {0};
    enum MHD_Result result = listener_respond(connection, status, "text/plain; charset=utf-8",
                                              arena_format(&scratch, "%s\n", line));
    arena_free(&scratch);
    return result;
}
