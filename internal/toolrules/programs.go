package toolrules

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file has what the rules know about programs.

var (
	// interpreters are the programs that take a command line as an argument or on standard input.
	interpreters = append([]string{"eval", "flock", "runuser", "ssh", "su", "trap", "watch"}, shells...)

	// shells are the interpreters that run a file if their first argument names one.
	shells = []string{"sh", "bash", "dash", "ksh", "zsh", "ash", "fish", "source", "."}

	// launchers are the programs that run another program, which one of their arguments names.
	launchers = append([]string{
		"builtin", "busybox", "caffeinate", "chroot", "command", "doas", "env", "exec", "find", "ionice", "nice", "nohup",
		"pkexec", "setsid", "stdbuf", "strace", "sudo", "taskset", "time", "timeout", "unshare", "xargs",
	}, interpreters...)

	// runners are launchers only with one of these subcommands, or with any if the list is empty.
	runners = map[string]string{
		"npx": "", "bunx": "", "uvx": "", "npm": "exec x", "pnpm": "exec dlx", "yarn": "exec dlx", "bundle": "exec",
		"uv": "run", "poetry": "run", "docker": "exec run", "podman": "exec run",
	}

	// searchers take a pattern, and then the files to search.
	searchers = []string{"grep", "egrep", "fgrep", "rg"}

	// printers write their arguments to standard output, and readers read the files that theirs name.
	printers = []string{"echo", "printf"}
	readers  = strings.Fields("cat head tail less more grep egrep rg awk sed cut sort uniq nl tac od xxd hexdump strings base64 diff jq source .")

	// takeOperands lists programs whose first argument is often a plain word that is not a subcommand, or
	// whose subcommands also exist within groups, as in docker image push.
	takeOperands = strings.Fields("rm find cp mv ln chmod chown make just ssh scp rsync docker podman")
)

// program describes the arguments of one program.
type program struct {
	// globals lists the options that may come before the subcommand. One that ends in = takes a value.
	globals string

	// subcommands lists those that run no other subcommand, and nesting lists those that can.
	subcommands, nesting string

	// options gives the long options that an option stands for. A key starts with a subcommand, unless it
	// applies to all of them. A final = means that a short option takes a value.
	options map[string]string

	// kinds lists the names of each kind of object, as name/other. The program also takes a plural, and KIND/NAME.
	kinds string

	// oneDash is true if an option's long name may follow a single dash, so that -ab is not -a and -b.
	oneDash bool
}

