# Countersign's rules for Claude Code. A deny rule beats an ask rule, and an ask rule beats an allow rule.
# A call that matches no rule goes to a person. To see the verdict on a call, run for example:
#   countersign rules test --rules FILE Bash '{"command": "git push"}'
rules:
  # Secrets are denied to every tool, also on a command line. A search of a whole folder still reads them.
  - deny: "*"
    path:
      path: ["**/.env", "**/.env.local", "**/.env.test", "**/.env.*.local", "**/.env.dev*", "**/.env.stag*", "**/.env.prod*", "**/.envrc",
             "secrets/**", "**/id_rsa", "**/id_ed25519", "**/.netrc", "**/.pgpass", "**/.git-credentials",
             "~/.ssh/**", "~/.aws/**", "~/.azure/**", "~/.gnupg/**", "~/.kube/**", "~/.docker/config.json", "~/.npmrc", "~/.pypirc",
             "~/.config/gcloud/**", "~/.config/gh/**", "~/.claude/.credentials.json", "**/.countersign/**"]
    reason: That file holds secrets. Ask the user for what you need
  # These names often belong to keys, but can also be ordinary words on a command line.
  - ask: "*"
    path: {path: ["**/secrets/**", "**/*.env", "**/*.pem", "**/*.key", "**/*.p12", "**/*.tfstate", "**/*.tfvars"]}

  # Reading, searching and editing the project need nobody.
  - allow: [Read, Glob, Grep, LSP, Edit, MultiEdit, Write, NotebookEdit]
    path: {path: "**"}
  - allow: Bash
    shell:
      command: ["cd *", "pwd", "ls *", "tree *", "find *", "cat *", "head *", "tail *", "wc *", "grep *", "rg *", "diff *",
                "sort *", "cut *", "tr *", "file *", "stat *", "du *", "which *", "echo *", "mkdir *", "touch *",
                "true", "uniq", "uniq -c", "node --version", "python --version", "python3 --version", "go version"]
    path: {path: "**"}
  - ask: Bash # These options run programs, or write or delete files.
    shell:
      command: ["find -exec", "find -execdir", "find -ok", "find -okdir", "find -delete", "find -fprint", "find -fprint0",
                "find -fprintf", "find -fls", "rg --pre", "rg --hostname-bin", "sort -o", "sort --output", "sort --compress-program", "tree -o"]

  # These tools organise Claude's own work. Each call that a subagent makes is checked like any other.
  # The commands that a skill runs when it is loaded are not checked, so remove Skill unless you trust the project's skills.
  - allow: [Agent, Task, TaskCreate, TaskGet, TaskList, TaskUpdate, TaskOutput, TaskStop, McpTaskCheck, ListAgents, TodoWrite,
            ReportFindings, AskUserQuestion, EnterPlanMode, ExitPlanMode, Skill, ToolSearch, BashOutput, KillShell]
  - ask: [Agent, Task] # A remote subagent runs on another machine, which may not have the hook.
    args: {isolation: remote}

  # Local work with git needs nobody.
  - allow: Bash
    shell: {command: ["git status *", "git diff *", "git log *", "git show *", "git blame *", "git ls-files *", "git rev-parse *",
                      "git grep *", "git --no-pager log *", "git --no-pager diff *", "git --no-pager show *"]}
    path: {path: "**"}
  - allow: Bash
    shell:
      command: ["git add *", "git commit *", "git branch", "git branch -a", "git branch -vv", "git branch --show-current", "git checkout -b *",
                "git switch -c *", "git stash", "git stash push *", "git stash list", "git stash pop", "git fetch", "git fetch origin", "git remote -v",
                "gh pr view *", "gh pr diff *", "gh pr checks *", "gh pr list *", "gh issue view *", "gh run list *", "gh run view *"]
  - ask: Bash # These options read or write any file, or discard work.
    shell:
      command: ["git diff --output", "git log --output", "git show --output", "git grep -O", "git grep --open-files-in-pager",
                "git commit -F", "git commit --file",
                "git checkout -f", "git checkout --force", "git switch -f", "git switch --force", "git switch --discard-changes"]

  # Builds and tests run code that the agent wrote, and that code can do anything that you can.
  # Keep the commands that your project uses, or remove this rule to be asked about each run.
  - allow: Bash
    shell:
      command: ["go build *", "go test *", "go vet *", "go doc *", "go fmt *", "go mod tidy", "gofmt *", "golangci-lint run *",
                "npm test *", "npm run test *", "npm run lint *", "npm run build", "npm run typecheck", "pnpm test *", "yarn test *",
                "npx tsc *", "npx eslint *", "npx prettier *", "npx jest *", "npx vitest run *",
                "pytest *", "python -m pytest *", "python3 -m pytest *", "uv run pytest *", "ruff *", "mypy *",
                "cargo build *", "cargo check *", "cargo test *", "cargo clippy *", "cargo fmt *", "make build", "make test", "make lint"]
    path: {path: "**"}

  # Changes to CI, to git's hooks and to the agent's own settings and rules need a person.
  - ask: [Edit, MultiEdit, Write]
    path: {path: ["**/.claude/settings*", "**/.claude/hooks/**", "**/.claude/agents/**", "**/.claude/skills/**", "**/.claude/commands/**",
                  "**/.mcp.json", "**/.git/**", "**/.husky/**", "**/.github/workflows/**", "**/.gitlab-ci.yml", "**/rules.yaml"]}
  - ask: Bash
    shell: {command: ["go", "gofmt", "npx", "ruff", "touch", "mkdir"]}
    path: {path: ["**/.claude/settings*", "**/.mcp.json", "**/.git/**", "**/.husky/**", "**/.github/workflows/**", "**/rules.yaml"]}

  # Pushes and deployments need a person. Add "role: NAME" to a rule to choose who.
  # If these rules are stored on the server, an approver can allow further pushes for up to an hour.
  - ask: Bash
    shell: {command: "git push"}
    grantable: 1h
  - ask: Bash # A grant does not cover these pushes, which destroy work, run a program or go to another address.
    shell:
      command: ["git push --force", "git push --force-with-lease", "git push --delete", "git push --mirror", "git push --prune",
                "git push --receive-pack", "git push --exec", "git push --repo", "git push *://*", "git push *@*:*"]
  - ask: Bash
    shell:
      command: ["terraform apply", "terraform destroy", "kubectl apply", "kubectl delete", "kubectl rollout", "helm install",
                "helm upgrade", "docker push", "npm publish", "cargo publish", "gh pr merge", "gh release create", "make deploy"]
