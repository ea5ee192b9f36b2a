package app

import "slices"

// Bug is a fault that can be planted in the shop, for a test plan to find.
type Bug string

// The bugs, one of each kind.
const (
	NotSaved         Bug = "not-saved"          // the profile form reports success and saves nothing
	AddIgnored       Bug = "add-ignored"        // "Add to cart" reports success and adds nothing
	AddedTwice       Bug = "added-twice"        // one click adds two
	WrongTotal       Bug = "wrong-total"        // the total leaves out the first line
	WrongItemRemoved Bug = "wrong-item-removed" // "Remove" takes the last line
	CouponIgnored    Bug = "coupon-ignored"     // a valid coupon takes nothing off
	SearchIgnored    Bug = "search-ignored"     // search lists every product
	NoValidation     Bug = "no-validation"      // any text passes as an email address
	ServerError      Bug = "server-error"       // checkout answers 500
	BrokenLink       Bug = "broken-link"        // Help answers 404
)

// Bugs lists them all.
var Bugs = []Bug{NotSaved, AddIgnored, AddedTwice, WrongTotal, WrongItemRemoved, CouponIgnored, SearchIgnored, NoValidation, ServerError, BrokenLink}

func (s *Shop) has(bug Bug) bool { return slices.Contains(s.bugs, bug) }
