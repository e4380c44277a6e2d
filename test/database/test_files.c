/* Reading and writing result files. */
#include "platform/files.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Three timed trials, and a failure after the first. */
static void fill(tb_results *results, const char *device_name)
{
    tb_device gpu = made_up_gpu(device_name);
    tb_section *section = made_up_section(results, &gpu, made_up_gemm(CLBLAS_F32, 256, 256, 4096), 0, 1);
    tb_section_add_failure(section, made_up_config(1), "line 1\n\"bad\" \xff");
    tb_extra_set(&tb_section_add(section, made_up_config(MADE_UP_PLAIN), 0.25)->extra, "spread",
                 json_real(0.5));
    tb_section_add(section, made_up_config(2), 1.5);
    tb_extra_set(&section->extra, "remark", json_string("kept"));
}

static char *text_of(const tb_results *results)
{
    char *text;
    assert_int_equal(tb_results_text(results, &text), CLBLAS_SUCCESS);
    return text;
}

/* The sample file, with the first `old` replaced. */
static char *sample_with(const char *old, const char *new_text)
{
    tb_results results = {0};
    fill(&results, "Test GPU");
    char *changed = made_up_edit(&results, old, new_text);
    tb_results_close(&results);
    return changed;
}

static clblas_status parse_and_free(tb_results *results, char *text)
{
    clblas_status status = tb_results_parse(results, "sample.json", text, strlen(text));
    free(text);
    return status;
}

static void a_file_reads_back_and_rewrites_to_the_same_bytes(void **state)
{
    (void)state;
    tb_results written = {0}, read = {0};
    fill(&written, "Test \"GPU\" \\");
    fill(&written, "Second");
    assert_int_equal(parse_and_free(&read, text_of(&written)), CLBLAS_SUCCESS);
    assert_int_equal(read.section_count, 2);
    assert_int_equal(read.note_count, 0);
    const tb_section *section = &read.sections[0];
    assert_memory_equal(&section->device, &written.sections[0].device, sizeof section->device);
    assert_true(tb_problem_equal(&section->problem, &written.sections[0].problem));
    assert_int_equal(section->result_count, 4);
    assert_contains(section->results[1].failure, "\"bad\"");
    assert_ptr_equal(tb_section_best(section), &section->results[2]);
    assert_true(section->results[2].scratch_bytes > 0);
    char *before = text_of(&written), *after = text_of(&read);
    assert_string_equal(before, after);
    assert_contains(after, "\"spread\": 0.5");
    assert_contains(after, "\"remark\": \"kept\"");
    free(before);
    free(after);
    tb_results_close(&written);
    tb_results_close(&read);
}

static void one_problem_has_clblasts_layout(void **state)
{
    (void)state;
    char *text = sample_with("", "");
    assert_contains(
        text,
        "{\n  \"kernel_family\": \"xgemm\",\n  \"precision\": \"32\",\n  \"best_kernel\": \"portable\"");
    assert_contains(text, "\"best_time\": \"0.250000\"");
    assert_contains(text, "\"arg_k\": \"4096\"");
    assert_contains(text, "\"clblast_device_name\": \"Test GPU\"");
    assert_contains(text, "\"PRECISION\": 32");
    free(text);
}

static void mistyped_fields_are_named(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"\"time\": 0.25", "\"time\": \"fast\"",
         "sample.json: results[1].time: expected a time in milliseconds, found \"fast\""},
        {"\"time\": 0.25", "\"time\": -1", "results[1].time"},
        {"\"time\": 0.25", "\"tim\": 1", "results[1].time: missing"},
        {"\"arg_m\": \"256\"", "\"arg_m\": \"2x\"", "arg_m: expected a whole number"},
        {"\"arg_m\": \"256\"", "\"arg_m\": \"99999999999999999999\"", "arg_m"},
        {"\"precision\": \"32\",", "", "precision: missing"},
        {"\"kernel_family\": \"xgemm\"", "\"kernel_family\": 7", "kernel_family"},
        {"\"device\": \"Test GPU\"", "\"device\": \" \"", "device: expected the device's name"},
        {"\"PRECISION\": 32", "\"X\\u001b\": \"1 -D\"", "results[0].parameters.X?: expected an integer"},
        {"\"results\": [", "\"results\": [3, ", "results[0]: expected an object"},
        {"\"results\": [", "\"other\": [", "results: missing"},
        {"\"reason\"", "\"why\"", "failed[0].reason"},
        {"\"remark\"", "\"device\"", "duplicate"},
        {"\"remark\"", "\"serves\": {\"m\": [9, 8]}, \"remark\"", "serves.m: expected the least"},
        {"{", "{\"sections\": [[]], ", "sections[0]: expected an object"},
        {"]\n}", "", "sample.json: line "},
    };
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        tb_results results = {0};
        assert_int_equal(parse_and_free(&results, sample_with(cases[i][0], cases[i][1])), CLBLAS_BAD_FILE);
        assert_contains(clblas_last_error(), cases[i][2]);
        tb_results_close(&results);
    }
}

