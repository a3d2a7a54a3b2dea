package standin

// AwkwardTexts returns texts that a careless transport would alter or interpret, keyed by name.
// Text cleaning does not change them, and each fits every platform's limits.
func AwkwardTexts() map[string]string {
	return map[string]string{
		"French":          "Chère Zoé,\n\nl’œuvre coûte 1\u202f200\u00a0€. Ça vous va\u202f?",
		"Arabic":          "\u200fمرحبًا، سيصل طلبك غدًا.",
		"emoji":           "Thanks 👩\u200d👩\u200d👧 🇫🇷 ❤\ufe0f",
		"HTML":            `a & b < c > d <b>&amp; &lt;</b> "e" \n`,
		"mentions":        "@channel <!channel> <@U0ANA> #general <https://example.com|here>",
		"markup":          "*bold* _slanted_ ~struck~ `code`",
		"lone dot":        "before\n.\n..\nafter\n.",
		"headers":         "Bcc: eve@example.com\nSubject: other\n\nFrom here =?utf-8?q?on?= =41",
		"trailing spaces": "  one  \n\ttwo\t\n\nthree \n\n",
	}
}
