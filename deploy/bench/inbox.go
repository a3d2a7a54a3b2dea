package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// prose supplies the words of the contents, so that their letters are about as frequent as in English.
var prose = strings.Fields(`the customer asks for a refund of the order because the parcel arrived late and one of the items
	was damaged in transit so please check the invoice and the delivery note before you send the money to the account on file`)

// noteOf returns 1 KiB of text that ends in the given words, so that a search for them has to read all of it.
func noteOf(end string) string {
	var text strings.Builder
	for text.Len() < 1024 {
		text.WriteString(prose[mathrand.IntN(len(prose))] + " ") //nolint:gosec // The words protect nothing.
	}
	return text.String()[:1024-len(end)] + end
}

// inbox measures whole pages of the inbox for a person in a team, while t.size requests wait. Two agents in different
// teams open them in turn, on behalf of 500 people. The person is in both teams.
func inbox(ctx context.Context, c *countersign, t trial) figures {
	add := func(name string, kind contracts.Kind, teams ...string) string {
		return must(c.boss.AddPrincipal(ctx, contracts.AddPrincipalInput{Name: name, Kind: kind, Teams: teams})).Token
	}
	var agents []*client.Client
	for _, team := range []string{"sales", "support"} {
		agent := must(client.Connect(ctx, c.url, add(team+"-agent", contracts.Agent, team)))
		c.host.onClose(agent.Close)
		agents = append(agents, agent)
	}
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	signedIn, err := browser.PostForm("http://"+c.http+"/login", url.Values{"token": {add("reader", contracts.Operator, "sales", "support")}})
	check(err)
	check(signedIn.Body.Close())

	ids := make([]string, t.size)
	before := pss(servers()...)
	repeat(t.size, fillers, func(i int) error {
		opened, err := agents[i%2].Open(ctx, contracts.OpenInput{
			Title: "Refund order " + rand.Text() + "?", OnBehalfOf: fmt.Sprint("customer-", i/2%500),
			Content: []byte(strconv.Quote(noteOf(fmt.Sprintf(" ticket-%d-end", i)))),
		})
		if err == nil {
			ids[i] = opened.ID
		}
		return err
	})
	for must(c.boss.Queue(ctx, contracts.QueueInput{Search: "ticket"})).Unsearched > 0 {
		pause(ctx, time.Second)
	}
	pause(ctx, settle)
	out := figures{"bytes": (pss(servers()...) - before) / float64(t.size)}

	// Each page must have the text that goes with it, which shows that it found what it should.
	all := fmt.Sprintf(" of %d", t.size)
	if t.size <= 50 {
		all = "Refund order"
	}
	const pages = 40
	for figure, page := range map[string]func(i int) (path, want string){
		"first":   func(int) (string, string) { return "/", all },
		"deep":    func(i int) (string, string) { return "/?at=" + ids[i], ids[i] },
		"request": func(i int) (string, string) { return "/requests/" + ids[i], all },
		"mine":    func(int) (string, string) { return "/?mine=1", all },
		"none":    func(int) (string, string) { return "/?q=estimate", "None of the" },
		"one":     func(i int) (string, string) { return fmt.Sprintf("/?q=ticket-%d-end", i), ids[i] },
		"all":     func(int) (string, string) { return "/?q=ticket-", all },
	} {
		var times samples
		worked := busy(servers()...)
		for n := range pages {
			path, want := page(n * t.size / pages)
			began := time.Now()
			response, err := browser.Get("http://" + c.http + path)
			check(err)
			html := string(must(io.ReadAll(response.Body)))
			times.since(began)
			check(response.Body.Close())
			if response.StatusCode != http.StatusOK || !strings.Contains(html, want) || strings.Contains(html, "not been searched") {
				check(fmt.Errorf("the page %s has the status %d, and lacks %q or is incomplete", path, response.StatusCode, want))
			}
		}
		out[figure], out[figure+"_p95"] = times.at(.5), times.at(.95)
		out[figure+"_cpu"] = (busy(servers()...) - worked).Seconds() * 1000 / pages
	}
	return out
}
