package slack

import "unicode/utf16"

// maxText is the maximum length of the text in a Section or a Note.
const maxText = 3000

// Block is one element of a message's layout. Text in a block is shown literally, without markup.
type Block map[string]any

func plain(text string) map[string]any {
	return map[string]any{"type": "plain_text", "text": escape(text), "emoji": false}
}

// Heading returns a block of large text, which may have up to 150 characters.
func Heading(text string) Block { return Block{"type": "header", "text": plain(text)} }

// Note returns a block of small, grey text.
func Note(text string) Block { return Block{"type": "context", "elements": []any{plain(text)}} }

// Section returns a block of ordinary text, which Slack does not collapse behind "see more".
func Section(text string) Block { return Block{"type": "section", "text": plain(text), "expand": true} }

// Code returns a block of text in a fixed-width font. Slack reads no markup in rich text, so it is not escaped.
func Code(text string) Block {
	code := map[string]any{"type": "rich_text_preformatted", "elements": []any{map[string]any{"type": "text", "text": text}}}
	return Block{"type": "rich_text", "elements": []any{code}}
}

// Fits reports whether text certainly fits in one Section or Note.
func Fits(text string) bool { return Length(text) <= maxText }

// Length returns an upper bound on the length that Slack counts for text.
func Length(text string) int { return len(utf16.Encode([]rune(escape(text)))) }

// Link returns a block with a labelled link. This is the one block that uses markup, so neither
// argument may come from an agent.
func Link(url, label string) Block {
	return Block{"type": "section", "text": map[string]any{"type": "mrkdwn", "text": "<" + escape(url) + "|" + label + ">", "verbatim": true}}
}

// Button describes a button. Its Action and Value come back in a Click.
type Button struct {
	Label, Action, Value string
	Style                string // primary or danger
}

// Buttons returns a block with a row of buttons.
func Buttons(buttons ...Button) Block {
	elements := make([]any, len(buttons))
	for i, b := range buttons {
		elements[i] = map[string]any{"type": "button", "text": plain(b.Label), "action_id": b.Action, "value": b.Value, "style": b.Style}
	}
	return Block{"type": "actions", "elements": elements}
}
