package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/go-json-experiment/json"
)

// conn is one keep-alive connection, written and read by its caller's
// goroutine. An http.Client would take CPU from the server that it measures.
type conn struct {
	net.Conn
	token  string
	reader *bufio.Reader
	body   bytes.Buffer
}

// dial opens a connection that lasts until ctx ends.
func (n *node) dial(ctx context.Context, token string) (*conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", n.address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	return &conn{Conn: socket, token: token, reader: bufio.NewReader(socket)}, nil
}

// head builds a request up to its body. Each of headers is a whole line without its end.
func (c *conn) head(method, path string, length int64, headers ...string) []byte {
	head := fmt.Appendf(nil,
		"%s /api/v1%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n", method, path, c.RemoteAddr(), c.token)
	if length > 0 {
		head = fmt.Appendf(head, "Content-Length: %d\r\n", length)
	}
	for _, header := range headers {
		head = append(head, header+"\r\n"...)
	}
	return append(head, "\r\n"...)
}

func (c *conn) get(path string) []byte { return c.head(http.MethodGet, path, 0) }

func (c *conn) withJSON(method, path string, body []byte) []byte {
	return append(c.head(method, path, int64(len(body)), "Content-Type: application/json"), body...)
}

// refusal is an answer other than a success.
type refusal struct {
	status int
	body   string
}

func (r *refusal) Error() string { return fmt.Sprintf("the server answered %d: %s", r.status, r.body) }

// receiveInto streams the body of the next answer to w, or returns a *refusal.
func (c *conn) receiveInto(w io.Writer) error {
	answer, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode >= http.StatusMultipleChoices {
		problem, err := io.ReadAll(answer.Body)
		if err != nil {
			return err
		}
		return &refusal{status: answer.StatusCode, body: string(problem)}
	}
	_, err = io.Copy(w, answer.Body)
	return err
}

// receive returns the body of the next answer, which is valid until the next call.
func (c *conn) receive() ([]byte, error) {
	c.body.Reset()
	err := c.receiveInto(&c.body)
	return c.body.Bytes(), err
}

func (c *conn) exchange(request []byte) ([]byte, error) {
	if _, err := c.Write(request); err != nil {
		return nil, err
	}
	return c.receive()
}

// call encodes request and decodes into answer. Either may be nil.
func (c *conn) call(method, path string, request, answer any) error {
	raw := c.head(method, path, 0)
	if request != nil {
		body, err := json.Marshal(request)
		if err != nil {
			return err
		}
		raw = c.withJSON(method, path, body)
	}
	body, err := c.exchange(raw)
	if err == nil && answer != nil {
		err = json.Unmarshal(body, answer)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}
