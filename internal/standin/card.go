package standin

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"
)

// Card is a Slack message with a block layout, as a reader sees it at one moment.
type Card struct {
	Channel, TS string
	Updates     int

	Ours     string            // Ours holds the headings and the notes, one per line.
	Sections []string          // Sections holds the plain text.
	Code     []string          // Code holds the preformatted text.
	Markup   []string          // Markup holds the mrkdwn text as it was sent.
	Buttons  map[string]Button // Buttons is keyed by label.
}

// Button holds the values that Slack sends when someone clicks the button.
type Button struct{ Action, Value string }

// Whisper is an ephemeral message, which only one user sees.
type Whisper struct{ Channel, User, Text string }

type slackText struct{ Type, Text string }

type slackBlock struct {
	Type     string
	Text     slackText
	Elements []json.RawMessage
}

// lay reads blocks into c, and reports whether they are within Slack's limits.
func (c *Card) lay(blocks []slackBlock) bool {
	c.Ours, c.Sections, c.Code, c.Markup, c.Buttons = "", nil, nil, nil, map[string]Button{}
	valid := len(blocks) <= 50
	read := func(t slackText, most int) string {
		length := len(utf16.Encode([]rune(t.Text)))
		valid = valid && length > 0 && length <= most
		if t.Type != "plain_text" {
			c.Markup = append(c.Markup, t.Text)
			return ""
		}
		return slackUnescape.Replace(t.Text)
	}
	for _, b := range blocks {
		switch b.Type {
		case "header":
			c.Ours += read(b.Text, 150) + "\n"
		case "section":
			if text := read(b.Text, 3000); text != "" {
				c.Sections = append(c.Sections, text)
			}
		case "context", "actions", "rich_text":
		default:
			valid = false
		}
		for _, raw := range b.Elements {
			var note slackText
			var button struct {
				Text   slackText
				Action string `json:"action_id"`
				Value  string
			}
			var code struct {
				Type     string
				Elements []slackText
			}
			switch {
			case b.Type == "rich_text" && json.Unmarshal(raw, &code) == nil && code.Type == "rich_text_preformatted":
				for _, t := range code.Elements {
					valid = valid && t.Type == "text" && t.Text != ""
					c.Code = append(c.Code, t.Text)
				}
			case b.Type == "context" && json.Unmarshal(raw, &note) == nil:
				c.Ours += read(note, 3000) + "\n"
			case b.Type == "actions" && json.Unmarshal(raw, &button) == nil && len(button.Value) <= 2000:
				c.Buttons[read(button.Text, 75)] = Button{button.Action, button.Value}
			default:
				valid = false
			}
		}
	}
	return valid
}

// Cards returns the current state of each message with a block layout, in the order of posting.
func (s *Slack) Cards() []Card {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.cards)
}

// Delete removes a card, as a member of the workspace might.
func (s *Slack) Delete(c Card) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cards = slices.DeleteFunc(s.cards, func(other Card) bool { return other.TS == c.TS })
}

// Whispers returns the ephemeral messages so far, in order.
func (s *Slack) Whispers() []Whisper {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.whispers)
}

func decodeCall(r *http.Request, args any) bool {
	return strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") && json.NewDecoder(r.Body).Decode(args) == nil
}

func (s *Slack) update(r *http.Request) http.HandlerFunc {
	var args struct {
		Channel, TS string
		Blocks      []slackBlock
	}
	if !decodeCall(r, &args) {
		return slackError("invalid_arguments")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.cards, func(c Card) bool { return c.Channel == args.Channel && c.TS == args.TS })
	if i < 0 {
		return slackError("message_not_found")
	}
	card := s.cards[i]
	if card.Updates++; !card.lay(args.Blocks) {
		return slackError("invalid_blocks")
	}
	s.cards[i] = card
	return Reply(http.StatusOK, `{"ok":true}`)
}

func (s *Slack) whisper(r *http.Request) http.HandlerFunc {
	var w Whisper
	if !decodeCall(r, &w) || w.Channel == "" || w.User == "" {
		return slackError("invalid_arguments")
	}
	w.Text = slackUnescape.Replace(w.Text)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.whispers = append(s.whispers, w)
	return Reply(http.StatusOK, `{"ok":true}`)
}
