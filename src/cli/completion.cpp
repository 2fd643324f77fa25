#include "base/suggestion.h"
#include "base/text.h"
#include "cli/options.h"

namespace stockbench {
namespace {

std::string bash_completion(const std::vector<CommandFlags>& commands) {
  std::string names;
  std::string words;
  std::string flags;
  for (const CommandFlags& entry : commands) {
    names += entry.command + " ";
    std::string all;
    for (const auto& [flag, choices] : entry.flags) {
      all += flag + " ";
      if (!choices.empty())
        words += fmt::format("    \"{} {}\") words=\"{}\" ;;\n", entry.command, flag, fmt::join(choices, " "));
    }
    flags += fmt::format("    \"{} \"*) [[ $word == -* ]] && words=\"{}\" ;;\n", entry.command, trimmed(all));
  }
  return fmt::format(R"(_stockbench() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
  case "${{COMP_WORDS[1]}} $before" in
{}{}  esac
  ((COMP_CWORD == 1)) && words="{}"
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _stockbench stockbench
)",
                     words, flags, trimmed(names));
}

std::string fish_completion(const std::vector<CommandFlags>& commands) {
  std::string script;
  for (const CommandFlags& entry : commands) {
    script += fmt::format("complete -c stockbench -n __fish_use_subcommand -f -a {}\n", entry.command);
    for (const auto& [flag, choices] : entry.flags) {
      script += fmt::format("complete -c stockbench -n '__fish_seen_subcommand_from {}' -l {}{}\n", entry.command,
                            flag.substr(2), choices.empty() ? "" : fmt::format(" -r -a '{}'", fmt::join(choices, " ")));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell, const std::vector<CommandFlags>& commands) {
  if (shell == "bash") return bash_completion(commands);
  if (shell == "zsh") return "autoload -U bashcompinit && bashcompinit\n" + bash_completion(commands);
  if (shell == "fish") return fish_completion(commands);
  throw InputError("{}", unknown_name("shell", shell, {"bash", "zsh", "fish"}));
}

}  // namespace stockbench
