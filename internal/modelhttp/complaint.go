package modelhttp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Complaint finds the message in an error body of any known host, or gives "".
func Complaint(body []byte) string {
	var decoded any
	if json.Unmarshal(body, &decoded) == nil {
		return strings.Join(fieldsIn(decoded, "error_type", "message", "msg"), ": ")
	}
	if isHTML(body) {
		return ""
	}
	return string(body)
}

func codesIn(body []byte) []string {
	var decoded any
	_ = json.Unmarshal(body, &decoded) // any other body has no codes
	return fieldsIn(decoded, "code", "type", "status")
}

// fieldsIn reads only known fields, because others echo the request.
func fieldsIn(value any, keys ...string) (found []string) {
	switch value := value.(type) {
	case string, float64:
		if value != "" {
			found = []string{fmt.Sprint(value)}
		}
	case []any:
		for _, part := range value {
			found = append(found, fieldsIn(part, keys...)...)
		}
	case map[string]any:
		for _, key := range slices.Concat([]string{"error", "errors", "detail"}, keys) {
			found = append(found, fieldsIn(value[key], keys...)...)
		}
	}
	return found
}
