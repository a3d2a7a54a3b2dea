package api

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/services/internal/work"
)

// This file has what OpenAI's two APIs share.

// openAIImageTokens bounds the tokens of one image. The most that a model counts is 48,169, on gpt-4o-mini.
const openAIImageTokens = 50_000

// readOpenAI reads the members that both APIs have. Recent models write to the cache without being asked.
func (r *Request) readOpenAI() {
	r.Demand.CacheWrite = true
	r.modes.tier = serviceTier(r.mode("service_tier", r.get("service_tier"), "auto", "default", "flex"))
	r.cacheTime(r.get("prompt_cache_options"))
	r.each(r.get("tools"), 0, (*Request).openAITool)
}

// cacheTime reads how long the cache should last. A longer time than the usual one costs more, and is a mode.
func (r *Request) cacheTime(options gjson.Result) {
	if ttl := r.mode("ttl", options.Get("ttl"), "30m"); ttl != "" {
		r.modes.cache = "cache_" + ttl
	}
}

// serviceTier returns the name under which price lists have a tier. OpenAI has two names for one of them.
func serviceTier(name string) string {
	if name == "fast" {
		return "priority"
	}
	return name
}

func (r *Request) openAITool(tool gjson.Result, depth int) {
	switch kind := tool.Get("type").String(); {
	case kind == "function" || kind == "custom":
	case kind == "namespace":
		r.each(tool.Get("tools"), depth, (*Request).openAITool)
	case slices.Contains([]string{"computer", "computer_use_preview", "local_shell", "apply_patch"}, kind),
		kind == "shell" && tool.Get("environment.type").Str == "local",
		kind == "tool_search" && tool.Get("execution").Str == "client":
		r.Demand.InputTokens += screenToolTokens // the caller runs these, and the provider adds their definitions
	case strings.HasPrefix(kind, "web_search"):
		r.need(work.WebSearch)
	default:
		r.need(work.ServerTools)
	}
}

// openAIPart reads one part of a message's content, or of a tool's output.
func (r *Request) openAIPart(part gjson.Result, _ int) {
	r.cacheTime(part.Get("prompt_cache_breakpoint"))
	switch kind := part.Get("type").Str; {
	case strings.HasSuffix(kind, "text") || kind == "refusal":
	case kind == "image_url" || kind == "input_image" || kind == "computer_screenshot":
		address := part.Get("image_url")
		if address.IsObject() {
			address = address.Get("url")
		}
		if strings.HasPrefix(address.Str, "data:image/") && !isOn(part.Get("file_id")) {
			r.recount(address, openAIImageTokens)
		} else {
			r.need(work.Files)
		}
	case kind == "input_audio":
		r.recount(part.Get("input_audio.data"), 0)
		r.need(work.Audio)
	case kind != "":
		r.recount(part.Get("file_data"), 0)
		r.recount(part.Get("file.file_data"), 0)
		r.need(work.Files)
	}
}

// readOpenAIUsage reads a usage whose members start with the given words. The cache's tokens are part of
// its input, and reasoning is part of its output. Some other providers of this API count reasoning only in
// total_tokens.
func (m *Meter) readOpenAIUsage(usage gjson.Result, in, out string) counter {
	var c counter
	input, details := c.required(usage.Get(in+"_tokens")), usage.Get(in+"_tokens_details")
	written := min(c.optional(details.Get("cache_write_tokens")), input)
	cached := min(c.optional(details.Get("cached_tokens")), input-written)
	m.used.Input, m.used.CachedInput, m.used.CacheWrite = input-cached-written, cached, written
	m.used.Output = max(c.required(usage.Get(out+"_tokens")), c.optional(usage.Get("total_tokens"))-input)
	return c
}

func (m *Meter) readServiceTier(response gjson.Result) {
	reported(&m.modes.tier, response.Get("service_tier"))
	m.modes.tier = serviceTier(m.modes.tier)
}
