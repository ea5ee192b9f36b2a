// Package junit writes test results as the XML that CI systems read.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/engine/engine/internal/terminal"
)

// Document is a whole report.
type Document struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	Totals
	Suites []suite `xml:"testsuite"`

	Started time.Time `xml:"-"` // may be zero
}

// Add puts a test case in the suite of its file, which it creates at first use.
func (d *Document) Add(suiteName, file string, testCase Case) {
	place := slices.IndexFunc(d.Suites, func(s suite) bool {
		return s.File == file && (file != "" || s.Name == suiteName)
	})
	if place < 0 {
		place, d.Suites = len(d.Suites), append(d.Suites, suite{Name: suiteName, File: file})
	}
	s := &d.Suites[place]
	testCase.Class = suiteName
	s.Cases = append(s.Cases, testCase)
	s.count(testCase)
	d.count(testCase)
}

type suite struct {
	Name      string `xml:"name,attr"`
	File      string `xml:"file,attr,omitempty"`
	Timestamp string `xml:"timestamp,attr,omitempty"`
	Totals
	Cases []Case `xml:"testcase"`
}

// Totals are kept by [Document.Add].
type Totals struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     Seconds `xml:"time,attr"`
}

func (t *Totals) count(testCase Case) {
	t.Tests++
	t.Time += testCase.Time
	switch {
	case testCase.Failure != nil:
		t.Failures++
	case testCase.Error != nil:
		t.Errors++
	case testCase.Skipped != nil:
		t.Skipped++
	}
}

// Case is one test.
type Case struct {
	Name     string    `xml:"name,attr"`
	Class    string    `xml:"classname,attr"`
	File     string    `xml:"file,attr,omitempty"`
	Line     int       `xml:"line,attr,omitempty"`
	Time     Seconds   `xml:"time,attr"`
	Property *Property `xml:"properties>property"`
	Failure  *Problem  `xml:"failure"`
	Error    *Problem  `xml:"error"`
	Skipped  *Problem  `xml:"skipped"`
	Output   string    `xml:"system-out,omitempty"`
}

// Property is a named fact about a test.
type Property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// Problem says why a test did not pass.
type Problem struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// Seconds is written with no exponent, which JUnit readers reject.
type Seconds float64

// MarshalText keeps milliseconds.
func (s Seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 3, 64), nil
}

// NewProblem repeats its text, because some CI systems show only the message and some only the body.
func NewProblem(kind, text string) *Problem { return &Problem{Type: kind, Message: text, Body: text} }

// Write writes the document.
func (d *Document) Write(w io.Writer) error {
	if !d.Started.IsZero() {
		for i := range d.Suites {
			d.Suites[i].Timestamp = d.Started.UTC().Format("2006-01-02T15:04:05")
		}
	}
	text, err := xml.MarshalIndent(d, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding JUnit: %w", err)
	}
	_, err = io.WriteString(w, terminal.Plain(xml.Header+string(text)+"\n"))
	return err
}
