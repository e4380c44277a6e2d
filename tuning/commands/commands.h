/* The subcommands of `tuneblas`. Each gets its own name as argv[0] and returns the exit code. */
#ifndef TB_COMMANDS_H
#define TB_COMMANDS_H

int tb_command_tune(int argc, char **argv);
int tb_command_devices(int argc, char **argv);
int tb_command_families(int argc, char **argv);
int tb_command_explain(int argc, char **argv);
int tb_command_prepare(int argc, char **argv);
int tb_command_profile(int argc, char **argv);
int tb_command_shapes(int argc, char **argv);
int tb_command_candidates(int argc, char **argv);
int tb_command_pool(int argc, char **argv);
int tb_command_merge(int argc, char **argv);
int tb_command_train(int argc, char **argv);
int tb_command_prune(int argc, char **argv);
int tb_command_evaluate(int argc, char **argv);
int tb_command_report(int argc, char **argv);
int tb_command_replay(int argc, char **argv);
int tb_command_cache(int argc, char **argv);
int tb_command_version(int argc, char **argv);

#endif
