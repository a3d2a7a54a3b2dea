package main

// report returns the tables of the report, which also define what is measured.
func report(seconds int) []table {
	const us = "countersign"
	beside := func(label, figure string, t trial) row {
		r := row{label: label}
		for _, t.peer = range []string{"temporal", "dbos", "table", us} {
			r.cells = append(r.cells, cell{t, figure})
		}
		return r
	}
	crowd := beside("Cycles a second, 256 clients", "rate", trial{"", "cycle", 256, seconds, 0})
	crowd.cells[0] = cell{} // Temporal is overloaded: a cycle takes longer than the trial
	expiries := func(label, figure string) row {
		// By the deadline, the requests have been evicted from Countersign's cache.
		r := beside(label, figure, trial{"", "expiry", 64, 20, 2000})
		r.cells[0].seconds, r.cells[1].seconds = 120, 30 // The engines need longer to open the requests.
		return r
	}
	waiting := trial{"", "waiting", 64, seconds, 10_000}

	alone := func(label, figure string, t trial) row { return row{label, []cell{{t, figure}}} }
	sized := func(label, figure string) row {
		r := row{label: label}
		for _, size := range []int{10_000, 100_000, 1_000_000} {
			r.cells = append(r.cells, cell{trial{us, "scale", 64, seconds, size}, figure})
		}
		return r
	}
	writing, retiring := trial{us, "disk", 64, seconds, 20_000}, trial{us, "retired", 64, seconds, 1_000_000}
	browsing := trial{us, "inbox", 1, seconds, 100_000}
	page := func(label, figure string) row {
		return row{label, []cell{{browsing, figure}, {browsing, figure + "_p95"}, {browsing, figure + "_cpu"}}}
	}
	both := func(label, workload string, clients int) row {
		return row{label, []cell{{trial{us, workload, clients, seconds, 0}, "rate"}, {trial{"cluster", workload, clients, seconds, 0}, "rate"}}}
	}
	kinds := func(label, figure string, clients, size int) row {
		r := row{label: label}
		for _, kind := range []string{"plain", "asked", "unindexed", "allowed", "redeem"} {
			r.cells = append(r.cells, cell{trial{us, "actions", clients, seconds, size}, kind + "_" + figure})
		}
		return r
	}
	delay, burst := trial{us, "model-delay", 1, seconds, 50}, trial{us, "model-burst", 1, seconds, 50}
	load := trial{us, "model-rate", 64, seconds, 0}
	gateways := func(label, figure string, t trial) row {
		r := row{label: label}
		for _, name := range []string{"direct", "proxy", "litellm", us} {
			r.cells = append(r.cells, cell{t, name + "_" + figure})
		}
		return r
	}
	return []table{{
		columns: []string{"Temporal", "DBOS", "Bare table", "Countersign"}, ratios: true,
		rows: []row{
			beside("Cycles a second, 1 client", "rate", trial{"", "cycle", 1, seconds, 0}),
			beside("Cycles a second, 64 clients", "rate", trial{"", "cycle", 64, seconds, 0}),
			crowd,
			expiries("2,000 expiries at one instant: p99 until the caller knows, ms", "knows"),
			expiries("The same, until it holds the stored result", "holds"),
			beside("Memory with 10,000 waiting, at rest, MiB", "mib", waiting),
			beside("The same, right after they were opened", "busy_mib", waiting),
		},
	}, {
		columns: []string{"Countersign"},
		rows: []row{
			alone("A single expiry, from its deadline to its event: p99, ms", "p99", trial{us, "single-expiry", 1, seconds, 300}),
			alone("A draft, from the call of decide to the webhook: median, ms", "p50", trial{us, "webhook", 1, seconds, 100}),
			alone("2,000 drafts that 64 clients approve: time to leave, over time to approve", "ratio", trial{us, "backlog", 64, seconds, 2000}),
			alone("The same for 500 on one channel, and 1 client", "ratio", trial{us, "one-channel", 1, seconds, 500}),
			alone("The same with 64 clients", "ratio", trial{us, "one-channel", 64, seconds, 500}),
			alone("A cycle of 1 client with 500 open event streams, relative to none", "ratio", trial{us, "streams", 1, seconds, 500}),
			alone("An event's lag under 256 clients: longest, ms", "max", trial{us, "lag", 256, seconds, 0}),
			alone("An idle server with 10,000 waiting, % of a core", "percent", trial{us, "idle", 64, seconds, 10_000}),
			alone("Memory for each of 100,000 waiting with 16 KiB of content, bytes", "bytes", trial{us, "large", 1, seconds, 100_000}),
			alone("A start with 100,000 waiting and 300,000 finished, after kill -9, s", "killed", trial{us, "restart", 1, seconds, 100_000}),
			alone("The same after SIGTERM, s", "stopped", trial{us, "restart", 1, seconds, 100_000}),
		},
	}, {
		columns: []string{"Countersign"},
		rows: []row{
			alone("Bytes on disk for a cycle", "cycle", writing),
			alone("Bytes on disk for a draft", "draft", writing),
			alone("Bytes on disk for a retired cycle", "bytes", retiring),
			alone("A start after kill -9 with 10,000 waiting, s", "without", retiring),
			alone("The same with 1,000,000 retired, s", "with", retiring),
			alone("The server's memory then, MiB", "mib", retiring),
			alone("The compaction that retired them, s", "compact_s", retiring),
		},
	}, {
		columns: []string{"10,000 waiting", "100,000", "1,000,000"},
		rows: []row{
			sized("Cycles of 64 clients, as a share of an empty server's", "share"),
			sized("A page of the list: median, ms", "list"),
			sized("A page of the queue: median, ms", "queue"),
			sized("The server's memory, MiB", "mib"),
			sized("Its growth for each, bytes", "bytes"),
		},
	}, {
		columns: []string{"Median, ms", "p95, ms", "The server's processor time, ms"},
		rows: []row{
			page("The first page of the queue", "first"),
			page("A page further down", "deep"),
			page("A request, with the queue beside it", "request"),
			page(`"For me"`, "mine"),
			page("A search that matches no request", "none"),
			page("A search that matches one", "one"),
			page("A search that matches all", "all"),
		},
	}, {
		columns: []string{"Countersign"},
		rows:    []row{alone("Memory for each of 100,000 waiting with 1 KiB of content, bytes", "bytes", browsing)},
	}, {
		columns: []string{"One process", "Cluster"},
		rows: []row{
			both("Cycles a second, 1 client", "cycle", 1),
			both("Cycles a second, 64 clients", "cycle", 64),
			both("Drafts a second, 64 clients", "drafts", 64),
			both("Replanned tasks a second, 64 clients", "replans", 64),
		},
	}, {
		columns: []string{"Plain cycle", "Approved action", "With every rule tested", "Allowed by `up_to`", "Redeeming"},
		rows: []row{
			kinds("Rate a second, 64 clients", "rate", 64, 640),
			kinds("Relative to plain cycles, 64 clients", "share", 64, 640),
			kinds("The server's processor time for each, 64 clients, µs", "us", 64, 640),
			kinds("Rate a second, 1 client", "rate", 1, 100),
			kinds("Relative to plain cycles, 1 client", "share", 1, 100),
			kinds("The server's processor time for each, 1 client, µs", "us", 1, 100),
		},
	}, {
		columns: []string{"The provider directly", "Bare proxy", "LiteLLM", "Countersign"},
		rows: []row{
			gateways("Time to the first byte, 1 client: median, ms", "p50", delay),
			gateways("Added time: median, ms", "added50", delay),
			gateways("Added time: p99, ms", "added99", delay),
			gateways("Added median, in `open`s", "opens50", delay),
			gateways("Added time, back to back: median, ms", "added50", burst),
			gateways("Added time, back to back: p99, ms", "added99", burst),
			gateways("Added median, back to back, in `open`s", "opens50", burst),
			gateways("Calls a second, 64 clients", "rate", load),
			gateways("Countersign's rate divided by this one", "share", load),
		},
	}, {
		columns: []string{"Countersign"},
		rows: []row{
			alone("One `open`, in the same run: median, ms", "open_p50", delay),
			alone("One `open`, in the same run: p99, ms", "open_p99", delay),
			alone("One `open`, back to back: median, ms", "open_p50", burst),
			alone("One `open`, back to back: p99, ms", "open_p99", burst),
			alone("Memory with 1,000 open streams, begun 64 at a time, MiB", "mib", trial{us, "model-streams", 64, seconds, 1000}),
			alone("Memory with 1,000 open streams, begun all at once, MiB", "mib", trial{us, "model-streams", 1000, seconds, 1000}),
		},
	}}
}
