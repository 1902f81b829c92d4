package apispec

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/errs"
)

// ValidateParameters checks the path, query and header parameters of r. An
// unknown query parameter is refused, because ignoring a mistyped filter would
// give a wrong result that looks right.
func (op *Operation) ValidateParameters(r *http.Request) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return errs.Invalid("#query", "invalid", "The query string is not percent-encoded correctly.")
	}
	if op.TakesTicket {
		query.Del(TicketParameter)
	}
	var faults []api.FieldError
	for name := range query {
		if !op.Takes("query", name) {
			faults = append(faults, api.FieldError{
				Pointer: "#query/" + url.PathEscape(name),
				Code:    "unknown_member",
				Detail:  "This operation has no such parameter.",
			})
		}
	}
	for _, p := range op.Parameters {
		values := query[p.Name]
		switch p.In {
		case "path":
			values = []string{r.PathValue(p.Name)}
		case "header":
			values = r.Header.Values(p.Name)
		}
		switch {
		case len(values) == 0 && p.Required:
			faults = append(faults, api.FieldError{
				Pointer: p.pointer(), Code: "required", Detail: "This parameter is required.",
			})
		case len(values) > 1:
			faults = append(faults, api.FieldError{
				Pointer: p.pointer(), Code: "duplicate", Detail: "Give it only once.",
			})
		case len(values) == 1:
			if err := p.Schema.Validate(p.typed(values[0])); err != nil {
				faults = appendFaults(faults, p.pointer(), err)
			}
		}
	}
	return refuse(faults)
}

func (p Parameter) pointer() string { return "#" + p.In + "/" + p.Name }

// typed leaves text that does not parse as it is, for the schema to refuse.
func (p Parameter) typed(text string) any {
	if p.Schema.Types == nil {
		return text
	}
	types := p.Schema.Types.ToStrings()
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && slices.Contains(types, "integer") {
		return n
	}
	if b, err := strconv.ParseBool(text); err == nil && slices.Contains(types, "boolean") {
		return b
	}
	if slices.Contains(types, "array") { // a list in a query is strings with commas between them
		var items []any
		for item := range strings.SplitSeq(text, ",") {
			items = append(items, item)
		}
		return items
	}
	return text
}

// ValidateBody checks that body is one strict JSON value that fits the schema.
func (op *Operation) ValidateBody(body []byte) error {
	if len(body) == 0 && !op.BodyRequired {
		return nil
	} else if len(bytes.TrimSpace(body)) == 0 {
		return errs.Invalid("", "required", "This operation needs a JSON body.")
	}
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return DecodingFault(err)
	}
	if err := op.Body.Validate(value); err != nil {
		return refuse(appendFaults(nil, "", err))
	}
	return nil
}

// DecodingFault explains why a body could not be decoded.
func DecodingFault(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		code := "invalid_json"
		if errors.Is(err, jsontext.ErrDuplicateName) {
			code = "duplicate"
		}
		return errs.Invalid(shorten(string(syntax.JSONPointer)), code,
			"The body is not valid JSON at byte %d: %v.", syntax.ByteOffset, syntax.Err)
	}
	pointer := ""
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		pointer = shorten(string(semantic.JSONPointer))
	}
	return errs.Invalid(pointer, "invalid",
		"The value is out of range or in an unusual form. Write whole numbers as plain digits and times like %s.",
		fmt.Sprintf("%q", "2030-01-31T12:00:00Z"))
}
