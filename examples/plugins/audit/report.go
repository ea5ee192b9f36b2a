package main

import "slices"

type report struct {
	Pages       []string  `json:"pages" jsonschema:"the pages that were audited"`
	Findings    []finding `json:"findings" jsonschema:"the faults"`
	Unchecked   []finding `json:"unchecked" jsonschema:"what the audit should have checked and could not"`
	NotFollowed []string  `json:"not_followed" jsonschema:"links that leave the origin, or that may change something"`
}

type finding struct {
	Kind   string `json:"kind" jsonschema:"broken_link, vague_link, unnamed_control, no_title or no_heading; if unchecked, link, link_text or controls"`
	Page   string `json:"page"`
	Detail string `json:"detail"`
}

func (r *report) found(kind, page, detail string) {
	r.Findings = append(r.Findings, finding{kind, page, detail})
}

func (r *report) couldNotCheck(kind, page, detail string) {
	r.Unchecked = append(r.Unchecked, finding{kind, page, detail})
}

func (r *report) didNotFollow(url string) {
	if !slices.Contains(r.NotFollowed, url) {
		r.NotFollowed = append(r.NotFollowed, url)
	}
}
