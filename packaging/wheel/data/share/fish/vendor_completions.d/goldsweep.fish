# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_goldsweep_global_optspecs
    string join \n threads= h/help V/version
end

function __fish_goldsweep_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_goldsweep_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_goldsweep_using_subcommand
    set -l cmd (__fish_goldsweep_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c goldsweep -n "__fish_goldsweep_needs_command" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_needs_command" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -s V -l version -d 'Print version'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "check" -d 'Check the repository against its rules (the default command)'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "init" -d 'Set up this repository: config, baseline, CI and agent hooks. Nothing is overwritten'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "baseline" -d 'Accept today\'s findings, so that only new ones fail'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "fix" -d 'Apply the safe repairs, check again, and report what remains'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "sweep" -d 'Turn all findings into small, ranked patches or pull requests. Your files are not changed'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "audit" -d 'Review the rules themselves: which are broken, redundant or too narrow, and which are missing'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "retire" -d 'Switch off a rule that a linter, a compiler or another rule now enforces'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "test" -d 'Test each rule against its own good and bad examples'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "try" -d 'Try a rule file before you install it: its examples, its matches today and in history'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "new" -d 'Start a rule file in .goldsweep/rules'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "import" -d 'Convert ast-grep rules, with their tests, into rule files'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "packs" -d 'Share rules between repositories, by copying them from any git URL'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "rules" -d 'List the rules that a check would use'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "explain" -d 'Show what a rule asks for, why, and how to repair it'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "learn" -d 'Draft rules from the commits that corrected a result, or from guidance'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "replay" -d 'Run a rule over history, without checking anything out'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "promote" -d 'Make a trial rule active, and add what it finds today to the baseline'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "feedback" -d 'Record review findings, false alarms and agent runs in a log (the ledger) that `coach` reads'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "coach" -d 'Suggest changes to rules and guidance from recorded feedback, and say whether earlier ones helped'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "report" -d 'Grade each package, folder and code owner, and show the trend'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "hook" -d 'Tell a coding agent what its edit broke or, when it means to stop, what its whole change did'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "lsp" -d 'Serve findings and repairs to an editor, as a language server on standard input and output'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "schema" -d 'Print the JSON Schema of rule files or of goldsweep.toml, for an editor'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "completions" -d 'Print the script that completes goldsweep\'s commands and flags in a shell'
complete -c goldsweep -n "__fish_goldsweep_needs_command" -f -a "man" -d 'Print the manual page, which covers every command'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l since -d 'Report only what this branch has introduced since it left REF, and any weakening of the rules' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l pass-env -d 'Pass this environment variable to the commands, which otherwise get only a few (repeatable)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l format -d 'How to print the results' -r -f -a "terminal\t'For people: findings by rule, with excerpts and advice'
compact\t'One line for each finding'
json\t'One JSON document'
sarif\t'SARIF 2.1.0, for code scanning'
github\t'Annotations and a step summary, for GitHub Actions'
gitlab\t'A Code Quality report, for GitLab'
junit\t'JUnit XML'
markdown\t'Tables, for a comment or a summary'
agent\t'Terse, with repair guidance, for a coding agent'"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -s o -l output -d 'Write the results to FILE instead of standard output' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l sarif -d 'Also write a SARIF log to FILE' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l category -d 'The code-scanning category of the SARIF log' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l fail-on -d 'The lowest severity that gives exit code 1' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l staged -d 'Check the staged content, and report only what it introduces'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l accept-policy-change -d 'Do not fail on weakened rules, because a reviewer has agreed to the change'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l run-commands -d 'For each rule that was retired to a linter, run that linter in a copy to confirm it'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l all -d 'Show every finding with its excerpt, and every problem, instead of grouping repeats'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l no-baseline -d 'Also report the findings that the baseline accepts'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l no-prefilter -d 'Parse every file, also those that cannot match. This is slow, and finds the same'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -l stats -d 'Print what was parsed, and each rule\'s cost, to standard error'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l packs -d 'Switch on these rule packs [default: those for the languages found]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l install-from -d 'Where the workflows install goldsweep from: its git URL and a full commit id [default: this release]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l agents -d 'Install the skill and the hooks for these agent tools, merged into their settings [default: those found]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -s y -l yes -d 'Without asking, switch on the rule packs, write the baseline and add the CI workflow'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l baseline -d 'Accept today\'s findings, so that only new ones fail'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l workflow -d 'Add the GitHub Actions workflow that checks each pull request'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l nightly -d 'Add the GitHub Actions workflow that opens pull requests with repairs each night'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -l hook -d 'Add only Claude Code\'s hooks, and only to a new settings file'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand init" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand baseline" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand baseline" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand baseline" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand baseline" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand baseline" -l prune -d 'Accept nothing new: only drop what was repaired, and follow renamed files'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand baseline" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand baseline" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l format -d 'How to print the results' -r -f -a "terminal\t'For people: findings by rule, with excerpts and advice'
compact\t'One line for each finding'
json\t'One JSON document'
sarif\t'SARIF 2.1.0, for code scanning'
github\t'Annotations and a step summary, for GitHub Actions'
gitlab\t'A Code Quality report, for GitLab'
junit\t'JUnit XML'
markdown\t'Tables, for a comment or a summary'
agent\t'Terse, with repair guidance, for a coding agent'"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -s o -l output -d 'Write the results to FILE instead of standard output' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l sarif -d 'Also write a SARIF log to FILE' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l category -d 'The code-scanning category of the SARIF log' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l fail-on -d 'The lowest severity that gives exit code 1' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l diff -d 'Print a patch, and change nothing'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l review -d 'Also apply the repairs that need review, and those of trial rules'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l no-baseline -d 'Also repair the findings that the baseline accepts'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -l all -d 'Show every finding with its excerpt, and every problem, instead of grouping repeats'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand fix" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l out -d 'Write candidates.json, and a patch for each candidate, to DIR' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l pass-env -d 'Pass this environment variable to the commands, which otherwise get only a few (repeatable)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l trace -d 'Also count the failed verifications recorded in FILE (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l from -d 'Use the patches and test results of an earlier `sweep --run-commands --out DIR`' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l forge -d 'The kind of forge [default: github]' -r -f -a "github\t'github.com or GitHub Enterprise'
gitea\t'Gitea or Forgejo'"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l forge-url -d 'The address of the forge\'s web pages [default: GITHUB_SERVER_URL]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l repo -d 'The repository on the forge [default: GITHUB_REPOSITORY]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l base -d 'The branch that pull requests go into [default: the forge\'s default branch]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l run-commands -d 'Run the config\'s `sweep.format` and `sweep.verify` on each patch, and `sweep.agent` on the best tasks, in a copy. To keep tokens from these commands, publish in a second run, with --from'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l publish -d 'Open pull requests for the checked-out commit, and keep the dashboard issue. The token comes from GOLDSWEEP_TOKEN, else GITHUB_TOKEN or GITEA_TOKEN'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -l dry-run -d 'Say what would be written to the forge, and write nothing'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand sweep" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l pass-env -d 'Pass this environment variable to the commands, which otherwise get only a few (repeatable)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l format -d 'How to print the results' -r -f -a "terminal\t'For people: findings by rule, with excerpts and advice'
compact\t'One line for each finding'
json\t'One JSON document'
sarif\t'SARIF 2.1.0, for code scanning'
github\t'Annotations and a step summary, for GitHub Actions'
gitlab\t'A Code Quality report, for GitLab'
junit\t'JUnit XML'
markdown\t'Tables, for a comment or a summary'
agent\t'Terse, with repair guidance, for a coding agent'"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -s o -l output -d 'Write the results to FILE instead of standard output' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l sarif -d 'Also write a SARIF log to FILE' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l category -d 'The code-scanning category of the SARIF log' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l fail-on -d 'The lowest severity that gives exit code 1' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l run-commands -d 'Also ask the repository\'s linters and compilers, by running them in a copy'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -l all -d 'Show every finding with its excerpt, and every problem, instead of grouping repeats'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand audit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l pass-env -d 'Pass this environment variable to the commands, which otherwise get only a few (repeatable)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l obsolete -d 'Retire it with nothing in its place, because it is no longer wanted' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l on-my-word -d 'Retire it to a tool without a test, because you know that the tool covers it' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l to -d 'That tool, if the rule and the repository leave a choice' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l run-commands -d 'Also ask the repository\'s linters and compilers, by running them in a copy'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l dry-run -d 'Say what would happen, and change nothing'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand retire" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand test" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand test" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand test" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand test" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand try" -l since -d 'Replay it back to this day or revision [default: the last 200 commits]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand try" -l format -d 'How to print the results' -r -f -a "text\t''
json\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand try" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand try" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand new" -l language -d 'Start a [syntax] rule for this language, instead of a [text] rule' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand new" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand new" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand import" -l out -d 'Write the rule files to DIR [default: .goldsweep/rules]' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand import" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand import" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and not __fish_seen_subcommand_from add update remove list" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and not __fish_seen_subcommand_from add update remove list" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and not __fish_seen_subcommand_from add update remove list" -f -a "add" -d 'Copy another repository\'s rules to .goldsweep/rules/NAME, with the ids NAME/ID'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and not __fish_seen_subcommand_from add update remove list" -f -a "update" -d 'Fetch packs again, and say what changed'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and not __fish_seen_subcommand_from add update remove list" -f -a "remove" -d 'Delete the copy of a pack'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and not __fish_seen_subcommand_from add update remove list" -f -a "list" -d 'List the packs and the edits of their copies, without the network'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from add" -l name -d 'The pack\'s name here [default: the repository\'s name]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from add" -l timeout -d 'Give up on a pack that takes longer to fetch and test' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from add" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from add" -l dry-run -d 'Say what would happen, and change nothing'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from update" -l timeout -d 'Give up on a pack that takes longer to fetch and test' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from update" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from update" -l force -d 'Discard the edits of a copy, except a rule\'s status'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from update" -l dry-run -d 'Say what would happen, and change nothing'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from update" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from remove" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from remove" -l force -d 'Delete edited files too'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from remove" -l dry-run -d 'Say what would happen, and change nothing'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from list" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand packs; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand rules" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand rules" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand rules" -l format -d 'How to print the list' -r -f -a "terminal\t''
json\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand rules" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand rules" -l all -d 'Also list the rules that are off, such as those of packs'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand rules" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand explain" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand explain" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand explain" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l out -d 'Write the drafts to DIR [default: .goldsweep/drafts]' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l model -d 'The model that produced the result, kept verbatim' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l prompt -d 'The prompt that produced the result, kept verbatim' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l transcript -d 'A folder with the agent\'s transcript in Markdown, or that file' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l since -d 'With --mine: read back to this day or revision [default: the last 3000 commits]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l rules -d 'Also count the rule files in DIR as existing rules (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l format -d 'How to print the results' -r -f -a "text\t''
json\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l today -d 'Date the ledger\'s events, and judge expiry, as on this day [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l no-record -d 'Add nothing to the ledger'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l mine -d 'Rank the corrections that recur in history, and write nothing'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -l guidance -d 'Draft rules from the bans in guidance that nothing enforces'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand learn" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand replay" -l rules -d 'Also look for it in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand replay" -l since -d 'Go back to this day or revision [default: the last 1000 commits]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand replay" -l format -d 'How to print the results' -r -f -a "text\t''
json\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand replay" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand replay" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand promote" -l rules -d 'Also look for it in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand promote" -l today -d 'Date the ledger\'s event, and judge expiry, as on this day [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand promote" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand promote" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "finding" -d 'Record a fault that a review, a user or an incident showed. Prints its id'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "false-alarm" -d 'Record that a rule flagged something that is right. The sweep then leaves that finding alone'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "resolve" -d 'Record what became of a finding'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "cost" -d 'Record what one phase of a run took'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "run" -d 'Record that a run has ended. Changes are judged by the runs before and after them'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "retro" -d 'Record a retrospective. `coach` then counts recent events from this point'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "propose" -d 'Propose a change to rules or guidance, or record one that was made. Prints its id'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "decide" -d 'Accept or reject a proposal; later, keep or revert the change'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "import" -d 'Add the events of Orchestra\'s feedback.jsonl, or of another ledger. Run it again to add what is new'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "pull" -d 'Bring in review comments and the outcomes of pull requests. The forge is only read'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and not __fish_seen_subcommand_from finding false-alarm resolve cost run retro propose decide import pull list" -f -a "list" -d 'Print the ledger\'s events, oldest first'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l found-by -d 'Who found it. `user`, `acceptance` and `incident` come after the checks, and make it an escape' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l severity -d 'How much it matters' -r -f -a "high\t''
medium\t''
low\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l category -d 'The kind of fault' -r -f -a "gap\t''
error\t''
unsupported\t''
inconsistent\t''
unclear\t''
scope\t''
infeasible\t''
other\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l path -d 'Where it is' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l why -d 'Why it happened, or why it matters' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l skill -d 'The guidance that should have prevented it: a skill\'s name, or a file of the AI layer' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l rule -d 'The rule that should have caught it' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l run -d 'The task, session or pull request that it came from' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l role -d 'The agent or role whose work it was' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l model -d 'The model that did the work' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from finding" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from false-alarm" -l why -d 'Why it is right as it is' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from false-alarm" -l rule -d 'The rule, where several flag that place' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from false-alarm" -l run -d 'The task, session or pull request that met it' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from false-alarm" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from false-alarm" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from false-alarm" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from resolve" -l note -d 'What a later reader should know' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from resolve" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from resolve" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from resolve" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -l run -d 'The task, session or pull request' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -l role -d 'The agent or role that did the work' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -l phase -d 'The phase\'s number in its run' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -l rounds -d 'How often the work was sent back' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -l tokens -d 'The tokens that it used' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from cost" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from run" -l flow -d 'The kind of work, such as `bug-fix`' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from run" -l outcome -d 'How it ended' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from run" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from run" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from run" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from retro" -l note -d 'What came of it' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from retro" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from retro" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from retro" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l kind -d 'concept: shared guidance. tool: a rule or a test. project: local guidance. trial: lighter review or a cheaper model. removal: less guidance. restore: an undoing' -r -f -a "concept\t''
tool\t''
project\t''
trial\t''
removal\t''
restore\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l target -d 'The rule, skill, path or role that it changes' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l evidence -d 'The events that call for it (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l role -d 'The role that it concerns' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l replaces -d 'What it makes unnecessary' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -l landed -d 'It has been made already: record it as accepted'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from propose" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from decide" -l note -d 'The reason, which is shown if the matter comes up again' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from decide" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from decide" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from decide" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from import" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from import" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -l since -d 'Start at this day [default: a week before the last event pulled, else 30 days ago]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -l forge -d 'The kind of forge [default: github]' -r -f -a "github\t'github.com or GitHub Enterprise'
gitea\t'Gitea or Forgejo'"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -l forge-url -d 'The address of the forge\'s web pages [default: GITHUB_SERVER_URL]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -l repo -d 'The repository on the forge [default: GITHUB_REPOSITORY]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -l all-authors -d 'Also take the comments of outsiders, whose words your agents may then read'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from pull" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from list" -l type -d 'Only events of this type (repeatable)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from list" -l since -d 'Only events from this day on' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from list" -l format -d 'How to print them' -r -f -a "terminal\t''
json\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from list" -l today -d 'Date new events on this day [default: now, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from list" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand feedback; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand coach" -l format -d 'How to print the advice' -r -f -a "terminal\t''
json\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand coach" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand coach" -l all -d 'Show every proposal, and not only the best few'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand coach" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l format -d 'How to print the report [default: as the name of FILE suggests, else markdown]' -r -f -a "markdown\t''
html\t'One page, with charts, that loads nothing else'
json\t''"
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -s o -l output -d 'Write the report to FILE instead of standard output' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l write -d 'Put the report in QUALITY_SCORE.md, which the sweep then keeps current'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l check -d 'Write nothing, and exit with 1 unless QUALITY_SCORE.md has today\'s grades and findings'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l no-trend -d 'Leave out the trend, so that no earlier commit is scanned'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand report" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand hook" -l rules -d 'Also load the rule files in DIR (repeatable)' -r -F
complete -c goldsweep -n "__fish_goldsweep_using_subcommand hook" -l select -d 'Use only these rules (repeatable, or separated by commas)' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand hook" -l today -d 'The date by which allows and exemptions expire [default: today, in UTC]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand hook" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand hook" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand hook" -l defer -d 'Do nothing for a tool that borrows these settings and has the hook in its own too'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand hook" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand lsp" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand lsp" -l stdio -d 'Changes nothing: some editors pass it to every server'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand lsp" -l no-cache -d 'Neither read nor write the cache'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand lsp" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand schema" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand schema" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand completions" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand completions" -s h -l help -d 'Print help'
complete -c goldsweep -n "__fish_goldsweep_using_subcommand man" -l threads -d 'Threads to work with [default: one for each core]' -r
complete -c goldsweep -n "__fish_goldsweep_using_subcommand man" -s h -l help -d 'Print help'
