/* The JSON writer and the hash tables that the whole tool shares. */
#include "tests/support/testing.h"

#include "tools/support/interner.h"
#include "tools/support/json_stream.h"

#include <jansson.h>
#include <math.h>

static void assert_document(struct json_style style, const char *text, const char *expected)
{
    char *printed = NULL;
    size_t length = 0;
    struct json_stream json = {.file = open_memstream(&printed, &length), .style = style};

    json_begin_object(&json, NULL);
    json_put_text(&json, "t", text);
    json_put_text(&json, "absent", NULL);
    json_begin_array(&json, "empty");
    json_end_array(&json);
    json_begin_array(&json, "n");
    json_put_integer(&json, NULL, INT64_MIN);
    json_put_real(&json, NULL, 2);
    json_put_real(&json, NULL, NAN);
    json_end_array(&json);
    json_end_object(&json);
    json_finish(&json, "");
    fclose(json.file);
    assert_string_equal(printed, expected);
    free(printed);
}

#define REST ",\"empty\":[],\"n\":[-9223372036854775808,2.0,null]}"

TEST(each_style_escapes_what_it_must)
{
    assert_document((struct json_style){0},
                    "\"\\\n\x01"
                    "é</\xff",
                    "{\"t\":\"\\\"\\\\\\n\\u0001é</?\"" REST);
    assert_document((struct json_style){.is_ascii = true}, "é😀",
                    "{\"t\":\"\\u00E9\\uD83D\\uDE00\"" REST);
    assert_document((struct json_style){.is_for_script = true}, "a<b></script><!--",
                    "{\"t\":\"a<b>\\u003C/script>\\u003C!--\"" REST);
    assert_document((struct json_style){.is_indented = true}, "",
                    "{\n  \"t\": \"\",\n  \"empty\": [],\n  \"n\": [\n    -9223372036854775808,\n"
                    "    2.0,\n    null\n  ]\n}");
}

TEST(a_text_longer_than_the_buffer_reads_back)
{
    static char text[3 * JSON_STREAM_BUFFER_BYTES];
    char *printed = NULL;
    size_t length = 0;
    struct json_stream json = {.file = open_memstream(&printed, &length)};

    for (size_t i = 0; i + 1 < sizeof text; i++) {
        text[i] = i > sizeof text / 2 && i % 7 == 0 ? '\x02' : 'x';
    }
    json_put_text(&json, NULL, text);
    json_finish(&json, "");
    fclose(json.file);
    json_t *read = json_loads(printed, JSON_DECODE_ANY, NULL);
    assert_string_equal(json_string_value(read), text);
    json_decref(read);
    free(printed);
}

TEST(interned_texts_keep_their_numbers_and_places)
{
    struct interner interner = {0};
    const char *first = interner_keep(&interner, "first");
    char key[16];

    for (int i = 0; i < 20000; i++) {
        snprintf(key, sizeof key, "%d", i % 10000);
        assert_int_equal(interner_number(&interner, key), i % 10000 + 1);
    }
    assert_ptr_equal(interner_keep(&interner, "first"), first);
    assert_string_equal(first, "first");
    interner_free(&interner);
}

TEST(a_map_may_ignore_case)
{
    struct text_map exact = {0};
    struct text_map loose = {.ignores_case = true};

    text_map_put(&exact, "Ipc")->number = 7;
    text_map_put(&loose, "Ipc")->number = 7;
    assert_null(text_map_find(&exact, "IPC"));
    assert_int_equal(text_map_put(&exact, "IPC")->number, 0);
    assert_int_equal(text_map_find(&loose, "IPC")->number, 7);
    text_map_free(&exact);
    text_map_free(&loose);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_style_escapes_what_it_must),
        cmocka_unit_test(a_text_longer_than_the_buffer_reads_back),
        cmocka_unit_test(interned_texts_keep_their_numbers_and_places),
        cmocka_unit_test(a_map_may_ignore_case),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
