#include "tests/unit/unit.h"

void unit_register(const char *file, const char *name, CU_TestFunc test)
{
    if (!CU_registry_initialized() && CU_initialize_registry() != CUE_SUCCESS)
        abort();

    CU_pSuite suite = CU_get_suite(file);
    if (CU_add_test(suite ? suite : CU_add_suite(file, NULL, NULL), name, test) == NULL)
        abort();
}

void unit_assert_span(Span actual, const char *expected, const char *file, unsigned line)
{
    char *message = xasprintf("\"%.*s\" should be \"%s\"", SPAN_ARGS(actual), expected);

    CU_assertImplementation(span_equals(actual, expected), line, message, file, "", CU_FALSE);
    free(message);
}

int main(void)
{
    CU_basic_set_mode(CU_BRM_NORMAL);

    bool ok = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