// programs has the programs whose options are known. For these, a short option's letter case matters, and
// a rule about one subcommand does not apply to another.
var programs = map[string]program{
	"git": {
		globals: "-C= -c= --git-dir= --work-tree= --namespace= --config-env= -p -P --paginate --no-pager --bare --no-replace-objects " +
			"--no-optional-locks --literal-pathspecs",
		subcommands: "add am apply archive blame branch bundle cat-file check-ignore checkout cherry cherry-pick clean clone commit config " +
			"describe diff diff-tree fetch for-each-ref format-patch fsck gc grep help init log ls-files ls-remote ls-tree merge merge-base mv " +
			"notes prune pull push range-diff reflog remote reset restore rev-list rev-parse revert rm shortlog show show-ref sparse-checkout " +
			"stash status switch symbolic-ref tag update-ref version worktree",
		nesting: "bisect filter-branch lfs rebase submodule subtree",
		options: map[string]string{
			"push -f": "--force", "push -d": "--delete", "push -u": "--set-upstream", "push -n": "--dry-run", "push -o": "=",
			"branch -d": "--delete", "branch -f": "--force", "branch -D": "--delete --force", "branch -m": "--move", "branch -M": "--move --force",
			"branch -c": "--copy", "branch -C": "--copy --force",
			"tag -d": "--delete", "tag -f": "--force", "tag -m": "=", "tag -F": "=",
			"commit -n": "--no-verify", "commit -a": "--all", "commit -m": "=", "commit -F": "=", "commit -c": "=",
			"commit -C": "=",
			"clean -f":  "--force", "clean -n": "--dry-run", "clean -e": "=",
			"checkout -f": "--force", "checkout -b": "=", "checkout -B": "=",
			"switch -f": "--force", "switch --discard-changes": "--force", "switch -c": "=", "switch -C": "=",
			"add -f": "--force", "add -A": "--all",
			"rm -f": "--force",
		},
	},
	"kubectl": {
		globals: "--context= --cluster= --user= --kubeconfig= -n= --namespace= -s= --server= --as= --token= -v= --request-timeout=",
		subcommands: "annotate api-resources apply auth autoscale cluster-info config cordon cp create delete describe diff drain edit " +
			"events explain expose get label logs patch port-forward replace rollout scale set taint top uncordon version wait",
		nesting: "debug exec run",
		kinds: "namespace/ns pod/po node/no service/svc deployment/deploy statefulset/sts daemonset/ds replicaset/rs configmap/cm " +
			"ingress/ing cronjob/cj serviceaccount/sa persistentvolume/pv persistentvolumeclaim/pvc customresourcedefinition/crd secret job",
		options: map[string]string{
			"-n": "--namespace=", "-s": "--server=", "-A": "--all-namespaces", "-l": "--selector=", "-o": "--output=",
			"-c": "=",
		},
	},
	"terraform": {
		oneDash: true,
		subcommands: "apply console destroy fmt force-unlock get graph import init login logout output plan providers refresh show state " +
			"taint test untaint validate version workspace",
	},
	"rm": {options: map[string]string{
		"-r": "--recursive", "-R": "--recursive", "-f": "--force", "-d": "--dir",
	}},
	"find": {oneDash: true},
	"go":   {oneDash: true},
	"java": {oneDash: true},
}

func programName(word string) string { return strings.ToLower(path.Base(word)) }

func listed(list, item string) bool { return slices.Contains(strings.Fields(list), item) }

// subcommand returns the first argument after the program's global options, or "" if it cannot be told.
func (p program) subcommand(args []word) string {
	for i := 0; i < len(args); i++ {
		w := args[i]
		switch {
		case w.kind != literal:
			return ""
		case !strings.HasPrefix(w.text, "-"):
			return w.text
		case listed(p.globals, w.text+"="):
			i++
			if i < len(args) && args[i].kind != literal {
				return ""
			}
		case !listed(p.globals, w.text) && !strings.Contains(w.text, "="):
			return ""
		}
	}
	return ""
}

// meaning returns what an option stands for, and whether it is a short option that takes a value.
func (p program) meaning(subcommand, option string) (options []string, valued bool) {
	entry, valued := strings.CutSuffix(cmp.Or(p.options[subcommand+" "+option], p.options[option]), "=")
	return strings.Fields(cmp.Or(entry, option)), valued
}

// cluster matches the letters after a single dash, each of which may be a short option. Their number is
// limited, because each may also start a value.
var cluster = regexp.MustCompile(`^-([A-Za-z0-9]{1,20})`)

// spell returns the options and values that one argument may stand for, in the spelling in which they are
// compared.
func (p program) spell(subcommand, arg string) (tokens []string) {
	name, value, hasValue := strings.Cut(arg, "=")
	tokens = []string{arg}
	if hasValue {
		tokens = append(tokens, name, value)
	}
	switch letters := cluster.FindStringSubmatch(arg); {
	case strings.HasPrefix(arg, "--"):
		meant, _ := p.meaning(subcommand, name)
		tokens = append(tokens, meant...)
	case letters != nil:
		if len(name) > 2 {
			tokens = append(tokens, "-"+name) // Some programs take a long name after one dash.
		}
		for i := 0; i < len(letters[1]) && !p.oneDash; i++ {
			meant, valued := p.meaning(subcommand, "-"+letters[1][i:i+1])
			tokens = append(tokens, meant...)
			if valued || i == 0 && p.options == nil {
				tokens = append(tokens, arg[i+2:])
			}
			if valued {
				break
			}
		}
	case subcommand == "push" && strings.HasPrefix(arg, "+"):
		tokens = append(tokens, "--force", arg[1:])
	case subcommand == "push" && strings.HasPrefix(arg, ":"):
		tokens = append(tokens, "--delete")
	}
	if p.kinds != "" && !strings.HasPrefix(arg, "-") {
		tokens = append(tokens, p.kindsIn(arg)...)
	}
	if subcommand == "push" && strings.Contains(arg, ":") || strings.Contains(arg, "refs/heads/") {
		tokens = append(tokens, strings.TrimPrefix(arg[strings.LastIndexAny(arg, "+:")+1:], "refs/heads/")) // the branch in a refspec
	}
	return tokens
}

