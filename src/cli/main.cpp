// The `gridlog` command's arguments.
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "base/logger.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"

namespace {

using namespace gridlog::detail;

// Ignores letter case and surrounding whitespace.
template <class Value, class Target>
void add_choice(CLI::App& command, const std::string& flag, const std::string& help, Target& target,
                const std::vector<std::pair<std::string, Value>>& choices) {
  const auto parse_choice = [=, &target](const std::string& raw_text) {
    const std::string name = to_lower_copy(CLI::detail::trim_copy(raw_text));
    const auto choice = std::ranges::find(choices, name, &std::pair<std::string, Value>::first);
    if (choice != choices.end()) {
      target = choice->second;
      return;
    }
    const std::string names =
        CLI::detail::join(choices, [](const auto& entry) { return entry.first; }, ", ");
    throw CLI::ValidationError(
        format_text("{} is \"{}\", but must be one of {}", flag, raw_text, names));
  };
  command.add_option_function<std::string>(flag, parse_choice, help)->type_name("NAME");
}

// CLI11 would read 010 as 8, and -1 as the largest number.
template <class Number, class Target>
void add_number(CLI::App& command, const std::string& flags, Target& target,
                const std::string& help) {
  constexpr bool is_integer = std::is_integral_v<Number>;
  const auto parse_number = [flags, &target](const std::string& raw_text) {
    const std::string text = CLI::detail::trim_copy(raw_text);
    Number number{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    const std::string_view rest(end);
    if (failure != std::errc{} || !(rest.empty() || (!is_integer && rest == "f"))) {
      throw CLI::ValidationError(
          format_text(R"({} is "{}", but must be {})", flags.substr(0, flags.find(',')), raw_text,
                      is_integer ? "an integer such as 4" : "a number such as 1e-6"));
    }
    target = number;
  };
  command.add_option_function<std::string>(flags, parse_number, help)
      ->type_name(is_integer ? "N" : "X");
}

void add_setting(CLI::App& command, view_arguments& view, const std::string& field,
                 const std::string& type, const std::string& help) {
  const auto store_setting = [&view, field](const std::string& raw_text) {
    view.settings[field] = raw_text;
  };
  command.add_option_function<std::string>(get_flag_name(field), store_setting, help)
      ->type_name(type);
}

void add_switch(CLI::App& command, view_arguments& view, const std::string& field,
                const std::string& help) {
  const auto store_setting = [&view, field](std::int64_t count) {
    view.settings[field] = count > 0 ? "on" : "off";
  };
  command.add_flag_function(format_text("--{0},!--no-{0}", field), store_setting, help);
}

void add_selection(CLI::App& command, view_arguments& view) {
  command.add_option("FILE", view.paths, "Capture files, read in rank order; - is standard input")
      ->required()
      ->type_name("");
  add_setting(command, view, "filter", "TERMS",
              "Only these calls, such as \"block (1,2) threadIdx.x 0-31 file gemm.cu\"");
  add_setting(command, view, "level", "LEVEL",
              "Only calls from this level up: trace, debug, info, warn, error");
  add_setting(command, view, "keep", "RULE",
              R"(Such as "first 3 per thread", "last 10 per site" or all)");
}

struct command_line {
  CLI::App app{"Reads the capture files that a program writes under GRIDLOG_CAPTURE=run.glog.",
               "gridlog"};
  int status = exit_success;

  view_arguments view;
  export_arguments export_options;
  std::array<std::string, 2> paths;
  gridlog::compare_options diff_options;
  status_options status_arguments;

  void add_cat() {
    CLI::App& command = *app.add_subcommand("cat", "Print the text of a run");
    add_selection(command, view);
    add_setting(command, view, "prefix", "PATTERN",
                "Before each typed line, such as \"{file}:{line}\" or none");
    add_switch(command, view, "collapse",
               "Show once each line that several threads have in common");
    add_switch(command, view, "table", "Show each GRIDLOG_DUMP as a table");
    add_setting(command, view, "tile_cells", "N", "Elide the middle of a tile with more cells");
    add_choice<log_order>(command, "--order", "logical (the default), thread, site or arrival",
                          view.order,
                          {{"logical", log_order::logical},
                           {"thread", log_order::thread},
                           {"site", log_order::site},
                           {"arrival", log_order::arrival}});
    command.footer(R"(With no option, the text is that of the run itself.
Exit status: 0; 1 if records are missing; 2 for an error.

Examples:
$ gridlog cat run.glog
$ gridlog cat run.*.glog --level warn --collapse
$ zcat run.glog.gz | gridlog cat - --filter "block 3" --order thread)");
    command.callback([this] { status = run_cat(view); });
  }

  void add_diff() {
    CLI::App& command = *app.add_subcommand("diff", "Find where two runs first differ");
    command.add_option("A", paths[0], "A capture file; - is standard input")
        ->required()
        ->type_name("");
    command.add_option("B", paths[1], "Another")->required()->type_name("");
    add_number<double>(command, "--abs,--atol", diff_options.absolute,
                       "Allow floats to be this far apart");
    add_number<double>(command, "--rel,--rtol", diff_options.relative,
                       "Allow this fraction of the larger magnitude");
    add_number<u64>(command, "--ulps", diff_options.ulps,
                    "Allow this many units in the last place");
    command.add_flag("--pointers", diff_options.pointers, "Compare addresses too");
    add_choice<bool>(command, "--by", "key (the default: where a launch has keys) or thread",
                     diff_options.by_key, {{"key", true}, {"thread", false}});
    command.footer(
        R"(Exit status: 0 if they agree; 1 if they differ; 2 for an error, or if they agree but
one is incomplete.

Examples:
$ gridlog diff golden.glog run.glog
$ gridlog diff a.glog b.glog --ulps 4 --abs 1e-7)");
    command.callback([this] { status = run_diff(paths[0], paths[1], diff_options); });
  }

  void add_status() {
    CLI::App& command =
        *app.add_subcommand("status", "Show where each warp is, even during a hang");
    command.add_option("FILE", paths[0], "A capture file; - is standard input")
        ->required()
        ->type_name("");
    add_number<u64>(command, "--launch", status_arguments.launch,
                    "The launch to show; by default the last that logged");
    command.add_flag("--all", status_arguments.shows_all,
                     "Show every group and range, past one screen");
    command.footer(R"(Examples:
$ gridlog status run.glog
$ watch gridlog status run.glog)");
    command.callback([this] { status = run_status(paths[0], status_arguments); });
  }

  void add_export() {
    CLI::App& command =
        *app.add_subcommand("export", "Write records as JSON Lines or CSV, or tiles for NumPy");
    add_selection(command, view);
    add_choice<export_format>(command, "--format",
                              "jsonl (the default, unless the output ends in .csv), csv or npy",
                              export_options.format,
                              {{"jsonl", export_format::json_lines},
                               {"csv", export_format::csv},
                               {"npy", export_format::npy}});
    command
        .add_option("-o,--output", export_options.output,
                    "A file instead of stdout, or a directory for npy and --by-site")
        ->type_name("PATH");
    command.add_flag("--by-site", export_options.by_site,
                     "Write one CSV file for each call site, with no empty cells");
    command.footer(R"(Exit status: 0; 1 if records are missing; 2 for an error.

Examples:
$ gridlog export run.glog | jq .values
$ gridlog export run.glog --filter "file gemm.cu:40" -o sums.csv
$ gridlog export run.glog --by-site -o tables
$ gridlog export run.glog --format npy -o tiles)");
    command.callback([this] { status = run_export(view, export_options); });
  }
};

void require_command(CLI::App& app, const std::string& name) {
  if (name == "help") throw CLI::CallForHelp();
  if (app.get_subcommands([&](CLI::App* entry) { return entry->check_name(name); }).empty()) {
    throw CLI::ValidationError(name + " is not cat, diff, status or export");
  }
}

int run(int argc, char** argv) {
  command_line line;
  line.app.set_version_flag("--version", "gridlog " GRIDLOG_VERSION);
  line.app.require_subcommand(0, 1)->ignore_case();
  line.add_cat();
  line.add_diff();
  line.add_status();
  line.add_export();
  line.app.footer(R"(Examples:
$ GRIDLOG_CAPTURE=a.glog ./app; GRIDLOG_CAPTURE=b.glog ./app
$ gridlog diff a.glog b.glog
$ gridlog cat --help)");
  try {
    if (argc > 1 && argv[1][0] != '-') require_command(line.app, argv[1]);
    line.app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return line.app.exit(request);
  } catch (const CLI::ParseError& parse_error) {
    log_error(
        "{}; see gridlog {}--help", parse_error.what(),
        line.app.get_subcommands().empty() ? "" : line.app.get_subcommands()[0]->get_name() + ' ');
    return exit_error;
  }
  if (!line.app.get_subcommands().empty()) return line.status;
  std::fputs(line.app.help().c_str(), stderr);
  return exit_error;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE,
              SIG_DFL);  // exit silently when piped to `head`, even under a parent that ignores it
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;  // a job can have thousands of ranks
  setrlimit(RLIMIT_NOFILE, &files);
  try {
    return run(argc, argv);
  } catch (const std::exception& failure) {
    log_error("{}", escape_line(failure.what(), 4096));
    return exit_error;
  }
}
