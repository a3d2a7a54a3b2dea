package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

// liteLLMConfig has one deployment with a budget. LiteLLM keeps that kind of budget in the memory of its
// worker. Its budgets for keys would need PostgreSQL and Prisma's engines.
const liteLLMConfig = `
model_list:
  - model_name: %[1]s
    litellm_params:
      model: anthropic/%[1]s
      api_base: %[2]q
      api_key: %[3]s
      input_cost_per_token: 0.000005
      output_cost_per_token: 0.000025
      max_budget: %[4]s
      budget_duration: 30d
router_settings: {num_retries: 0}
general_settings: {master_key: %[5]s}
`

// startLiteLLM starts LiteLLM's proxy with one worker, which is its default.
func startLiteLLM(ctx context.Context, h *host, upstream string) gateway {
	const key = "sk-dummy-master-key-of-the-benchmark"
	port, config := freePort(), filepath.Join(h.dir, "litellm.yaml")
	check(os.WriteFile(config, fmt.Appendf(nil, liteLLMConfig, modelName, upstream, providerKey, modelBudget, key), 0o600))
	cmd := h.command("litellm", "--config", config, "--host", "127.0.0.1", "--port", port, "--telemetry", "False")
	cmd.Env = append(cmd.Env, "LITELLM_MODE=PRODUCTION", "LITELLM_LOG=CRITICAL", "HF_HUB_OFFLINE=1", "DO_NOT_TRACK=1")
	// LiteLLM would otherwise download these.
	for _, list := range []string{"MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"} {
		cmd.Env = append(cmd.Env, "LITELLM_LOCAL_"+list+"=True")
	}
	h.serve(cmd, os.Kill).await(ctx, listening("127.0.0.1:"+port))
	return gateway{name: "litellm", url: "http://127.0.0.1:" + port, key: key, overBudget: http.StatusTooManyRequests}
}
