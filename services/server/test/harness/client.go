package harness

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/api"
	"example.com/bothy/services/server/internal/kernel/ids"
)

// Object is a JSON body written in place.
type Object = map[string]any

// Client calls the API as one principal.
type Client struct {
	api.Principal
	Server *Server
	Token  string
	header http.Header
}

// Anonymous returns a client without a token.
func (s *Server) Anonymous() *Client { return &Client{Server: s} }

// As returns the client with another token.
func (c Client) As(token string) *Client {
	c.Token = token
	return &c
}

// On returns the client on another node.
func (c Client) On(node *Server) *Client {
	c.Server = node
	return &c
}

// With returns the client with one more header.
func (c Client) With(name, value string) *Client {
	if c.header = c.header.Clone(); c.header == nil {
		c.header = http.Header{}
	}
	c.header.Set(name, value)
	return &c
}

// Header returns what the client sends with each request.
func (c *Client) Header() http.Header {
	if c.Token == "" {
		return c.With("Accept", "*/*").header
	}
	return c.With("Authorization", "Bearer "+c.Token).header
}

// Response is an answer that has been read.
type Response struct {
	t      testing.TB
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request to the path below /api/v1 that format and args give. A
// []byte body is sent as it is, and any other but nil as JSON.
func (c *Client) Do(method string, body any, format string, args ...any) *Response {
	t := c.Server.T
	t.Helper()
	raw, isRaw := body.([]byte)
	if !isRaw && body != nil {
		var err error
		raw, err = json.Marshal(body)
		require.NoError(t, err)
	}
	request, err := http.NewRequestWithContext(
		t.Context(),
		method,
		c.Server.URL+api.Base+fmt.Sprintf(format, args...),
		bytes.NewReader(raw),
	)
	require.NoError(t, err)
	request.Header = c.Header()
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.Server.HTTP.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return &Response{t: t, Status: response.StatusCode, Header: response.Header, Body: read}
}

// Get is Do with GET.
func (c *Client) Get(format string, args ...any) *Response {
	return c.Do(http.MethodGet, nil, format, args...)
}

// Post is Do with POST.
func (c *Client) Post(body any, format string, args ...any) *Response {
	return c.Do(http.MethodPost, body, format, args...)
}

// Put is Do with PUT.
func (c *Client) Put(body any, format string, args ...any) *Response {
	return c.Do(http.MethodPut, body, format, args...)
}

// Patch is Do with PATCH.
func (c *Client) Patch(body any, format string, args ...any) *Response {
	return c.Do(http.MethodPatch, body, format, args...)
}

// Delete is Do with DELETE.
func (c *Client) Delete(format string, args ...any) *Response {
	return c.Do(http.MethodDelete, nil, format, args...)
}

// Is requires that status.
func (r *Response) Is(status int) *Response {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%.2000s", r.Body)
	return r
}

// OK requires a success.
func (r *Response) OK() *Response {
	r.t.Helper()
	require.Less(r.t, r.Status, http.StatusMultipleChoices, "%.2000s", r.Body)
	return r
}

// Decode requires a success and returns its body.
func Decode[T any](r *Response) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.OK().Body, &value))
	return value
}

// Refused requires that status and code, and the reason if one is given.
func (r *Response) Refused(status int, code string, reason ...string) (problem api.Problem) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.Is(status).Body, &problem))
	assert.Equal(r.t, code, problem.Code, problem.Detail)
	for _, want := range reason {
		assert.Equal(r.t, want, problem.Reason, problem.Detail)
	}
	return problem
}

// Invalid requires a 400 whose first fault has that pointer and code.
func (r *Response) Invalid(pointer, code string) {
	r.t.Helper()
	problem := r.Refused(http.StatusBadRequest, "validation_failed")
	require.NotEmpty(r.t, problem.Errors)
	assert.Equal(
		r.t,
		[2]string{pointer, code},
		[2]string{problem.Errors[0].Pointer, problem.Errors[0].Code},
		problem.Detail,
	)
}

// Missing requires the 404 that an unknown id gets, word for word.
func (r *Response) Missing() {
	r.t.Helper()
	problem := r.Refused(http.StatusNotFound, "not_found", "")
	problem.CorrelationID, problem.Instance = ids.None, ""
	assert.Equal(r.t, api.Problem{
		Type: "/docs#not_found", Title: "Not Found", Status: http.StatusNotFound, Code: "not_found",
		Detail: "This does not exist, or you have no access to it.",
	}, problem)
}
