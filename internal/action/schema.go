package action

import (
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemas keeps start-up short: many actions share one large result type.
var schemas sync.Map

// SchemaOf derives the JSON schema of T. The result is shared and must not be
// changed. It panics on a type that JSON cannot carry, such as a recursive one.
func SchemaOf[T any]() *jsonschema.Schema {
	key := reflect.TypeFor[T]()
	if known, ok := schemas.Load(key); ok {
		return known.(*jsonschema.Schema)
	}
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[[]byte]():          {Types: []string{"null", "string"}, ContentEncoding: "base64"},
	}})
	if err != nil {
		panic(fmt.Sprintf("%v cannot be an action's argument or result: %v", key, err))
	}
	schemas.Store(key, schema)
	return schema
}