static void what_is_unknown_is_stale_but_kept(void **state)
{
    (void)state;
    char *value = tb_format("\"%s\": ", made_up_config(0)->family->params[0].name),
         *odd = tb_format("%s77", value);
    const struct {
        const char *old, *new_text, *note;
        size_t usable;
    } cases[] = {
        {"\"kernel\": \"portable\"", "\"kernel\": \"later\"", "unknown family", 2},
        {"\"PRECISION\": 32", "\"LATER\": 1", "unknown parameter \"LATER\"", 2},
        {value, odd, "unknown value", 2},
        {"\"remark\"", "\"arg_later\"", "arg_later: stale", 0},
        {"\"precision\": \"32\"", "\"precision\": \"8\"", "precision: stale", 0},
        {"\"arg_trans_a\": \"0\"", "\"arg_trans_a\": \"9\"", "trans_a is 9", 0},
        {"\"xgemm\"", "\"xlater\"", "unknown operation", 0},
    };
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        tb_results results = {0};
        assert_int_equal(parse_and_free(&results, sample_with(cases[i].old, cases[i].new_text)),
                         CLBLAS_SUCCESS);
        assert_int_equal(results.note_count, 1);
        assert_contains(results.notes[0], cases[i].note);
        size_t shortlist[TB_MAX_SHORTLIST];
        assert_int_equal(tb_section_shortlist(&results.sections[0], shortlist), cases[i].usable);
        char *text = text_of(&results);
        assert_contains(text, cases[i].new_text);
        free(text);
        tb_results_close(&results);
    }
    free(value);
    free(odd);
}

static void what_is_left_out_has_its_declared_value(void **state)
{
    (void)state;
    const tb_param *param = &made_up_config(0)->family->params[0];
    char *setting = tb_format("\"%s\": %d,", param->name, made_up_config(0)->values[0]);
    tb_results results = {0};
    assert_int_equal(parse_and_free(&results, sample_with(setting, "")), CLBLAS_SUCCESS);
    assert_int_equal(results.sections[0].results[0].config.values[0], param->values[0]);
    assert_int_equal(parse_and_free(&results, sample_with("\"arg_batch\": \"1\",", "")), CLBLAS_SUCCESS);
    assert_int_equal(parse_and_free(&results, sample_with("{", "\xef\xbb\xbf{\r\n")), CLBLAS_SUCCESS);
    assert_true(tb_problem_equal(&results.sections[1].problem, &results.sections[2].problem));
    tb_results_close(&results);
    free(setting);
}

static void a_newer_format_is_read_but_never_rewritten(void **state)
{
    (void)state;
    tb_results results = {0};
    assert_int_equal(
        parse_and_free(&results, sample_with("\"tuneblas_format\": 1", "\"tuneblas_format\": 2")),
        CLBLAS_SUCCESS);
    assert_int_equal(parse_and_free(&results, tb_format("{\"tuneblas_format\": 3}")), CLBLAS_SUCCESS);
    assert_int_equal(results.section_count, 1);
    assert_int_equal(results.note_count, 2);
    assert_int_equal(tb_results_write(&results, made_up_path("newer.json")), CLBLAS_BAD_FILE);
    assert_false(tb_path_exists(made_up_path("newer.json")));
    tb_results_close(&results);
}

