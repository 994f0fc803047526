#include "provider/gce/service_account.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "http/http.h"

enum {
    ASSERTION_SECONDS = 3600 /* the most that Google accepts */
};

struct ServiceAccount {
    Arena arena;
    const char *email, *key_id, *token_url;
    EVP_PKEY *key;
};

static EVP_PKEY *parse_key(const char *pem) {
    BIO *source = memory_require(BIO_new_mem_buf(pem, -1));
    /* With no passphrase at all, OpenSSL would ask for one at the terminal. */
    EVP_PKEY *key = PEM_read_bio_PrivateKey(source, NULL, NULL, "");
    BIO_free(source);
    return key;
}

static bool read_account(const json_t *file, ServiceAccount *account, Error *error) {
    Arena *arena = &account->arena;
    if (!json_is_object(file))
        return error_input(error, "it is not a JSON object");
    if (!text_equal(json_text_at(file, "type"), "service_account"))
        return error_input(error, "its type should be \"service_account\"");
    if (!text_equal(text_or(json_text_at(file, "universe_domain"), "googleapis.com"),
                    "googleapis.com"))
        return error_input(error,
                           "its universe_domain is not googleapis.com, the only one supported");
    account->email = arena_copy(arena, json_text_at(file, "client_email"));
    account->key_id = arena_copy(arena, json_text_at(file, "private_key_id"));
    account->token_url = arena_copy(
        arena, text_or(json_text_at(file, "token_uri"), "https://oauth2.googleapis.com/token"));
    if (text_is_empty(account->email))
        return error_input(error, "it has no client_email");
    account->key = parse_key(text_or(json_text_at(file, "private_key"), ""));
    return (account->key && EVP_PKEY_is_a(account->key, "RSA")) ||
           error_input(error, "its private_key is not an RSA key in PEM");
}

ServiceAccount *service_account_load(const char *path, Error *error) {
    Buffer text = {0};
    ServiceAccount *account = memory_zeroed(sizeof *account);
    bool ok = buffer_read_file(&text, path, error);
    json_t *file = ok ? json_loads(buffer_text(&text), 0, NULL) : NULL;
    ok = ok && (read_account(file, account, error) || error_wrap(error, "%s", path));
    json_decref(file);
    buffer_free(&text);
    if (ok)
        return account;
    service_account_free(account);
    return NULL;
}

void service_account_free(ServiceAccount *account) {
    if (!account)
        return;
    EVP_PKEY_free(account->key);
    arena_free(&account->arena);
    free(account);
}

const char *service_account_token_url(const ServiceAccount *account) {
    return account->token_url;
}

/* A JWT has base64 with two other symbols, and no padding. */
static const char *encode(Arena *arena, const void *bytes, size_t length) {
    char *text = ARENA_ARRAY(arena, char, 4 * (length / 3 + 1) + 1);
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)length);
    text[strcspn(text, "=")] = '\0';
    for (char *c = text; (c = strpbrk(c, "+/"));)
        *c = *c == '+' ? '-' : '_';
    return text;
}

/* Takes ownership of `value`. */
static const char *encode_json(Arena *arena, json_t *value) {
    const char *text = json_canonical(arena, value);
    json_decref(value);
    return encode(arena, text, strlen(text));
}

static const char *sign(EVP_PKEY *key, Arena *arena, const char *text) {
    size_t length = (size_t)EVP_PKEY_get_size(key);
    unsigned char *signature = ARENA_ARRAY(arena, unsigned char, length);
    EVP_MD_CTX *state = memory_require(EVP_MD_CTX_new());
    bool ok =
        EVP_DigestSignInit(state, NULL, EVP_sha256(), NULL, key) == 1 &&
        EVP_DigestSign(state, signature, &length, (const unsigned char *)text, strlen(text)) == 1;
    EVP_MD_CTX_free(state);
    return ok ? encode(arena, signature, length) : NULL;
}

const char *service_account_grant(const ServiceAccount *account, int64_t now, Arena *arena,
                                  Error *error) {
    const char *header = encode_json(
        arena, json_pack("{ss ss ss*}", "alg", "RS256", "typ", "JWT", "kid", account->key_id));
    const char *claims = encode_json(
        arena, json_pack("{ss ss ss sI sI}", "iss", account->email, "scope",
                         "https://www.googleapis.com/auth/compute", "aud", account->token_url,
                         "iat", (json_int_t)now, "exp", (json_int_t)now + ASSERTION_SECONDS));
    const char *signed_part = arena_format(arena, "%s.%s", header, claims);
    const char *signature = sign(account->key, arena, signed_part);
    if (!signature) {
        error_set(error, ERROR_FAILED, "could not sign with the key of %s", account->email);
        return NULL;
    }
    return arena_format(arena, "grant_type=%s&assertion=%s.%s",
                        http_escape(arena, "urn:ietf:params:oauth:grant-type:jwt-bearer"),
                        signed_part, signature);
}
