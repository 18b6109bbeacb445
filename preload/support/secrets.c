/*
 * A secret is known by the name that it is given, by its place in a URL, by its own shape, or by a
 * short flag of a well-known client. Randomness alone is no sign: hashes and seeds tell runs apart.
 */
#include "preload/support/secrets.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t\r\n"
#define QUOTES "'\""

enum {
    MAX_NAME_BYTES = 128,
    /* Searches stop here, so that the time stays linear in the line's length. */
    MAX_CREDENTIAL_BYTES = 4096,
    MIN_TOKEN_BYTES = 20,
    /* Capitals and digits. */
    MIN_RANDOM_BYTES = 6,
    /* Letters and digits, right after a prefix that names of files have too. */
    MIN_UNBROKEN_BYTES = 16,
    MAX_SMALL_NUMBER_BYTES = 3,
    MAX_SIZE_DIGITS = 12,
};

/* Each list has a space before and after every word. */
static const char secret_words[] =
    " passphrase pwd secrets credential credentials creds accesskey secretkey privatekey authkey "
    "authtoken accesstoken apitoken storepass keypass dbpwd "
    "passcode passin passout authorization bearer cookie jwt psk sshpass dbpass requirepass "
    "masterauth ";
/* These also have harmless meanings, as in --pass=2 and --sort-key=name. */
static const char doubtful_words[] = " key token pass pw auth pat sig signature ";
static const char harmless_before[] = " batch bos by cache cls column data eos first foreign group "
                                      "hot id image index input join label "
                                      "last mask max min multi n new num output pad partition per "
                                      "primary pub public render row second sep "
                                      "single sort start stop target text two unk ";
/* A name that ends so only says something about a secret, as --password-file does. */
static const char harmless_after[] = " command count dir env fd file folder id len length list "
                                     "method name path policy prompt provider "
                                     "size stdin store type url ";
/* A name that ends so is judged by the words before, as --token-value is. */
static const char neutral_after[] = " base hex string value ";
/* A name that begins so may be that of an amount, as --num-passwords is. */
static const char counting_words[] = " max min n num ";
static const char switch_values[] = " true false yes no on off none auto ";
/* What a doubtful name is given when it selects something, as in --pass=forward. */
static const char choice_values[] =
    " all backward basic both bwd default double float fwd forward int lambda long random string "
    "int32 int64 uint32 uint64 SIGHUP SIGINT SIGKILL SIGTERM SIGUSR1 SIGUSR2 ";
/* Two words that a secret follows. */
static const char *const announcements[][2] = {
    {"wandb", "login"},
    {"IDENTIFIED", "BY"},
    {"identified", "by"},
};

static const char *const ambiguous_prefixes[] = {"AKIA", "ASIA", "hf_", "npm_"};
static const char *const token_prefixes[] = {
    "AIza",     "dckr_pat_", "eyJ",   "gho_",        "ghp_",      "ghr_",     "ghs_",
    "ghu_",     "glpat-",    "hvs.",  "github_pat_", "nvapi-",    "pypi-AgE", "rk_live_",
    "sk_live_", "sk_test_",  "sk-",   "xapp-",       "xoxa-",     "xoxb-",    "xoxp-",
    "xoxr-",    "xoxs-",     "ya29.", "tskey-",      "wandb_v1_",
};

enum flag_form {
    /* -pSECRET; alone, the flag asks at the terminal. */
    JOINED,
    JOINED_OR_APART,
    /* The same, with a user's name and a colon or a percent sign before the secret. */
    AFTER_USER,
};

static const struct {
    const char *programs;
    const char *flags;
    enum flag_form form;
} clients[] = {
    {" mysql mysqladmin mysqlcheck mysqldump mysqlimport mysqlpump mysqlsh mysqlshow mysqlslap "
     "mariadb mariadb-admin mariadb-dump 7z 7za 7zr rar unrar ",
     " -p ", JOINED},
    {" sshpass login mongo mongosh mongodump mongoexport mongoimport mongorestore cqlsh "
     "cypher-shell useradd usermod ",
     " -p ", JOINED_OR_APART},
    {" zip unzip sqlcmd bcp ipmitool mosquitto_pub mosquitto_sub ", " -P ", JOINED_OR_APART},
    {" redis-cli redis-benchmark valkey-cli ", " -a ", JOINED_OR_APART},
    {" ldapadd ldapdelete ldapmodify ldappasswd ldapsearch ldapwhoami ", " -w ", JOINED_OR_APART},
    {" openssl ", " -k -K ", JOINED_OR_APART},
    {" curl smbclient rpcclient ", " -u -U -su -sSu -ku --user --proxy-user ", AFTER_USER},
};

