/* The HTML report. */
#include "base/status.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/report/report.h"

#include <stdlib.h>
#include <string.h>

/* Closes the results. */
static char *page_of(tb_results *results, size_t detailed, size_t shapes)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *page = open_memstream(&text, &bytes);
    assert_int_equal(tb_report_write(page, results, detailed), shapes);
    fclose(page);
    tb_results_close(results);
    static const char *const never[] = {"nan", "inf", "<script", "src=", "http"};
    for (size_t i = 0; i < TB_COUNT(never); i++)
        assert_null(strstr(text, never[i]));
    return text;
}

static tb_section *add_search(tb_results *results, const char *device_name, uint64_t m)
{
    tb_device device = made_up_gpu(device_name);
    tb_section *section = made_up_section(results, &device, made_up_gemm(CLBLAS_F32, m, 1000, 500), 0, 1);
    tb_extra_set(&section->results[0].extra, "incumbent", json_true());
    for (size_t i = 1; i < MADE_UP_PLAIN; i++)
        tb_section_add(section, made_up_config(i), i == 5 ? 0.25 : 0.5 * (double)i);
    return section;
}

static void the_page_has_the_table_the_plots_and_the_failures(void **state)
{
    (void)state;
    tb_results results = {0};
    tb_section_add_failure(add_search(&results, "Test GPU", 1000), made_up_config(12),
                           "crashed: while running");
    char *page = page_of(&results, 1, 1);
    assert_contains(page, "<td>1</td><td>0.25</td><td>4.00&times;</td>");
    assert_contains(page, "4000.0 GFLOPS");
    assert_contains(page, "Best so far");
    assert_contains(page, "Spread");
    assert_contains(page, "<figcaption>TILE_");
    assert_contains(page, "crashed: while running");
    assert_contains(page, "1 of 13 trials failed");
    free(page);
}

static void the_shape_with_the_most_time_gets_the_plots(void **state)
{
    (void)state;
    tb_results results = {0};
    add_search(&results, "Test GPU", 100);
    tb_extra_set(&add_search(&results, "Test GPU", 200)->extra, "tuning", json_pack("{si}", "count", 9));
    char *page = page_of(&results, 1, 2);
    assert_contains(page, "<h2 id=\"shape-0\">gemm fp32 m=200 ");
    assert_null(strstr(page, "shape-1"));
    assert_contains(page, "<td>10</td><td>2.5</td><td>4.00&times;</td>");
    free(page);
}

static void the_page_opens_with_the_verdict_the_shares_and_what_was_not_searched(void **state)
{
    (void)state;
    tb_results results = {0};
    json_t *tuning =
        json_loads("{\"group\": {\"shapes\": 8, \"count\": 80, \"weight\": 60, \"served_weight\": 40},"
                   " \"needed_budget\": 250, \"untimed\": {\"shapes\": 500, \"ms\": 39, \"heaviest\":"
                   " [{\"shape\": \"<script>\", \"ms\": 20}]}}",
                   0, NULL);
    tb_extra_set(&add_search(&results, "Test GPU", 1000)->extra, "tuning", tuning);
    add_search(&results, "Test GPU", 1);
    char *page = page_of(&results, 1, 2);
    const char *verdict = strstr(page, "The calls are 1.44x as fast, at 69.25 ms instead of 100 ms");
    assert_true(verdict && verdict < strstr(page, "<table>"));
    assert_contains(page, "k=500 +7 similar</a></td><td>80</td><td>60.0%</td>");
    assert_contains(page, "&lt;script&gt;</td><td>1</td><td>20.0%</td>");
    assert_contains(page, "Not searched: 500 shapes (39% of the time), which would need about --budget 250.");
    assert_contains(page, "8.0 GB/s");
    free(page);
}

static void texts_stay_text_and_a_time_of_zero_is_drawn(void **state)
{
    (void)state;
    tb_results results = {0};
    tb_section *section = add_search(&results, "<script>\"A\" & B", 1000);
    tb_section_add_failure(section, made_up_config(12), "</pre><script>");
    tb_section_add(section, made_up_config(13), 0);
    tb_extra_set(&section->extra, "tuning", json_pack("{ss}", "strategy", "<script>"));
    char *page = page_of(&results, 1, 1);
    assert_contains(page, "&lt;script&gt;&quot;A&quot; &amp; B");
    assert_contains(page, "&lt;/pre&gt;&lt;script&gt;");
    free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_has_the_table_the_plots_and_the_failures),
        cmocka_unit_test(the_shape_with_the_most_time_gets_the_plots),
        cmocka_unit_test(the_page_opens_with_the_verdict_the_shares_and_what_was_not_searched),
        cmocka_unit_test(texts_stay_text_and_a_time_of_zero_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
