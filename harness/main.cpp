// Compiled into every runner, because only then is the place of the chart package known.
namespace poolbench::detail {
int run_command_line(int argc, char** argv, const char* charts_folder);
}

int main(int argc, char** argv) {
  return poolbench::detail::run_command_line(argc, argv, POOLBENCH_CHARTS);
}
