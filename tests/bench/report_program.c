/*
 * Prints one source file of a large C++ program, every region site of which runs once.
 * Usage: report_program unit NUMBER CLASSES, or report_program main UNITS
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each class has ten sites for each of its steps. */
enum {
    STEPS = 5
};

/* Each region has a name of its own, or the compiler would merge functions that look alike. */
static void print_site(const char *statement)
{
    static int count;

    printf("    profshim_begin(\"work %d\");\n    %s\n    profshim_end();\n", count++, statement);
}

static void print_class(int number)
{
    printf("struct Cell%d { double mass; int owner; };\n"
           "class Solver%d {\n"
           "public:\n"
           "  double total = 0;\n"
           "  std::vector<Cell%d> cells;\n"
           "  std::map<int, double> weights;\n"
           "  std::unordered_map<std::string, int> names;\n",
           number, number, number);
    for (int step = 0; step < STEPS; step++) {
        printf("  [[gnu::noinline]] void step%d(int n);\n"
               "  template <class T> void refine%d(T scale) {\n",
               step, step);
        print_site("total += cells.back().mass * scale;");
        print_site("total += weights.count(int(scale));");
        puts("  }");
    }
    puts("};");
}

static void print_local_function(int number, int step)
{
    printf("namespace {\n"
           "[[gnu::noinline]] void balance%d_%d(Solver%d &solver, int n) {\n",
           number, step, number);
    print_site("solver.total += solver.cells.size() * n;");
    printf("    solver.refine%d(0.5 * n);\n", step);
    print_site("solver.total -= solver.names.size() + n;");
    puts("}\n}");
}

static void print_step(int number, int step)
{
    printf("void Solver%d::step%d(int n) {\n", number, step);
    print_site("cells.push_back({1.5 * n, n});");
    print_site("weights[n] += total;");
    puts("    auto visit = [&](const auto &cell) {");
    print_site("total += cell.mass;");
    print_site("total *= std::max(cell.owner, n);");
    printf("    };\n"
           "    std::for_each(cells.begin(), cells.end(), visit);\n"
           "    balance%d_%d(*this, n);\n",
           number, step);
    print_site("total += names.count(label);");
    print_site("total += std::min(total, weights.begin()->second);");
    puts("}");
}

static void print_unit(int unit, int classes)
{
    printf("#include <algorithm>\n#include <map>\n#include <profshim.h>\n#include <string>\n"
           "#include <unordered_map>\n#include <vector>\n"
           "extern std::string label;\n"
           "namespace model::part%d {\n",
           unit);
    for (int number = 0; number < classes; number++) {
        print_class(number);
        for (int step = 0; step < STEPS; step++) {
            print_local_function(number, step);
            print_step(number, step);
        }
    }
    puts("double run(int n) {\n    double total = 0;");
    for (int number = 0; number < classes; number++) {
        printf("  {\n    Solver%d solver;\n", number);
        for (int step = 0; step < STEPS; step++) {
            printf("    solver.step%d(n + %d);\n", step, step);
        }
        puts("    total += solver.total;\n  }");
    }
    puts("    return total;\n}\n}");
}

static void print_main(int units)
{
    puts("#include <string>\nstd::string label = \"label\";");
    for (int unit = 1; unit <= units; unit++) {
        printf("namespace model::part%d { double run(int n); }\n", unit);
    }
    puts("int main(int argc, char **) {\n    double total = 0;");
    for (int unit = 1; unit <= units; unit++) {
        printf("    total += model::part%d::run(argc);\n", unit);
    }
    puts("    return total == 0;\n}");
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "unit") == 0) {
        print_unit((int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10));
    } else if (argc == 3 && strcmp(argv[1], "main") == 0) {
        print_main((int)strtol(argv[2], NULL, 10));
    } else {
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
