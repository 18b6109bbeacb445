/* Programs that were not written for these tests work as they do alone, and get a right report. */
#include "tests/support/unharmed.h"

static void require_command(const char *name)
{
    require(shell("command -v %s", name).status == 0, name);
}

static void assert_reported(struct outcome run, const char *program)
{
    assert_contains(run.err, text("\nprofshim  %s  pid ", program));
    assert_lacks(files(), ".rec");
    row(table("processes"), text("exit=%d", run.status));
    row(table("sites"), "kind=main|calls=1");
}

TEST(python_runs_a_cxx_extension_in_threads_and_processes)
{
    require_program("extension_user.py", "python3-dev");
    /* The cat waits for multiprocessing's helper, which outlives the program. */
    struct outcome run =
        unharmed(state, "{ { $UNDER /usr/bin/python3 -B $PROGRAMS/extension_user.py; "
                        "echo $? > status; } 2>&1 >&3 | cat >&2; } 3>&1; exit $(cat status)");
    json_t *sites = table("sites");

    assert_string_equal(run.out, "[1175, 1175, 1175, 1175]\nb'90\\n'\n275\nfork 0\n560\nspawn 0\n");
    assert_int_equal(run.status, 5);
    assert_contains(run.err, "\nprofshim  python3  pid ");
    row(table("processes"), "exit=5");
    row(sites, "api=halve|calls=400|function=Region::Region");
    row(sites, "api=throwing|calls=1");
    row(table_of("sites", "p.*.json"), "api=halve|calls=150");
}

TEST(gcc_makes_the_same_program)
{
    shell("echo '#include <stdio.h>\nint main(void) { int unused; return puts(\"hello\") < 0; }'"
          " > hello.c");
    struct outcome run = unharmed(state, "$UNDER gcc -O2 -Wall ../hello.c -o hello && ./hello");

    assert_string_equal(run.out, "hello\n");
    assert_reported(run, "gcc");
}

TEST(git_makes_the_same_commits)
{
    require_command("git");
    /* The index holds times and inode numbers. */
    struct outcome run = unharmed(
        state,
        "export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE='1700000000 +0000'\n"
        "export GIT_COMMITTER_DATE=\"$GIT_AUTHOR_DATE\"\n"
        "git init -q --template=; git config user.name A; git config user.email a@b.example\n"
        "git config maintenance.auto false\n"
        "seq 5000 > numbers; $UNDER git add numbers; $UNDER git commit -m first\n"
        "$UNDER git repack -adq --threads=2; git fsck; git log --format=%H\n"
        "echo more >> numbers; set +f; rm -f ../p.*\n"
        "$UNDER git diff --exit-code; status=$?; rm .git/index; exit $status");

    assert_contains(run.out, "+more\n");
    assert_int_equal(run.status, 1);
    assert_reported(run, "git");
}

TEST(sqlite_makes_the_same_database)
{
    require_command("sqlite3");
    struct outcome run = unharmed(
        state, "$UNDER sqlite3 data 'pragma threads = 2; create table t(n, name);"
               "with recursive c(n) as (select 1 union all select n + 1 from c limit 100000)"
               "insert into t select n, hex(n * 7919) from c; create index i on t(name);"
               "select count(*), sum(n) from t; pragma integrity_check'");

    assert_string_equal(run.out, "2\n100000|5000050000\nok\n");
    assert_reported(run, "sqlite3");
    assert_true(number(row(table("functions"), "function=sqlite3_step"), "cpu_total_ns") > 0);
}

TEST(shell_scripts_do_the_same)
{
    shell("cat > script <<'END'\n"
          "trap 'echo leaving' EXIT; trap 'echo signalled' USR1\n"
          "count=$(seq 100 | sort -rn | tee sorted | wc -l); echo $count\n"
          "(cd / && exit 4); echo $?\n"
          "yes | head -n 1\n"
          "{ echo background > file; } & wait $!; cat file\n"
          "kill -USR1 $$\n"
          "exec 3> kept; echo kept >&3; exec 3>&-\n"
          "no-such-command 2> /dev/null; echo $?\n"
          "$PROGRAMS/endings exit; exit $?\n"
          "END");

    for (const char *const *name = (const char *[]){"sh", "bash", NULL}; *name; name++) {
        struct outcome run = unharmed(state, text("$UNDER %s ../script", *name));
        assert_string_equal(run.out,
                            "100\n4\ny\nbackground\nsignalled\n127\nbuffered output\nleaving\n");
        assert_int_equal(run.status, 3);
        assert_contains(run.err, text("\nprofshim  %s  pid ", *name));
        row(table("processes"), "exit=3");
        row(table_of("sites", "p.*.json"), "api=before the end|calls=25");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(python_runs_a_cxx_extension_in_threads_and_processes),
        E2E_TEST_BOTH_WAYS(gcc_makes_the_same_program),
        E2E_TEST_BOTH_WAYS(git_makes_the_same_commits),
        E2E_TEST_BOTH_WAYS(sqlite_makes_the_same_database),
        E2E_TEST_BOTH_WAYS(shell_scripts_do_the_same),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
