/* Saving results in a folder. Each file is named by a hash of its content, so writers need no lock. */
#include "base/options.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "results/format.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert((int)TB_OPTION_BYTES <= (int)TB_PATH_BYTES, "an option's text must fit a path");

bool tb_store_folder(char folder[TB_PATH_BYTES])
{
    return tb_option_text(TB_OPTION_STORE, folder) || tb_user_folder(TB_USER_DATA, folder);
}

/* Stale entries are kept too, since another version may know them. */
static bool add_shortlist(tb_results *kept, const tb_section *section)
{
    tb_section header = *section;
    header.result_count = 0;
    tb_section *copy = tb_results_add_copy(kept, &header);
    size_t shortlist[TB_MAX_SHORTLIST], count = tb_section_shortlist(section, shortlist);
    bool added = copy != NULL;
    /* Files of the first release do not record how many trials a shortlist was chosen from. */
    if (added && section->kind == TB_SECTION_TUNED && section->result_count > TB_MAX_SHORTLIST)
        added = tb_section_set_trials(copy, tb_section_trials(section));
    for (size_t i = 0; i < count && added; i++)
        added = tb_section_add_copy(copy, &section->results[shortlist[i]]);
    for (size_t i = 0; i < section->result_count && added; i++)
        if (!section->results[i].config.family && !section->results[i].failure)
            added = tb_section_add_copy(copy, &section->results[i]);
    if (added && copy->kind != TB_SECTION_STALE && copy->result_count == 0)
        tb_section_close(&kept->sections[--kept->section_count]);
    return added;
}

static clblas_status write_named(const tb_results *kept, const char *folder, char path[TB_PATH_BYTES])
{
    char *text, key[TB_NAME_BYTES], prefix[TB_PREFIX_BYTES], name[2 * TB_PREFIX_BYTES];
    clblas_status status = tb_results_text(kept, &text);
    if (status)
        return status;
    const tb_device *device = kept->section_count ? &kept->sections[0].device : &kept->models[0].device;
    tb_device_file_prefix(tb_device_key(device, key), prefix);
    snprintf(name, sizeof name, "%s%016" PRIx64 ".json", prefix, (uint64_t)XXH64(text, strlen(text), 0));
    status = tb_folder_make(folder);
    if (!status)
        status = tb_path_join(path, folder, name);
    if (!status)
        status = tb_file_write(path, text, strlen(text));
    free(text);
    return status;
}

clblas_status tb_results_save_in(const tb_results *results, const char *folder, char path[TB_PATH_BYTES])
{
    path[0] = '\0';
    tb_results kept = {0};
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < results->section_count && !status; i++)
        if (results->sections[i].kind != TB_SECTION_SURVEYED && !add_shortlist(&kept, &results->sections[i]))
            status = tb_out_of_memory();
    tb_results view = *results;
    view.sections = kept.sections;
    view.section_count = kept.section_count;
    if (!status && view.section_count + view.model_count > 0)
        status = write_named(&view, folder, path);
    tb_results_close(&kept);
    return status;
}

clblas_status tb_store_add(const tb_results *results, char path[TB_PATH_BYTES])
{
    char folder[TB_PATH_BYTES];
    if (!tb_store_folder(folder))
        return tb_fail(CLBLAS_BAD_FILE,
                       "there is no store: set TUNEBLAS_STORE, XDG_DATA_HOME or " TB_HOME_VARIABLE);
    return tb_results_save_in(results, folder, path);
}
