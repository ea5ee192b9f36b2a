package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/engine/engine/internal/terminal"
)

// WriteValue prints a result: nothing for null, a string as it is, and anything else as indented JSON.
func WriteValue(out io.Writer, atTerminal bool, raw json.RawMessage) error {
	if len(raw) == 0 {
		return nil
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || value == nil {
		return err
	}
	if text, ok := value.(string); ok {
		if atTerminal {
			text = terminal.Plain(text)
		}
		_, err := fmt.Fprintln(out, text)
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