// kindsIn returns every name of the kinds of object in an argument such as ns, pods,svc or deployment.apps/web,
// and the name of the object.
func (p program) kindsIn(arg string) (tokens []string) {
	kinds, object, _ := strings.Cut(arg, "/")
	for kind := range strings.FieldsSeq(p.kinds) {
		name, short, _ := strings.Cut(kind, "/")
		names := []string{name, name + "s", name + "es", cmp.Or(short, name)}
		for given := range strings.SplitSeq(strings.ToLower(kinds), ",") {
			if given, _, _ = strings.Cut(given, "."); slices.Contains(names, given) {
				tokens = append(append(tokens, names...), cmp.Or(object, name))
				break
			}
		}
	}
	return tokens
}

var (
	// plainSearchOption matches options after which the next word is not a file. otherPattern matches those with
	// which a searcher takes no pattern from its operands, so that all of them are files.
	plainSearchOption = regexp.MustCompile(`^-[rRniIlLwEFvcoHhsqxPS]+$`)
	otherPattern      = regexp.MustCompile(`^-[^-]*[ef]|^--(reg|fil|type-list)`)
	messageOption     = regexp.MustCompile(`^-a?m$`)
)

// textArgument returns the position of a word that is certainly not a file, or -1. That is the pattern of a
// search, or the message of a commit.
func (p part) textArgument() int {
	if len(p.programs) != 1 || slices.ContainsFunc(p.words, func(w word) bool { return w.kind == dynamic }) {
		return -1
	}
	at := -1
	switch args := p.words[1:]; {
	case p.runs(searchers...) && !slices.ContainsFunc(args, func(w word) bool { return otherPattern.MatchString(w.text) }):
		at = 1 + slices.IndexFunc(args, func(w word) bool { return !plainSearchOption.MatchString(w.text) })
	case p.runs("git") && len(args) > 2 && args[0].text == "commit" && messageOption.MatchString(args[1].text):
		at = 3
	}
	if at < 1 || p.words[at].kind != literal || strings.HasPrefix(p.words[at].text, "-") {
		return -1
	}
	return at
}

// justNames reports whether p probably looks at the names of files, and not into them.
func (p part) justNames() bool {
	if p.runs("find") {
		return !slices.ContainsFunc(p.words, func(w word) bool { return findAction.MatchString(w.text) })
	}
	return len(p.programs) == 1 && (p.runs("ls") || p.runs("git") && len(p.words) > 1 && p.words[1].text == "check-ignore")
}

var findAction = regexp.MustCompile(`^-(exec|ok|delete|fp|fls|files0)`)

// alternatives returns the ways in which a command can have one word of a pattern. Each way lists the
// tokens that it needs.
func (p program) alternatives(subcommand, pattern string) [][]string {
	name, value, hasValue := strings.Cut(pattern, "=")
	if !strings.HasPrefix(pattern, "-") || len(name) < 2 {
		return [][]string{{pattern}}
	}
	meant, _ := p.meaning(subcommand, name)
	ways := [][]string{meant}
	if letters := cluster.FindStringSubmatch(name); len(name) > 2 && letters != nil {
		ways = append(ways, []string{"-" + name})
		if !p.oneDash && letters[0] == name {
			var each []string
			for _, letter := range letters[1] {
				meant, _ := p.meaning(subcommand, "-"+string(letter))
				each = append(each, meant...)
			}
			ways = append(ways, each)
		}
	}
	for i := 0; i < len(ways) && hasValue; i++ {
		ways[i] = append(ways[i], value)
	}
	return append(ways, []string{pattern})
}
