package harness

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/platform/apispec"
)

// contract is a transport that fails the test for an answer that the OpenAPI file does not allow.
type contract struct {
	t        testing.TB
	next     *http.Transport
	log      func() string
	allow500 atomic.Bool
}

func newContract(t testing.TB, log func() string) *contract {
	return &contract{t: t, log: log, next: &http.Transport{MaxIdleConnsPerHost: 64}}
}

// Checked returns a client like Server.HTTP, for a server that the test has started as a program.
func Checked(t testing.TB) *http.Client {
	return &http.Client{Transport: newContract(t, func() string { return "" })}
}

// Spec returns the OpenAPI file.
var Spec = sync.OnceValue(func() *apispec.Spec {
	spec, err := apispec.Load()
	if err != nil {
		panic(err)
	}
	return spec
})

var routes = sync.OnceValue(func() *http.ServeMux {
	mux := http.NewServeMux()
	for pattern := range Spec().Operations {
		mux.Handle(pattern, http.NotFoundHandler())
	}
	return mux
})

func (c *contract) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil || !strings.HasPrefix(request.URL.Path, api.Base) {
		return response, err
	}
	if response.StatusCode == http.StatusInternalServerError && !c.allow500.Load() {
		c.t.Errorf("%s %s answered 500\n%s", request.Method, request.URL.Path, errorLines(c.log()))
	}
	if err := check(request, response); err != nil {
		c.t.Errorf("%s %s answered %d against the OpenAPI file: %v",
			request.Method, request.URL.Path, response.StatusCode, err)
	}
	return response, nil
}

func errorLines(log string) (lines string) {
	for line := range strings.Lines(log) {
		if strings.Contains(line, "ERROR") {
			lines += line
		}
	}
	return lines
}

func check(request *http.Request, response *http.Response) error {
	spec := Spec()
	at := "/components/responses/Problem"
	if response.StatusCode < http.StatusBadRequest {
		_, pattern := routes().Handler(request)
		op := spec.Operations[pattern]
		if op == nil {
			return fmt.Errorf("there is no such operation")
		}
		if at = op.Pointer + "/responses/" + strconv.Itoa(response.StatusCode); spec.Object(at) == nil {
			return fmt.Errorf("%s has no such status", op.ID)
		}
	}
	for name := range spec.Object(at + "/headers") {
		if response.Header.Get(name) == "" {
			return fmt.Errorf("the header %s is missing", name)
		}
	}
	content := spec.Object(at + "/content")
	if content == nil || content["*/*"] != nil || request.Method == http.MethodHead {
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if content[mediaType] == nil {
		return fmt.Errorf("the type is %q", mediaType)
	}
	if mediaType == "application/zip" {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil {
		return nil // the test has cut the connection, and its client will notice the short body
	}
	return Validate(at+"/content/"+apispec.Escape(mediaType)+"/schema", body)
}

// Validate checks JSON against the schema at a pointer into the OpenAPI file,
// such as /components/schemas/Event.
func Validate(pointer string, body []byte) error {
	schema, err := Spec().Schema(pointer)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return err
	}
	return schema.Validate(value)
}
