// Package apispec reads the OpenAPI file and validates requests against it.
// The generated server only decodes; it checks no schema.
package apispec

import (
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/authorize"
)

// Operation is one method on one path.
type Operation struct {
	ID     string `yaml:"operationId"`
	Method string `yaml:"-"`
	// Path is the template below api.Base, such as /users/{user_id}.
	Path        string           `yaml:"-"`
	Tags        []string         `yaml:"tags"`
	Summary     string           `yaml:"summary"`
	Description string           `yaml:"description"`
	Action      authorize.Action `yaml:"x-action"`
	RateClass   string           `yaml:"x-rate-class"`
	// Timeout is "transfer", "poll", or empty for an ordinary request.
	Timeout string `yaml:"x-timeout"`
	// Secret marks an answer that must never be stored.
	Secret bool `yaml:"x-secret"`
	// TakesTicket says that TicketParameter can stand in for a credential.
	TakesTicket bool        `yaml:"-"`
	Parameters  []Parameter `yaml:"-"`
	// Body is the schema of the JSON body, or nil if there is none.
	Body *jsonschema.Schema `yaml:"-"`
	// BodyRequired is false if the body may be left out.
	BodyRequired bool `yaml:"-"`
	// Pointer locates the operation in the document.
	Pointer string `yaml:"-"`
}

// Parameter is a path, query or header parameter.
type Parameter struct {
	Name, In, Description string
	Required              bool
	Schema                *jsonschema.Schema
}

// Spec is the parsed contract.
type Spec struct {
	// Operations are keyed by the pattern of their route, such as "GET /api/v1/me".
	Operations map[string]*Operation
	document   map[string]any
	mu         sync.Mutex // the compiler is not safe for concurrent use
	compiler   *jsonschema.Compiler
}

// TicketParameter is the name of the security scheme of fetch tickets, and of their query parameter.
const TicketParameter = "ticket"

const documentURL = "urn:bothy:openapi"

// Load returns the contract that this binary was generated from.
var Load = sync.OnceValues(func() (*Spec, error) {
	s := &Spec{Operations: map[string]*Operation{}, compiler: jsonschema.NewCompiler()}
	if err := yaml.Unmarshal(api.Document, &s.document); err != nil {
		return nil, fmt.Errorf("parse the OpenAPI file: %w", err)
	}
	requireStorableText(s.document)
	s.compiler.RegisterFormat(storableText)
	s.compiler.AssertFormat()
	if err := s.compiler.AddResource(documentURL, s.document); err != nil {
		return nil, err
	}
	for path := range s.Object("/paths") {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			if err := s.addOperation(method, path); err != nil {
				return nil, fmt.Errorf("%s %s: %w", method, path, err)
			}
		}
	}
	return s, nil
})

func (s *Spec) addOperation(method, path string) error {
	item := "/paths/" + Escape(path)
	op := &Operation{Method: method, Path: path, Pointer: item + "/" + strings.ToLower(method)}
	raw := s.Object(op.Pointer)
	if raw == nil {
		return nil
	}
	var node yaml.Node
	if err := node.Encode(raw); err != nil {
		return err
	}
	if err := node.Decode(op); err != nil {
		return err
	}
	for _, owner := range []string{item, op.Pointer} {
		list, _ := s.Object(owner)["parameters"].([]any)
		for i := range list {
			at := s.Resolve(fmt.Sprintf("%s/parameters/%d", owner, i))
			schema, err := s.Schema(at + "/schema")
			if err != nil {
				return err
			}
			p := Parameter{Schema: schema}
			p.Name, _ = s.Object(at)["name"].(string)
			p.In, _ = s.Object(at)["in"].(string)
			p.Description, _ = s.Object(at)["description"].(string)
			p.Required, _ = s.Object(at)["required"].(bool)
			op.Parameters = append(op.Parameters, p)
		}
	}
	schemes, _ := raw["security"].([]any)
	for i := range schemes {
		op.TakesTicket = op.TakesTicket ||
			s.Object(fmt.Sprintf("%s/security/%d", op.Pointer, i))[TicketParameter] != nil
	}
	op.BodyRequired, _ = s.Object(op.Pointer + "/requestBody")["required"].(bool)
	s.Operations[method+" "+api.Base+path] = op
	var err error
	if body := op.Pointer + "/requestBody/content/application~1json/schema"; s.Object(body) != nil {
		op.Body, err = s.Schema(body)
	}
	return err
}

// Public reports whether the operation is served without a credential.
func (op *Operation) Public() bool { return op.Action == "" }

// Takes reports whether the operation has that parameter.
func (op *Operation) Takes(in, name string) bool {
	for _, p := range op.Parameters {
		if p.In == in && p.Name == name {
			return true
		}
	}
	return false
}
