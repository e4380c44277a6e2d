/* The tuner, as the commands use it. docs/tuning.md describes it.
 *
 * A session has one device, one pool of workers, one progress bar, one journal and one result file. Its work
 * is done in phases, each on a list of shapes of any operations:
 *
 *     tb_session_open();  tb_session_tune(), tb_session_time(), ...;  tb_session_keep();  tb_session_close()
 */
#ifndef TB_TUNER_H
#define TB_TUNER_H

#include "tuning/tuner/session.h"

/* Finds the device, checks that the output can be written, and starts the clock. The default output is for
 * settings that name none. Close the session after an error too. */
clblas_status tb_session_open(tb_session *session, const char *command, const tb_settings *settings,
                              const char *default_output);

/* Searches, and appends a section to `trials` for each shape that was timed. Unless `winners` is NULL, the
 * fastest configs are then timed again and checked on edge cases, and what is worth storing is appended. */
void tb_session_tune(tb_session *session, const tb_phase *phase, tb_results *trials, tb_results *winners);

/* Verifies and times the phase's configs on each shape that they can run, in the list's order. Appends a
 * section to `trials` for each shape that was finished in time. */
void tb_session_time(tb_session *session, const tb_phase *phase, tb_results *trials);

/* Writes `trials` to the output file, and adds `winners`, if not NULL, to the store unless the settings or an
 * interrupt forbid it. Call it before printing, because printing to a pipe can block or fail. */
void tb_session_keep(tb_session *session, const tb_results *trials, const tb_results *winners);

/* Says what was written and stored, or why the run is not finished, and returns the command's exit code.
 * `status` is the caller's own error, which is printed too. */
int tb_session_close(tb_session *session, clblas_status status);

/* A whole run, with its summary, on the settings' list of shapes or their one problem. Returns the exit code.
 */
int tb_tune_list(const char *command, const tb_settings *settings);

/* The command tuner_NAME. */
int tb_tuner_main(const tb_op *op, int argc, char **argv);

#endif