static void spellings_of_a_device_share_a_key(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"   Intel(R)  Core(TM) i7 \t", "Intel(R) Core(TM) i7", ""},
        {"gfx908:sramecc+:xnack-", "gfx908", "gfx908"},
        {"gfx906+sram-ecc", "gfx906", "gfx906"},
        {"pthread-haswell-X", "haswell-X", ""},
        {"cpu-haswell-X", "haswell-X", ""},
        {"Red\x1b[31m", "Red?[31m", ""},
    };
    char text[TB_NAME_BYTES];
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        tb_device device = made_up_gpu(cases[i][0]);
        assert_string_equal(tb_device_key(&device, text), cases[i][1]);
        assert_string_equal(tb_device_architecture(&device, text), cases[i][2]);
    }
    tb_device amd = {.name = "gfx1100", .board = "Radeon RX 7900 "};
    tb_device adreno = {.name = "QUALCOMM Adreno(TM)", .c_version = "OpenCL C 2.0 Adreno(TM) 640"};
    tb_device nvidia = {.name = "GeForce GTX 1080", .vendor = "NVIDIA Corporation", .ptx_arch = 61};
    tb_device cpu = {.name = "X", .type = CL_DEVICE_TYPE_CPU, .vector_width = 8};
    assert_string_equal(tb_device_key(&amd, text), "Radeon RX 7900");
    assert_string_equal(tb_device_key(&adreno, text), "QUALCOMM Adreno(TM) 640");
    assert_string_equal(tb_device_key(&nvidia, text), "NVIDIA GeForce GTX 1080");
    assert_string_equal(tb_device_architecture(&nvidia, text), "SM6.1");
    assert_string_equal(tb_device_architecture(&cpu, text), "CPU with 8-float vectors");
}

static void saving_keeps_the_shortlist_under_a_safe_name(void **state)
{
    (void)state;
    tb_results results = {0}, kept = {0};
    fill(&results, "../../Evil GPU");
    for (size_t i = MADE_UP_PLAIN + 1; i < MADE_UP_CONFIGS; i++)
        tb_section_add(&results.sections[0], made_up_config(i), 0.5);
    char path[TB_PATH_BYTES], again[TB_PATH_BYTES];
    assert_int_equal(tb_results_save_in(&results, made_up_path("saved"), path), CLBLAS_SUCCESS);
    assert_contains(path, made_up_path("saved/evil-gpu-"));
    assert_int_equal(tb_results_read(&kept, path), CLBLAS_SUCCESS);
    const tb_section *section = &kept.sections[0];
    assert_in_range(section->result_count, 4, 5);
    assert_true(tb_config_equal(&section->results[0].config, made_up_config(MADE_UP_PLAIN)));
    assert_true(tb_config_equal(&section->results[section->result_count - 1].config, made_up_config(0)));
    assert_int_equal(tb_results_save_in(&kept, made_up_path("saved"), again), CLBLAS_SUCCESS);
    assert_string_equal(path, again);
    tb_results_close(&results);
    tb_results_close(&kept);
}

static void an_oversized_file_is_refused_unread(void **state)
{
    (void)state;
    const char *path = made_up_path("huge.json");
    assert_int_equal(tb_file_write(path, "{", 1), CLBLAS_SUCCESS);
    assert_int_equal(truncate(path, TB_FILE_LIMIT + 1L), 0);
    assert_int_equal(clblas_load_results(path), CLBLAS_BAD_FILE);
    assert_contains(clblas_last_error(), "256 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_back_and_rewrites_to_the_same_bytes),
        cmocka_unit_test(one_problem_has_clblasts_layout),
        cmocka_unit_test(mistyped_fields_are_named),
        cmocka_unit_test(what_is_unknown_is_stale_but_kept),
        cmocka_unit_test(what_is_left_out_has_its_declared_value),
        cmocka_unit_test(a_newer_format_is_read_but_never_rewritten),
        cmocka_unit_test(spellings_of_a_device_share_a_key),
        cmocka_unit_test(saving_keeps_the_shortlist_under_a_safe_name),
        cmocka_unit_test(an_oversized_file_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
