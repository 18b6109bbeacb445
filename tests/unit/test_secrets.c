/* What is taken out of a command line, and what stays. */
#include "preload/support/secrets.h"
#include "tests/support/testing.h"
#include "tools/support/memory.h"

#include <stdio.h>

enum {
    LINE_BYTES = 512
};

/* In these texts, a bar parts the arguments. */
static void assert_arguments_become(const char *given, const char *expected)
{
    char arguments[LINE_BYTES];
    char copy[LINE_BYTES];
    size_t length = (size_t)snprintf(arguments, sizeof arguments, "%s", given) + 1;

    for (char *bar = arguments; (bar = strchr(bar, '|'));) {
        *bar++ = '\0';
    }
    length = secrets_hide_in_arguments(arguments, length, copy, sizeof copy);
    for (size_t i = 0; i + 1 < length; i++) {
        copy[i] = (char)(copy[i] ? copy[i] : '|');
    }
    assert_string_equal(copy, expected);
}

static void assert_line_becomes(const char *given, const char *expected)
{
    char copy[LINE_BYTES];

    secrets_hide_in_line(given, copy, sizeof copy);
    assert_string_equal(copy, expected);
    secrets_hide_in_line(expected, copy, sizeof copy);
    assert_string_equal(copy, expected);
}

