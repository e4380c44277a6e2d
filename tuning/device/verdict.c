/* What a run has achieved: one sentence, a row for each subject that was judged, and what was left out. */
#include "tuning/device/run.h"

#include <math.h>
#include <string.h>

static const char *type_name(const tb_subject *subject)
{
    return tb_type_of(subject->type)->name;
}

static size_t count_in(const tb_device_run *run, tb_subject_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < run->subject_count; i++)
        count += run->subjects[i].state == state;
    return count;
}

/* The first operation is named with its gain in each type, and the others are summed up. */
static void print_gains(const tb_device_run *run)
{
    const tb_op *first = NULL;
    double least = INFINITY, most = 0;
    size_t others = 0;
    for (const tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++) {
        if (s->state != TB_IMPROVED)
            continue;
        if (!first) {
            first = s->op;
            printf("%s is %.2fx as fast in %s", s->op->name, s->gain.mean, type_name(s));
        } else if (s->op == first) {
            printf(", %.2fx in %s", s->gain.mean, type_name(s));
        } else {
            others++;
            least = fmin(least, s->gain.mean);
            most = fmax(most, s->gain.mean);
        }
    }
    if (others == 1)
        printf(", and one more is %.2fx as fast", most);
    else if (others > 1)
        printf(", and %zu more are %.2fx to %.2fx as fast", others, least, most);
    puts(", on shapes that took no part in the tuning.");
}

static void print_sentence(const tb_device_run *run)
{
    bool is_improved = count_in(run, TB_IMPROVED) > 0;
    tb_print(stdout, "%s %s: ", is_improved ? "Tuned" : "Nothing changed for", tb_run_device(run)->name);
    if (is_improved)
        print_gains(run);
    else if (count_in(run, TB_NO_GAIN) > 0)
        puts("what the search found was not clearly faster than the library's present choices.");
    else if (count_in(run, TB_NOTHING_TO_TUNE) == run->subject_count)
        puts("these operations have nothing to tune.");
    else
        puts("the budget ended before any gain was measured. Raise --budget.");
}

static void print_table(const tb_device_run *run)
{
    size_t rows = 0;
    for (const tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++) {
        if (s->gain.timed == 0)
            continue;
        if (rows++ == 0)
            puts("\noperation    type  method  shapes    gain  timed  worst   best  kept");
        const char *why_not = s->gain.why_not_kept;
        printf("%-12s %-5s %-7s %6zu %6.2fx %6zu %5.2fx %5.2fx  %s%s\n", s->op->name, type_name(s),
               s->gets_model ? "model" : "search", s->shape_count, s->gain.mean, s->gain.timed, s->gain.least,
               s->gain.most, why_not ? "no: " : "yes", why_not ? why_not : "");
    }
    putchar('\n');
}

/* "LABEL: dot, axpy in fp32; dot in fp16." Returns whether there was any. */
static bool print_list(const tb_device_run *run, tb_subject_state state, const char *label)
{
    const tb_subject *last = NULL;
    for (const tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++) {
        if (s->state != state || s->gain.timed > 0)
            continue;
        if (last && last->type != s->type)
            printf(" in %s; ", type_name(last));
        else
            printf(last ? "%s, " : "%s: ", last ? "" : label);
        fputs(s->op->name, stdout);
        last = s;
    }
    if (last)
        printf(" in %s.\n", type_name(last));
    return last != NULL;
}

static void print_peers(const tb_peer_times *peers)
{
    for (const tb_peer_time *t = peers->times; t < peers->times + peers->count; t++)
        tb_print(stdout, "%s\n", t->line);
    if (peers->is_cut_short)
        puts("The time ran out before the speed was compared with every peer's.");
}

static void print_checks(const tb_device_run *run)
{
    printf("Kernel families that gave right answers, counting each type: %zu.", run->families_passed);
    if (run->families_unchecked > 0)
        printf(" Not checked: %zu.", run->families_unchecked);
    putchar('\n');
    for (const tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++)
        for (const tb_failed_family *f = s->failed; f < s->failed + s->failed_count; f++)
            tb_print(stdout, "FAILED, and left out: the family %s of %s in %s: %.*s\n", f->family->name,
                     s->op->name, type_name(s), (int)strcspn(f->why, "\n"), f->why);
}

void tb_run_print_verdict(const tb_device_run *run)
{
    const tb_session *session = &run->session;
    print_sentence(run);
    print_table(run);
    print_peers(&run->peers);
    print_checks(run);
    print_list(run, TB_NO_GAIN, "The present choices stay");
    print_list(run, TB_NOT_MEASURED, "The time ran out before a result was judged");
    if (print_list(run, TB_NOT_REACHED, "Not reached"))
        printf("To reach every operation, use --budget %.0f or more.\n", 10 * ceil(run->needed_budget / 10));
    if (session->stored[0] && run->kept.model_count > 0)
        puts("To spare first calls the wait for a compiler, run tuneblas prepare.");
    if (session->is_written)
        tb_print(stdout, "To contribute these results, send %s, or add it with database/regenerate.\n",
                 session->output);
}
