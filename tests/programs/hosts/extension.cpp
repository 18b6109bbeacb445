// A Python extension that throws and catches, in the caller's thread and in one of its own.
#include <Python.h>

#include "../program.h"

#include <stdexcept>
#include <thread>

namespace
{
struct Region {
    explicit Region(const char *name)
    {
        profshim_begin(name);
    }
    ~Region()
    {
        profshim_end();
    }
    Region(const Region &) = delete;
    Region &operator=(const Region &) = delete;
};

NOINLINE long halve_or_throw(long number)
{
    const Region region("halve");

    if (number % 2 != 0) {
        throw std::invalid_argument("odd");
    }
    return number / 2;
}

PyObject *halve(PyObject *, PyObject *number)
{
    try {
        return PyLong_FromLong(halve_or_throw(PyLong_AsLong(number)));
    } catch (const std::invalid_argument &error) {
        PyErr_SetString(PyExc_ValueError, error.what());
        return nullptr;
    }
}

NOINLINE void throw_for_a_while()
{
    const Region region("throwing");

    for (const long end = thread_cpu_ms() + 100; thread_cpu_ms() < end;) {
        try {
            throw std::runtime_error("again");
        } catch (const std::runtime_error &) {
            continue;
        }
    }
}

PyObject *throw_in_thread(PyObject *, PyObject *)
{
    PyThreadState *state = PyEval_SaveThread();

    std::thread(throw_for_a_while).join();
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

PyMethodDef methods[] = {
    {"halve", halve, METH_O, nullptr},
    {"throw_in_thread", throw_in_thread, METH_NOARGS, nullptr},
    {},
};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "extension", nullptr, -1, methods};
} // namespace

PyMODINIT_FUNC PyInit_extension()
{
    return PyModule_Create(&definition);
}
