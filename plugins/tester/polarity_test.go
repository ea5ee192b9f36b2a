package tester

import (
	"testing"

	"github.com/engine/engine/plugins/sdk/qa"
)

func TestPolarity(t *testing.T) {
	shown := func(text string) qa.Check { return qa.Check{Kind: qa.CheckText, Text: text} }
	absent := func(text string) qa.Check { return qa.Check{Kind: qa.CheckNoText, Text: text} }
	state := func(name, state string) qa.Check { return qa.Check{Kind: qa.CheckControl, Name: name, State: state} }
	value := func(value string) qa.Check { return qa.Check{Kind: qa.CheckControl, Name: "Name", Value: &value} }
	count := func(n int) qa.Check { return qa.Check{Kind: qa.CheckCount, Text: "Milk", Count: n} }
	for _, test := range []struct {
		outcome         string
		agrees, opposes qa.Check
	}{
		{"The total is $42.00", shown("Total: $42.00"), absent("Total: $42.00")},
		{"A coupon takes 10% off", shown("10%"), absent("10%")},
		{"Ada signs in without errors", shown("Ada"), shown("Errors")},
		{"Milk is still listed", shown("Milk"), absent("Milk")},
		{"Milk is listed", count(1), count(0)},
		{"Milk is no longer listed", absent("Milk"), shown("Milk")},
		{"Milk is no longer listed", count(0), count(1)},
		{"Milk isn't added twice", count(1), shown("Milk")},
		{"Milk disappears", absent("Milk"), shown("Milk")},
		{"Milk is removed from the list", absent("Milk"), shown("Milk")},
		{"Milk is not removed", shown("Milk"), absent("Milk")},
		{"The deleted task Milk is not listed", absent("Milk"), shown("Milk")},
		{"Milk and Bread are gone", absent("Milk"), shown("Milk")},
		{"The list does not show Milk and Bread", absent("Bread"), shown("Bread")},
		{"The list shows Milk but not Bread", shown("Milk"), shown("Bread")},
		{"The list shows Milk instead of Bread", absent("Bread"), absent("Milk")},
		{"Cheese is not listed", absent("Cheese"), absent("Cheese is not listed")},
		{`The text "could not be approved" is not shown`, absent("could not be approved"), shown("could not be approved")},
		{`A message says "It is not valid"`, shown("It is not valid"), absent("It is not valid")},
		{"An error says that the email is not valid", shown("Invalid email"), shown("Email saved")},
		{"No error is shown", absent("Error"), shown("Error: invalid input")},
		{"The cart has no items", shown("Your cart is empty"), shown("Items")},
		{"The cart is empty", shown("Cart (0)"), shown("Cart (1)")},
		{"The issue is closed", shown("Closed"), absent("Closed")},
		{"Товар пропал (absent)", absent("Товар"), shown("Товар")},
		{"The Alerts checkbox is not checked", state("Alerts", "unchecked"), state("Alerts", "checked")},
		{"Alerts is still checked", state("Alerts", "checked"), state("Alerts", "enabled")},
		{"Alerts are on", state("Alerts", "checked"), state("Alerts", "not checked")},
		{"Save cannot be used", state("Save", "disabled"), state("Save", "enabled")},
		{"Save is not disabled", state("Save", "enabled"), state("Save", "disabled")},
		{"Save is disabled", state("Save", "disabled"), state("Save", "")},
		{"The Name field is empty", value(""), value("Ada")},
		{"The Name field is not Ada", value("Bob"), value("Ada")},
		{"The name is not changed from Ada", value("Ada"), value("")},
	} {
		c := readClaim(test.outcome, qa.Scenario{})
		if c.opposedBy(test.agrees) || !c.opposedBy(test.opposes) {
			t.Errorf("%s: opposed by the check that agrees: %t; by the other: %t", test.outcome, c.opposedBy(test.agrees), c.opposedBy(test.opposes))
		}
	}
}
