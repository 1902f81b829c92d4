// Package clamd scans files with the daemon of ClamAV, and runs a private one.
package clamd

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

const (
	// maxReplyBytes is far more than the longest name of a signature.
	maxReplyBytes = 1024
	maxChunkBytes = 1 << 20
)

// conversation is one connection, which carries one command. Each write, and
// the wait for the reply, has the whole timeout: the store sets the pace between them.
type conversation struct {
	conn     net.Conn
	timeout  time.Duration
	writeErr error
	end      func()
}

// begin connects to "unix:///path" or "tcp://host:port" and sends a command.
func begin(ctx context.Context, address, command string, timeout time.Duration) (*conversation, error) {
	network, target, _ := strings.Cut(address, "://")
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, target)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	c := &conversation{conn: conn, timeout: timeout, end: func() {
		stop()
		conn.Close()
	}}
	c.send([]byte("z" + command + "\x00"))
	return c, nil
}

func (c *conversation) send(pieces ...[]byte) {
	if c.writeErr == nil {
		c.writeErr = c.conn.SetWriteDeadline(time.Now().Add(c.timeout))
	}
	if c.writeErr == nil {
		_, c.writeErr = (*net.Buffers)(&pieces).WriteTo(c.conn)
	}
}

// Write sends p as chunks of INSTREAM. It never fails: clamd hangs up on a file
// that is too large, and the caller still needs to see all of that file.
func (c *conversation) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, maxChunkBytes) {
		c.send(binary.BigEndian.AppendUint32(nil, uint32(len(chunk))), chunk) //nolint:gosec // At most maxChunkBytes.
	}
	return len(p), nil
}

// reply is also read after a failed write, because it says why clamd hung up.
func (c *conversation) reply() (string, error) {
	if errors.Is(c.writeErr, os.ErrDeadlineExceeded) {
		return "", c.writeErr
	}
	if err := c.conn.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return "", err
	}
	text, err := bufio.NewReader(io.LimitReader(c.conn, maxReplyBytes)).ReadString(0)
	return strings.TrimSuffix(text, "\x00"), err
}

func version(ctx context.Context, address string, timeout time.Duration) (string, error) {
	c, err := begin(ctx, address, "VERSION", timeout)
	if err != nil {
		return "", err
	}
	defer c.end()
	return c.reply()
}

func scan(
	ctx context.Context,
	address string,
	timeout time.Duration,
	feed func(io.Writer) error,
) (domain.Verdict, error) {
	c, err := begin(ctx, address, "INSTREAM", timeout)
	if err != nil {
		return domain.Verdict{Finding: domain.NoAnswer, Detail: err.Error()}, nil
	}
	defer c.end()
	if err := feed(c); err != nil {
		return domain.Verdict{}, err
	}
	c.send(make([]byte, 4))
	reply, err := c.reply()
	verdict := ParseReply(reply)
	switch {
	case err != nil && (ctx.Err() != nil || errors.Is(err, os.ErrDeadlineExceeded)):
		verdict = domain.Verdict{Finding: domain.NoAnswer, Detail: err.Error()}
	case err != nil:
		verdict = domain.Verdict{Finding: domain.Failed, Detail: "no complete reply: " + err.Error()}
	case verdict.Finding == domain.Clean && c.writeErr != nil:
		verdict = domain.Verdict{Finding: domain.Failed, Detail: "OK for a part of the file: " + c.writeErr.Error()}
	}
	return verdict, nil
}

var (
	found = regexp.MustCompile(`^stream: ([ -~]+) FOUND$`)
	// guessed matches the findings of heuristics, also those in bytecode, and potentially unwanted applications.
	guessed = regexp.MustCompile(`(^|\.)(Heuristics?|PUA)\.`)
)

// ParseReply reads the reply to INSTREAM, without its terminator. Only the exact OK is clean.
func ParseReply(reply string) domain.Verdict {
	if reply == "stream: OK" {
		return domain.Verdict{Finding: domain.Clean}
	}
	if reply == "INSTREAM size limit exceeded. ERROR" {
		return domain.Verdict{Finding: domain.OverLimit, Detail: "StreamMaxLength"}
	}
	match := found.FindStringSubmatch(reply)
	if match == nil {
		return domain.Verdict{Finding: domain.Failed, Detail: strconv.QuoteToASCII(reply)}
	}
	verdict := domain.Verdict{Finding: domain.Infected, Detail: match[1]}
	switch named := func(prefix string) bool { return strings.HasPrefix(verdict.Detail, prefix) }; {
	case named("Heuristics.Encrypted."):
		verdict.Finding = domain.Encrypted
	// Overlapping entries are how a zip expands without bound.
	case named("Heuristics.Limits.Exceeded"), named("Heuristics.Zip.OverlappingFiles"):
		verdict.Finding = domain.OverLimit
	case guessed.MatchString(verdict.Detail):
		verdict.Finding = domain.Suspicious
	}
	return verdict
}

// signaturesAt reads a reply such as "ClamAV 1.4.3/27700/Tue Jul 15 08:30:00 2025".
// Only official signatures have a date. It is in clamd's time zone, which the reply omits.
func signaturesAt(version string) time.Time {
	builtAt, _ := time.ParseInLocation(time.ANSIC, version[strings.LastIndex(version, "/")+1:], time.Local)
	return builtAt.UTC()
}