struct span {
    const char *start;
    const char *end;
};

struct scanner {
    /* It ends in a NUL, or one follows it. */
    struct span text;
    /* NULs part the arguments, and not blanks. */
    bool has_arguments;
    /* A bit for each of the clients that has been named so far. */
    uint32_t clients_seen;
    struct span previous_name;
};

enum naming {
    HARMLESS,
    DOUBTFUL,
    SECRET,
};

static const struct span nothing;

static bool is_among(char character, const char *characters)
{
    return character != '\0' && strchr(characters, character);
}

static bool is_in_name(char character)
{
    return is_among(character, LETTERS DIGITS "_-.");
}

static bool is_upper(char character)
{
    return character >= 'A' && character <= 'Z';
}

static size_t length_of(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_listed(struct span word, const char *list)
{
    char padded[MAX_NAME_BYTES + sizeof "  "] = " ";

    if (length_of(word) > MAX_NAME_BYTES) {
        return false;
    }
    memcpy(padded + 1, word.start, length_of(word));
    padded[length_of(word) + 1] = ' ';
    return strstr(list, padded) != NULL;
}

/* `--dbPass2` becomes "db pass". Returns the length. */
static size_t split_name(struct span name, char words[2 * MAX_NAME_BYTES])
{
    size_t length = 0;

    /* The D of a compiler's -DNAME is no part of the name. */
    if (starts_with(name.start, "-D") && is_upper(name.start[2]) &&
        !starts_with(name.start, "-DB")) {
        name.start += strlen("-D");
    }
    for (const char *at = name.start; at < name.end && length < 2 * MAX_NAME_BYTES - 2; at++) {
        if (!is_among(*at, LETTERS)) {
            continue;
        }
        if (length > 0 && (!is_among(at[-1], LETTERS) || (is_upper(*at) && !is_upper(at[-1])))) {
            words[length++] = ' ';
        }
        words[length++] = (char)(is_upper(*at) ? *at - 'A' + 'a' : *at);
    }
    words[length] = '\0';
    return length;
}

static struct span word_before(const char *words, const char *end)
{
    const char *start = end;

    while (start > words && start[-1] != ' ') {
        start--;
    }
    return (struct span){start, end};
}

static bool ends_with(struct span word, const char *suffix)
{
    return length_of(word) >= strlen(suffix) && starts_with(word.end - strlen(suffix), suffix);
}

static enum naming judge_name(struct span name)
{
    char words[2 * MAX_NAME_BYTES];
    struct span last = word_before(words, words + split_name(name, words));

    if (is_listed(last, neutral_after) && last.start > words) {
        last = word_before(words, last.start - 1);
    }
    if (is_listed(last, harmless_after) || starts_with(words, "no ") ||
        starts_with(words, "ask ") || strcmp(words, "oldpwd") == 0) {
        return HARMLESS;
    }
    /* Also without a gap, as in PGPASSWORD, and in the middle, as in SECRET_KEY_BASE. */
    if (is_listed(last, secret_words) || strstr(words, "passwd") || strstr(words, "password") ||
        strstr(words, "secret ") || ends_with(last, "secret") || ends_with(last, "apikey")) {
        struct span first = {words, words + strcspn(words, " ")};
        return is_listed(first, counting_words) ? DOUBTFUL : SECRET;
    }
    if (is_listed(last, doubtful_words) || ends_with(last, "token")) {
        bool is_explained =
            last.start > words && is_listed(word_before(words, last.start - 1), harmless_before);
        return is_explained ? HARMLESS : DOUBTFUL;
    }
    return HARMLESS;
}

static bool is_path(struct span value)
{
    return starts_with(value.start, "./") || starts_with(value.start, "../") ||
           starts_with(value.start, "~/") ||
           (*value.start == '/' && memchr(value.start, '.', length_of(value)));
}

static bool is_made_of(struct span span, const char *characters)
{
    return strspn(span.start, characters) >= length_of(span);
}

/* A long whole number may be a PIN, unless it is round, as sizes are. */
static bool is_amount(struct span value)
{
    uint64_t number = 0;

    if (length_of(value) > MAX_SIZE_DIGITS || !is_among(*value.start, DIGITS "+-.")) {
        return false;
    }
    /* Such as 1e-3, 4k, and the 2,2nr of sort. */
    if (!is_made_of(value, DIGITS)) {
        return strspn(value.start, DIGITS) <= MAX_SMALL_NUMBER_BYTES &&
               is_made_of(value, DIGITS "+-.,beghknrEGKM");
    }
    for (const char *at = value.start; at < value.end; at++) {
        number = 10 * number + (uint64_t)(*at - '0');
    }
    return length_of(value) <= MAX_SMALL_NUMBER_BYTES ||
           (*value.start != '0' && (number % 100 == 0 || (number & (number - 1)) == 0));
}

static struct span if_secret(struct span name, enum naming naming, struct span value)
{
    /* A stored line is read again, and the bracket that closes a masked value must stay. */
    bool is_masked = starts_with(value.start, SECRET_MASK) && is_made_of(value, "*})]");
    bool is_working_folder = is_listed(name, " PWD ") && *value.start == '/';

    if (is_listed(value, switch_values) || is_working_folder || is_masked ||
        (naming == DOUBTFUL &&
         (is_amount(value) || is_path(value) || is_listed(value, choice_values)))) {
        return nothing;
    }
    return value;
}

static const char *find_nearby(const char *from, char sought)
{
    for (const char *at = from; *at && at < from + MAX_CREDENTIAL_BYTES; at++) {
        if (*at == sought) {
            return at;
        }
        at += at[0] == '\\' && at[1] != '\0' && sought == '"';
    }
    return NULL;
}

/* `a=1&b=2` and `a=1; next` have two parts, but a password may hold these characters too. */
static bool is_separator(const char *at)
{
    if (!is_among(*at, "&;,")) {
        return false;
    }
    const char *after_name = at + 1 + strspn(at + 1, LETTERS DIGITS "_-");
    return after_name == at + 1 ? is_among(*after_name, BLANKS QUOTES) : *after_name == '=';
}

/* To the end of a shell's word. */
static struct span word_at(const char *start)
{
    const char *end = start;

    while (*end && !is_among(*end, BLANKS) && !is_separator(end)) {
        const char *closing = is_among(*end, QUOTES) ? find_nearby(end + 1, *end) : NULL;
        end = closing ? closing + 1 : end + 1 + (end[0] == '\\' && end[1] != '\0');
        if (closing && is_among(*end, "})]")) {
            break;
        }
    }
    return (struct span){start, end};
}

static bool begins_argument(const struct scanner *scanner, const char *at)
{
    return scanner->has_arguments && (at == scanner->text.start || at[-1] == '\0');
}

/* What follows -c is a script, in which blanks part the words again. */
static bool is_script(const struct scanner *scanner, const char *argument)
{
    const char *flag = argument - sizeof "-c";

    return argument - scanner->text.start > (ptrdiff_t)sizeof "-c" && flag[1] == 'c' &&
           (flag[0] == '-' || flag[-1] == '-');
}

/* `opening` is where the value's argument, or its quotes, may begin. */
static struct span value_at(const struct scanner *scanner, const char *opening, const char *start)
{
    if (begins_argument(scanner, opening) && !is_script(scanner, opening)) {
        return (struct span){start, start + strlen(start)};
    }
    bool is_quoted = opening > scanner->text.start && is_among(opening[-1], QUOTES) &&
                     !memchr(opening, opening[-1], (size_t)(start - opening));
    const char *closing = is_quoted ? find_nearby(start, opening[-1]) : NULL;

    /* A shell's way to put a quote inside quotes. */
    while (closing && starts_with(closing, "'\\''")) {
        closing = find_nearby(closing + strlen("'\\''"), '\'');
    }
    return closing ? (struct span){start, closing} : word_at(start);
}

/* The argument after a flag, unless that is another flag. */
static struct span value_after(const struct scanner *scanner, const char *flag_end)
{
    bool is_last = flag_end + 1 >= scanner->text.end;
    const char *start = flag_end + (*flag_end == '\0' && !is_last ? 1 : strspn(flag_end, " \t"));

    return start == flag_end || starts_with(start, "--") ||
                   (start[0] == '-' && length_of(word_at(start)) <= strlen("-x"))
               ? nothing
               : value_at(scanner, start, start);
}

static bool begins_word(const struct scanner *scanner, const char *at)
{
    return at == scanner->text.start || at[-1] == '\0' || is_among(at[-1], BLANKS);
}

/* Whether the next word is the name's value. It is not after a program, as in ./make_secret 100. */
static bool takes_next_word(const struct scanner *scanner, struct span name, enum naming naming)
{
    bool is_setting = memchr(name.start, '_', length_of(name)) &&
                      name.start > scanner->text.start && begins_word(scanner, name.start);
    bool is_sql = is_listed(name, " PASSWORD password ") && starts_with(name.end, " '");

    return *name.start == '-' || is_listed(name, " Bearer bearer ") || is_sql ||
           (naming == SECRET && is_setting);
}

/* --password=X, --token X, API_KEY=X, "secret": "X" and Authorization: X. */
static struct span find_named(const struct scanner *scanner, struct span name)
{
    enum naming naming = judge_name(name);
    const char *quote = name.end + (*name.end == '\\');
    const char *sign = is_among(*quote, QUOTES) && quote[1] == ':' ? quote + 1 : name.end;
    struct span value = nothing;

    if (naming == HARMLESS) {
        return nothing;
    }
    sign += starts_with(sign, " = ");
    if (*sign == '=') {
        value = value_at(scanner, name.start, sign + 1 + (sign[1] == ' ' && sign > name.end));
    } else if (*sign == ':' && !starts_with(sign, "://") && sign[1] != ':') {
        value = value_at(scanner, name.start, sign + 1 + strspn(sign + 1, " "));
    } else if (takes_next_word(scanner, name, naming)) {
        value = value_after(scanner, name.end);
    }
    if (!value.start) {
        return nothing;
    }
    /* Where the quotes are gone, as in another tool's record of the command. */
    if (is_listed(value, " Bearer bearer Basic basic Token token ") && *value.end == ' ') {
        value.end = word_at(value.end + 1).end;
    }
    return if_secret(name, naming, value);
}

/* scheme://user:X@host, https://X@host, and user:X@host as databases' drivers take it. */
static struct span find_in_url(struct span name)
{
    bool has_scheme = starts_with(name.end, "://");
    const char *start = has_scheme ? name.end + strlen("://") : name.start;
    const char *colon = NULL;
    const char *at_sign = NULL;

    if (*name.end != ':') {
        return nothing;
    }
    for (const char *at = start; *at && at < start + MAX_CREDENTIAL_BYTES; at++) {
        /* A password may have an unescaped slash, but a port or a drive is followed by a path. */
        bool may_be_password = colon && colon + 1 + strspn(colon + 1, DIGITS) < at;
        if (is_among(*at, BLANKS QUOTES) ||
            (is_among(*at, "/?") && !(has_scheme && may_be_password))) {
            break;
        }
        colon = !colon && !at_sign && *at == ':' ? at : colon;
        at_sign = *at == '@' ? at : at_sign;
    }
    /* A container's image:tag@sha256:... */
    if (!at_sign || starts_with(at_sign, "@sha256:")) {
        return nothing;
    }
    /* Such as gpu:2@node. */
    if (!has_scheme && colon && at_sign - (colon + 1) <= MAX_SMALL_NUMBER_BYTES &&
        is_made_of((struct span){colon + 1, at_sign}, DIGITS)) {
        return nothing;
    }
    if (is_listed(name, " http https ") && (!colon || colon - start >= MIN_TOKEN_BYTES)) {
        return (struct span){start, at_sign};
    }
    return colon ? (struct span){colon + 1, at_sign} : nothing;
}

static struct span find_by_shape(struct span name)
{
    size_t random_bytes = 0;

    if (is_listed(name, " -----BEGIN ")) {
        return (struct span){name.start, name.end + strlen(name.end)};
    }
    for (const char *at = name.start; at < name.end; at++) {
        random_bytes += is_upper(*at) || is_among(*at, DIGITS);
    }
    /* Not a name like hf_bert_base_uncased_v2. */
    if (length_of(name) < MIN_TOKEN_BYTES || random_bytes < MIN_RANDOM_BYTES) {
        return nothing;
    }
    for (size_t i = 0; i < sizeof token_prefixes / sizeof token_prefixes[0]; i++) {
        if (starts_with(name.start, token_prefixes[i])) {
            return name;
        }
    }
    for (size_t i = 0; i < sizeof ambiguous_prefixes / sizeof ambiguous_prefixes[0]; i++) {
        const char *prefix = ambiguous_prefixes[i];
        if (starts_with(name.start, prefix) &&
            strspn(name.start + strlen(prefix), LETTERS DIGITS) >= MIN_UNBROKEN_BYTES) {
            return name;
        }
    }
    return nothing;
}

static struct span find_announced(const struct scanner *scanner, struct span name)
{
    for (size_t i = 0; i < sizeof announcements / sizeof announcements[0]; i++) {
        const char *const *words = announcements[i];
        if (length_of(scanner->previous_name) == strlen(words[0]) &&
            starts_with(scanner->previous_name.start, words[0]) &&
            length_of(name) == strlen(words[1]) && starts_with(name.start, words[1])) {
            return value_after(scanner, name.end);
        }
    }
    return nothing;
}

static struct span find_after_client_flag(const struct scanner *scanner, struct span name,
                                          size_t client)
{
    const char *flag_end =
        is_listed(name, clients[client].flags) ? name.end : name.start + strlen("-x");

    if (length_of(name) < strlen("-x") ||
        !is_listed((struct span){name.start, flag_end}, clients[client].flags)) {
        return nothing;
    }
    struct span value = value_at(scanner, name.start, flag_end);
    if (length_of(value) == 0 && clients[client].form != JOINED) {
        value = value_after(scanner, flag_end);
    }
    if (value.start && clients[client].form == AFTER_USER) {
        while (value.start < value.end && !is_among(*value.start++, ":%")) {
        }
    }
    return value;
}

/* Not in a flag, as in -I/usr/include/mysql or --driver=mysql, nor a job that is named login. */
static bool may_be_program(const struct scanner *scanner, struct span name)
{
    const char *word = name.start;

    while (!begins_word(scanner, word) && !is_among(word[-1], QUOTES) &&
           name.start - word < MAX_NAME_BYTES) {
        word--;
    }
    bool follows_flag = scanner->previous_name.start && *scanner->previous_name.start == '-';
    return *word != '-' && *name.end != '/' && !(follows_flag && is_listed(name, " login "));
}

static struct span find_for_client(struct scanner *scanner, struct span name)
{
    for (size_t i = 0; i < sizeof clients / sizeof clients[0]; i++) {
        if (is_listed(name, clients[i].programs) && may_be_program(scanner, name)) {
            scanner->clients_seen |= 1U << i;
        } else if (*name.start == '-' && (scanner->clients_seen & 1U << i)) {
            struct span value = find_after_client_flag(scanner, name, i);
            if (length_of(value) > 0) {
                /* The flag may mean something else to a command that the client runs. */
                scanner->clients_seen &= clients[i].form == JOINED_OR_APART ? ~(1U << i) : ~0U;
                return value;
            }
        }
    }
    return nothing;
}

/* The secret that the name is, begins or announces; or an empty span. */
static struct span find_secret(struct scanner *scanner, struct span name)
{
    struct span secret = find_by_shape(name);

    secret = length_of(secret) > 0 ? secret : find_for_client(scanner, name);
    secret = length_of(secret) > 0 ? secret : find_named(scanner, name);
    secret = length_of(secret) > 0 ? secret : find_announced(scanner, name);
    return length_of(secret) > 0 ? secret : find_in_url(name);
}

static size_t append(char *copy, size_t length, size_t capacity, struct span piece)
{
    size_t room = capacity - 1 - length;
    size_t bytes = length_of(piece) < room ? length_of(piece) : room;

    memcpy(copy + length, piece.start, bytes);
    copy[length + bytes] = '\0';
    return length + bytes;
}

static size_t hide(struct scanner scanner, char *copy, size_t capacity)
{
    static const char mask[] = SECRET_MASK;
    const char *copied = scanner.text.start;
    size_t length = 0;

    for (const char *at = copied; at < scanner.text.end;) {
        struct span name = {at, at};
        while (is_in_name(*name.end)) {
            name.end++;
        }
        struct span secret = length_of(name) > 0 ? find_secret(&scanner, name) : nothing;
        scanner.previous_name = length_of(name) > 0 ? name : scanner.previous_name;
        /* The next command of a script has flags of its own. */
        if (starts_with(at, " && ") || starts_with(at, " | ")) {
            scanner.clients_seen = 0;
        }
        at = length_of(name) > 0 ? name.end : at + 1;
        if (length_of(secret) > 0) {
            length = append(copy, length, capacity, (struct span){copied, secret.start});
            length = append(copy, length, capacity, (struct span){mask, mask + strlen(mask)});
            at = copied = secret.end;
        }
    }
    return append(copy, length, capacity, (struct span){copied, scanner.text.end});
}

void secrets_hide_in_line(const char *line, char *copy, size_t capacity)
{
    hide((struct scanner){.text = {line, line + strlen(line)}}, copy, capacity);
}

size_t secrets_hide_in_arguments(const char *arguments, size_t length, char *copy, size_t capacity)
{
    return hide((struct scanner){.text = {arguments, arguments + length}, .has_arguments = true},
                copy, capacity);
}