TEST(secret_arguments_are_masked)
{
    static const char *const cases[][2] = {
        {"app|--password=two words|-n|4", "app|--password=***|-n|4"},
        {"app|--password|two words|in.dat", "app|--password|***|in.dat"},
        {"app|--password|-dash!|--fast", "app|--password|***|--fast"},
        {"app|-token|abc|--api-key|abc|--apiKey=abc", "app|-token|***|--api-key|***|--apiKey=***"},
        {"app|--key=hunter2|--pass|1234", "app|--key=***|--pass|***"},
        {"env|PGPASSWORD=a b|WANDB_API_KEY=1f|app", "env|PGPASSWORD=***|WANDB_API_KEY=***|app"},
        {"env|AWS_SECRET_ACCESS_KEY=/a+b|SECRET_KEY_BASE=1",
         "env|AWS_SECRET_ACCESS_KEY=***|SECRET_KEY_BASE=***"},
        {"java|-Ddb.password=x|-Xmx4g", "java|-Ddb.password=***|-Xmx4g"},
        {"app|--env=HF_TOKEN=abc|--env|A=1", "app|--env=HF_TOKEN=***|--env|A=1"},
        {"aws|configure|set|aws_secret_access_key|abc",
         "aws|configure|set|aws_secret_access_key|***"},
        {"psql|postgres://ann:p@s/s@db:5432/x", "psql|postgres://ann:***@db:5432/x"},
        {"psql|postgres://ann:a/b@db/x", "psql|postgres://ann:***@db/x"},
        {"app|--url=redis://:hunter2@cache", "app|--url=redis://:***@cache"},
        {"git|clone|https://abc123@host/r.git", "git|clone|https://***@host/r.git"},
        {"app|ann:hunter2@tcp(db)/x", "app|ann:***@tcp(db)/x"},
        {"get|https://host/a?n=1&token=a%2Fb&m=2", "get|https://host/a?n=1&token=***&m=2"},
        {"app|Server=db;Pwd=a;b;Timeout=3", "app|Server=db;Pwd=***;Timeout=3"},
        {"psql|host=db password=x user=ann", "psql|host=db password=*** user=ann"},
        {"curl|-H|Authorization: Bearer abc|host", "curl|-H|Authorization: ***|host"},
        {"curl|-d|{\"n\": 1, \"password\": \"a \\\"b\"}", "curl|-d|{\"n\": 1, \"password\": ***}"},
        {"curl|-u|ann:hunter2|--user=ann:x|-uann:x", "curl|-u|ann:***|--user=ann:***|-uann:***"},
        {"/usr/bin/mysql|-uroot|-phunter2|db", "/usr/bin/mysql|-uroot|-p***|db"},
        {"sshpass|-p|hunter2|ssh|-p|22|host", "sshpass|-p|***|ssh|-p|22|host"},
        {"redis-cli|-a|hunter2|ping", "redis-cli|-a|***|ping"},
        {"openssl|enc|-pass|pass:hunter2", "openssl|enc|-pass|***"},
        {"app|ghp_MADEUP0123456789MADEUP|x", "app|***|x"},
        {"app|-----BEGIN PRIVATE KEY-----\nabc\n|x", "app|***|x"},
        {"sh|-c|TOKEN=abc ./app --password 'a b' -n 4",
         "sh|-c|TOKEN=*** ./app --password *** -n 4"},
        {"env|GITHUBTOKEN=abc|clientsecret=abc|DBPWD=abc",
         "env|GITHUBTOKEN=***|clientsecret=***|DBPWD=***"},
        {"cc|-DTOKEN=abc|--token-value=abc|--key-hex|0f3a77",
         "cc|-DTOKEN=***|--token-value=***|--key-hex|***"},
        {"app|--key=4711|--pw=0100|--password=1024|--max-password=abc",
         "app|--key=***|--pw=***|--password=***|--max-password=***"},
        {"sh|-c|curl -su a:b -d {\\\"password\\\":\\\"abc\\\"} x",
         "sh|-c|curl -su a:*** -d {\\\"password\\\":*** x"},
        {"python|/usr/bin/wandb|login|0123abcd", "python|/usr/bin/wandb|login|***"},
        {"docker|login|-u|ann|-p|abc", "docker|login|-u|ann|-p|***"},
        {"app|hf_MADEUP0123456789MADEUP|AKIAMADEUP0123456789", "app|***|***"},
        {"psql|-c|ALTER USER a PASSWORD 'b c'", "psql|-c|ALTER USER a PASSWORD ***"},
        {"mysql|-e|CREATE USER a IDENTIFIED BY 'b c'", "mysql|-e|CREATE USER a IDENTIFIED BY ***"},
        {"bash|-lc|TOKEN=abc; ./app", "bash|-lc|TOKEN=***; ./app"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_arguments_become(cases[i][0], cases[i][1]);
    }
}

TEST(other_arguments_stay)
{
    static const char *const cases[] = {
        "train|--max-tokens|512|--tokenizer=gpt2|--eos-token=</s>|--time-per-token|0.125",
        "app|--password-file|pw.txt|--token-path=t|--key-size=2048|--keys|1000000",
        "app|--no-password|db|--password-stdin|x|--password|--fast|--password|-v|--password",
        "app|--pass=2|--passes|3|--bypass|cache|--auth=none|--sort-key=name|--monkey=see",
        "sort|--key=2,3|--sig|0.0125|--key|./server.pem|PWD=/home/ann|OLDPWD=/tmp",
        "git|checkout|3f786850e387550fdab836ed7e6dc881de23001b|--seed=8812731299812",
        "get|https://host:8080/a@b?mail=ann@host|ssh://git@host:22/r|ann@host:dir",
        "docker|run|image:1.2@sha256:abcdef|-p|80:80",
        "mkdir|-p|a/b|mysql|-p|db|/var/mysql/app|hf_bert_base_uncased_v2",
        "sort|--key=2n|--key=2,2nr|--key|65536|--sig=1e-3|--sig|-0.5|--pass=forward|--key=uint64",
        "llm|--n-token|2047|--num-passwords|100000|-DNUM_PASS=1234|-DSORT_KEY=x|-DKEY=int",
        "./make_secret|1000|/data/secret_data|in.dat|--password-list|words.txt",
        "gcc|-I/usr/include/mysql|-pthread|--driver=mysql|-pipe",
        "srun|-J|login|-p|gpu|--gres=gpu:2@node1|--shape=4:8@fp16",
        "sh|-c|unzip a.zip && xargs -P 8 gzip",
        "app|hf_Llama-3.1-8B-Instruct-FP8|ASIA_2020_REGION_GRID_01.nc",
        "grep|password|secret|token.txt|key",
        "",
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_arguments_become(cases[i], cases[i]);
    }
}

TEST(a_line_is_read_as_a_shell_would)
{
    static const char *const cases[][2] = {
        {"./app --password=abc -n 4", "./app --password=*** -n 4"},
        {"./app --token abc -n 4", "./app --token *** -n 4"},
        {"./app '--password=a b' -n 4", "./app '--password=***' -n 4"},
        {"./app '--password=a'\\''b c' -n 4", "./app '--password=***' -n 4"},
        {"make TOKEN=\"a b\" && make TOKEN=a\\ b all", "make TOKEN=*** && make TOKEN=*** all"},
        {"curl -H \"X-Api-Key: a b\" host", "curl -H \"X-Api-Key: ***\" host"},
        {"curl -H Authorization: Basic abc host", "curl -H Authorization: *** host"},
        {"f(password='a', n=4)", "f(password=***, n=4)"},
        {"./app {'password': 'a'} x", "./app {'password': ***} x"},
        {"./app --password=it's -n 4", "./app --password=*** -n 4"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_line_becomes(cases[i][0], cases[i][1]);
    }
}

TEST(a_short_copy_is_cut_and_never_shows_the_secret)
{
    static const char whole[] = "a --token *** b";

    for (size_t capacity = 1; capacity <= sizeof whole; capacity++) {
        char *copy = memory_allocate(capacity, 1);
        secrets_hide_in_line("a --token hunter2 b", copy, capacity);
        assert_int_equal(strlen(copy), capacity - 1);
        assert_memory_equal(copy, whole, capacity - 1);
        free(copy);
    }
}

/* Under a sanitizer, this also shows that nothing outside the text is read. */
TEST(any_text_fits_the_stated_capacity)
{
    static const char *const pieces[] = {"pw", "=",    ":",     "://", "@",   " ",  "'",
                                         "\"", "\\",   "",      "-c",  "-p",  "-u", "a",
                                         "&",  "curl", "mongo", "--",  "http"};
    unsigned short seed[3] = {1, 2, 3};

    for (int turn = 0; turn < 20000; turn++) {
        char draft[LINE_BYTES];
        size_t length = 0;
        for (int i = 0; i < turn % 12; i++) {
            const char *piece = pieces[(size_t)nrand48(seed) % COUNT_OF(pieces)];
            length = (size_t)(stpcpy(draft + length, piece) - draft) + (piece[0] == '\0');
        }
        char *arguments = memcpy(memory_allocate(length + 1, 1), draft, length);
        char copy[LINE_BYTES];
        assert_true(secrets_hide_in_arguments(arguments, length + 1, copy, sizeof copy) <
                    secrets_capacity_for(length));
        free(arguments);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secret_arguments_are_masked),
        cmocka_unit_test(other_arguments_stay),
        cmocka_unit_test(a_line_is_read_as_a_shell_would),
        cmocka_unit_test(a_short_copy_is_cut_and_never_shows_the_secret),
        cmocka_unit_test(any_text_fits_the_stated_capacity),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
